"""Nothing typed is lost."""

import asyncio
import shutil

import pytest

from mindloft.core.folders import Folders
from mindloft.mind import open_mind
from mindloft.ui.assembly import open_window
from tests.support.helpers import ask, files_holding, run, until
from tests.support.servers import HOLD
from tests.ui.conftest import Person


async def typed(person, name, text):
    edit = await person.find(name)
    await until(lambda: (edit.toPlainText() if hasattr(edit, "toPlainText") else edit.text()) == text, 10)


async def test_a_message_sent_meanwhile_waits_its_turn_even_in_another_chat(scripted, person, mind):
    scripted.script = [["One", HOLD], "Two"]
    await person.type("Message", "Write a short story about a dragon")
    await person.sees("One")
    await person.type("Message", "And then another one")
    await person.sees("Goes next")
    chats = (await person.find("Chats")).model()
    assert [row.title for row in chats.rows if chats.is_writing(row)] == [
        "Write a short story about a dragon"
    ]
    await person.click("New chat")
    await person.sees("Hello, I'm Ada.")
    scripted.gate.set()
    await until(lambda: len(scripted.requests) == 2 and not chats.writing)
    (chat,) = await mind.chats.all()
    said = [shown.message.text for shown in await mind.messages.branch(chat.leaf_id)]
    assert said == ["Write a short story about a dragon", "One", "And then another one", "Two"]


async def test_a_stopped_reply_is_continued(scripted, person):
    scripted.script = [["Once upon a", HOLD], "time."]
    await person.type("Message", "Write a short story about a dragon")
    await person.sees("Once upon a")
    await person.click("Stop")
    await person.click("Continue")
    await until(lambda: person.replies() == ["Once upon a time."] and person.all("Regenerate"))
    assert ("assistant", "Once upon a") in scripted.sent()
    assert not person.all("Continue")


@pytest.mark.slow
@pytest.mark.parametrize("crashes", [False, True])
async def test_drafts_and_forms_outlive_the_app(scripted, mind, qtbot, tmp_path, folders, crashes):
    """A crash leaves what was on disk at that moment."""
    copy = Folders(tmp_path / "copy", folders.models)
    copy.home.mkdir()
    scripted.script = [["Well", HOLD]]
    async with open_window(mind) as window:
        person = Person(window, qtbot)
        await person.type("Message", "Write a short story about a dragon")
        await person.sees("Well")
        await person.type("Message", "Queued")
        await person.sees("Goes next")
        await person.type("Message", "Half a thou", enter=False)
        await person.go("Agents")
        await person.type("Name", "Ada Mark Two", enter=False)
        await person.go("Workflows")
        await person.click("New workflow")
        await person.type("Workflow name", "Half done", enter=False)
        await person.go("Tools")
        await person.click("A web address or a Python script of your own")
        await person.type("Address", "https://a.test/x?api_key=hunter2", enter=False)
        await person.type("Tool key", "hunter2", enter=False)
        if crashes:
            await until(
                lambda: all(files_holding(folders.home, text) for text in ("a.test", "Half done", "Mark Two"))
            )
            await mind.workspace.drafts.flush()
            shutil.copy(folders.database, copy.database)
    if not crashes:
        shutil.copy(folders.database, copy.database)
    assert not files_holding(copy.home, "hunter2")
    async with open_mind(copy) as later, open_window(later) as window:
        person = Person(window, qtbot)
        await typed(person, "Message", "Queued\n\nHalf a thou")
        await person.go("Agents")
        await typed(person, "Name", "Ada Mark Two")
        assert (await later.agents.find()).name == "Ada"
        await person.go("Workflows")
        await typed(person, "Workflow name", "Half done")
        await person.go("Tools")
        await person.click("A web address or a Python script of your own")
        await typed(person, "Address", "https://a.test/x")


async def test_a_draft_goes_with_its_chat_and_an_incognito_one_is_never_stored(
    scripted, person, mind, folders
):
    await person.send("Hello")
    await person.type("Message", "quokka", enter=False)
    await until(lambda: files_holding(folders.home, "quokka"))
    await mind.delete_chat((await mind.chats.all())[0].id)
    await person.sees("Hello, I'm Ada.")
    await person.click("Incognito")
    await person.type("Message", "wombat", enter=False)
    await asyncio.sleep(0.7)
    await mind.workspace.drafts.flush()
    assert not files_holding(folders.home, "quokka") + files_holding(folders.home, "wombat")


async def test_forgetting_reaches_a_draft(scripted, mind, folders):
    await ask(mind, "Hello")
    memory = await run(mind, "memory add", text="My locker code is 4417")
    mind.workspace.drafts.keep("chat draft new", {"text": "My locker code is 4417"})
    remaining = (await run(mind, "memory forget", id=memory["id"]))["remaining"]
    assert [holder["key"] for holder in remaining] == ["draft:chat draft new"]
