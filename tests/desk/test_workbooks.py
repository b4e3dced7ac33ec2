import asyncio
import shutil
import subprocess
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from mindloft.core.errors import ToolError
from tests.support.office import BUDGET, parts_of, rows_of, write_workbook
from tests.support.tools import undo, use

HEADER, RENT, GYM, BUS = BUDGET
pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")


@pytest.fixture
def rich(granted):
    """With what openpyxl would drop, and references from another sheet, a name and a chart."""
    with xlsxwriter.Workbook(path := granted / "rich.xlsx") as book:
        sheet, other = book.add_worksheet("My costs"), book.add_worksheet("Summary")
        bold, money = (
            book.add_format({"bold": True}),
            book.add_format({"num_format": "0.00", "bg_color": "#ffff00"}),
        )
        sheet.merge_range("A1:D1", "Costs", bold)
        sheet.write_row("A2", [*HEADER, "Cost"], bold)
        for row, (item, count, price) in enumerate(BUDGET[1:], 3):
            sheet.write_row(f"A{row}", [item, count])
            sheet.write(f"C{row}", price, money)
            sheet.write_formula(f"D{row}", f"=B{row}*C{row}", money, count * price)
        sheet.write("A6", "Total")
        sheet.write_formula("D6", "=SUM(D3:D5)", bold, 1200)
        sheet.write_rich_string("A5", "Bus ", bold, "pass")
        sheet.write_comment("A5", "Monthly")
        sheet.conditional_format("C3:C5", {"type": "data_bar", "data_bar_2010": True})
        sheet.data_validation("B3:B5", {"validate": "integer", "criteria": ">", "value": 0})
        sheet.set_column("B:D", 14)
        other.write_formula("A1", "='My costs'!D6", None, 1200)
        other.add_sparkline("B1", {"range": "'My costs'!D3:D5"})
        other.insert_textbox("D2", "Do not touch")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "='My costs'!$D$3:$D$5"})
        other.insert_chart("D10", chart)
        book.define_name("Prices", "='My costs'!$C$3:$C$5")
    return path


@pytest.mark.parametrize(
    ("call", "rows"),
    [
        (("set_cells", ["item = gym"], "Price", "40"), [HEADER, RENT, ["Gym", 2, 40], BUS]),
        (("set_cells", ["Item = bus"], "Item", "Tram"), [HEADER, RENT, GYM, ["Tram", 3, 60]]),
        (
            ("set_cells", ["Price < 100"], "Price", "=[Price] * 1.1"),
            [HEADER, RENT, ["Gym", 2, 38.5], ["Bus pass", 3, 66]],
        ),
        (("set_cell", "b2", "7"), [HEADER, ["Rent", 7, 950], GYM, BUS]),
        (("add_row", ["Tea", "4", "£2.50"]), [*BUDGET, ["Tea", 4, 2.5]]),
        (("add_row", ["007"], "first"), [HEADER, ["007", None, None], RENT, GYM, BUS]),
        (("delete_rows", ["Price is lowest"]), [HEADER, RENT, BUS]),
        (("keep_rows", ["Item = Rent", "Item = Gym"]), [HEADER, RENT, GYM]),
        (("copy_rows", ["Price is highest"]), [*BUDGET, RENT]),
        (("copy_rows", ["first", "last"], "just below"), [HEADER, RENT, RENT, GYM, BUS, BUS]),
        (("keep_columns", ["count"]), [[row[1]] for row in BUDGET]),
        (
            ("fill_column", "Count", ["7", "8", "9"]),
            [HEADER, ["Rent", 7, 950], ["Gym", 8, 35], ["Bus pass", 9, 60]],
        ),
        (
            ("fill_column", "N", ["a", "b", "c"]),
            [[*row, new] for row, new in zip(BUDGET, "Nabc", strict=True)],
        ),
        (("swap_rows", "row 2", "last"), [HEADER, BUS, GYM, RENT]),
        (("sort_sheet", "price"), [HEADER, GYM, BUS, RENT]),
        (("delete_column", "Count"), [[row[0], row[2]] for row in BUDGET]),
        (("swap_columns", "Item", "Price"), [row[::-1] for row in BUDGET]),
        (("rename_column", "Count", "N"), [["Item", "N", "Price"], RENT, GYM, BUS]),
        (("add_total", "Mean", "average", ["Price"], "rounded down"), [*BUDGET, ["Mean", None, 348]]),
        (("replace_in_file", "gym", "Pool"), [HEADER, RENT, ["Pool", 2, 35], BUS]),
        (
            ("insert_column", "Cost", "=[Count] * [Price]", "Count"),
            [
                ["Item", "Cost", "Count", "Price"],
                ["Rent", 950, 1, 950],
                ["Gym", 70, 2, 35],
                ["Bus pass", 180, 3, 60],
            ],
        ),
    ],
)
async def test_an_edit_is_made_and_undone(mind, granted, call, rows):
    before = write_workbook(path := granted / "budget.xlsx").read_bytes()
    result = await use(mind, call[0], "budget.xlsx", *call[1:])
    assert rows_of(path) == rows
    await undo(mind, result)
    assert path.read_bytes() == before


async def test_the_first_of_rows_that_repeat_is_kept(mind, granted):
    path = write_workbook(granted / "budget.xlsx", [HEADER, GYM, RENT, ["gym", 2, 35], ["Gym", 3, 35], RENT])
    await use(mind, "delete_repeated_rows", "budget.xlsx")
    assert rows_of(path) == [HEADER, GYM, RENT, ["Gym", 3, 35]]
    with pytest.raises(ToolError, match="2 values for 3 rows"):
        await use(mind, "fill_column", "budget.xlsx", "N", ["a", "b"])


async def test_a_new_row_joins_the_totals_and_all_else_follows(mind, rich):
    before = parts_of(rich)
    result = await use(mind, "add_row", "rich.xlsx", ["Tea", "4", "2.5"])
    assert result.text == "I added row 6 in rich.xlsx."
    assert rows_of(rich, formulas=True)[5:] == [
        ["Tea", 4, 2.5, "=B6*C6"],
        ["Total", None, None, "=SUM(D3:D6)"],
    ]
    assert (rows_of(rich, 1)[0][0], rows_of(rich, 1, formulas=True)[0][0]) == (1210, "='My costs'!D7")
    assert openpyxl.load_workbook(rich).active["C6"].fill.fgColor.rgb == "FFFFFF00"
    after = parts_of(rich)
    assert after.keys() == before.keys()
    assert {name for name in before if before[name] != after[name]} == {
        *("xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml", "xl/charts/chart1.xml")
    }
    assert b"$D$3:$D$6" in after["xl/charts/chart1.xml"]
    assert b"$C$3:$C$6" in after["xl/workbook.xml"]
    assert b"'My costs'!D3:D6</xm:f>" in after["xl/worksheets/sheet2.xml"]
    assert all(area in after["xl/worksheets/sheet1.xml"] for area in (b'"B3:B6"', b'"C3:C6"', b">C3:C6<"))


async def test_sorting_leaves_the_title_and_total_and_takes_comments_along(mind, rich):
    await use(mind, "sort_sheet", "rich.xlsx", "Item")
    assert [row[::3] for row in rows_of(rich)[2:]] == [
        ["Bus pass", 180],
        ["Gym", 70],
        ["Rent", 950],
        ["Total", 1200],
    ]
    sheet = openpyxl.load_workbook(rich).active
    assert (sheet["D3"].value, sheet["A3"].comment.text, sheet["A5"].comment) == ("=B3*C3", "Monthly", None)


@pytest.mark.parametrize(
    ("call", "lost"),
    [(("delete_column", "Price"), "what a formula refers to"), (("delete_rows", ["last"]), "a comment")],
)
async def test_an_edit_that_would_lose_something_goes_to_a_copy(mind, rich, call, lost):
    before = rich.read_bytes()
    result = await use(mind, call[0], "rich.xlsx", *call[1:])
    assert f"rich.xlsx would have lost {lost}" in result.text
    assert rich.read_bytes() == before
    assert rows_of(rich.with_name("rich (edited).xlsx")) != rows_of(rich)


async def test_excels_own_table_keeps_its_columns_in_step(mind, granted):
    with xlsxwriter.Workbook(path := granted / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.add_table(
            "A1:C4", {"name": "Costs", "data": BUDGET[1:], "columns": [{"header": name} for name in HEADER]}
        )
        book.add_worksheet().write_formula("A1", "=SUM(Costs[Price])", None, 1045)
    await use(mind, "rename_column", "t.xlsx", "Price", "Each")
    await use(mind, "add_row", "t.xlsx", ["Tea", "1", "5"])
    await use(mind, "insert_column", "t.xlsx", "Note")
    await use(mind, "delete_column", "t.xlsx", "Count")
    table = openpyxl.load_workbook(path).active.tables["Costs"]
    assert (table.ref, table.autoFilter.ref, table.column_names) == (
        "A1:C5",
        "A1:C5",
        ["Item", "Each", "Note"],
    )
    assert (rows_of(path, 1, formulas=True), rows_of(path, 1)) == ([["=SUM(Costs[Each])"]], [[1050]])


async def test_words_are_replaced_in_their_places_on_every_sheet(mind, granted):
    book = openpyxl.load_workbook(path := write_workbook(granted / "b.xlsx"))
    book.create_sheet()["C2"] = "The gym"
    book.save(path)
    await use(mind, "replace_in_file", "b.xlsx", "gym", "pool")
    assert (rows_of(path)[2][0], rows_of(path, 1)[1]) == ("pool", [None, None, "The pool"])


async def test_dates_percentages_and_a_new_sheet(mind, granted):
    path = write_workbook(granted / "b.xlsx")
    await use(mind, "insert_column", "b.xlsx", "Due", "2027-02-01")
    await use(mind, "insert_column", "b.xlsx", "Rise", "5%")
    await use(mind, "add_sheet", "b.xlsx", "Dear", ["Price > 100"])
    assert rows_of(path, 1) == [[*HEADER, "Due", "Rise"], [*RENT, datetime(2027, 2, 1), 0.05]]


async def test_a_function_that_is_not_known_here_leaves_no_stale_result(mind, granted):
    with xlsxwriter.Workbook(path := granted / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Price", 5, 6])
        sheet.write_column("B1", ["Odd", 1, 1])
        sheet.write_formula("B2", "=MYOWN(A2)", None, 50)
    result = await use(mind, "set_cell", "b.xlsx", "A2", "7")
    assert "next opened" in result.text
    assert (rows_of(path)[1], rows_of(path, formulas=True)[1]) == ([7, None], [7, "=MYOWN(A2)"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("set_cells", ["Item = Pool"], "Price", "1"), "It holds: Rent, Gym, Bus pass"),
        (("set_cells", [], "Colour", "1"), "no column “Colour”"),
        (("set_cells", ["anything"], "Price", "1"), "not a condition"),
        (("set_cells", [], "Price", '=WEBSERVICE("http://localhost")'), "not a formula"),
        (("set_cells", [], "Price", "=cmd|' /c calc'!A1"), "not a formula"),
        (("insert_column", "price"), "no other has"),
        (("add_total", "Sum", "sum", ["Item"]), "as text"),
        (("add_sheet", "a/b"), "1 to 31 characters"),
        (("add_row", ["a", "b", "c", "d"]), "only these cells"),
    ],
)
async def test_bad_input_changes_nothing(mind, granted, call, words):
    before = write_workbook(path := granted / "b.xlsx").read_bytes()
    with pytest.raises(ToolError, match=words):
        await use(mind, call[0], "b.xlsx", *call[1:])
    assert path.read_bytes() == before


@pytest.mark.parametrize(("data", "words"), [(b"", "damaged"), (bytes.fromhex("d0cf11e0"), "password")])
async def test_a_file_that_is_no_workbook(mind, granted, data, words):
    (granted / "b.xlsx").write_bytes(data)
    with pytest.raises(ToolError, match=words):
        await use(mind, "sort_sheet", "b.xlsx", "Item")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
async def test_libreoffice_opens_an_edited_workbook_with_its_formulas_and_styles(mind, rich, tmp_path):
    await use(mind, "add_row", "rich.xlsx", ["Tea", "4", "2.5"])
    await use(mind, "insert_column", "rich.xlsx", "Share", "=[Cost] / SUM([Cost])", "Price")
    await use(mind, "delete_rows", "rich.xlsx", ["Item = Gym"])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path, rich]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True, timeout=200)
    sheet = openpyxl.load_workbook(saved := tmp_path / "rich.xlsx").active
    assert [cell.value for cell in sheet[5]] == ["Tea", 4, "=E5/SUM(E$3:E$5)", 2.5, "=B5*D5"]
    assert (sheet["E6"].font.b, sheet["D5"].number_format, sheet["A4"].comment.text) == (
        True,
        "0.00",
        "Monthly",
    )
    assert rows_of(saved, 1)[0][0] == 1140
