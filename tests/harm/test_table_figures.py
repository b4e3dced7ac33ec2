"""A question over tables gets the right figure or an honest remark, never a wrong figure."""

import shutil

import pytest
from msgspec import structs

from mindloft.core.events import ignore
from mindloft.core.widgets import ChartWidget
from mindloft.memory.scopes import SHARED
from tests.support.helpers import run
from tests.support.querying import Querying, figures

pytestmark = pytest.mark.slow

HEAD = "Date,Description,Amount\n"
EARLY = "2026-03-02,Corner Grocer,-40.00\n"
MIDDLE = "2026-03-09,City Rail,-15.50\n2026-03-14,Corner Grocer,-24.50\n"
LATE = "2026-03-28,Book Nook,-20.00\n"
CARD = (
    "2026-03-13,Corner Grocer,40.00\n2026-03-15,Book Nook,20.00\n2026-03-16,Book Nook,-5.00\n"
    "2026-03-17,City Rail,15.50\n2026-03-19,Corner Grocer,24.50\n2026-03-20,PAYMENT,-500.00\n"
    "2026-03-21,Noodle Bar,30.00\n"
)
AUTUMN = (
    "Date,Description,Category,Amount\n"
    "2026-09-02,Corner Grocer,Groceries,-40\n2026-09-05,FLIX 8812,Fun,-10\n2026-09-09,AMZN MKTP,,-25\n"
    "2026-10-02,Corner Grocer,Groceries,-70\n2026-10-05,FLIX 9921,Fun,-10\n2026-10-25,Acme,Pay,900\n"
    "2026-11-02,Corner Grocer,Groceries,-15\n2026-11-05,FLIX 1034,Fun,-10\n2026-11-20,Amazon.com,Home,-20\n"
)
SPENT = "How much did I spend in March?"
TOTAL = "SELECT SUM(spent) FROM t"
IN_MARCH = f"{TOTAL} WHERE date = 'March'"


@pytest.fixture
def tables(mind, scripted, encoders, tmp_path):
    return Querying(mind, scripted, tmp_path)


async def test_downloads_that_overlap_count_each_row_once(tables):
    await tables.add(HEAD + EARLY + EARLY + MIDDLE, HEAD + MIDDLE + LATE)
    text = await tables.text(SPENT, IN_MARCH)
    assert figures(text) == ["140.00"]
    assert "2 rows that stood in both" in text


async def test_two_accounts_are_added_only_when_asked_and_then_a_chance_twin_counts_twice(tables):
    coffee = "2026-03-10,Cafe,-3\n"
    await tables.add(HEAD + EARLY + coffee + LATE, f"{HEAD}2026-03-01,Gym,-20\n{coffee}2026-03-29,Bus,-2\n")
    assert figures(await tables.text(SPENT, IN_MARCH)) == ["25.00", "63.00"]
    together = await tables.text("How much did I spend over both?", "SELECT SUM(spent) FROM all_files")
    assert figures(together) == ["88.00"]


async def test_look_alike_sheets_are_not_added_together(tables):
    head = ["Team", "Cups"]
    await tables.add(
        {"Ever": [head, ["Flyers", 2], ["Leafs", 13]], "Lately": [head, ["Flyers", 2], ["Leafs", 0]]}
    )
    query = "SELECT SUM(cups) FROM t WHERE team = 'flyers'"
    assert figures(await tables.text("How many cups do the Flyers have?", query)) == ["2", "2"]


async def test_a_sheet_of_income_is_no_spending(tables):
    head = ["Date", "Item", "Amount"]
    expenses = [head, ["2026-03-01", "Rent", 900], ["2026-03-02", "Food", 280]]
    await tables.add(
        {"Expenses": expenses, "Income": [head, ["2026-04-01", "Pay", 2500], ["2026-04-09", "Gift", 200]]}
    )
    assert figures(await tables.text("How much did I spend in total?", TOTAL)) == ["1,180.00"]
    spending, _ = await tables.mind.long_term.tables.visible([SHARED])
    await tables.mind.long_term.tables.correct(spending, spending.roles, alike=False)
    assert figures(await tables.text("How much did I spend in total?", TOTAL)) == ["1,180.00"]


async def test_a_card_s_payment_is_not_set_against_its_charges_and_a_refund_is_named(tables):
    await tables.add(HEAD + CARD)
    text = await tables.text(SPENT, IN_MARCH)
    assert figures(text) == ["130.00"]
    assert "Most amounts are positive" in text
    text = await tables.text("How much did I spend at Book Nook?", f"{TOTAL} WHERE shop = 'book nook'")
    assert figures(text) == ["20.00"]
    assert "5.00 came back, which leaves 15.00" in text


async def test_a_correction_holds_for_later_files_like_it_and_ends_the_remark(tables, mind):
    await tables.add(HEAD + CARD)
    (document,) = await mind.long_term.documents.all()
    (stored,) = await mind.long_term.tables.of_document(document.id)
    roles = structs.replace(stored.roles, spending_is_positive=False, guess="")
    await mind.long_term.tables.correct(stored, roles, alike=True)
    await run(mind, "docs remove", name=document.id)
    await tables.add(HEAD + CARD)
    text = await tables.text(SPENT, IN_MARCH)
    assert figures(text) == ["505.00"]
    assert "Most amounts" not in text


@pytest.mark.parametrize(
    ("table", "expected", "remark"),
    [
        (
            "Date,Kind,Text,Amount\n2026-03-02,Debit,A,40\n2026-03-05,Credit,B,2000\n2026-03-09,Debit,C,15.5\n",
            ["55.50"],
            "",
        ),
        ("Date,Amount,State\n2026-03-02,-40,COMPLETED\n2026-03-05,-300,REVERTED\n", ["40.00"], "left out: 1"),
        ("Date,Amount,Fee\n2026-03-02,-40,0\n2026-03-05,-200,4.5\n", ["240.00"], "which makes 244.50"),
        (
            "Date,Amount,Currency\n2026-03-02,-40,EUR\n2026-03-05,-3200,JPY\n2026-03-09,-15.5,EUR\n",
            ["55.50", "3,200"],
            "apart",
        ),
        (
            "Date,Amount\n2026-03-02,-€40.00\n2026-03-05,-¥3200\n2026-03-09,-€15.50\n",
            ["55.50", "3,200"],
            "apart",
        ),
        (
            "Date,Amount\n01/03/2026,-1\n02/03/2026,-2\n03/03/2026,-3\n04/03/2026,ask Ben\n",
            ["6.00"],
            "“ask Ben”",
        ),
        ("Date,Amount\n2026-03-01,-1\n2026-03-02,-2\n2026-03-03,-3\nsoon,-4\n", ["6.00"], "no readable date"),
    ],
    ids=["direction", "reverted", "fees", "currency column", "currency signs", "bad amount", "bad date"],
)
async def test_awkward_statements(tables, table, expected, remark):
    await tables.add(table)
    text = await tables.text(SPENT, IN_MARCH)
    assert figures(text) == expected
    assert remark in text


async def test_exclusions_comparisons_shares_ranks_and_recurring_charges(tables):
    await tables.add(AUTUMN)
    expected = {
        f"{TOTAL} WHERE category != 'groceries'": ["75.00"],
        f"{TOTAL} WHERE date IN ('September', 'November')": ["75.00", "45.00", "120.00"],
        f"{TOTAL} WHERE shop = 'amazon'": ["45.00"],
        f"SELECT 100 * ({TOTAL} WHERE category = 'grocery') / ({TOTAL})": ["62.5"],
        "SELECT date, shop, spent FROM t ORDER BY spent DESC LIMIT 3": ["70.00", "40.00", "25.00"],
        "SELECT shop, AVG(spent) FROM t WHERE recurring GROUP BY shop": ["10.00"],
        f"{TOTAL} WHERE shop = 'acme'": ["900.00"],
    }
    assert {
        query: figures(await tables.text("How much did I spend?", query)) for query in expected
    } == expected


async def test_a_trend_has_a_chart_and_a_follow_up_is_shown_the_query_before_it(tables, scripted):
    await tables.add(AUTUMN)
    by_month = "SELECT month, SUM(spent) FROM t GROUP BY month"
    reply = await tables.reply("my spending by month", by_month, chat="Money")
    assert [widget.values for widget in reply.widgets if isinstance(widget, ChartWidget)] == [(75, 80, 45)]
    reply = await tables.reply("just flix?", f"{TOTAL} WHERE shop = 'flix'", chat="Money")
    assert figures(reply.text) == ["30.00"]
    assert by_month in scripted.requests[-1]["messages"][-1]["content"]


async def test_a_word_that_is_not_in_the_rows_is_put_to_the_model_and_its_guess_is_told(tables):
    await tables.add(HEAD + EARLY + MIDDLE)
    question = "How much did I spend on trains?"
    text = await tables.text(
        question, f"{TOTAL} WHERE category = 'trains'", "Corner Grocer: shop, no\nCity Rail: trains, yes"
    )
    assert figures(text) == ["15.50"]
    assert "I took “trains” to mean City Rail." in text
    text = await tables.text(question, f"{TOTAL} WHERE shop = 'easter'", "a feast: NONE")
    assert (figures(text), "Nothing matches “easter”" in text) == ([], True)


async def test_a_bad_query_gets_another_try_and_then_the_rows_are_read_and_labelled(tables):
    await tables.add("Name,City,Age\nAna,Porto,31\nBen,Köln,45\n")
    question = "What is the age of Ana?"
    assert figures(await tables.text(question, "DROP TABLE t", "SELECT age FROM t WHERE name = 'ana'")) == [
        "31"
    ]
    reply = await tables.reply(
        question, "SELECT nothing FROM t", "SELECT age FROM t WHERE age > 99", "Ana is 31."
    )
    assert reply.text == "Ana is 31."
    assert reply.notices == ("This was read from a few rows, and not computed.",)


async def test_a_banks_own_fees_are_found_though_no_row_names_it(tables):
    await tables.add("Date,Text,Amount,Fee\n2026-03-02,Cash,-40,1\n2026-03-05,Rail,-20,0.5\n")
    query = "SELECT SUM(fee) FROM t WHERE shop = 'northbank'"
    assert figures(await tables.text("How much did Northbank charge me in fees?", query, "a bank: NONE")) == [
        "1.50"
    ]


async def test_a_month_that_nobody_named_and_the_statement_lacks_is_dropped(tables):
    await tables.add(AUTUMN)
    query = f"{TOTAL} WHERE shop = 'flix' AND date = 'April'"
    assert figures(await tables.text("How much did I spend at Flix?", query)) == ["30.00"]
    assert "no rows match" in await tables.text("How much did I spend at Flix in apr?", query)


async def test_a_dropped_condition_is_pointed_out(tables):
    await tables.add("Name,City,Age\nAna,Porto,31\nBen,Köln,45\n")
    assert "makes no use of “Porto”" in await tables.text("Average age in Porto?", "SELECT AVG(age) FROM t")


async def test_asked_who_the_reply_names_the_row_though_the_query_wants_only_its_figure(tables):
    await tables.add("Name,City,Age\nAna,Porto,31\nBen,Köln,45\n")
    assert "**Köln** (45)" in await tables.text("Which city has the highest age?", "SELECT MAX(age) FROM t")


async def test_a_table_that_another_refers_to_is_joined(tables):
    orders = [["Customer", "Units"], ["Ana", 2], ["Ben", 3], ["ana", 4], ["Cy", 9]]
    await tables.add({"Orders": orders, "People": [["Customer", "City"], ["Ana", "Porto"], ["Ben", "Köln"]]})
    text = await tables.text("Units by city?", "SELECT city, SUM(units) FROM t GROUP BY city")
    assert figures(text) == ["6", "3", "9", "18"]


async def test_a_formula_with_no_saved_value_is_named(tables):
    rows = [["Item", "Cost"], ["Tea", 2], ["Bun", 3], ["Jam", 4], ["Pie", "=B2*5"], ["Total", "=SUM(B2:B5)"]]
    await tables.add({"Shop": rows})
    text = await tables.text("What is the total cost?", "SELECT SUM(cost) FROM t")
    assert figures(text) == ["9"]
    assert "1 row with no readable number, such as “=B2" in text


async def test_own_records_are_computed_too(tables, mind):
    await run(mind, "records create", name="Loans", fields="Who, Owes: number")
    for who, owes in (("Ana", "0.1"), ("Ben", "0.2")):
        await mind.long_term.tables.add_row("Loans", {"Who": who, "Owes": owes})
    assert figures(await tables.text("What is the total of the loans?", "SELECT SUM(owes) FROM t")) == ["0.3"]


async def test_rows_live_in_a_file_that_is_rebuilt_and_goes_with_its_document(tables, mind):
    await tables.add(HEAD + EARLY * 9 + LATE)
    (stored,) = await mind.long_term.tables.visible([SHARED])
    assert (len(stored.table.rows), stored.count) == (5, 10)
    shutil.rmtree(mind.folders.tables)
    assert figures(await tables.text(SPENT, IN_MARCH)) == ["380.00"]
    assert len(list(mind.folders.tables.rglob("*.parquet"))) == 1
    await run(mind, "docs remove", name=stored.document_id)
    assert list(mind.folders.tables.iterdir()) == []


async def test_with_neither_its_rows_nor_its_file_no_figure_is_made_from_the_samples(tables, mind, tmp_path):
    await tables.add(HEAD + EARLY * 9 + LATE)
    shutil.rmtree(mind.folders.tables)
    (tmp_path / "file-1.csv").unlink()
    assert "has to be read again" in await tables.text(SPENT)


async def test_a_long_file_is_added_up_whole(tables, mind, tmp_path):
    (path := tmp_path / "long.csv").write_text(
        HEAD + "2026-03-02,Tea,-0.10\n" * 120_000 + "2026-03-03,Bun,-¥5\n"
    )
    (document,) = await mind.long_term.intake.read(await mind.long_term.shelves.add(path, SHARED), ignore)
    assert "all are used in calculations" in document.omissions
    text = await tables.text(SPENT, IN_MARCH)
    assert figures(text) == ["12,000.00"]
    assert "“-¥5”" in text
