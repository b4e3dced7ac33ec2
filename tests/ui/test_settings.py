import asyncio

from PySide6.QtWidgets import QApplication, QLabel, QListWidget, QTableView

from mindloft.mind import open_mind
from mindloft.store.connections import OFFLINE
from mindloft.store.ownership import Ownership
from mindloft.ui.app import _Run
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.theme import theme
from tests.support.helpers import refusal, run, until


async def test_text_grows_and_shrinks_at_once(person):
    message = await person.find("Message")
    before = (message.font().pointSizeF(), QApplication.font().pointSizeF())
    await person.go("General")
    await person.choose("Text size", "Larger")
    await until(lambda: message.font().pointSizeF() > before[0] * 1.25)
    assert theme().reading_font().pointSizeF() > before[0] * 1.25
    await person.choose("Text size", "Normal")
    await until(lambda: QApplication.font().pointSizeF() == before[1])


async def test_the_network_is_forbidden_and_the_log_shows_it(person, mind):
    await person.go("Your data")
    await person.sees("Missing, 1.9 GB")
    await person.click("Forbid all network use")
    await until(lambda: mind.settings.get(OFFLINE))
    await refusal(mind, "models add", source="smollm2-135m")
    await person.click("Get ready for offline")
    await person.sees("SmolLM3 3B: Network use is switched off")
    await person.click("Log: 0 connections made")
    rows = (await person.find("Connections", QTableView)).model().rows
    assert {each[2] for each in rows} == {"a download: blocked"}


async def test_a_backup_is_saved_and_restoring_it_closes_the_window_for_it(person, tmp_path, monkeypatch):
    async def choose(*_):
        return tmp_path / "all.mindloft"

    monkeypatch.setattr(dialogs, "choose_file", choose)
    await person.go("Your data")
    await person.sees("Models and engines")
    await person.click("Back up…")
    await person.sees("Saved as")
    await person.click("Restore…")
    await person.pick("From a file")
    await person.click("Restore")
    assert (await until(lambda: person.window.interlude)).doing == "Restoring the backup"


async def test_a_damaged_database_is_shown_until_it_is_deleted(person, folders):
    (damaged := folders.home / "damaged-20260101-120000.db").write_bytes(b"rubbish")
    await person.go("Your data")
    await person.click("Delete…")
    await person.click("Delete")
    await until(lambda: not damaged.exists() and "Damaged copies of your data" not in person.text())


async def test_a_missing_database_offers_its_backup(folders, monkeypatch):
    async with open_mind(folders) as mind:
        await run(mind, "memory add", text="A kite is red")
    folders.database.unlink()
    monkeypatch.setattr(QApplication, "platformName", lambda: "xcb")  # With no screen, nobody is asked.
    opening = asyncio.create_task(_Run(folders, Ownership(folders.home), None, False)._open("", None))
    (dialog,) = await until(lambda: [shown for shown in QApplication.topLevelWidgets() if shown.isVisible()])
    assert "Your data is missing" in [text.text() for text in dialog.findChildren(QLabel)]
    dialog.accept()
    await (await opening).run(folders)
    async with open_mind(folders) as mind:
        assert len(await run(mind, "memory list")) == 1


async def test_help_is_searched_offline(person):
    await person.press("F1")
    await person.type("Search help", "premove", enter=False)
    await person.sees("Play chess with a coach")
    pages = await person.find("Help pages", QListWidget)
    assert [pages.item(n).text() for n in range(pages.count()) if not pages.isRowHidden(n)] == ["Chess"]
