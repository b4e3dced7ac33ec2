"""A kill between any two steps of a change to a file, or of its undoing."""

import asyncio
import json

import pytest

from mindloft.mind import open_mind
from tests.support.crashing import after, before, crash
from tests.support.helpers import refusal, run

CHANGES = "mindloft.specialists.builtin.file_changes"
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
        pytest.param(after(f"{CHANGES}:_write_partial"), SECOND, id="new bytes written beside it"),
        pytest.param(before(f"{CHANGES}:_flush_folder"), THIRD, id="file replaced"),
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
        pytest.param(after(f"{CHANGES}:_write_partial"), SECOND, id="old bytes written beside it"),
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


@pytest.mark.parametrize(
    ("point", "names"),
    [
        pytest.param(after(f"{CHANGES}:_take_on"), ["a.txt"], id="copy written under another name"),
        pytest.param(after(f"{CHANGES}:FileChanges._record", call=2), ["a.txt", "b.txt"], id="copy in place"),
        pytest.param(after(f"{CHANGES}:_put", call=2), ["b.txt"], id="original removed"),
    ],
)
@pytest.mark.slow
async def test_a_kill_during_a_move(folders, work, point, names):
    await kill(point, work, "move_file", path="a.txt", to="b.txt")
    async with open_mind(folders):
        assert held(work) == dict.fromkeys(names, (SECOND, 0o640))
