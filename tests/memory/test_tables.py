from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.memory.documents.amounts import find_amount
from mindloft.memory.readers.plain import read_csv
from mindloft.memory.readers.statements import find_statement
from mindloft.memory.tables import values
from mindloft.memory.tables.roles import Roles, find_roles
from mindloft.memory.tables.splitting import read_sheet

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


def table_of(text, name="costs"):
    (table,) = read_csv(text.encode(), name).tables
    return table


@pytest.mark.parametrize(
    "text",
    [
        "Date,Amount\n,$\n46082,１２.５０\n46083,1\n```\n",
        "2026-03-01,12.50\n2026-03-02,1\n",
        "Date,Amount\n20260301,12.50\n20260302,1\n",
    ],
    ids=["serial dates, wide digits and stray rows", "no header", "compact dates"],
)
def test_tables_as_other_programs_export_them(text):
    assert table_of(text).rows == [["2026-03-01", "12.50"], ["2026-03-02", "1"]]


def test_a_label_that_was_merged_is_carried_down_and_that_is_noted():
    table = table_of("Kind,Item,Cost\nTravel,Train,1\n,Hotel,2\nFood,Lunch,3\n,Tea,#N/A\n")
    assert [row[0] for row in table.rows] == ["Travel", "Travel", "Food", "Food"]
    assert (table.rows[3][2], "repeat the cell above" in table.columns[0].caveat) == ("#N/A", True)


def test_where_only_credits_are_marked_they_go_the_other_way():
    assert table_of("Shop,Amount\nA,5.00\nB,7.00\nC,2.00 CR\n").rows == [
        ["A", "5.00"],
        ["B", "7.00"],
        ["C", "-2.00"],
    ]


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (
            "Date,Account name,Details,Paid out,Paid in,Balance\n"
            + "".join(f"2026-03-0{n},Main,Shop {'abcd'[n - 1]},5,,{100 - n * 5}\n" for n in range(1, 5)),
            Roles(date=0, payee=2, paid_out=3, paid_in=4, balance=5),
        ),
        (
            "2026-03-03,-5,Bun,85\n2026-03-02,-10,Tea,90\n2026-03-01,100,Pay,100\n",
            Roles(date=0, payee=2, amount=1, balance=3, newest_first=True),
        ),
        (
            "Datum;Name;Betrag;S/H;Währung\n01.03.2026;Rewe;5,00;S;EUR\n02.03.2026;Lohn;9,00;H;EUR\n",
            Roles(date=0, payee=1, amount=2, direction=3, outgoing=("S",), currency=4),
        ),
        (STATEMENT, Roles(date=0, payee=1, category=2, amount=3, balance=4)),
        ("Date,Opponent,Crowd\n2026-03-01,Otters,800\n2026-03-08,Herons,900\n", Roles()),
    ],
    ids=["two columns", "no header", "a marked direction", "a title and a total", "no payments"],
)
def test_the_roles_of_a_statements_columns(text, roles):
    assert find_roles(table_of(text)) == roles


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Costs\nItem,Sum\nTea,2\nBun,3\nIncome\nItem,Sum\nPay,9\nGift,1\n", ["Costs", "Income"]),
        ("Cost,Sum\nTea,2\nBun,3\nIncome,Sum\nPay,9\nGift,1\n", ["Cost", "Income"]),
        ("Cost,Sum,,Income,Sum\nTea,2,,Pay,9\nBun,3,,Gift,1\nJam,4,,,\n", ["Cost", "Income"]),
        ("Item,Sum\nTea,2\nBun,3\n\nItem,Sum\nJam,4\nPie,5\n", ["t"]),
        ("Item,Units,,Shop,Price\nTea,2,,Aldi,9\nBun,3,,Lidl,1\n", ["t"]),
        ("Holder,Ana\nAccount,Main\n\nDate,Shop,Sum\n2026-03-01,Aldi,4\n2026-03-02,Lidl,5\n", ["t"]),
    ],
    ids=["stacked", "with no gap", "side by side", "a repeated header", "a spacer", "a preamble"],
)
def test_a_sheet_is_split_only_where_another_table_starts(text, names):
    assert [table.name for table in read_csv(text.encode(), "t").tables] == names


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


@given(st.lists(st.lists(cells, max_size=6), max_size=9))
def test_any_grid_gives_whole_tables_with_roles_that_fit_them(grid):
    for table in read_sheet("t", grid)[0]:
        assert {len(row) for row in table.rows} == {len(table.columns)}
        roles = find_roles(table)
        assert roles.amount is None or table.columns[roles.amount].type == "number"
        assert roles.date is None or table.columns[roles.date].type == "date"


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
