import pytest
from PySide6.QtWidgets import QAbstractButton

from mindloft.agents.triggers import Ask
from mindloft.specialists.added.forms import ToolForm, source_of
from mindloft.specialists.installing import Keys
from mindloft.specialists.titles import titles
from mindloft.ui.teams import page as teams
from mindloft.ui.workflows.page import templates
from tests.support.helpers import call, run, until
from tests.ui.test_chat import choose_file


async def test_a_workflow_is_made_with_menus_and_its_run_shows_the_result(person, mind, tmp_path):
    (tmp_path / "Work").mkdir()
    (notes := tmp_path / "Work" / "notes.txt").write_text("pear\napple\n")
    await person.go("Workflows")
    await person.click("New workflow")
    await person.type("Workflow name", "Sorted", enter=False)
    await person.click("Browse for path")
    await person.pick("A file")
    await choose_file(person, notes)
    await person.click("Add a step")
    await until(lambda: len(person.all("Tool")) == 2)
    await person.click("Save workflow")
    await person.sees("Choose a tool for step 2.")
    await person.choose("Tool", "Sort lines")
    await person.click("Insert into text")
    await person.pick("The result of step 1: Read a file")
    assert "{" not in (await person.find("Picture of the flow")).accessibleDescription()
    await person.click("Save workflow")
    await person.click("Run Sorted")
    await person.click("Run it")
    await person.sees("apple\npear")
    assert (await mind.workspace.workflows.get("Sorted")).steps[1].arguments == {"text": "{result_1}"}
    assert not await mind.workshop.permissions.folders((await mind.agents.find()).id)


@pytest.mark.parametrize(
    ("name", "text", "result"),
    [
        ("Summarise a file", "Some notes.", "I see."),
        ("Add up a column", "Item,Amount\nTea,3\nJam,4\n", "Amount adds up to 7."),
        ("Collect the email", "Ask a@b.test or c@d.test, or a@b.test", "a@b.test\nc@d.test"),
        ("Sort a list", "b\na\nb\n", "now holds 2 lines, starting “a / b”"),
    ],
)
async def test_a_template_runs_as_it_comes(scripted, person, granted, name, text, result):
    (granted / "it.csv").write_text(text)
    await person.go("Workflows")
    await person.click("From a template")
    await person.pick(name)
    await person.click("Save workflow")
    full_name = next(template.name for template in templates() if template.name.startswith(name))
    await person.click(f"Run {full_name}")
    await person.type("file", str(granted / "it.csv"), enter=False)
    await person.click("Run it")
    if name == "Sort a list":
        await person.click("Allow once")
    await person.sees(result)


async def test_every_template_can_be_saved(person, mind):
    for page, noun, names in (
        ("Workflows", "workflow", ["Summarise a web page"]),
        ("Teams", "team", ["Writer and checker", "Folder readers"]),
        ("Worlds", "experiment", ["Explorers", "Small town"]),
    ):
        await person.go(page)
        for name in names:
            await person.click("From a template")
            await person.pick(name)
            await person.click(f"Save {noun}")
            await person.find(f"Edit {name}")
    assert len(await mind.director.teams.all()) == len(teams.templates())


async def test_a_saved_tool_is_edited_and_keeps_its_key(person, mind, service):
    service.pages["/new/Oslo"] = {"price": 7}
    form = ToolForm(
        "prices", "Fuel prices", "city, days?: integer", f"{service.url}/old/{{city}}", key_place="query:k"
    )
    await mind.workshop.installer.install(source_of(form), Keys({"key": "sesame"}))
    await person.go("Tools")
    await person.click("Prices (1 tool)")
    await person.click("Edit prices")
    assert (await person.find("Inputs")).text() == form.inputs
    await person.type("Tool name", "fuel", enter=False)
    await person.type("Address", f"{service.url}/new/{{city}}", enter=False)
    await person.click("Save tool")
    await person.sees("Fuel (1 tool)")
    assert (await call(mind, "fuel", city="Oslo"))["data"] == {"price": 7}
    assert service.received[-1].query == [("k", "sesame")]
    assert [source.name for source in await mind.workshop.toolbox.sources()] == ["fuel"]


async def test_the_tools_page_says_whose_permissions_it_changes(person, mind):
    await person.go("Tools")
    await person.choose("Whose folders and permissions", "Researcher")
    await person.type("Find a tool", "write a file")
    await person.click("Always allow: Write a file")
    await until(lambda: person.all("Always allow: Write a file", QAbstractButton)[0].isChecked())
    await run(mind, "agents list")
    grants = [await mind.workshop.permissions.grants(agent.id) for agent in (await mind.agents.all())[:2]]
    assert ["write_file" in granted for granted in grants] == [False, True]


async def test_a_trigger_simply_asks_the_agent(scripted, person, mind):
    scripted.script = ["Lentil soup."]
    await person.go("Triggers")
    await person.click("Add a trigger", index=0)
    await person.choose("When this happens", "A time comes")
    await person.type("Time", "every day at 17:00", enter=False)
    await person.type("Words", "Suggest a dinner", enter=False)
    await person.click("Save trigger")
    await person.go("Today")
    await person.click("Run Suggest a dinner now")
    await person.sees("Lentil soup.")
    assert (await mind.agents.find()).triggers[0].response == Ask("Suggest a dinner")
    assert scripted.sent()[-1][1].endswith("Suggest a dinner")


async def test_every_built_in_tool_has_a_plain_name(mind):
    assert {tool.name for tool in mind.workshop.toolbox.built_in} <= set(titles()["tools"])
