import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QListWidget, QTableView

from mindloft.drives.workflows import Step, Workflow
from mindloft.ui.chat.pane import ChatPane
from tests.memory.test_tables import STATEMENT
from tests.support.helpers import ask, files_holding, run, until, write_pdf
from tests.support.reading import FILES
from tests.ui.test_chat import choose_file

pytestmark = pytest.mark.usefixtures("encoders")


def drop(target, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(target, QDragEnterEvent(QPointF(5, 5), *how))
    QApplication.sendEvent(target, QDropEvent(QPointF(5, 5), *how))


async def test_a_proposal_is_accepted_recalled_with_its_score_and_forgotten(
    scripted, person, background, mind, folders
):
    scripted.script = ["I see.", "their home: lasting", "I moved to Zanzibar"]
    await person.send("I moved to Zanzibar.")
    await person.sees("Remember this?")
    await person.click("Remember")
    await until(lambda: "Remember this?" not in person.text())
    await person.press("Ctrl+N")
    await until(lambda: not person.replies())
    await person.send("Where do I live?")
    await person.click("How this reply was made")
    await person.sees("answered from 1 memory")
    await person.click("Tokens, scores and the Thought")
    await person.sees("recency 1.00")
    await person.go("Memory")
    await person.click("Forget: I moved to Zanzibar")
    await person.click("Also erase the 1 message that still holds it")
    await person.click("Forget")
    await person.sees("Nothing yet.")
    assert not files_holding(folders.home, "Zanzibar")


async def test_a_proposal_names_the_fact_that_it_would_replace(scripted, person, background, mind):
    await run(mind, "memory add", text="My brother lives in Toronto.")
    scripted.script = [
        "I see.",
        "his home: lasting",
        "my brother moved to lisbon",
        "his home / his home: replaces",
    ]
    await person.send("my brother moved to lisbon last month")
    await person.sees("Remember this?")
    await person.sees("My brother lives in Toronto.")


async def test_forgetting_in_a_chat_offers_what_else_holds_it(person, mind):
    for fact in ("I live in Leeds", "I live in York now"):
        await ask(mind, f"Remember that {fact}", fact)
    await mind.workspace.workflows.save(
        Workflow("Weather", (Step("answer", {"text": "I live in York now"}),))
    )
    await person.send("Forget where I live")
    await person.click("Review and forget…")
    await person.click("Also erase the 3 messages that still hold it")
    choices = await person.find("Other things that may hold it", QListWidget)
    workflow, leeds = choices.item(0), choices.item(1)
    assert ("Workflow “Weather”" in workflow.text(), "I live in Leeds" in leeds.text()) == (True, True)
    leeds.setCheckState(Qt.CheckState.Checked)
    version = mind.memories.version
    await person.click("Forget")
    await until(lambda: mind.memories.version > version)
    assert "Leeds" not in str(await run(mind, "chats export"))
    assert not await run(mind, "memory list")
    assert len(await mind.workspace.workflows.all()) == 1


async def test_the_memory_page_adds_searches_edits_pins_and_exports(person, mind, tmp_path):
    await person.go("Memory")
    for text in ("My dog is called Biscuit", "The boiler was serviced in May"):
        await person.type("New memory", text)
        await person.find(f"Edit: {text}")
    await until(lambda: mind.folders.index.exists() and not mind.indexer.progress)
    await person.click("Edit: My dog is called Biscuit")
    await person.type("Edit this memory", "My dog is called Pepper")
    await person.click("Keep always in mind: My dog is called Pepper")
    await person.type("Search memories", "pet's name")
    await until(lambda: "Pepper" in person.text() and "boiler" not in person.text())
    await person.choose("Lasting facts for Ada", "Never")
    await person.go("Tables")
    await person.type("Table name", "Contacts", enter=False)
    await person.type("Table columns", "Name, Born: date")
    await person.type("New Born", "soon")
    await person.sees("Born takes a date")
    await person.type("New Born", "1990-03-14")
    await person.sees("1 row")
    await person.go("Memory")
    await person.click("Export…")
    await choose_file(person, tmp_path / "memory.json")
    await person.sees("Written to memory.json")
    assert '"pinned": true' in (tmp_path / "memory.json").read_text()
    assert (await run(mind, "memory consent"))["facts"] == "never"


async def test_what_was_left_out_of_a_file_is_named_beside_it(person, background):
    await person.go("Documents")
    await person.click("Add files…")
    await choose_file(person, FILES / "lease.odt")
    await person.sees("Left out: 1 picture.")


async def test_a_locked_pdf_is_added_unlocked_cited_and_shown(scripted, person, background, tmp_path):
    await person.go("Documents")
    await person.click("Add files…")
    await choose_file(
        person,
        write_pdf(
            tmp_path / "lease.pdf", ["Intro."], ["No pets.", "The lease ends in March."], encrypt="sesame"
        ),
    )
    await person.click("Enter password…")
    await person.type("Password for lease.pdf", "sesame")
    await person.sees("2 pages")
    await person.click("Chat")
    scripted.script = ["It ends in March."]
    await person.send("When does the lease end?")
    await person.click("How this reply was made")
    await person.sees("answered from lease.pdf")
    await person.click("lease.pdf, p. 2")
    page = await person.find("Page")
    assert page.toPlainText() == "No pets.\nThe lease ends in March."
    assert page.textCursor().position() == len("No pets.\n")


async def test_a_dropped_statement_is_computed_with_its_rows(scripted, person, tmp_path):
    (tmp_path / "bank.csv").write_text(STATEMENT)
    drop(person.window.findChild(ChatPane), tmp_path / "bank.csv")
    await person.find("Remove bank.csv")
    scripted.script = ["SELECT SUM(spent) FROM t WHERE category = 'groceries'"]
    await person.send("How much did I spend on groceries?")
    await person.sees("£120.00")
    await person.click("3 rows of bank.csv")
    assert (await person.find("3 rows of bank.csv", QTableView)).model().rowCount() == 3
    assert not person.all("Remove bank.csv")


async def test_how_a_statement_is_read_can_be_corrected(scripted, person, mind, tmp_path):
    (path := tmp_path / "bank.csv").write_text(STATEMENT)
    await run(mind, "docs add", path=str(path))
    await person.go("Documents")
    await person.click("1 table…")
    await person.sees("6 rows on page 1, read as payments.")
    await person.choose("Spending shows as", "Category: Rent")
    await person.click("Save")
    await person.click("1 table…")
    await person.sees("You chose the settings below.")
    await person.click("Cancel")
    await person.click("Chat")
    scripted.script = ["SELECT SUM(spent) FROM t"]
    await person.send("How much did I spend in total?")
    await person.sees("£1,200.00")


async def test_an_incognito_chat_saves_nothing(scripted, person, mind, folders):
    await person.click("Incognito")
    await person.send("A quokka secret")
    assert person.replies() == ["I see."]
    assert not await mind.chats.all()
    assert not files_holding(folders.home, "quokka")


async def test_a_document_is_opened_and_paged_through(person, mind, tmp_path):
    (long := tmp_path / "long.txt").write_text("Alpha.\n" + "Filler line here.\n" * 3000 + "Omega.")
    await mind.long_term.intake.read(await mind.long_term.shelves.add(long, ""), print)
    await person.go("Documents")
    await person.click("Open long.txt")
    await person.sees("Alpha.")
    assert "Omega." not in person.text()
    while (await person.find("Page number")).value() < (await person.find("Page number")).maximum():
        await person.click("Next page")
    await person.sees("Omega.")


async def test_an_attached_picture_has_a_thumbnail(scripted, senses, person, tmp_path):
    Image.new("RGB", (600, 400), "teal").save(tmp_path / "sea.png")
    drop(person.window.findChild(ChatPane), tmp_path / "sea.png")
    await person.find("Picture: sea.png")
    await person.send("Copy out the text in this picture")
    await until(lambda: person.all("Picture: sea.png") and not person.all("Remove sea.png"))
