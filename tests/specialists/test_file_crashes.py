"""A kill between any two steps of a change to a file, or of its undoing."""

import asyncio
import json

import pytest

from mindloft.mind import open_mind
from tests.support.crashing import after, before, crash
from tests.support.helpers import refusal, run

CHANGES = "mindloft.specialists.builtin.file_changes"
STEPS = "mindloft.specialists.builtin.file_steps"
FIRST, SECOND, THIRD = b"one\r\n", b"one\r\ntwo\r\n", b"one\r\ntwo\r\nthree\r\n"


async def use(mind, work, name, **arguments):
    return await run(mind, "tools call", name=name, arguments=arguments, folder=str(work))


async def kill(point, work, name, **arguments):
    command = ("tools", "call", name, json.dumps(arguments), "--folder", work)
    await asyncio.to_thread(crash, point, *command)


def held(work):
    return {path.name: (path.read_bytes(), path.stat().st_mode & 0o777) for path in work.iterdir()}


@pytest.fixture
async def work(folders, tmp_path):
    """A folder whose one file has had one change that was acknowledged."""
    (folder := tmp_path / "Work").mkdir()
    (folder / "a.txt").write_bytes(FIRST)
    (folder / "a.txt").chmod(0o640)
    async with open_mind(folders) as mind:
        await use(mind, folder, "append_file", path="a.txt", content="two")
    return folder


@pytest.mark.parametrize(
    ("point", "left"),
    [
        pytest.param(after(f"{CHANGES}:FileChanges._record"), SECOND, id="undo copy saved"),
        pytest.param(after(f"{STEPS}:_take_on"), SECOND, id="new bytes written beside it"),
        pytest.param(before(f"{STEPS}:_flush_folder"), THIRD, id="file replaced"),
    ],
)
@pytest.mark.slow
async def test_a_kill_during_an_edit(folders, work, point, left):
    await kill(point, work, "append_file", path="a.txt", content="three")
    async with open_mind(folders) as mind:
        assert held(work) == {"a.txt": (left, 0o640)}
        for _ in range(left.count(b"\n") - 1):
            await use(mind, work, "undo_file_change")
    assert held(work) == {"a.txt": (FIRST, 0o640)}


@pytest.mark.parametrize(
    ("point", "left"),
    [
        pytest.param(after(f"{STEPS}:_take_on"), SECOND, id="old bytes written beside it"),
        pytest.param(before(f"{CHANGES}:FileChanges._drop"), FIRST, id="file put back"),
    ],
)
async def test_a_kill_during_an_undo(folders, work, point, left):
    await kill(point, work, "undo_file_change")
    async with open_mind(folders) as mind:
        assert held(work) == {"a.txt": (left, 0o640)}
        if left != FIRST:
            await use(mind, work, "undo_file_change")
        assert "no such change" in await refusal(
            mind, "tools call", name="undo_file_change", folder=str(work)
        )
    assert held(work) == {"a.txt": (FIRST, 0o640)}


@pytest.mark.slow
async def test_a_kill_during_a_copy_leaves_no_part_of_it(folders, work):
    await kill(after(f"{STEPS}:_take_on"), work, "copy_file", path="a.txt", to="b.txt")
    async with open_mind(folders):
        assert held(work) == {"a.txt": (SECOND, 0o640)}


@pytest.mark.slow
async def test_a_sort_of_5000_files_is_killed_halfway_and_its_undoing_too(folders, tmp_path):
    def everything():
        return {
            path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in work.rglob("*")
        }

    (work := tmp_path / "Downloads").mkdir()
    for number in range(5000):
        (work / f"{number}.{('pdf', 'jpg', 'mp3', 'zip', 'odd')[number % 5]}").write_text(f"file {number}")
    original = everything()
    await kill(after("shutil:move", call=2500), work, "sort_files", path="*", by="type")
    assert len(list(work.glob("*/*"))) == 2500
    await kill(after("shutil:move", call=1000), work, "undo_file_change")
    async with open_mind(folders) as mind:
        await use(mind, work, "undo_file_change")
    assert everything() == original
