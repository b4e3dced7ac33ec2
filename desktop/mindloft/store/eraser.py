"""The store's own tables, and the damaged databases that a restore set aside."""

import sqlite3
from pathlib import Path

from mindloft.store.holders import Eraser, Kind, Table, Trail, as_json, deleting, plain
from mindloft.store.moving import damaged_copies


def _damaged_copies(db: sqlite3.Connection) -> dict[str, Path]:
    (file,) = db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()
    return {path.name: path for path in damaged_copies(Path(file).parent)}


def _suspects(db: sqlite3.Connection, trail: Trail) -> dict[str, str]:
    return {f"damaged:{name}": "It can be neither searched nor cleaned." for name in _damaged_copies(db)}


def _delete_damaged(db: sqlite3.Connection, name: str) -> None:
    if path := _damaged_copies(db).get(name):
        path.unlink()


ERASER = Eraser(
    tables=[
        Table("settings", wordless="key value"),
        Table("erasures", wordless="kind id"),
        Table("connections", "'host:' || host", {"host": plain}, "purpose"),
        Table("drafts", "'draft:' || key", {"body": as_json()}, "key chat_id"),
    ],
    kinds=[
        Kind("host", "Logged connection", "SELECT ?", deleting("DELETE FROM connections WHERE host = ?")),
        Kind("draft", "Unsent or unsaved text", delete=deleting("DELETE FROM drafts WHERE key = ?")),
        Kind("damaged", "Damaged database", "SELECT ?", _delete_damaged),
    ],
    suspects=_suspects,
)
