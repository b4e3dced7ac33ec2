"""The small languages of the desk: references, formulas, conditions, selections and dates."""

from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import ToolError
from mindloft.desk import fields
from mindloft.desk.making.blocks import Table, blocks_of
from mindloft.desk.selection import Terms, period
from mindloft.desk.sheets import formulas
from mindloft.desk.sheets.conditions import TESTS, split
from mindloft.desk.sheets.references import Deletion, Insertion, shifted_formula

TODAY = date(2027, 1, 1)
ROWS = st.integers(1, 40)


@pytest.mark.parametrize(
    ("formula", "shifted"),
    [
        ("SUM(A2:A5)+$B$3*B2", "SUM(A2:A6)+$B$4*B2"),
        ("""LOG10(A3)&"A3"&'It''s'!A3&Other!A3""", """LOG10(A4)&"A3"&'It''s'!A4&Other!A3"""),
        (
            "T[[#All],[A3]]+[1]Other!A3+Rate.A3+SUM(A:A,3:4)",
            "T[[#All],[A3]]+[1]Other!A3+Rate.A3+SUM(A:A,4:5)",
        ),
    ],
)
def test_only_references_to_the_sheet_move(formula, shifted):
    assert shifted_formula(formula, "It's", "It's", Insertion("row", 3)) == shifted


@given(ROWS, ROWS, st.sets(ROWS))
def test_after_a_deletion_a_range_holds_just_its_remaining_rows(one, other, deleted):
    first, last = sorted((one, other))
    left = [row for row in range(1, 41) if row not in deleted]
    held = [place for place, row in enumerate(left, 1) if first <= row <= last]
    formula = shifted_formula(f"SUM(B${first}:C{last})", "S", "S", Deletion("row", sorted(deleted)))
    assert formula == (f"SUM(B${held[0]}:C{held[-1]})" if held else "SUM(#REF!)")


@given(st.text("AB12$:!'\"[](),S ", max_size=20), st.sampled_from(["row", "column"]), st.integers(1, 3))
def test_an_insertion_that_is_deleted_again_breaks_no_reference(formula, axis, at):
    inserted = shifted_formula(formula, "S", "S", Insertion(axis, at))
    assert "#REF!" not in shifted_formula(inserted, "S", "S", Deletion(axis, [at]))


@given(
    st.lists(st.sampled_from(["[a]", "SUM(", "IF(", ")", "+", "1", "CALL(", "|", "!", "'", "x"]), max_size=8)
)
def test_a_formula_is_refused_or_reaches_nothing_outside(parts):
    with suppress(ToolError):
        written = formulas.for_excel("=" + "".join(parts), lambda _: "A1", lambda _: "A1:A2")
        assert not any(word in "".join(written.split('"')[::2]) for word in ("CALL", "|", "!"))


@given(
    st.from_regex(r"[a-z][a-z =<]{0,8}[a-z]", fullmatch=True),
    st.sampled_from(TESTS),
    st.from_regex(r"\w+", fullmatch=True),
)
def test_a_condition_is_split_at_its_own_test(column, test, value):
    assert split(f"{column} {test} {value}", [column]) == (column, test, value)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "before:", "since:", "during:", "not:"]),
            st.text("012-9 adgoys", max_size=11),
        )
    )
)
def test_terms_are_read_or_refused(lines):
    with suppress(ToolError):
        terms = Terms.read("\n".join(map("".join, lines)), TODAY)
        assert len(terms.names) + len(terms.left_out) <= len(lines)


def test_periods():
    assert period("2024-02", TODAY) == (date(2024, 2, 1), date(2024, 3, 1))
    assert period("18 months ago", TODAY)[0] == date(2025, 7, 1)


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_a_date_is_found_in_a_line(day, spelling):
    assert fields.first_date(f"No. 12, issued {day.strftime(spelling)} at 10:30") == day


@pytest.mark.parametrize(
    ("value", "page", "text", "is_doubtful"),
    [
        ("1.100,00 €", "Summe 1.100,00 €", "1100.00", False),
        ("$99.00", "Total $9.90", "99.00", True),
        ("03/04/2026", "03/04/2026 $5", "2026-03-04", True),
        ("03/04/2026", "03/04/2026 £5", "2026-04-03", True),
        ("3 de marzo de 2026", "3 de marzo de 2026", "2026-03-03", False),
        ("0123", "Ref 0123", "0123", False),
        ("-", "Nothing", "", True),
    ],
)
def test_a_field_is_typed_and_looked_for(value, page, text, is_doubtful):
    (cell,) = fields.cells(f"x: {value}", ["x"], [page])
    assert (cell.text, bool(cell.doubt)) == (text, is_doubtful)


@given(st.text("ab #|-*\n1.\\", max_size=60))
def test_any_markdown_gives_tables_with_even_rows(text):
    tables = [block for block in blocks_of(f"a|b\n-|-\n{text}") if isinstance(block, Table)]
    assert all(len(row) == len(table.columns) for table in tables for row in table.rows)
