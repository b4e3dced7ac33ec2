"""Full-text search across every branch of every chat."""

import sqlite3
from dataclasses import dataclass

from mindloft.core.text import clean, shorten
from mindloft.store.database import Repository, transaction
from mindloft.store.fulltext import all_words, substrings
from mindloft.store.rows import as_list

_INDEXED = """
    SELECT chat_id, messages.id, snippet(message_index, 0, '', '', '…', 14)
    FROM message_index JOIN messages ON number = message_index.rowid WHERE message_index MATCH ? ORDER BY rank
"""
_SCANNED = """
    SELECT chat_id, id, substr(text, max(1, instr(lower(text), lower(json_extract(?1, '$[0]'))) - 20), 120)
    FROM messages WHERE NOT EXISTS (SELECT 1 FROM json_each(?1) WHERE NOT instr(lower(text), lower(value)))
    ORDER BY created_at DESC
"""


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    message_id: str | None
    """None when only the title matched."""
    snippet: str


class ChatSearch(Repository):
    @transaction
    def search(self, db: sqlite3.Connection, text: str, limit: int = 50) -> list[Hit]:
        """One hit for each chat: those whose title matches, then those with the best matching message."""
        text = clean(text).strip()
        if not text:
            return []
        titles = dict(db.execute("SELECT id, title FROM chats WHERE under IS NULL ORDER BY updated_at DESC"))
        by_title = [key for key, title in titles.items() if text.casefold() in title.casefold()]
        hits = {key: Hit(key, titles[key], None, "") for key in by_title[:limit]}
        query = all_words(text)
        found = (
            db.execute(_INDEXED, (query,)) if query else db.execute(_SCANNED, (as_list(substrings(text)),))
        )
        for chat_id, message_id, snippet in found:
            if chat_id not in hits and len(hits) == limit:
                break
            if chat_id in titles and (chat_id not in hits or hits[chat_id].message_id is None):
                hits[chat_id] = Hit(chat_id, titles[chat_id], message_id, shorten(snippet, 120))
        return list(hits.values())
