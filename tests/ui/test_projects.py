import pytest

from mindloft.ui.kit import dialogs
from tests.support.helpers import files_holding, until
from tests.ui.test_chat import titles


def choosing(monkeypatch, *paths):
    async def choose(*_, **__):
        return list(paths)

    monkeypatch.setattr(dialogs, "choose_paths", choose)


@pytest.mark.slow
async def test_a_project_has_its_own_instructions_files_and_memory(
    scripted, encoders, person, background, mind, folders, tmp_path, monkeypatch
):
    (lease := tmp_path / "lease.txt").write_text("The lease of the flat ends on 31 March 2031.")
    choosing(monkeypatch, lease)
    await person.click("New project")
    await person.click("Save project")
    await person.sees("Give the project a name")
    await person.type("Project name", "Flat move", enter=False)
    await person.type("Project instructions", "Answer like a removal man.", enter=False)
    await person.click("Files…")
    await person.sees("lease.txt")
    await person.click("Save project")
    await person.sees("A new chat with Ada in this project")
    await until(lambda: files_holding(folders.index, "31 March"))
    await person.send("Remember that the van is from Quokka Removals.")
    await person.send("When does the lease end?")
    prompt = str(scripted.requests)
    assert "removal man" in prompt
    assert "31 March 2031" in prompt
    await person.click("Project")
    await person.sees("van is from Quokka Removals")
    await person.click("Cancel")

    mind.idle.enabled = False
    await mind.idle.drop(None)
    await person.click("New chat")
    await person.sees("Hello, I'm Ada.")
    scripted.requests.clear()
    await person.send("When does the lease end, and who is the van from?")
    assert not [word for word in ("removal man", "2031", "Quokka") if word in str(scripted.requests)]

    (project,) = await mind.workspace.projects.all()
    await mind.project_contents.remove(project)
    assert (await mind.memories.listed(), await mind.long_term.documents.all()) == ([], [])
    assert [chat.project_id for chat in await mind.chats.all()] == [None, None]
    assert lease.exists()


async def test_a_chat_is_moved_into_a_project_and_out(scripted, person):
    await person.click("New project")
    await person.type("Project name", "Garden")
    await person.sees("in this project")
    await person.click("New chat")
    await person.sees("Hello, I'm Ada.")
    await person.send("About roses")
    for entry, rows in (
        ("Move to Garden", ["Projects", "Garden", "About roses"]),
        ("Take out of Garden", ["Projects", "Garden", "Today", "About roses"]),
    ):
        await person.click("Chat actions")
        await person.pick(entry)
        await titles(person, rows)


@pytest.mark.slow
async def test_trying_an_agent_uses_the_documents_of_its_unsaved_form(
    scripted, encoders, person, mind, folders, tmp_path, monkeypatch
):
    (lease := tmp_path / "lease.txt").write_text("The lease of the flat ends on 31 March 2031.")

    async def choose(*_, **__):
        return [lease]

    monkeypatch.setattr("mindloft.ui.agents.form.choose_paths", choose)
    await person.go("Agents")
    await person.click("Files…")
    await person.find("Remove lease.txt")
    await person.send("When does the lease end?")
    assert "31 March 2031" in str(scripted.requests)
    await person.click("New agent")
    await person.click("Discard")
    await person.sees("Describe your agent")
    assert not files_holding(folders.home, "31 March 2031")
