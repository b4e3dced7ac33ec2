"""A database that has gone, and copies of it that a kill left half made."""

import shutil

import pytest

from mindloft.core.errors import StorageError
from mindloft.core.folders import Folders
from mindloft.mind import open_mind
from mindloft.store.backups import list_backups
from tests.support.crashing import after, before, crash
from tests.support.helpers import cli, cli_json, files_holding, run


async def remember(folders, text):
    async with open_mind(folders) as mind:
        return (await run(mind, "memory add", text=text))["id"]


async def remembered(folders):
    async with open_mind(folders) as mind:
        return [memory["text"] for memory in await run(mind, "memory list")]


async def test_a_removed_database_offers_its_backup(folders):
    await remember(folders, "one")
    folders.database.unlink()
    started = cli("memory", "list")
    assert (started.returncode, "mindloft backup restore" in started.stderr) == (1, True)
    with pytest.raises(StorageError, match="missing"):
        await remembered(folders)
    assert not folders.database.exists()
    cli_json("backup", "restore")
    assert await remembered(folders) == ["one"]


async def test_backups_of_an_empty_database_never_displace_a_good_one(folders, tmp_path):
    await remember(folders, "one")
    backups = folders.home / "backups"
    good = list_backups(folders.database)[0].path.rename(backups / "20200101-120000-automatic.db")
    empty = Folders(tmp_path / "empty", folders.models)
    await remembered(empty)
    shutil.copy(empty.database, folders.database)
    for month in range(2, 9):
        shutil.copy(empty.database, backups / f"2020{month:02}01-120000-automatic.db")
    async with open_mind(folders) as mind:
        await mind.backups.make()
    assert cli_json("backup", "restore")["restored"] == str(good)
    assert await remembered(folders) == ["one"]


@pytest.mark.parametrize(
    ("command", "point"),
    [
        ("backup create", after("zipfile:ZipFile.write")),
        ("backup restore", before("mindloft.store.archive:_set_aside")),
        ("data move", after("filecmp:cmp")),
    ],
    ids=str,
)
@pytest.mark.slow
async def test_what_a_kill_left_half_made_does_not_keep_a_forgotten_fact(folders, tmp_path, command, point):
    memory = await remember(folders, "My locker word is marzipan")
    (outside := tmp_path / "outside").mkdir()
    target = list_backups(folders.database)[0].path if command == "backup restore" else outside / "copy"
    crash(point, *command.split(), target)
    async with open_mind(folders) as mind:
        await run(mind, "memory forget", id=memory)
    assert not files_holding(tmp_path, "marzipan")
    assert not list(tmp_path.rglob("*.partial"))
