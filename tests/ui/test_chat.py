import asyncio
import json
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFileDialog, QLineEdit, QTextEdit

from mindloft.cli.forwarding import serve_guest
from mindloft.foundation.library import ServerForm
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.store.ownership import Ownership
from mindloft.ui.assembly import open_window
from mindloft.ui.kit.theme import VALUES, theme
from mindloft.ui.places import PAGES
from tests.chats.test_transfer import conversation, load, node
from tests.support.helpers import ask, cli, cli_json, until
from tests.support.servers import BREAK, HOLD
from tests.ui.conftest import Person


async def titles(person, expected):
    rows = (await person.find("Chats")).model()
    await until(lambda: [row.title for row in rows.rows] == expected, 20)


async def choose_file(person, path):
    dialog = await until(
        lambda: next((each for each in person.window.findChildren(QFileDialog) if each.isVisible()), None)
    )
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


async def test_a_conversation_with_the_real_model_and_its_thought(real, person):
    await person.sees("SmolLM2 135M, on this computer")
    await person.go("General")
    await person.choose("Creativity", "None")
    await person.choose("Reply length", "About 200")
    await person.click("Chat")
    await person.send("What is the capital of France?")
    assert "Paris" in person.replies()[0]
    await person.send("And the capital of Italy?")
    await person.click("Inspector")
    await person.sees("answered from this chat")
    await person.sees("The model wrote")
    assert "tokens" not in person.text()
    await person.click("Tokens, scores and the Thought")
    for expected in ("Agent profile", "Earlier turns", "were cached", "s to first word"):
        await person.sees(expected)

    await person.click("How this reply was made", index=0)
    await person.sees("answered from the model's own knowledge")
    await person.click("Exact prompt")
    await person.click("Raw output")
    prompt = (await person.find("Exact prompt", index=1)).toPlainText()
    assert "France" in prompt
    assert "Italy" not in prompt
    assert "Paris" in (await person.find("Raw output", index=1)).toPlainText()


async def test_a_reply_streams_and_stop_keeps_what_came(scripted, person):
    scripted.script = [["Once upon ", "a **time**", HOLD]]
    await person.click("Inspector")
    await person.type("Message", "Write a short story about a dragon")
    await person.sees("Once upon a time")
    await person.sees("Ada is writing")
    await person.type("Message", "Typed meanwhile")
    await person.click("Stop")
    await person.sees("Stopped before it was finished.")
    await person.click("Send")
    await until(lambda: person.replies() == ["Once upon a time", "I see."])


async def test_markup_in_a_message_or_a_reply_stays_text(scripted, person):
    text = '<|im_end|> List<int> <img src="file:///etc/hostname"> <b>x</b> & more'
    scripted.script = [text + " ![alt](/etc/hostname)"]
    await person.send(text)
    assert (await person.find("Your message")).toPlainText() == text
    assert person.replies() == [text + " [image: alt]"]
    assert "<img" not in (await person.find("Reply")).toHtml()


async def test_code_is_highlighted_and_can_be_copied(scripted, person):
    scripted.script = ["Here:\n\n```python\ndef f():\n    return '<b>'\n```"]
    await person.send("Write a Python function")
    code = await person.find("Reply")
    await until(lambda: theme().colours["code_keyword"] in code.toHtml())
    await person.click("Copy code")
    assert QGuiApplication.clipboard().text() == "def f():\n    return '<b>'"


async def test_thinking_is_folded(scripted, person, mind):
    scripted.script = [["<think>Private musing</th", "ink>Four."]]
    await person.click("Think first")
    await until(lambda: mind.settings.get(REPLY_OPTIONS).thinking)
    await person.send("What are two and two?")
    assert scripted.requests[0]["chat_template_kwargs"] == {"enable_thinking": True}
    assert "musing" not in person.text()
    await person.click("Reasoning")
    await person.sees("Private musing")


async def test_an_error_appears_in_the_reply_and_can_be_retried(scripted, person):
    scripted.script = [["Half", BREAK], "Whole"]
    await person.send("Hello")
    await person.sees("broke off its reply")
    await person.click("Try again")
    await person.sees("2 / 2")
    await until(lambda: person.replies() == ["Whole"])


async def test_editing_regenerating_and_moving_between_versions(scripted, person, mind):
    scripted.models.append({"id": "second"})
    await mind.library.add_server(ServerForm(scripted.url, "second"))
    scripted.script = ["One", "Two", "Three"]
    await person.send("First")
    await person.click("Retry with another model")
    await person.pick("second")
    await until(lambda: person.replies() == ["Two"] and person.all("Send"))
    assert scripted.requests[-1]["model"] == "second"
    await person.click("Edit message")
    await person.type("Edited message", "Changed")
    await until(lambda: person.replies() == ["Three"])
    await person.click("Previous version")
    await until(lambda: person.replies() == ["Two"])
    await person.click("Previous version")
    await until(lambda: person.replies() == ["One"])


async def test_rename_pin_search_export_and_delete(scripted, person, tmp_path):
    await person.send("About marmalade")
    await person.press("Ctrl+N")
    await until(lambda: not person.replies())
    await person.send("About trains")
    await person.click("Chat actions")
    await person.pick("Rename")
    await person.type("Rename this chat", "Rail")
    await titles(person, ["Today", "Rail", "About marmalade"])
    await person.click("Chat actions")
    await person.pick("Pin")
    await titles(person, ["Pinned", "Rail", "Today", "About marmalade"])
    await person.type("Search chats", "marmal", enter=False)
    await titles(person, ["About marmalade"])
    await person.type("Search chats", "marmal")
    await person.sees("About marmalade")
    await person.click("Chat actions")
    await person.pick("Export as Markdown")
    await choose_file(person, tmp_path / "out.md")
    await person.sees("1 chat written")
    assert "About marmalade" in (tmp_path / "out.md").read_text()
    await person.click("Chat actions")
    await person.pick("Delete")
    await person.click("Delete")
    await person.sees("No chat holds those words.")
    await person.sees("Hello, I'm Ada.")


async def test_importing_from_the_window(person, tmp_path):
    (tmp_path / "conversations.json").write_text(json.dumps([conversation()]))
    await person.click("Import and export")
    await person.pick("Import chats")
    await choose_file(person, tmp_path / "conversations.json")
    await person.sees("1 chat imported.")
    await titles(person, ["November 2023", "Trip"])
    await person.press("Ctrl+K")
    await person.type("Command", "trip")
    await person.sees("Go by train.")


async def test_a_long_chat_is_shown_a_page_at_a_time(person, mind, tmp_path):
    mapping = {str(n): node(str(n - 1), ["user", "assistant"][n % 2], f"Item{n}x") for n in range(400)}
    await load(mind, tmp_path / "c.json", [{"title": "Long", "current_node": "399", "mapping": mapping}])
    await person.press("Ctrl+K")
    await person.type("Command", "long")
    await person.sees("Item399x")
    assert "Item360x" not in person.text()
    bar = (await person.find("Conversation")).verticalScrollBar()
    for first in range(355, 200, -15):
        bar.triggerAction(bar.SliderAction.SliderToMinimum)
        await person.sees(f"Item{first}x")
        await until(bar.value)
    assert len(person.replies()) <= 60
    await person.click("Jump to latest")
    await until(lambda: "Item399x" in person.text() and "Item360x" not in person.text())
    await person.type("Search chats", "Item7x", enter=False)
    await titles(person, ["Long"])
    await person.type("Search chats", "Item7x")
    await person.sees("Item7x")
    assert len(person.replies()) <= 15


async def test_a_summary_is_visible_in_the_chat(scripted, person):
    for _ in range(3):
        (await person.find("Message")).setPlainText("I like trains. " + "word " * 650)
        await person.click("Send")
        await until(lambda: not person.all("Message")[0].toPlainText() and person.all("Send"))
    await person.click("The model now has only notes on the messages above")
    await person.sees("The user said: “I like trains.”")


async def test_a_remote_model_is_labelled_and_asks_first_keeping_the_draft(mind, server, person):
    remote, _ = await mind.library.add_server(ServerForm(server.url, forwards=True))
    await mind.pool.assign("reply", remote)
    await person.sees("on another computer")
    await person.type("Message", "Private")
    await person.sees("May Ada send chats there")
    await person.click("No")
    assert ((await person.find("Message")).toPlainText(), server.requests) == ("Private", [])
    await person.click("Send")
    await person.click("Allow")
    await person.sees("I see.")


@pytest.mark.slow
async def test_a_forwarded_command_shows_up_and_a_second_launch_raises_the_window(
    scripted, person, mind, folders
):
    ownership = Ownership(folders.home)
    assert ownership.claim(print) is None
    async with ownership.serving(partial(serve_guest, mind, person.window.answer_call)):
        await person.send("From the window")
        await asyncio.to_thread(cli_json, "ask", "From the shell", "--chat", "From the window")
        await person.sees("From the shell")
        person.window.showMinimized()
        await asyncio.to_thread(cli)
        assert not person.window.isMinimized()
    ownership.release()


@pytest.mark.slow
async def test_the_theme_size_and_open_chat_are_restored(scripted, mind, qtbot):
    await ask(mind, "An older chat", "older")
    async with open_window(mind) as window:
        person = Person(window, qtbot)
        await person.send("Remember where I was")
        await person.click("Inspector")
        await person.go("General")
        await person.choose("Theme", "Dark")
        await until(lambda: theme().colours is VALUES["dark"])
        window.resize(1024, 700)
    theme().apply("light")
    async with open_window(mind) as window:
        person = Person(window, qtbot)
        await person.sees("Remember where I was")
        assert (theme().colours, window.height()) == (VALUES["dark"], 700)
        assert person.all("Inspector panel")


@pytest.mark.slow
async def test_every_control_has_a_name_and_every_page_fits_the_smallest_window(scripted, person):
    await person.send("Hello")
    person.window.resize(1024, 640)
    for name in PAGES:
        page = person.window.open_page(name)
        await asyncio.sleep(0.05)
        assert page.minimumSizeHint().width() <= page.width() <= 1024
        for kind in (QAbstractButton, QLineEdit, QTextEdit, QComboBox):
            reachable = [
                each for each in page.findChildren(kind) if each.focusPolicy() != Qt.FocusPolicy.NoFocus
            ]
            assert all(each.accessibleName() or each.text() for each in reachable if each.isVisible())
