"""Statements and workbooks in the formats that banks and office programs save."""

import html
import io
import zipfile
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from mindloft.memory.readers.jobs import UnreadableError
from mindloft.memory.readers.ofx import read_ofx
from mindloft.memory.readers.pdf import read_pdf
from mindloft.memory.readers.workbooks import read_ods, read_xls, read_xlsx
from mindloft.memory.tables.roles import find_roles

BUDGET = [["Travel", "Train", "100"], ["Travel", "Hotel", "200"], ["Food", "Lunch", "12.5"]]


def ods(rows):
    office = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{office}:{name}:1.0"' for name in ("office", "table", "text"))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            '<table:table table:name="Budget">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return data.getvalue()


def cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def test_a_merged_label_belongs_to_each_row_and_a_merged_figure_does_not():
    book = openpyxl.Workbook()
    for row in [
        ["Kind", "Item", "Cost"],
        ["Travel", "Train", 100],
        [None, "Hotel", None],
        ["Food", "Lunch", 12],
    ]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("C2:C3")
    book.save(data := io.BytesIO())
    assert read_xlsx(data.getvalue(), "b").tables[0].rows[:2] == [
        ["Travel", "Train", "100"],
        ["Travel", "Hotel", ""],
    ]


def test_an_ods_file_with_merged_cells():
    rows = [
        "".join(map(cell, ["Kind", "Item", "Cost"])),
        cell("Travel", 'table:number-rows-spanned="2"') + cell("Train") + cell(100),
        "<table:covered-table-cell/>" + cell("Hotel") + cell(200),
        "".join(map(cell, BUDGET[2])),
    ]
    assert read_ods(ods(rows), "b").tables[0].rows == BUDGET


def test_an_ods_cell_cannot_be_repeated_without_end():
    with pytest.raises(UnreadableError, match="1,000 columns"):
        read_ods(ods([cell("x", 'table:number-columns-repeated="900000000"')]), "b")


def test_an_xls_file_with_merged_cells():
    assert read_xls(Path(__file__).with_name("budget.xls").read_bytes(), "b").tables[0].rows == BUDGET


@pytest.mark.parametrize(
    "text",
    ["Item\tCost\nTea\t2\n", "<html><table><tr><td>Item<td>Cost<tr><td>Tea<td>2</table>"],
    ids=["text", "a web page"],
)
def test_other_exports_that_are_called_xls(text):
    assert read_xls(text.encode(), "b").tables[0].rows == [["Tea", "2"]]


def test_a_pdf_table_goes_on_over_its_pages():
    canvas = Canvas(data := io.BytesIO())
    for page in range(2):
        rows = [["Item", "Shop", "Units"], *([f"Part {page}{letter}", "North", "2"] for letter in "abcd")]
        for line, row in enumerate(rows):
            for position, text in enumerate(row):
                canvas.drawString(60 + position * 150, 700 - line * 18, text)
        canvas.showPage()
    canvas.save()
    (table,) = read_pdf(data.getvalue(), "parts", "", lambda *_: None).tables
    assert [row[2] for row in table.rows] == ["2"] * 8


@given(
    st.lists(
        st.tuples(st.text("ab&<é", min_size=1, max_size=6), st.decimals(-9999, 9999, places=2).filter(bool)),
        min_size=1,
        max_size=5,
    ),
    st.booleans(),
)
def test_ofx_with_open_or_closed_tags(payments, is_xml):
    def tag(name, text):
        return f"<{name}>{html.escape(text)}" + (f"</{name}>" if is_xml else "\r\n")

    listed = "".join(
        f"<STMTTRN>{tag('DTPOSTED', '20260302120000[-5:EST]')}"
        f"{tag('TRNAMT', str(amount))}{tag('NAME', name)}</STMTTRN>"
        for name, amount in payments
    )
    text = f"\ufeff<OFX>{tag('CURDEF', 'USD')}<BANKTRANLIST>{listed}</BANKTRANLIST>{tag('BALAMT', '5')}</OFX>"
    (table,) = read_ofx(text.encode(), "s").tables
    roles = find_roles(table)
    read = [
        (row[2], Decimal(row[roles.paid_in] or 0) - Decimal(row[roles.paid_out] or 0)) for row in table.rows
    ]
    assert read == payments
    assert {(row[roles.date], row[roles.currency]) for row in table.rows} == {("2026-03-02", "USD")}


@given(
    st.lists(
        st.sampled_from(["<STMTTRN>", "</STMTTRN>", "<TRNAMT>", "<CURRENCY>", "<ACCTID>", "-1", "<", "x"])
    )
)
def test_any_ofx_is_read_or_refused(pieces):
    with suppress(UnreadableError):
        assert read_ofx("".join(pieces).encode(), "s").pages
