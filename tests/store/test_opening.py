import shutil
import sqlite3
from contextlib import closing

import pytest

from mindloft.core.errors import StorageError
from mindloft.core.events import ignore
from mindloft.memory.documents.scanning import stamp_of
from mindloft.mind import open_mind
from mindloft.store.migrations import MIGRATIONS
from mindloft.store.opening import backup_folder, check, open_database
from tests.support.helpers import files_holding, write_pdf

RELEASED = MIGRATIONS[:8]


def write_released_format(path):
    with closing(open_database(path, RELEASED)) as db:
        db.execute(
            "INSERT INTO agents (id, name, persona, created_at) VALUES ('a', 'Ada', 'You are Ada.', 1)"
        )
        for chat, text in (("kept", "an aardvark"), ("gone", "a zeppelinesque secret")):
            db.execute("INSERT INTO chats VALUES (?1, ?1, 'a', 1, 1, ?1, 1, 0, NULL)", (chat,))
            db.execute(
                "INSERT INTO messages VALUES (NULL, ?1, ?1, NULL, 'a', 'user', ?2, 1, 'done', '', '', "
                "'', '[]', 'chat', '[]', '[]', '[]', '[]')",
                (chat, text),
            )


async def test_an_older_database_is_backed_up_and_migrated(folders):
    write_released_format(folders.database)
    async with open_mind(folders) as mind:
        assert [hit.id for hit in await mind.search.search("aardvark")] == ["kept"]
    backups = sorted(backup_folder(folders.database).iterdir())
    assert [check(backup) for backup in backups] == [len(RELEASED)]
    assert check(folders.database) == len(MIGRATIONS)


async def test_what_the_released_readers_read_in_part_is_read_again_if_it_is_still_there(folders, tmp_path):
    write_released_format(folders.database)
    with closing(sqlite3.connect(folders.database)) as db, db:
        for name in ("Lease.DOCX", "form.pdf", "notes.txt", "unplugged.xlsx"):
            (path := tmp_path / name).write_text("As it was.")
            db.execute(
                "INSERT INTO documents VALUES (?1, ?2, ?1, '', NULL, NULL, 1, ?3, 'ready', '', 1, 1)",
                (name, str(path), stamp_of(path)),
            )
    path.unlink()
    async with open_mind(folders) as mind:
        await mind.long_term.shelves.refresh()
        states = {document.name: document.state for document in await mind.long_term.documents.all()}
    assert states == {
        "Lease.DOCX": "pending",
        "form.pdf": "pending",
        "notes.txt": "ready",
        "unplugged.xlsx": "ready",
    }


async def test_a_locked_pdf_keeps_its_text_when_an_upgrade_would_read_it_again(folders, tmp_path):
    write_released_format(folders.database)
    path = write_pdf(tmp_path / "vault.pdf", ["It holds marmalade."], encrypt="sesame")
    with closing(sqlite3.connect(folders.database)) as db, db:
        db.execute(
            "INSERT INTO documents VALUES ('v', ?, 'vault.pdf', '', NULL, NULL, 1, ?, 'ready', '', 1, 1)",
            (str(path), stamp_of(path)),
        )
        db.execute("INSERT INTO pages VALUES ('v', 1, 'It holds marmalade.')")
    async with open_mind(folders) as mind:
        library = mind.long_term
        await library.shelves.refresh()
        (document,) = await library.intake.read(await library.documents.all(), ignore)
        assert (document.state, document.stamp) == ("ready", stamp_of(path))
        assert await library.documents.pages("v") == ["It holds marmalade."]


async def test_deleting_a_chat_erases_it_from_the_backups_too(folders):
    write_released_format(folders.database)
    async with open_mind(folders) as mind:
        assert len(files_holding(folders.home, "zeppelinesque")) == 2
        await mind.delete_chat("gone")
        assert not files_holding(folders.home, "zeppelinesque")
        assert len(files_holding(folders.home, "aardvark")) == 2


async def test_a_backup_with_nothing_to_erase_is_left_in_its_own_format(folders):
    write_released_format(folders.database)
    async with open_mind(folders) as mind:
        (backup,) = backup_folder(folders.database).iterdir()
        before = backup.read_bytes()
        await mind.delete_chat("never there")
        assert backup.read_bytes() == before


async def test_an_erasure_cut_short_is_finished_at_the_next_start(folders):
    write_released_format(folders.database)
    with closing(open_database(folders.database)) as db:
        db.execute("DELETE FROM chats WHERE id = 'gone'")
        shutil.rmtree(backup_folder(folders.database))
        db.execute("INSERT INTO erasures VALUES ('pages', '')")
    assert files_holding(folders.home, "zeppelinesque")
    async with open_mind(folders):
        assert not files_holding(folders.home, "zeppelinesque")


def test_a_failing_migration_leaves_the_old_data_whole(folders):
    write_released_format(folders.database)
    with pytest.raises(StorageError):
        open_database(folders.database, (*RELEASED, "DELETE FROM chats; SELECT nonsense FROM nowhere"))
    with closing(open_database(folders.database, RELEASED)) as db:
        assert db.execute("SELECT count(*) FROM chats").fetchone() == (2,)


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 999"), "newer Mindloft"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "not a Mindloft database"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-8192] + b"\x07" * 8192), "damaged"),
    ],
)
def test_a_database_that_we_cannot_use_is_named_and_left_untouched(folders, spoil, message):
    write_released_format(folders.database)
    spoil(folders.database)
    before = folders.database.read_bytes()
    with pytest.raises(StorageError, match=message):
        open_database(folders.database)
    assert folders.database.read_bytes() == before
    assert list(folders.home.iterdir()) == [folders.database]


def test_commits_are_synced(folders):
    with closing(open_database(folders.database)) as db:
        assert db.execute("PRAGMA synchronous").fetchone()[0] >= 2
