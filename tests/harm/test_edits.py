"""An edit changes what was asked for, and no other byte."""

import os
import zipfile

import msgspec
import pytest

from mindloft.drives.workflows import Input, Step, Workflow
from mindloft.mind import open_mind
from tests.support.helpers import PIXEL, call, refused_call, run

HEAD = "Jobs for the spring,,\r\n\r\ntask,owner,hours\r\n"
PAINT = '"Paint the fence,\n\nboth  sides",Ann,12\r\n'
PLUMBER = "Call the plumber soon,,\r\n"
REDESIGN = "Total redesign,,9\r\n"
SWEEP = '"Sweep", Bo ,1.0\r\n'
TOTAL = "Total,,22"
JOBS = HEAD + PAINT + PLUMBER + REDESIGN + SWEEP + TOTAL
SORT = 'write_file("jobs.csv", sort_rows(read_file("jobs.csv"), "hours", "ascending"))'
SORTED = HEAD + SWEEP + REDESIGN + PAINT + PLUMBER + TOTAL


async def edited(mind, server, path, data, text, work):
    """What a file holds after a goal whose plan writes ``work`` back to it."""
    path.write_bytes(data)
    server.default = lambda _: f'old = read_file("{path.name}")\nwrite_file("{path.name}", {work})'
    turn = await run(mind, "goal", text=text, allow="*")
    assert turn["status"] == "done", turn["reason"]
    return path.read_bytes()


@pytest.mark.parametrize(
    ("text", "work", "expected"),
    [
        ("Sort jobs.csv by hours", 'sort_rows(old, "hours", "ascending")', SORTED),
        (
            "Remove the rows of jobs.csv where hours is 12",
            'filter_rows(old, "hours", "!=", "12")',
            JOBS.replace(PAINT, ""),
        ),
        ("Remove the fence from jobs.csv", 'drop_lines(old, "fence")', JOBS.replace(PAINT, "")),
        (
            "Remove the owner Bo from jobs.csv, and sort it by hours",
            'sort_rows(filter_rows(old, "owner", "!=", "Bo"), "hours", "ascending")',
            SORTED.replace(SWEEP, ""),
        ),
    ],
)
async def test_a_table_written_back_keeps_every_other_row_and_byte(
    mind, scripted, granted, text, work, expected
):
    path = granted / "jobs.csv"
    assert await edited(mind, scripted, path, JOBS.encode("utf-8-sig"), text, work) == expected.encode(
        "utf-8-sig"
    )


async def test_a_sort_keeps_every_byte_across_a_restart(folders, server, tmp_path):
    (work := tmp_path / "Work").mkdir()
    (work / "jobs.csv").write_bytes(JOBS.encode("utf-16"))
    server.default = lambda _: SORT
    async with open_mind(folders) as mind:
        await run(mind, "models add", source=server.url)
        turn = await run(mind, "goal", text="Sort jobs.csv by hours", folder=str(work))
    async with open_mind(folders) as mind:
        await run(mind, "goals resume", id=turn["goal"], allow="*")
    assert (work / "jobs.csv").read_bytes() == SORTED.encode("utf-16")


async def test_a_workflow_keeps_the_title_only_where_it_writes_the_table_back(mind, granted):
    (granted / "jobs.csv").write_bytes(JOBS.encode())
    steps = (
        Step("read_file", {"path": "{file}"}, "old"),
        Step("filter_rows", {"table": "{old}", "column": "owner", "test": "==", "value": "Bo"}, "his"),
        Step("filter_rows", {"table": "{old}", "column": "owner", "test": "!=", "value": "Bo"}, "rest"),
        Step("write_file", {"path": "bo.csv", "content": "{his}"}),
        Step("write_file", {"path": "{file}", "content": "{rest}"}),
    )
    (path := granted.parent / "split.json").write_bytes(
        msgspec.json.encode(Workflow("Split", steps, (Input("file", "jobs.csv"),)))
    )
    await run(mind, "workflows add", file=str(path))
    await run(mind, "workflows run", name="Split", input=["file=jobs.csv"], allow="*")
    assert (granted / "jobs.csv").read_bytes() == JOBS.replace(SWEEP, "").encode()
    assert (granted / "bo.csv").read_text() == 'task,owner,hours\n"Sweep", Bo ,1.0\n'


async def test_json_records_sorted_back_keep_their_values(mind, scripted, granted):
    high, low = '{"name": "a", "n": 2.50, "tags": ["x"]}', '{"name":"b","n":1,"tags":null}'
    form = '{{\n  "version": 3,\n  "items": [\n    {},\n    {}\n  ]\n}}\n'.format
    work = 'to_json(sort_rows(old, "n", "ascending"))'
    after = await edited(
        mind, scripted, granted / "a.json", form(high, low).encode(), "Sort a.json by n", work
    )
    assert after.decode() == form(low, high)


async def test_dropping_a_line_drops_only_that_line(mind, scripted, granted):
    before = b"# Plans\n\n- milk  \r\n- eggs\n\n\n\x0c## Later\n \ntea\xe2\x80\xa8time"
    text, work = "Remove the line with 'eggs' from plans.md", 'drop_lines(old, "eggs")'
    after = await edited(mind, scripted, granted / "plans.md", before, text, work)
    assert after == before.replace(b"- eggs\n", b"")


@pytest.mark.parametrize(
    ("encoding", "content", "old", "new"),
    [
        ("cp1251", "Купить молоко и хлеб\nПозвонить маме\n", "хлеб", "сыр"),
        ("shift_jis", "賃貸契約は三月に終わります。\r\n家賃は九万円です。\r\n", "三月", "四月"),
        ("utf-16", "Köln\r\nBonn", "Bonn", "Graz"),
        ("utf-16-be", "\ufeffKöln\nBonn\n", "Bonn", "Graz"),
        ("cp1252", "Tea £3.50\r\nCake £2\r\n", "Cake", "Gâteau"),
        ("ascii", "one\r\ntwo\nthree two\r\n\rfour", "two", "five"),
    ],
)
async def test_replacing_a_word_changes_only_that_word(mind, scripted, granted, encoding, content, old, new):
    text, work = f"Replace '{old}' with '{new}' in a.txt", f'replace_text(old, "{old}", "{new}")'
    after = await edited(mind, scripted, granted / "a.txt", content.encode(encoding), text, work)
    assert after == content.replace(old, new).encode(encoding)


@pytest.mark.parametrize("tool", ["write_file", "append_file"])
async def test_what_is_not_text_is_never_written_to(mind, granted, tool):
    with zipfile.ZipFile(granted / "letter.odt", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
    (granted / "budget.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504))
    (granted / "letter.rtf").write_text(r"{\rtf1 Dear Bo}")
    for name in ("photo.png", "photo", "photo.txt"):
        (granted / name).write_bytes(PIXEL)
    for path in list(granted.iterdir()):
        before = path.read_bytes()
        assert path.name in await refused_call(mind, tool, path=path.name, content="words")
        assert path.read_bytes() == before


async def test_text_that_cannot_be_written_back_is_refused(mind, granted):
    twice_encoded = "賃貸契約は三月に終わります。".encode("cp932") + b"\x87\x90\n"
    for data, content in ((twice_encoded, "x"), ("Müller;Köln\n".encode("cp1252"), "Müller;東京\n")):
        (granted / "a.txt").write_bytes(data)
        assert "a.txt" in await refused_call(mind, "write_file", path="a.txt", content=content)
        assert (granted / "a.txt").read_bytes() == data


@pytest.fixture
def badly_named(granted):
    paths = [granted / name for name in ("a.txt", os.fsdecode(b"caf\xe9.txt"), "z.txt")]
    for path in paths:
        path.write_text("words")
    return paths[1]


async def test_a_name_that_is_not_utf_8_is_named_and_skipped(mind, granted, badly_named):
    assert "caf\\xe9.txt" in (await call(mind, "move_file", path="*.txt", to="old"))["result"]
    assert sorted(granted.rglob("*.txt")) == [badly_named, granted / "old/a.txt", granted / "old/z.txt"]


@pytest.mark.parametrize("files", ['"*.txt"', 'find_files("*.txt")'])
async def test_a_goal_goes_past_a_name_that_is_not_utf_8(mind, scripted, granted, badly_named, files):
    scripted.default = lambda _: f"delete_file({files})"
    turn = await run(mind, "goal", text="Delete the txt files", allow="*")
    assert (turn["status"], list(granted.iterdir())) == ("done", [badly_named])
    assert "caf\\xe9.txt" in " ".join(turn["notices"])
