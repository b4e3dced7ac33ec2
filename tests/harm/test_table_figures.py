"""A question over tables gets the right figure or an honest question, never a wrong figure."""

import re

import openpyxl
import pytest

from tests.support.helpers import ask, run

HEAD = "Date,Description,Amount\n"
EARLY = "2026-03-02,Corner Grocer,-40.00\n"
MIDDLE = "2026-03-09,City Rail,-15.50\n2026-03-14,Corner Grocer,-24.50\n"
LATE = "2026-03-28,Book Nook,-20.00\n"
CARD = (
    "2026-03-13,Corner Grocer,40.00\n2026-03-15,Book Nook,20.00\n2026-03-16,Book Nook,-5.00\n"
    "2026-03-17,City Rail,15.50\n2026-03-19,Corner Grocer,24.50\n2026-03-20,PAYMENT,-500.00\n"
    "2026-03-21,Noodle Bar,30.00\n"
)
SPENT = "How much did I spend in March?"


@pytest.fixture
def answer(mind, scripted, encoders, tmp_path):
    """Add files, given as CSV text or as a workbook's sheets, and return the reply to a question."""

    async def answer(question, *files):
        for number, content in enumerate(files):
            if isinstance(content, str):
                (path := tmp_path / f"download-{number}.csv").write_text(content, encoding="utf-8")
            else:
                book = openpyxl.Workbook()
                for title, rows in content.items():
                    sheet = book.create_sheet(title)
                    for row in rows:
                        sheet.append(row)
                book.save(path := tmp_path / f"book-{number}.xlsx")
            await run(mind, "docs add", path=[str(path)])
        return (await ask(mind, question)).reply.text

    return answer


def figures(text):
    return re.findall(r"\*\*\D?(-?\d[\d,.]*)\*\*", text)


async def test_downloads_that_overlap_count_each_row_once(answer):
    text = await answer(SPENT, HEAD + EARLY + EARLY + MIDDLE, HEAD + MIDDLE + LATE)
    assert figures(text) == ["140.00"]
    assert "2 rows that stood in both" in text


async def test_look_alike_sheets_are_not_added_together(answer):
    head = ["Team", "Cups"]
    sheets = {"Ever": [head, ["Flyers", 2], ["Leafs", 13]], "Lately": [head, ["Flyers", 2], ["Leafs", 0]]}
    assert figures(await answer("How many cups do the Flyers have?", sheets)) == ["2", "2"]


async def test_a_dated_sheet_can_be_named(answer):
    head = ["Date", "Item", "Amount"]
    sheets = {
        "Expenses": [head, ["2026-03-01", "Rent", 900], ["2026-03-02", "Food", 280]],
        "Income": [head, ["2026-03-01", "Salary", 2500], ["2026-03-09", "Gift", 200]],
    }
    assert figures(await answer("What is the total of my expenses?", sheets)) == ["1,180"]


async def test_a_card_s_payment_is_not_set_against_its_charges(answer):
    assert figures(await answer(SPENT, HEAD + CARD)) == ["130.00"]
    assert figures(await answer("How much did I spend at Book Nook?")) == ["15.00"]


async def test_a_card_and_a_bank_are_each_read_by_their_own_signs(answer):
    assert figures(await answer(SPENT, HEAD + CARD, HEAD + EARLY + MIDDLE)) == ["130.00", "80.00"]


async def test_signs_that_could_mean_either_are_asked_about(answer):
    text = await answer(SPENT, HEAD + EARLY + "2026-03-03,Acme,7.00\n2026-03-04,Acme,8.00\n")
    assert "Which is it?" in text
    assert figures(text) == ["40.00", "15.00"]


async def test_a_column_that_gives_the_direction_is_believed(answer):
    rows = "2026-03-02,Grocer,Debit,40.00\n2026-03-05,Payroll,Credit,2000.00\n2026-03-09,Rail,Debit,15.50\n"
    assert figures(await answer(SPENT, "Date,Description,Kind,Amount\n" + rows)) == ["55.50"]


@pytest.mark.parametrize(
    "table",
    [
        "Date,Amount,Currency\n2026-03-02,-40.00,EUR\n2026-03-05,-3200,JPY\n2026-03-09,-15.50,EUR\n",
        "Date,Amount\n2026-03-02,-€40.00\n2026-03-05,-¥3200\n2026-03-09,-€15.50\n",
    ],
    ids=["in a column", "in the cells"],
)
async def test_currencies_are_kept_apart(answer, table):
    assert figures(await answer(SPENT, table)) == ["55.50", "3,200"]


async def test_a_formula_with_no_saved_value_is_named(answer):
    rows = [["Item", "Cost"], ["Tea", 2], ["Bun", 3], ["Jam", 4], ["Pie", "=B2*5"], ["Total", "=SUM(B2:B5)"]]
    text = await answer("What is the total cost?", {"Shop": rows})
    assert "1 row with no readable number, such as “=B2" in text


async def test_a_model_does_not_guess_a_total_from_a_few_rows(answer, scripted):
    scripted.default = lambda request: "You spent 40.00 at Corner Grocer."
    text = await answer("How much did I spend at Corner Grocer over Easter?", HEAD + EARLY + MIDDLE)
    assert "could not match “easter”" in text
