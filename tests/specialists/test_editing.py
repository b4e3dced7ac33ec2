"""Properties of read, change and write back."""

import asyncio
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import ToolError
from mindloft.core.tools import RunContext
from mindloft.memory.tables.engine import Engine
from mindloft.specialists.builtin import lines, rows
from mindloft.specialists.builtin.records import CsvRecords, JsonRecords
from mindloft.specialists.builtin.text_files import TextFile
from tests.support.helpers import JSON, call, refused_call

FORMS = st.sampled_from(
    [
        *[(encoding, "\ufeffKöln 東京") for encoding in ("utf-8", "utf-16-le", "utf-16-be")],
        ("utf-8", "Köln 東京"),
        ("cp1252", "Müller zahlt für Köln"),
        ("cp1251", "Договор аренды заканчивается в марте"),
        ("cp932", "賃貸契約は三月に終わります"),
    ]
)
"""An encoding, and a first line by which it can be told."""
ENDS = st.sampled_from(["\n", "\r\n"])
LINES = st.lists(st.tuples(st.text("abx \t\f", max_size=3), ENDS).map("".join), max_size=8)
CELLS = st.sampled_from(
    ["", "a", " b ", '"c"', '"d,;e"', '"f\n\ng"', '"h ""i"""', "Total redesign", "j k l m"]
)
ROWS = st.lists(st.tuples(CELLS, CELLS, st.integers(1, 99).map(str), ENDS), min_size=1, max_size=8)


async def computed(tool, engine=None, **arguments):
    tools = {own.name: own for own in (*lines.TOOLS, *rows.tools(engine))}
    return (await tools[tool].run(arguments, RunContext("agent"))).text


@pytest.fixture(scope="module")
def on_engine():
    """Runs ``computed`` or ``edited``. The engine's process belongs to one loop, and is slow to start."""
    engine = Engine()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as loop:
        yield lambda work, *given, **arguments: loop.run(work(*given, engine=engine, **arguments))
        loop.run(engine.close())


async def edited(data, tool, **arguments):
    file = TextFile.read("a.txt", data)
    text = file.text.removeprefix("\ufeff").replace("\r\n", "\n")
    return file.rewritten(await computed(tool, **{"table" if "rows" in tool else "text": text}, **arguments))


def saved(form, body, ended=True):
    encoding, title = form
    text = f"{title}\r\n{''.join(body)}"
    return (text if ended else f"{text}end").encode(encoding)


@given(FORMS, ROWS, st.sampled_from(",;\t"))
def test_sorting_rows_is_a_permutation_of_their_bytes(on_engine, form, table, separator):
    records = [f"r{n}{separator}{separator.join(row[:3])}{row[3]}" for n, row in enumerate(table)]
    head, foot = ["\n", separator.join("wxyn") + "\r\n"], ["\r\n", f"Total{separator * 3}7\n"]
    in_order = sorted(records, key=lambda record: int(record.rpartition(separator)[2]))
    after = on_engine(edited, saved(form, head + records + foot), "sort_rows", column="n")
    assert after == saved(form, head + in_order + foot)


@given(FORMS, LINES, st.booleans(), st.sampled_from(["sort_lines", "reverse_lines"]))
async def test_reordering_lines_is_a_permutation(form, body, ended, tool):
    before = saved(form, body, ended)
    after = await edited(before, tool)
    assert sorted(after) == sorted(before)
    old, new = (
        data.decode(form[0]).lstrip("\ufeff").replace("\r", "").split("\n") for data in (before, after)
    )
    assert sorted(new) == sorted(old)


@given(FORMS, LINES, st.booleans())
async def test_dropping_lines_leaves_the_bytes_of_the_others(form, body, ended):
    after = await edited(saved(form, body, ended), "drop_lines", containing="x")
    assert after == saved(form, [line for line in body if "x" not in line], ended)


@given(FORMS, LINES, st.booleans(), st.sampled_from(["absent", "x"]))
async def test_a_replacement_changes_only_what_it_matches(form, body, ended, old):
    after = await edited(saved(form, body, ended), "replace_text", old=old, new="a")
    assert after == saved(form, [line.replace(old, "a") for line in body], ended)


@given(FORMS, LINES, st.booleans(), st.text("ab \n", max_size=6))
def test_an_append_keeps_the_old_bytes_as_a_prefix(form, body, ended, added):
    before = saved(form, body, ended)
    after = TextFile.read("a.txt", before).appended(added)
    assert after.startswith(before)
    assert after.decode(form[0]).replace("\r", "").endswith("\n" + added.removesuffix("\n") + "\n")


@given(st.binary(max_size=30) | st.text("a\r\n\x1a\ufeff", max_size=8).map(str.encode))
def test_any_bytes_are_refused_or_written_back_unchanged(data):
    try:
        file = TextFile.read("a.txt", data)
        text = file.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
        outcome = file.rewritten(text)
    except ToolError as error:
        outcome = str(error)
    assert outcome == data or str(outcome).startswith("a.txt")


async def test_undo_restores_every_byte(mind, granted):
    path, tools = granted / "a.txt", st.sampled_from(["write_file", "append_file", "delete_file"])
    cases = []

    @given(FORMS, LINES, st.booleans(), st.lists(tools, min_size=1, max_size=3, unique=True))
    def draw(form, body, ended, changes):
        cases.append((saved(form, body, ended), changes))

    draw()
    for before, changes in cases[::5]:
        path.write_bytes(before)
        path.chmod(0o751)
        for tool in changes:
            await call(mind, tool, path="a.txt", **({} if tool == "delete_file" else {"content": "new"}))
        for _ in changes:
            await call(mind, "undo_file_change")
        assert (path.read_bytes(), path.stat().st_mode & 0o777) == (before, 0o751)


@given(st.text(',;"\n a', max_size=30))
def test_any_csv_is_cut_into_its_records_and_fields_or_has_an_open_quote(text):
    records = CsvRecords.read(text)
    try:
        spelled = records.spelled()
    except ToolError:
        assert records.grid[-1][-1].endswith("\n")
    else:
        assert records.joined(spelled) == records.text
        fields = [records.fields(record) for record in spelled]
        assert [records.separator.join(own) for own in fields] == spelled
        assert [len(own) for own in fields] == [len(row) or 1 for row in records.grid]


@given(
    st.lists(st.dictionaries(st.sampled_from('ab"]'), JSON, min_size=1), min_size=1, max_size=4),
    st.sampled_from([None, 2]),
)
def test_json_records_are_moved_and_changed_as_they_are_spelled(items, indent):
    def spelled(own):
        return json.dumps({"version": 1, "items": own}, indent=indent)

    records, numbers = JsonRecords.read(spelled(items)), range(1, len(items) + 1)
    assert records.arranged(numbers, numbers[::-1]) == spelled(items[::-1])
    assert json.loads(records.arranged(numbers, numbers[1:]))["items"] == items[1:]
    narrowed = [{name: item[name] for name in item if name == "a"} for item in items]
    assert json.loads(records.with_only(["a"]))["items"] == narrowed
    widened = json.loads(records.with_member("n", dict.fromkeys(numbers, "7")))["items"]
    assert widened == [item | {"n": 7} for item in items]


TABLE = 'sep=;\nCosts\n\na;"b";n\n"x\ny";1;2\nsome words of mine;;\nz;3;4\nTotal costs;4;6\n'


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        (
            "add_column",
            {"name": "p;q", "formula": "b * n"},
            'sep=;\nCosts\n\na;"b";n;"p;q"\n"x\ny";1;2;2\nsome words of mine;;;\nz;3;4;12\nTotal costs;4;6\n',
        ),
        (
            "get_columns",
            {"columns": ["b", "a"]},
            'sep=;\nCosts\n\n"b";a\n1;"x\ny"\n;some words of mine\n3;z\n4;Total costs\n',
        ),
        ("highest_rows", {"column": "n"}, 'sep=;\nCosts\n\na;"b";n\nz;3;4\nTotal costs;4;6\n'),
        ("to_csv", {}, 'Costs\n\na,b,n\n"x\ny",1,2\nsome words of mine,,\nz,3,4\nTotal costs,4,6\n'),
    ],
)
def test_a_table_wanted_whole_keeps_all_that_the_work_does_not_touch(on_engine, tool, arguments, expected):
    assert on_engine(computed, tool, table=TABLE, whole=True, **arguments) == expected


def test_a_table_with_no_header_is_given_none(on_engine):
    assert on_engine(computed, "sort_rows", table="tea,3\nink,1\n", column="Amount") == "ink,1\ntea,3\n"


def test_rows_are_not_moved_past_a_quote_that_never_closes(on_engine):
    with pytest.raises(ToolError, match="line 4"):
        on_engine(computed, "sort_rows", table='a,n\nx,2\nw,3\n"y,1\nz,0\n', column="n")


async def test_a_link_is_edited_through_and_never_moved(mind, granted):
    (granted / "real.txt").write_text("one\n")
    (granted / "link.txt").symlink_to("real.txt")
    await call(mind, "write_file", path="link.txt", content="two\n")
    assert "is a link" in await refused_call(mind, "move_file", path="link.txt", to="other.txt")
    assert ((granted / "link.txt").is_symlink(), (granted / "real.txt").read_text()) == (True, "two\n")


async def test_a_move_keeps_the_mode_and_the_time(mind, granted):
    (granted / "a.sh").write_text("true\n")
    (granted / "a.sh").chmod(0o750)
    os.utime(granted / "a.sh", (1_000_000, 1_000_000))
    await call(mind, "move_file", path="a.sh", to="b.sh")
    facts = (granted / "b.sh").stat()
    assert (facts.st_mode & 0o777, facts.st_mtime) == (0o750, 1_000_000)


async def test_one_line_is_taken_out_and_every_other_byte_stays(mind, granted):
    before = "Müller zahlt für Köln\r\n\r\n- red scarf\r\n- red hat\r\n".encode("cp1252")
    (file := granted / "gifts.txt").write_bytes(before)
    for words in ("red", "gloves"):
        await refused_call(mind, "remove_line", path="gifts.txt", line=words)
    assert file.read_bytes() == before
    await call(mind, "remove_line", path="gifts.txt", line="the scarf")
    assert file.read_bytes() == before.replace(b"- red scarf\r\n", b"")
