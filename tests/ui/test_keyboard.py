"""The main jobs, with no mouse."""

import pytest
from PySide6.QtWidgets import QListWidget

from mindloft.ui.kit.theme import TEXT_SIZE
from mindloft.ui.places import PAGES
from mindloft.ui.settings.manual import Manual
from mindloft.ui.settings.names import SETTINGS
from tests.support.helpers import ask, run, until
from tests.support.servers import calling
from tests.ui.conftest import name_of


async def say(person, text):
    await person.write(text)
    await person.key("Return")


async def look_for(person, words):
    await person.key("Ctrl+K")
    await person.find("Command")
    await say(person, words)
    await until(lambda: not person.all("Command"))


async def test_chatting_correcting_and_paging(scripted, person):
    scripted.script = ["First", "Line\n\n" * 150]
    await say(person, "Helo")
    await person.find("Regenerate")
    await person.key("Up", "Esc")
    assert name_of(person.focused()) == "Message"
    await person.key("Up")
    await say(person, " again")
    await person.sees("2 / 2")
    assert (await person.find("Your message")).toPlainText() == "Helo again"
    bar = (await person.find("Conversation")).verticalScrollBar()
    await until(lambda: person.all("Regenerate") and bar.value() == bar.maximum() > 1000)
    await person.key("PgUp", "PgUp")
    assert bar.value() == bar.maximum() - 2 * bar.pageStep()
    await person.find("Jump to latest")
    await person.key("PgDown", "PgDown")
    assert (bar.value(), person.all("Jump to latest")) == (bar.maximum(), [])


@pytest.mark.parametrize("keys", [("Tab", "Return"), ("Ctrl+Return",), ("y", "e", "s", "Return")])
async def test_an_approval_takes_the_focus(scripted, person, granted, keys):
    scripted.script = [calling("write_file", {"path": "notes.txt", "content": "hello"})]
    await say(person, 'Write "hello" to notes.txt')
    await until(lambda: person.focused() and name_of(person.focused()) == "No")
    for key in keys:
        await (person.write(key) if len(key) == 1 else person.key(key))
    await person.sees("I wrote notes.txt.")
    assert (granted / "notes.txt").read_text().strip() == "hello"
    await until(lambda: name_of(person.focused()) == "Message", 5)


async def test_an_agent_is_made_and_chatted_with(scripted, person, mind):
    await person.key("Ctrl+3")
    await person.tab_to("New agent")
    await person.key("Return")
    await person.sees("Describe your agent")
    await person.tab_to("Name")
    await person.write("Chef")
    await person.key("Tab")
    await person.write("You cook.")
    await person.key("Ctrl+S")
    await until(lambda: not person.all("Save")[0].isEnabled())
    await look_for(person, "chat with chef")
    await person.sees("Hello, I'm Chef.")
    await say(person, "Good evening")
    await until(lambda: scripted.requests)
    assert "You cook." in scripted.sent()[0][1]


async def test_the_palette_finds_each_kind_of_thing_and_says_when_there_is_none(
    scripted, person, mind, tmp_path
):
    (tmp_path / "boiler manual.txt").write_text("Bleed the radiators.")
    await mind.long_term.intake.read(
        await mind.long_term.shelves.add(tmp_path / "boiler manual.txt", ""), print
    )
    await run(mind, "memory add", text="The spare key is with Zoltan")
    await ask(mind, "Tell me of the Crème brûlée", "Puddings")
    await person.key("Ctrl+K")
    await person.find("Command")
    await say(person, "qqzz")
    await person.sees("Nothing was found for “qqzz”")
    await person.key("Esc")

    await look_for(person, "creme")
    message = await person.find("Your message")
    await until(lambda: [mark.cursor.selectedText() for mark in message.extraSelections()] == ["Crème"])
    await look_for(person, "boiler")
    await person.sees("Bleed the radiators.")
    await person.key("Esc")
    await look_for(person, "researcher")
    await until(lambda: [edit.text() for edit in person.all("Name")] == ["Researcher"])
    await look_for(person, "dark")
    await until(lambda: person.focused() and name_of(person.focused()) == "Theme")
    await look_for(person, "zoltan")
    assert (await person.find("Search memories")).text() == "The spare key is with Zoltan"


async def test_every_setting_that_the_palette_offers_is_on_its_page(person):
    for page, control in SETTINGS.values():
        person.window.open_page(page)
        await until(lambda control=control: person.all(control), 5)


async def test_zoom_tabs_and_help_follow_the_page(person, mind):
    await person.key("Ctrl+=", "Ctrl+=")
    await until(lambda: mind.settings.get(TEXT_SIZE) == 1.3)
    await person.key("Ctrl+0")
    await until(lambda: mind.settings.get(TEXT_SIZE) == 1)
    await person.key("Ctrl+4", "Ctrl+Tab", "Ctrl+Tab", "F1")
    assert (await person.find("Help pages", QListWidget)).currentItem().text() == "Memory"
    for name in {page.manual for _, page in PAGES.values()}:
        assert Manual(person.window, name).close()
