import asyncio
import io
import shutil
import subprocess

import docx
import openpyxl
import pypdfium2
import pytest
from PIL import Image

from mindloft.core.errors import ToolError
from tests.support.office import paragraphs_of, parts_of, rows_of, write_document, write_workbook
from tests.support.tools import undo, use

SPENDING = """Date;Category;Amount
03.11.2026;Food;10,50
04.11.2026;Fuel;40,00
20.11.2026;Food;4,50
01.12.2026;Food;99,00
"""


def text_in(path):
    return " ".join(
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split()
    )


@pytest.fixture
def letter(granted):
    document, picture = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "For [NAME]"
    document.add_heading("Annual trip")
    paragraph = document.add_paragraph("Dear A")
    paragraph.add_run("nn, we leave").bold = True
    paragraph.add_run(" on {{ day }}.").italic = True
    document.add_paragraph("Bring boots", "List Bullet")
    document.add_table(1, 2).rows[0].cells[1].text = "Ann pays [PRICE]"
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    document.add_paragraph("The map").add_run().add_picture(picture)
    document.save(path := granted / "letter.docx")
    return path


async def test_words_are_replaced_across_runs_and_the_rest_keeps_its_look(mind, letter):
    before = parts_of(letter)
    result = await use(mind, "replace_in_file", "letter.docx", "ann", "Bea & <Co>")
    document = docx.Document(letter)
    runs = [(run.text, run.bold, run.italic) for run in document.paragraphs[1].runs]
    assert runs == [
        ("Dear Bea & <Co>", None, None),
        (", we leave", True, None),
        (" on {{ day }}.", None, True),
    ]
    assert (document.paragraphs[0].text, document.tables[0].cell(0, 1).text) == (
        "Annual trip",
        "Bea & <Co> pays [PRICE]",
    )
    assert [name for name, data in parts_of(letter).items() if before[name] != data] == ["word/document.xml"]
    await undo(mind, result)
    assert parts_of(letter) == before


async def test_added_text_looks_like_its_neighbour(mind, letter):
    await use(mind, "add_paragraph", "letter.docx", "Bring a hat\nBring lunch", "boots")
    await use(mind, "add_heading", "letter.docx", "Notes")
    await use(mind, "add_paragraph", "letter.docx", "Draft", "start")
    await use(mind, "delete_paragraph", "letter.docx", "we leave")
    assert [(part.text, part.style.name) for part in docx.Document(letter).paragraphs] == [
        ("Draft", "Normal"),
        ("Annual trip", "Heading 1"),
        *((f"Bring {what}", "List Bullet") for what in ("boots", "a hat", "lunch")),
        ("The map", "Normal"),
        ("Notes", "Heading 1"),
    ]


async def test_a_template_is_filled_in_a_copy(mind, letter):
    before = letter.read_bytes()
    result = await use(mind, "fill_template", "letter.docx", "Ola", {"name": "[PRICE]", "{{day}}": "Friday"})
    filled = docx.Document(letter.with_name("Ola.docx"))
    assert (filled.sections[0].header.paragraphs[0].text, filled.paragraphs[1].text) == (
        "For [PRICE]",
        "Dear Ann, we leave on Friday.",
    )
    assert (letter.read_bytes(), "left [PRICE]" in result.text) == (before, True)
    with pytest.raises(ToolError, match="no blank “colour”"):
        await use(mind, "fill_template", "letter.docx", "Bo", {"colour": "red"})
    assert not letter.with_name("Bo.docx").exists()


async def test_a_picture_is_not_lost_with_its_paragraph(mind, letter):
    before = letter.read_bytes()
    assert "a picture" in (await use(mind, "delete_paragraph", "letter.docx", "last")).text
    assert (letter.read_bytes(), "The map" in paragraphs_of(letter.with_name("letter (edited).docx"))) == (
        before,
        False,
    )


async def test_new_files_keep_text_as_text(mind, granted):
    await use(mind, "create_file", "a.xlsx", 'Name,Phone,Sum\n=1+1,0123,"1,200.50"')
    await use(mind, "create_file", "a.docx", "# Plan\n\n- one\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    await use(mind, "create_file", "a.pdf", 'Żółw <img src="a.png"/> привет')
    assert rows_of(granted / "a.xlsx")[1] == ["=1+1", "0123", 1200.5]
    assert (
        paragraphs_of(granted / "a.docx"),
        docx.Document(granted / "a.docx").tables[0].cell(1, 1).text,
    ) == (["Plan", "one"], "2")
    assert text_in(granted / "a.pdf") == 'Żółw <img src="a.png"/> привет'
    for arguments, words in ((("a.pdf", "again"), "overwrite"), (("b.pdf", "日本"), "Word document instead")):
        with pytest.raises(ToolError, match=words):
            await use(mind, "create_file", *arguments)


async def test_decimal_commas_become_numbers_in_a_workbook(mind, granted):
    (granted / "a.csv").write_text("Ware;Preis;Nummer\nTee;1.200;007\nBrot;2,50;008\n")
    await use(mind, "convert_file", "a.csv", "a.xlsx")
    assert rows_of(granted / "a.xlsx")[1:] == [["Tee", 1200, "007"], ["Brot", 2.5, "008"]]


async def test_conversions(mind, granted):
    write_document(granted / "a.docx", "One *star*", "Two")
    write_workbook(granted / "b.xlsx", [["Item", "Cost"], ["Tea", "=2*3"]])
    await use(mind, "convert_file", "a.docx", "a.pdf")
    await use(mind, "convert_file", "b.xlsx", "b.pdf")
    await use(mind, "convert_file", "a.pdf", "c.docx")
    assert (text_in(granted / "a.pdf"), text_in(granted / "b.pdf")) == ("One *star* Two", "Item Cost Tea 6")
    assert " ".join(paragraphs_of(granted / "c.docx")) == "One *star* Two"


@pytest.mark.slow
async def test_a_report_has_its_table_and_chart_in_each_format(mind, granted):
    (granted / "spending.csv").write_text(SPENDING)
    for name in ("r.xlsx", "r.docx", "r.pdf"):
        await use(
            mind,
            "write_report",
            "spending.csv",
            name,
            "Category",
            "total",
            "Amount",
            ["Date contains November"],
        )
    assert rows_of(granted / "r.xlsx")[3:] == [["Fuel", 40], ["Food", 15]]
    assert "xl/charts/chart1.xml" in parts_of(granted / "r.xlsx")
    assert len(docx.Document(granted / "r.docx").inline_shapes) == 1
    assert "Over all of them: 55.00. Category Total Amount Fuel 40.00 Food 15.00" in text_in(
        granted / "r.pdf"
    )


async def test_readings_link_to_their_files_and_doubts_are_marked(mind, granted):
    cells = [{"text": "1041", "page": 2}, {"text": "2026-04-03", "kind": "date", "doubt": "Or March."}]
    await use(mind, "save_readings", "t.xlsx", ["Code", "Date"], [{"file": "in/a b.pdf", "cells": cells}])
    code, day, _ = openpyxl.load_workbook(granted / "t.xlsx").active[2]
    assert (code.value, code.hyperlink.target, code.comment) == ("1041", "in/a%20b.pdf#page=2", None)
    assert (day.value.month, day.comment.text, day.fill.fill_type) == (4, "Or March.", "solid")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
async def test_libreoffice_opens_an_edited_document_with_its_styles(mind, letter, tmp_path):
    await use(mind, "replace_in_file", "letter.docx", "leave", "set off")
    await use(mind, "add_heading", "letter.docx", "Notes")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", tmp_path, letter]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True, timeout=200)
    saved = docx.Document(tmp_path / "letter.docx")
    assert [run.text for run in saved.paragraphs[1].runs if run.bold] == ["nn, we set off"]
    assert (saved.paragraphs[-1].style.name, len(saved.inline_shapes)) == ("Heading 1", 1)
