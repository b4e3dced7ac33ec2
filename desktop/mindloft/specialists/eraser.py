"""The user's text in to-dos, added tools and the copies of files that are kept for undo."""

import sqlite3

from mindloft.core.encodings import decode
from mindloft.store.holders import Eraser, Kind, Redact, Table, Trail, as_json, deleting, plain

_SOURCE_KEYS = ("id", "kind", "method", "slots", "security", "secrets", "type", "media_type", "alias")


def _text_of(data: bytes) -> str | None:
    text = decode(data)
    return None if "\0" in text else text


def _file_bytes(data: bytes | None, redact: Redact) -> bytes | None:
    """An undo copy is of use only whole."""
    text = _text_of(data) if data else None
    return data if text is None or redact(text) == text else b""


def _unsearchable(db: sqlite3.Connection, trail: Trail) -> dict[str, str]:
    copies = db.execute("SELECT id, before FROM file_changes WHERE length(before)")
    return {
        f"undo:{number}": "It is not text, and so cannot be searched."
        for number, data in copies
        if _text_of(data) is None
    }


ERASER = Eraser(
    tables=[
        Table("todos", "'todo:' || id", {"text": plain, "list": plain}, "due"),
        Table("lists", "'list:' || rowid", {"name": plain}),
        Table(
            "file_changes",
            "'undo:' || id",
            {"before": _file_bytes, "path": plain, "source": plain},
            "chat_id after_digest kind",
        ),
        Table("tool_sources", "'tool:' || id", {"body": as_json(*_SOURCE_KEYS)}, "id"),
        Table("tool_vectors", wordless="digest vector"),
        Table("grants", wordless="agent_id tool host"),
        Table("granted_folders", wordless="agent_id path"),
    ],
    kinds=[
        Kind("list", "The name of a list", delete=deleting("DELETE FROM lists WHERE rowid = ?")),
        Kind("todo", "To-do", delete=deleting("DELETE FROM todos WHERE id = ?")),
        Kind(
            "undo",
            "Undo copy of",
            "SELECT replace(path, rtrim(path, replace(replace(path, '/', ''), '\\', '')), '') "
            "FROM file_changes WHERE id = ?",
            deleting("DELETE FROM file_changes WHERE id = ?"),
        ),
        Kind(
            "tool",
            "Sentences in the tool",
            "SELECT json_extract(body, '$.name') FROM tool_sources WHERE id = ?",
        ),
    ],
    suspects=_unsearchable,
)
