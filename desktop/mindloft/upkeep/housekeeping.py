"""What Mindloft keeps on this computer: how much room it takes, and taking it away again."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from mindloft.agents.feeds import keyring_name
from mindloft.core.folders import Folders, cache_folder
from mindloft.drives import login
from mindloft.foundation.catalogue import catalogue
from mindloft.foundation.specs import ModelSpec, ServerModel
from mindloft.specialists.added.sources import Source, secret_name
from mindloft.store.moving import our_files, remove, size_of
from mindloft.store.opening import backup_folder, connect
from mindloft.store.secrets import Secrets

_DOWNLOADS = ("hub", "incomplete", "encoders", "senses", "primers", "chess", "trainable", "world")
_CACHES = ("wheels", "llama-server", "benchmarks")
_EVERY_FEED = (
    "SELECT value FROM agents, json_each(feeds) "
    "UNION SELECT value FROM agent_versions, json_each(body, '$.feeds')"
)


def _downloads(folders: Folders) -> list[Path]:
    """By name, since the models folder may hold files of the user's own as well."""
    return [
        *(each.model(folders.models).path for each in catalogue()),
        *(folders.models / each for each in _DOWNLOADS),
    ]


def storage_used(folders: Folders) -> dict[str, int]:
    return {
        "Chats, memories and settings": size_of(folders.database),
        "Backups": size_of(backup_folder(folders.database)),
        "Search index and tables": size_of(folders.index, folders.tables),
        "Model snapshots": size_of(folders.snapshots),
        "Models and engines": size_of(*_downloads(folders)),
    }


async def uninstall(folders: Folders, *, with_data: bool) -> list[str]:
    """Returns what was removed. The database must be closed."""
    models = [
        msgspec.json.decode(each, type=ModelSpec)
        for each in _rows(folders.database, "SELECT body FROM models")
    ]
    sources = [
        msgspec.json.decode(each, type=Source)
        for each in _rows(folders.database, "SELECT body FROM tool_sources")
    ]
    keys = [each.secret for each in models if isinstance(each, ServerModel) and each.secret]
    keys += [secret_name(each, name) for each in sources for name in each.secrets]
    keys += filter(None, map(keyring_name, _rows(folders.database, _EVERY_FEED)))
    deleted = [await Secrets().delete(key) for key in keys]
    removed = ["the keys in the keyring"] if any(deleted) else []
    if login.starts_at_login():
        removed.append("the login item")
    login.start_at_login(folders.home, False)
    own = [Path(each.file) for each in models if not isinstance(each, ServerModel) and not each.ours]
    paths = [*_downloads(folders), *(cache_folder() / each for each in _CACHES), *login.menu_files()]
    paths += our_files(folders.home) if with_data else [folders.snapshots]
    for path in paths:
        if (path.exists() or path.is_symlink()) and not any(each.is_relative_to(path) for each in own):
            remove(path)
            removed.append(str(path))
    return removed


def last_step(folders: Folders, *, with_data: bool) -> str:
    """A program cannot safely delete the folder that it runs from."""
    kept = "" if with_data else f"Your chats and memories are still in {folders.home}. "
    return f"{kept}To finish, delete the folder that Mindloft itself is in."


def _rows(database: Path, query: str) -> list[str]:
    """A damaged database must not stand in the way of leaving."""
    if database.exists():
        with suppress(sqlite3.Error), closing(connect(database)) as db:
            return [each for (each,) in db.execute(query)]
    return []
