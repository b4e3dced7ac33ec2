from hypothesis import given
from hypothesis import strategies as st

from mindloft.memory.tables.merging import merge
from mindloft.memory.tables.model import Column, Table

COLUMNS = [Column("Date", "date"), Column("Shop"), Column("Amount", "number")]
DAYS = st.integers(1, 9).map(lambda day: f"2026-03-0{day}")
ROWS = st.tuples(DAYS, st.sampled_from(["Cafe", "Rail"]), st.sampled_from(["-3", "-5"])).map(list)


def table(rows):
    return Table("t", COLUMNS, rows)


@given(st.lists(ROWS, min_size=1), st.lists(st.lists(DAYS, min_size=2, max_size=2).map(sorted), min_size=1))
def test_downloads_of_one_account_give_each_of_its_rows_once(account, spans):
    downloads = [table([row for row in account if first <= row[0] <= last]) for first, last in spans]
    covered = [row for row in account if any(first <= row[0] <= last for first, last in spans)]
    assert sorted(merge(downloads)[0]) == sorted(covered)


def test_a_row_that_two_accounts_share_by_chance_counts_twice():
    coffee = ["2026-03-02", "Cafe", "-3"]
    mine = [["2026-03-01", "Rail", "-9"], coffee, ["2026-03-03", "Books", "-8"]]
    hers = [["2026-03-01", "Gym", "-20"], coffee, ["2026-03-03", "Bus", "-2"]]
    rows, remark = merge([table(mine), table(hers)])
    assert rows == mine + hers
    assert remark.startswith("Counted each time: 1 row")
