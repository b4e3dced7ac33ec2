"""A real process is killed at each named point. The next start has lost nothing, and left nothing about."""

import pytest

from mindloft.cli.opening import claiming
from mindloft.core.folders import Folders
from mindloft.mind import open_mind
from mindloft.store import archive, moving
from mindloft.store.backups import list_backups
from mindloft.store.opening import check
from tests.support.crashing import after, before, crash, crash_snippet
from tests.support.helpers import ask, files_holding, run

SECRET = "My locker word is marzipan"
BOTH = ["A kite is red", SECRET]


async def start(folders):
    with claiming(folders := folders.followed()):
        async with open_mind(folders) as mind:
            found = sorted(memory["text"] for memory in await run(mind, "memory list"))
    assert all(check(backup.path, thoroughly=True) for backup in list_backups(folders.database))
    return found


@pytest.fixture
async def secret(folders, tmp_path):
    """Its id. An archive is older than it, and a backup holds it."""
    async with open_mind(folders) as mind:
        await run(mind, "memory add", text=BOTH[0])
        await mind.back_up_to(tmp_path / "old.mindloft")
        await ask(mind, f"Remember that {SECRET}")
        return (await run(mind, "memory list"))[0]["id"]


@pytest.mark.parametrize(
    ("point", "committed"),
    [
        pytest.param(before("mindloft.store.erasure:_squeeze"), False, id="a backup is not yet vacuumed"),
        pytest.param(after("mindloft.store.sweep:Sweep.erase_linked", 2), False, id="before the commit"),
        pytest.param(before("mindloft.mind:Mind._purge_derived"), True, id="before the index is purged"),
        pytest.param(
            before("mindloft.store.erasure:_squeeze", 2), True, id="before the database is vacuumed"
        ),
    ],
)
@pytest.mark.slow
async def test_forgetting_is_finished_at_the_next_start_or_can_be_repeated(folders, secret, point, committed):
    crash(point, "memory", "forget", secret, "--with-messages")
    assert await start(folders) == (BOTH[:1] if committed else BOTH)
    if not committed:
        async with open_mind(folders) as mind:
            await run(mind, "memory forget", id=secret, with_messages=True)
    assert not files_holding(folders.home, "arzipan")


@pytest.mark.parametrize(
    ("point", "written"),
    [
        pytest.param(before("mindloft.core.folders:replacing"), False, id="the database is copied"),
        pytest.param(before("mindloft.core.folders:commit_file"), False, id="the archive is not yet renamed"),
        pytest.param(after("mindloft.core.folders:commit_file"), True, id="the archive is renamed"),
    ],
)
@pytest.mark.slow
async def test_an_archive_is_the_old_one_or_the_new(folders, secret, tmp_path, point, written):
    crash(point, "backup", "create", tmp_path / "old.mindloft")
    assert await start(folders) == BOTH
    assert not list(tmp_path.rglob("*.partial"))
    archive.restore(other := Folders(tmp_path / "other", folders.models), tmp_path / "old.mindloft")
    assert await start(other) == (BOTH if written else BOTH[:1])


async def test_an_automatic_backup_that_was_not_yet_kept_is_removed(folders, secret):
    snippet = (
        "import pathlib, sys; from mindloft.store.backups import back_up_file;"
        "back_up_file(pathlib.Path(sys.argv[1]), 'automatic')"
    )
    crash_snippet(before("mindloft.store.opening:keep_copy"), snippet, folders.database)
    assert list(folders.home.rglob("*.partial"))
    assert await start(folders) == BOTH
    assert not list(folders.home.rglob("*.partial"))


@pytest.mark.parametrize(
    ("point", "restored"),
    [
        pytest.param(after("mindloft.store.archive:_unpack"), False, id="unpacked"),
        pytest.param(after("mindloft.store.archive:_set_aside"), False, id="the old data is backed up"),
        pytest.param(after("mindloft.core.folders:commit_file", 2), True, id="renamed"),
    ],
)
@pytest.mark.slow
async def test_a_restore_leaves_the_old_data_or_the_restored(folders, secret, tmp_path, point, restored):
    crash(point, "backup", "restore", tmp_path / "old.mindloft")
    assert await start(folders) == (BOTH[:1] if restored else BOTH)
    assert not list(tmp_path.rglob("*.partial"))
    assert files_holding(folders.home / "backups", SECRET)


@pytest.mark.parametrize(
    ("point", "moved"),
    [
        pytest.param(after("shutil:copy2", 2), False, id="half copied"),
        pytest.param(before("mindloft.core.folders:writing", 3), False, id="copied, with no note yet"),
        pytest.param(before("mindloft.store.moving:finish_move", 2), True, id="the note is written"),
        pytest.param(after("mindloft.store.moving:remove"), True, id="the old folder is half emptied"),
    ],
)
@pytest.mark.slow
async def test_a_move_leaves_one_copy(folders, secret, tmp_path, point, moved):
    crash(point, "data", "move", tmp_path / "new")
    assert await start(folders) == BOTH
    home = tmp_path / "new" if moved else folders.home
    assert folders.followed().home == home
    assert all(path.is_relative_to(home) for path in files_holding(tmp_path, SECRET))


async def test_a_move_back_that_is_killed_between_its_two_notes_leaves_one_copy(folders, secret, tmp_path):
    moving.move(folders, tmp_path / "away")
    crash(before("mindloft.core.folders:writing", 3), "data", "move", folders.home)
    assert await start(folders) == BOTH
    assert all(path.is_relative_to(folders.home) for path in files_holding(tmp_path, SECRET))
