from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import MindloftError
from mindloft.specialists.builtin.sheet import Sheet, as_csv
from tests.support.helpers import call, refused_call

TABLE = """Spending

Day;Shop;Sum
03.01.2026;Café;1.200,50
14.02.2026;"A;B";7,25
15.02.2026;Café;
Total;;1.207,75
"""


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("total", {"table": TABLE, "column": "sum"}, "1207.75"),
        ("average", {"table": "1\n2\n2\n"}, "1.6667"),
        ("count_rows", {"table": TABLE}, "3"),
        ("count_rows", {"table": '[{"a": 1}, {"a": 2}]'}, "2"),
        (
            "filter_rows",
            {"table": TABLE, "column": "Sum", "test": "<", "value": "100"},
            'Day;Shop;Sum\n14.02.2026;"A;B";7,25\n',
        ),
        (
            "filter_rows",
            {"table": TABLE, "column": "Day", "test": "==", "value": "January"},
            "Day;Shop;Sum\n03.01.2026;Café;1.200,50\n",
        ),
        (
            "total_per",
            {"table": TABLE, "group": "month", "column": "Sum"},
            "month,Sum\n2026-01,1200.50\n2026-02,7.25\n",
        ),
        ("highest_rows", {"table": "a,n\nx,9\ny,10\n", "column": "n"}, "a,n\ny,10\n"),
        ("add_column", {"table": "a,n\n2,0.1\n", "name": "p", "formula": "a * n"}, "a,n,p\n2,0.1,0.2\n"),
        ("sort_lines", {"text": "10\n9\n\n-1"}, "-1\n9\n\n10\n"),
        ("sort_lines", {"text": "name\nzoe\nÉmile\nadam", "header": True}, "name\nadam\nÉmile\nzoe\n"),
        ("keep_lines", {"text": "ERROR a\nno error\n", "containing": "ERROR"}, "ERROR a\n"),
        ("count_matches", {"text": "Cat, cats, cat.", "word": "cat"}, "2"),
        ("extract", {"text": "Ring +44 20 7946 0000 on 2026-01-03.", "kind": "phones"}, "+44 20 7946 0000\n"),
        ("join", {"texts": ["a,b\n1,2", "a,b\n3,4\n"], "header": True}, "a,b\n1,2\n3,4\n"),
        ("round_number", {"number": "2.345", "places": 2}, "2.35"),
    ],
)
async def test_exact_results(mind, tool, arguments, expected):
    assert (await call(mind, tool, **arguments))["result"] == expected


async def test_a_figure_that_would_be_wrong_is_refused(mind):
    assert "“soon”" in await refused_call(mind, "total", table="a,n\nx,1\ny,2\nw,2\nz,soon\n", column="n")
    assert "mixes" in await refused_call(mind, "total", table="a,n\nx,$1\ny,€2\n", column="n")
    assert "The columns are: a, n" in await refused_call(mind, "total", table="a,n\nx,1\n", column="m")


async def test_files_move_by_pattern_and_never_overwrite_or_leave_the_folder(mind, granted):
    for name in ("a.jpeg", "b.JPEG", "b.txt"):
        (granted / name).write_text(name)
    await call(mind, "move_file", path="*.jpeg", to="*.jpg")
    await call(mind, "copy_file", path="*.jpg", to="photos")
    assert "overwrite b.txt" in await refused_call(mind, "move_file", path="*.jpg", to="*.txt")
    assert "outside" in await refused_call(mind, "move_file", path="b.txt", to="../b.txt")
    assert "outside" in await refused_call(mind, "find_files", pattern="../*")
    assert (await call(mind, "find_files", pattern="**/*"))["result"].split() == [
        *("a.jpg", "b.jpg", "b.txt", "photos/a.jpg", "photos/b.jpg")
    ]


@given(st.text(',;"\n\t{}[]:1.a ', max_size=60))
def test_any_text_is_a_table_or_is_refused(text):
    with suppress(MindloftError):
        sheet = Sheet.read(text)
        assert all(len(row.cells) == len(row.typed) == len(sheet.names) for row in sheet.rows)


@given(
    st.lists(
        st.tuples(st.text('ab,;"', min_size=1).map("x{}".format), st.integers(0, 999).map(str)), min_size=1
    )
)
def test_a_table_reads_back_as_it_was_written(rows):
    assert [tuple(each.cells) for each in Sheet.read(as_csv([("name", "n"), *rows])).rows] == rows
