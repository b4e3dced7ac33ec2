"""Stored pieces of prompts. Each is kept once per chat and knows its source, so that it can be blanked."""

import hashlib
import sqlite3

from mindloft.core.thought import Section, Segment


def store_segment(db: sqlite3.Connection, chat_id: str, segment: Segment) -> int:
    digest = hashlib.blake2b(f"{segment.source}\0{segment.text}".encode(), digest_size=16).digest()
    row = db.execute("SELECT id FROM segments WHERE chat_id = ? AND digest = ?", (chat_id, digest)).fetchone()
    if not row:
        row = db.execute(
            "INSERT INTO segments (chat_id, digest, source, text) VALUES (?, ?, ?, ?) RETURNING id",
            (chat_id, digest, segment.source, segment.text),
        ).fetchone()
    return int(row[0])


def load_segment(db: sqlite3.Connection, segment_id: int, section: Section) -> Segment:
    text, source = db.execute("SELECT text, source FROM segments WHERE id = ?", (segment_id,)).fetchone()
    return Segment(section, text, source)
