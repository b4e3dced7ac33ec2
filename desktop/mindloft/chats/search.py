"""Full-text search across every branch of every chat."""

import re
import sqlite3
import unicodedata
from dataclasses import dataclass
from itertools import islice

from mindloft.core.text import clean, shorten
from mindloft.store.database import Repository, transaction
from mindloft.store.fulltext import all_words, substrings
from mindloft.store.rows import as_list

_MOST_MATCHES = 200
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


def matches_in(text: str, query: str) -> list[tuple[int, int]]:
    """Where a search finds its words: at the start of a word, ignoring case and accents."""
    wanted = [re.escape(word) for word in re.findall(r"[^\W_]+", _folded(query))]
    if not wanted:
        return []
    start = r"(?<![^\W_])" if all_words(query) else ""  # Some scripts have no spaces.
    pattern = re.compile(f"{start}(?:{'|'.join(sorted(wanted, key=len, reverse=True))})")
    return [match.span() for match in islice(pattern.finditer(_folded(text)), _MOST_MATCHES)]


def _folded(text: str) -> str:
    """As long as ``text``, so that a place in one is the same place in the other."""
    plain = {ord(letter): _bare(letter) for letter in set(text)}
    return text.translate(plain)


def _bare(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    return (parts if all(map(unicodedata.combining, parts[1:])) else letter).lower()[0]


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
