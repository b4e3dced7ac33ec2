"""Moving keys that were stored inside addresses to the keyring, and out of the database and its backups.

A restored backup can bring such addresses back, so this is looked for at each start.
"""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import msgspec

from mindloft.agents.feeds import FeedKeys
from mindloft.core.address_keys import Keys, split_address
from mindloft.core.errors import MindloftError
from mindloft.specialists.added.sources import Source, secret_name, without_keys
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.rows import as_list
from mindloft.store.secrets import Secrets

_FEED_COLUMNS = (
    ("agents", "feeds", "feeds = ?"),
    ("agent_versions", "json_extract(body, '$.feeds')", "body = json_set(body, '$.feeds', json(?))"),
)
"""Each table that lists feeds, with how to read the list and how to set it."""


async def move_stored_keys(database: Database, secrets: Secrets, erasure: Erasure) -> None:
    """Nothing changes unless the keyring has taken every key, so none is lost. The next start tries again."""
    sources, feeds = await database.run(lambda db: (_sources_with_keys(db), _feeds_with_keys(db)))
    if not sources and not feeds:
        return
    with suppress(MindloftError):  # A locked keyring or a full disk must not stop the start.
        for source, keys in sources:
            for name, key in keys.items():
                if not await secrets.put(secret_name(source, name), key):
                    return
        hidden = {}
        for feed in feeds:
            hidden[feed], lasting = await FeedKeys(secrets).hide(feed)
            if not lasting:
                return
        await erasure.erase(partial(_take_out, hidden), derived=False)


def _sources_with_keys(db: sqlite3.Connection) -> list[tuple[Source, Keys]]:
    rows = db.execute("SELECT body FROM tool_sources")
    found = (without_keys(msgspec.json.decode(body, type=Source)) for (body,) in rows)
    return [(source, keys) for source, keys in found if keys]


def _feed_lists(db: sqlite3.Connection, table: str, column: str) -> list[tuple[int, list[str]]]:
    rows = db.execute(f"SELECT rowid, {column} FROM {table} WHERE {column} != '[]'")
    return [(row, msgspec.json.decode(listed, type=list[str])) for row, listed in rows]


def _feeds_with_keys(db: sqlite3.Connection) -> set[str]:
    lists = [feeds for table, column, _ in _FEED_COLUMNS for _, feeds in _feed_lists(db, table, column)]
    return {feed for feeds in lists for feed in feeds if split_address(feed)[1]}


def _take_out(hidden: Mapping[str, str], db: sqlite3.Connection) -> None:
    """What only a backup still holds loses its key, as anything does when it is removed."""
    for source, _ in _sources_with_keys(db):
        body = msgspec.json.encode(source).decode()
        db.execute("UPDATE tool_sources SET body = ? WHERE id = ?", (body, source.id))
    for table, column, assignment in _FEED_COLUMNS:
        for row, feeds in _feed_lists(db, table, column):
            bare = [hidden.get(feed) or split_address(feed)[0] for feed in feeds]
            if bare != feeds:
                db.execute(f"UPDATE {table} SET {assignment} WHERE rowid = ?", (as_list(bare), row))
