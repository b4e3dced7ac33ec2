import os
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import DamagedError, InputError, StorageError
from mindloft.core.folders import Folders
from mindloft.mind import open_mind
from mindloft.store import archive, moving
from mindloft.store.backups import Backup, latest_sound, list_backups, surplus
from tests.support.helpers import cli, cli_json, files_holding, refusal, run


async def remember(folders, text):
    async with open_mind(folders) as mind:
        return (await run(mind, "memory add", text=text))["id"]


async def remembered(folders):
    async with open_mind(folders.followed()) as mind:
        return sorted(each["text"] for each in await run(mind, "memory list"))


def age(folders):
    """As if the backups had been made two hours ago."""
    for number, each in enumerate(list_backups(folders.database)):
        then = datetime.now() - timedelta(hours=2 + number)
        os.utime(each.path, (then.timestamp(),) * 2)
        each.path.rename(each.path.with_name(f"{then:%Y%m%d-%H%M%S}-automatic.db"))


async def test_a_backup_is_made_by_itself_at_most_hourly_and_forgets_what_is_forgotten(folders):
    secret = await remember(folders, "a zeppelinesque secret")
    await remember(folders, "two")
    assert len(list_backups(folders.database)) == 1
    age(folders)
    await remember(folders, "three")
    assert len(files_holding(folders.home / "backups", "zeppelinesque")) == 2
    async with open_mind(folders) as mind:
        await run(mind, "memory forget", id=secret)
    assert not files_holding(folders.home, "zeppelinesque")


@given(st.lists(st.integers(0, 24 * 900), min_size=1, max_size=200, unique=True))
def test_thinning_keeps_the_newest_and_a_few_old_ones(hours):
    now = datetime(2030, 6, 15)
    backups = [Backup(Path(str(each)), now - timedelta(hours=each)) for each in sorted(hours)]
    kept = [each for each in backups if each not in surplus(backups)]
    assert kept[:2] == backups[:2]
    assert len(kept) <= 9
    assert len({f"{each.made:%Y%m}" for each in kept}) == min(4, len({f"{b.made:%Y%m}" for b in backups}))


@pytest.mark.parametrize(("damage", "kept"), [(b"rubbish" * 999, 1), (b"", 0)], ids=["rubbish", "empty"])
async def test_a_damaged_database_offers_the_latest_sound_backup(folders, damage, kept):
    await remember(folders, "one")
    age(folders)
    await remember(folders, "two")
    newest, older = list_backups(folders.database)
    newest.path.write_bytes(newest.path.read_bytes()[:30_000])
    folders.database.write_bytes(damage)
    with pytest.raises(DamagedError, match="mindloft backup restore"):
        await remembered(folders)
    assert latest_sound(folders.database) == older
    assert cli_json("backup", "restore")["restored"] == str(older.path)
    assert await remembered(folders) == ["one"]
    assert [each.read_bytes() for each in folders.home.glob("damaged-*")] == [damage] * kept


async def test_everything_goes_into_one_file_and_comes_back_on_another_computer(folders, tmp_path):
    await remember(folders, "Zoë")
    async with open_mind(folders) as mind:
        await run(mind, "backup create", file=str(file := tmp_path / "all.mindloft"))
        assert "outside" in await refusal(mind, "backup create", file=str(folders.database))
    other = Folders(tmp_path / "other", folders.models)
    await remember(other, "replaced")
    archive.restore(other, file)
    assert await remembered(other) == ["Zoë"]
    archive.restore(other, next(other.home.glob("backups/*before-restoring.db")))
    assert await remembered(other) == ["replaced"]


@pytest.fixture
async def saved(folders, tmp_path):
    await remember(folders, "old")
    async with open_mind(folders) as mind:
        await mind.back_up_to(tmp_path / "all.mindloft")
    await remember(folders, "new")
    return tmp_path / "all.mindloft"


async def test_a_damaged_file_is_refused_or_restores_exactly(folders, saved, tmp_path):
    whole, other = saved.read_bytes(), Folders(tmp_path / "other", folders.models)
    with zipfile.ZipFile(saved) as zipped:
        database = zipped.read("mindloft.db")

    @given(
        st.integers(0, len(whole) - 1) | st.integers(len(whole) - 140, len(whole) - 1),
        st.integers(1, 255),
        st.booleans(),
    )
    def spoil(position, bits, cut):
        other.database.unlink(missing_ok=True)
        saved.write_bytes(
            whole[:position] + (b"" if cut else bytes([whole[position] ^ bits]) + whole[position + 1 :])
        )
        try:
            archive.restore(other, saved)
        except (InputError, StorageError):
            assert not other.database.exists()
        else:
            assert other.database.read_bytes() == database

    spoil()


async def test_a_newer_or_foreign_database_is_not_restored(folders, saved, tmp_path):
    with closing(sqlite3.connect(foreign := tmp_path / "foreign.db")) as db:
        db.execute("CREATE TABLE t (x)")
        with pytest.raises(InputError, match=r"foreign\.db is not a Mindloft database"):
            archive.restore(folders, foreign)
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(InputError, match="newer"):
        archive.restore(folders, foreign)
    assert await remembered(folders) == ["new", "old"]


class PowerCutError(BaseException):
    pass


def cut_power_at(patch, step):
    """Every rename, deletion and sync is a step, and nothing works after the cut."""
    steps = iter(range(step))

    def guard(real):
        def guarded(*arguments, **more):
            if next(steps, None) is None:
                raise PowerCutError
            return real(*arguments, **more)

        return guarded

    for name in ("replace", "rename", "unlink", "rmdir", "fsync"):
        patch.setattr(os, name, guard(getattr(os, name)))


def interrupted(step, work):
    with pytest.MonkeyPatch.context() as patch:
        cut_power_at(patch, step)
        try:
            work()
        except PowerCutError:
            return True
    return False


async def test_a_restore_cut_off_at_any_step_leaves_the_old_data_or_the_restored(folders, saved):
    seen, step = [], 0
    while interrupted(step, lambda: archive.restore(folders, saved)):
        seen.append(tuple(await remembered(folders)))
        step += 1
    assert set(seen) == {("new", "old"), ("old",)}
    assert await remembered(folders) == ["old"]


async def test_a_move_cut_off_at_any_step_loses_nothing_and_can_be_tried_again(folders, saved, tmp_path):
    (folders.home / "mine.txt").write_text("not Mindloft's")
    target, step = tmp_path / "new place", 0
    while folders.followed() == folders:
        assert interrupted(step := step + 1, lambda: moving.move(folders, target))
        assert await remembered(folders) == ["new", "old"]
    assert step > 4
    assert cli_json("data", "show")["home"] == str(target)
    assert {each.name for each in folders.home.iterdir()} == {"mine.txt", "moved-to.txt"}


@pytest.mark.slow
async def test_the_data_moves_on_and_back_and_a_missing_drive_is_named(folders, saved, tmp_path):
    for place in (tmp_path / "a", tmp_path / "b", folders.home, tmp_path / "a"):
        assert cli_json("data", "move", place) == {"home": str(place)}
        assert (folders.followed().home, await remembered(folders)) == (place, ["new", "old"])
    assert "not empty" in cli("data", "move", tmp_path).stderr
    assert "outside" in cli("data", "move", tmp_path / "a" / "inner").stderr
    (tmp_path / "a").rename(tmp_path / "unplugged")
    assert "Connect its drive" in cli("chats", "list").stderr
