"""The engine's walls, and the language in which models query it."""

import asyncio
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mindloft.memory.readers.plain import read_csv
from mindloft.memory.tables.accounts import as_accounts
from mindloft.memory.tables.compiling import Compiler
from mindloft.memory.tables.computing import compute
from mindloft.memory.tables.engine import Engine, QueryError
from mindloft.memory.tables.files import RowFiles
from mindloft.memory.tables.grammar import NO_QUERY, for_listing, for_statement
from mindloft.memory.tables.listing import listing_view
from mindloft.memory.tables.matching import Spelling
from mindloft.memory.tables.model import Column, Table
from mindloft.memory.tables.roles import find_roles
from mindloft.memory.tables.spans import WRITTEN, span_between, span_of
from mindloft.memory.tables.statement import statement_view
from mindloft.memory.tables.store import StoredTable
from mindloft.memory.tables.syntax import column_name, parse
from mindloft.memory.tables.telling import Telling
from mindloft.memory.tables.terms import settle_terms
from mindloft.memory.tables.tidying import tidied
from mindloft.memory.tables.views import Runner
from mindloft.memory.tables.wording import Wording

TODAY = date(2026, 12, 16)
AUTUMN = date(2026, 8, 3), date(2026, 11, 30)
PRICES = {"t": Table("t", [Column("Price", "number")], [["0.1"], ["0.2"], ["12345678901234567.89"]])}
RACE = (
    "Rider,Day,Time,Load,Points\nAna O'Roy,2026-03-01,3:41,40 kg,50\nLi Wen,2026-03-02,10:02,7 kg,42\n"
    "Tom Vos (2),2026-04-02,DNF,120 kg,50\nAl,2026-04-03,4:00,9 kg,3\n"
)


@pytest.fixture(scope="module")
def run():
    """One loop for the module, since the engine's process belongs to it."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as loop:
        yield loop.run


@pytest.fixture(scope="module")
def runner(run):
    engine = Engine()
    yield Runner(engine, RowFiles(None, None))
    run(engine.close())


def stored(text, name="t"):
    (table,) = read_csv(text.encode(), name).tables
    return StoredTable(name, table, "", name, name, "", len(table.rows), find_roles(table))


class FirstName:
    async def pick(self, wanted, names):
        return names[:1]

    sort = pick


async def told(runner, view, written):
    query = tidied(parse(written), view)
    compiler = Compiler(view, await settle_terms(runner, view, query, FirstName()), TODAY)
    telling = Telling(Wording(compiler), await compute(runner, compiler, query))
    assert telling.widgets()
    return telling.text()


def test_sums_are_exact(run, runner):
    assert run(runner.engine.select(PRICES, ["SELECT sum(v0) FROM t"])) == [[["12345678901234568.19"]]]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM read_text('{file}')",
        "COPY t TO '{file}'",
        "ATTACH '{file}.db'",
        "SET enable_external_access = true",
        "SELECT 1; SELECT 2",
        "CREATE TABLE u AS FROM t",
        "FROM range(1000000)",
    ],
)
def test_the_engine_takes_one_select_on_its_own_rows(run, runner, tmp_path, query):
    (file := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(QueryError):
        run(runner.engine.select(PRICES, [query.format(file=file)]))
    assert (list(tmp_path.glob("notes*")), file.read_text()) == ([file], "mine")


def test_the_engine_reaches_no_server(run, runner, server):
    with pytest.raises(QueryError):
        run(runner.engine.select(PRICES, [f"FROM read_csv('{server.url}/rows.csv')"]))
    assert not server.requests


@pytest.mark.slow
def test_a_query_that_needs_too_much_memory_fails_and_the_next_works(run, runner):
    with pytest.raises(QueryError, match=r"(?i)memory"):
        run(runner.engine.select({}, ["SELECT length(list(repeat('x', 1000) || range)) FROM range(9000000)"]))
    assert run(runner.engine.select({}, ["SELECT 1"])) == [[["1"]]]


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("SELECT rider FROM t ORDER BY time DESC LIMIT 1", "**Li Wen**."),
        ("SELECT COUNT(*) FROM t WHERE time < '4:00'", "**1**."),
        ("SELECT COUNT(*) FROM t WHERE rider LIKE 'a%'", "**2**."),
        ("SELECT MAX(load) FROM t", "**120 kg**."),
        ("SELECT rider FROM t ORDER BY points DESC LIMIT 1", "- **Ana O'Roy**\n- **Tom Vos (2)**"),
        ("SELECT rider FROM t WHERE row = (SELECT row FROM t WHERE rider = 'ana o''roy') + 1", "**Li Wen**."),
        ("SELECT SUM(points) FROM t WHERE day = 'April' AND rider != 'Tom Vos'", "**3**."),
        ("SELECT points FROM t WHERE load = 'li wen'", "**42**."),
        ("```sql\nSELECT AVG(Points) AS mean FROM t;\n```", "**36.25**."),
    ],
)
def test_queries_on_a_plain_table(run, runner, written, answer):
    view = run(listing_view(runner, stored(RACE), ()))
    assert answer in run(told(runner, view, written))


@pytest.mark.parametrize(
    "written",
    [
        "SELECT getenv('HOME') FROM t",
        "SELECT rider FROM t JOIN u ON true",
        "WITH u AS (SELECT 1) SELECT rider FROM t",
        "SELECT 1",
        "SELECT rider FROM t LIMIT points",
        "(" * 300,
    ],
)
def test_what_the_grammar_lacks_is_refused(run, runner, written):
    with pytest.raises(QueryError):
        run(told(runner, run(listing_view(runner, stored(RACE), ())), written))


@pytest.mark.slow
@settings(max_examples=40, deadline=None)
@given(st.data(), st.booleans())
def test_all_that_the_grammar_allows_is_answered_or_refused(run, runner, data, is_statement):
    if is_statement:
        view = run(statement_view(runner, stored("Date,Text,Amount\n2026-03-01,A,-1\n2026-04-01,B,2\n"), ()))
    else:
        view = run(listing_view(runner, stored(RACE), ()))
    pattern = (
        for_statement({}, ["a", "o'b (c)"], ["5"])
        if is_statement
        else for_listing(view, ["Al", "o'b (c)"], ["2.5"], may_decline=False)
    )
    written = data.draw(st.from_regex(pattern, fullmatch=True).filter(NO_QUERY.__ne__))
    try:
        text = run(told(runner, view, written))
    except QueryError as error:
        text = str(error)
    assert text
    assert "Parser Error" not in text


@pytest.mark.slow
@settings(max_examples=15, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.sampled_from(["Cafe", "Rail"]), st.integers(3, 4)), min_size=1),
    st.lists(st.lists(st.integers(1, 9), min_size=2, max_size=2).map(sorted), min_size=1, max_size=3),
)
def test_downloads_of_one_account_give_each_of_its_rows_once(run, runner, account, spans):
    views = []
    for number, (first, last) in enumerate(spans):
        lines = [f"2026-03-0{day},{shop},-{sum_}\n" for day, shop, sum_ in account if first <= day <= last]
        if lines:
            views.append(
                run(statement_view(runner, stored("Date,Text,Amount\n" + "".join(lines), f"d{number}"), ()))
            )
    covered = [row for row in account if any(first <= row[0] <= last for first, last in spans)]
    assert [view.count for view in run(as_accounts(runner, views))] == ([len(covered)] if covered else [])


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("September", "2026-09-01", "2026-09-30"),
        ("December", "2026-12-01", "2026-12-31"),
        ("3 May 2024", "2024-05-03", "2024-05-03"),
        ("last month", "2026-11-01", "2026-11-30"),
        ("this week", "2026-12-14", "2026-12-20"),
        ("last 7 days", "2026-12-10", "2026-12-16"),
    ],
)
def test_the_days_that_a_name_stands_for(text, first, last):
    assert tuple(map(str, span_of(text, AUTUMN, TODAY))) == (first, last)


def test_a_span_over_new_year_starts_in_the_year_before():
    covered = date(2025, 1, 1), date(2026, 12, 1)
    assert span_between("November", "February", covered, TODAY) == (date(2025, 11, 1), date(2026, 2, 28))


@given(st.from_regex(WRITTEN, fullmatch=True))
def test_every_date_that_a_model_can_write_is_a_span(text):
    first, last = span_of(text, AUTUMN, TODAY)
    assert first <= last


@given(st.lists(st.text(max_size=12) | st.sampled_from(["from", "Order", "#", "date"]), max_size=4))
def test_any_header_gives_names_that_a_query_can_use(labels):
    names = []
    for label in labels:
        names.append(column_name(label, names))
    assert [item.name for item in parse(f"SELECT {', '.join([*names, 'row'])} FROM t").expressions][
        :-1
    ] == names
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("amazon", ["AMZN MKTP", "Amazon.com"]),
        ("freenow", ["FREE NOW"]),
        ("sainsburys", ["SAINSBURY'S"]),
        ("marks and spencer", ["M&S FOOD"]),
        ("starbuks", ["Starbucks"]),
        ("whole foods", ["WHOLEFDS"]),
        ("uber", []),
    ],
)
def test_a_name_is_found_as_banks_spell_it(text, found):
    cells = [
        "AMZN MKTP",
        "Amazon.com",
        "FREE NOW",
        "SAINSBURY'S",
        "M&S FOOD",
        "Starbucks",
        "WHOLEFDS",
        "Überweisung",
    ]
    assert list(filter(Spelling.of(text, cells).is_in, cells)) == found
