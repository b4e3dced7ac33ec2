import pytest
from PySide6.QtWidgets import QPlainTextEdit

from tests.support.helpers import until
from tests.support.office import everything_in


@pytest.mark.slow
async def test_a_job_is_previewed_applied_and_undone(scripted, person, granted):
    for name in ("a.pdf", "b.mp3"):
        (granted / name).write_text(name)
    before = everything_in(granted)
    scripted.script = [
        "in order: organise()",
        "put in order: sort",
        "no_exception()",
        'sort_files(["*"], "type")',
    ]
    await person.type("Message", "Sort the files in this folder into subfolders by type")
    await person.sees("Sorted 2 files into Audio, PDFs.")
    assert "+ Audio/\n+   b.mp3" in (await person.find("What would change", QPlainTextEdit)).toPlainText()
    assert everything_in(granted) == before
    await person.click("Allow once")
    await person.sees("I sorted 2 files into Audio, PDFs.")
    await person.click("Undo")
    await until(lambda: everything_in(granted) == before)
