from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.memory.documents.amounts import find_amount
from mindloft.memory.readers.plain import read_csv
from mindloft.memory.readers.statements import find_statement
from mindloft.memory.tables import values
from mindloft.memory.tables.choosing import choose_table
from mindloft.memory.tables.compute import Calculation
from mindloft.memory.tables.grid import build_table
from mindloft.memory.tables.store import StoredTable

STATEMENT = """Example Bank, account 12345

Date,Description,Category,Amount,Balance
03/01/2026,Salary January,Income,"£2,500.00","£2,500.00"
05/01/2026,Tesco Express,Groceries,(£42.10),"£2,457.90"
17/01/2026,Oak Lettings,Rent,"(£1,200.00)","£1,257.90"
02/02/2026,Tesco,Groceries,(£57.90),"£1,200.00"
14/02/2026,Blue Cafe,Eating out,(£8.50),"£1,191.50"
20/02/2026,Aldi,Groceries,(£20.00),"£1,171.50"
,Total,,"£1,171.50",
"""
EXPENSES = (
    "Datum;Item;Units;Price\n01.03.2026;Käse;2;1.234,50 €\n15.03.2026;Brot;3;3,20 "
    "€\n16.04.2026;Brot;1;3,30 €\n"
)
CONTACTS = "Name,Phone,City\nAna Silva,0151 555 0101,Köln\nBen Okafor,0151 555 0102,Porto\n"


def stored(name, text):
    return StoredTable(name, read_csv(text.encode(), name).tables[0], "", name, f"{name}.csv")


def answer(question, *tables):
    tables = tables or (
        stored("statement", STATEMENT),
        stored("shopping", EXPENSES),
        stored("contacts", CONTACTS),
    )
    chosen = choose_table(question, tables, "chat", date(2026, 12, 25))
    return (
        None
        if not chosen or chosen.plan.unknown
        else Calculation(chosen.plan, chosen.table, chosen.origin).run()
    )


@pytest.mark.parametrize(
    ("question", "expected", "rows"),
    [
        ("How much did I spend on groceries?", "**£120.00**", 3),
        ("How much did I spend at Tesco in February?", "**£57.90**", 1),
        ("What did I spend in January?", "**£1,242.10**", 2),
        ("What is the total of the Amount column in statement.csv?", "**£1,171.50**", 6),
        ("What is my average grocery spend?", "**£40.00**", 3),
        ("Total spending by category", "Rent: **£1,200.00**", 5),
        ("How much did I spend per month?", "February 2026: **£86.40**", 5),
        ("Which category did I spend the most on?", "**Rent**", 5),
        ("What was my biggest expense in February?", "**£57.90**", 1),
        ("How many transactions were over £50?", "**3**", 3),
        ("How much did I spend on groceries and rent?", "**£1,320.00**", 4),
        ("How much did I spend excluding rent?", "**£128.50**", 4),
        ("How much did I earn?", "**£2,500.00**", 1),
        ("How much did I spend on rent in February?", "No rows", 0),
        ("What is the total price of Käse?", "**€1,234.50**", 1),
        ("How many units of Brot?", "**4**", 2),
        ("What is Ana's phone number?", "0151 555 0101", 1),
    ],
)
def test_questions_are_computed(question, expected, rows):
    computed = answer(question)
    assert expected in computed.text
    assert len(computed.rows) == rows


@pytest.mark.parametrize(
    "question",
    [
        "How many people live in Porto?",
        "How much did I spend on holidays?",
        "What is the total area of France?",
        "How much is 2 + 2?",
        "Where is Porto?",
        "How much is the rent?",
    ],
)
def test_a_question_that_is_not_fully_understood_gets_no_figure(question):
    assert answer(question) is None


def test_statements_with_the_same_columns_add_up_but_a_copy_does_not():
    march = "Date,Description,Category,Amount,Balance\n13/03/2026,Aldi,Groceries,(£5.00),£1.00\n"
    tables = (stored("jan", STATEMENT), stored("copy", STATEMENT), stored("march", march))
    assert "**£125.00**" in answer("How much did I spend on groceries?", *tables).text


@pytest.mark.parametrize(
    "text",
    ["Date,Amount\n,$\n46082,１２.５０\n46083,1\n```\n", "2026-03-01,Tea,12.50\n2026-03-02,Bun,1\n"],
    ids=["serial dates, wide digits and stray rows", "no header"],
)
def test_tables_as_other_programs_export_them(text):
    assert "**13.50**" in answer("Total amount in March?", stored("costs", text)).text


def test_unreadable_cells_and_guessed_spellings_are_owned_up_to():
    table = stored("costs", "Date,Amount\n01/02/2026,1\n02/02/2026,2\n03/02/2026,3\n04/02/2026,ask Ben\n")
    text = answer("Total amount in February?", table).text
    assert all(part in text for part in ("**6**", "“ask Ben”", "day first"))


@given(
    st.decimals(-(10**7), 10**7, places=2),
    st.sampled_from([(",", "."), (".", ","), ("\u00a0", ","), ("'", "."), ("", ".")]),
    st.sampled_from(["${}", "{} €", "CHF {}", "{}"]),
    st.sampled_from(["({})", "-{}", "{}-", "−{}"]),
)
def test_numbers_as_people_write_them(number, marks, currency, negative):
    cell = currency.format(f"{abs(number):,.2f}".translate(str.maketrans({",": marks[0], ".": marks[1]})))
    cell = negative.format(cell) if number < 0 else cell
    assert values.parse_number(cell, values.decimal_mark([cell])[0]) == number


@given(
    st.dates(date(1980, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_dates_as_people_write_them(day, pattern):
    cells = [each.strftime(pattern) for each in (day, date(2026, 3, 31))]
    assert values.parse_date(cells[0], values.day_order(cells, True)[0]) == day


cells = st.sampled_from(
    ["", "Total", "1,5", "(3)", "1e9", "2026-01-31", "31/02/2026", "a", "# x", "$", "Amount"]
)
questions = st.lists(
    st.sampled_from(
        ["total", "amount", "a", "by month", "most", "spend", "over 2", "average", "list", "in March"]
    )
).map(" ".join)


@given(st.lists(st.lists(cells, max_size=4), max_size=6), questions)
def test_any_grid_and_any_question_give_a_result_or_none(grid, question):
    table, _ = build_table("t", grid)
    if table:
        assert {len(row) for row in table.rows} == {len(table.columns)}
        computed = answer(question, StoredTable("t", table, "chat", None, "t"))
        assert not computed or all(row in table.rows for row in computed.rows)


def test_a_pdf_statement_takes_its_signs_from_the_balance():
    lines = (
        "01/03/2026 Refund 10.00 110.00\n13/03/2026 Aldi 20.00 90.00\n14/03/2026 Salary 5.00 "
        "95.00\n15/03/2026 Tesco 1.50 93.50"
    )
    assert [row[2] for row in find_statement("s", [lines]).rows] == [
        "10.00 (in or out?)",
        "-20.00",
        "5.00",
        "-1.50",
    ]


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("Invoice 7, 3 March 2026\nSubtotal $10.00\nTax $2.00\nTotal (incl. tax): $12.00", "12.00"),
        ("Rechnung\nGesamtbetrag: 1.234,50 €", "1234.50"),
        ("Lunch on 4 May cost 18 euros.", "18"),
        ("Amount: 99.5", "99.5"),
        ("Tea £2, cake £3", None),
    ],
)
def test_the_amount_of_a_bill(text, amount):
    found = find_amount([text])
    assert (found and found.value) == (amount and Decimal(amount))
