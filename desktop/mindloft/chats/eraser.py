"""The user's text in chats, and the record of which messages told a fact or were written knowing it."""

import json
import re
import sqlite3
from typing import Any

from mindloft.core.text import FORGOTTEN, literal
from mindloft.store.holders import (
    MEMORY_TOOLS,
    TELLING_TOOLS,
    Eraser,
    Kind,
    Redact,
    Table,
    Trail,
    as_json,
    everything,
    plain,
    redact_json,
)
from mindloft.store.rows import IN_LIST, as_list

_CALL_KEYS = ("tool", "status", "receipt_kind")
_WIDGET_KEYS = (
    "kind",
    "style",
    "memory",
    "language",
    "tool",
    "schema",
    "data",
    "fen",
    "moves",
    "arrow",
    "effect",
)
_DESCRIBING_ARGUMENTS = ("about", "old")
_CANNOT_BE_CUT = ("audio", "image", "file", "approval")
_SHORTEST_CUT_TITLE = 12
_SEGMENT_HOLDER = """CASE
    WHEN source GLOB 'prompt:*' OR source GLOB 'tools:*' OR source GLOB 'clock:*' THEN NULL
    WHEN source GLOB 'message:?*' OR source GLOB 'memory:?*' OR source GLOB 'document:?*'
        OR source GLOB 'example:?*' OR source GLOB 'agent:?*' THEN source
    ELSE 'chat:' || chat_id END"""


def _widgets(value: str, redact: Redact) -> str:
    stored = json.loads(value)
    kept = []
    for widget in stored:
        redacted = redact_json(widget, redact, _WIDGET_KEYS)
        if redacted != widget and widget["kind"] in _CANNOT_BE_CUT:
            redacted = {"kind": "text", "text": FORGOTTEN}
        kept.append(redacted)
    return value if kept == stored else json.dumps(kept, ensure_ascii=False)


_MESSAGE_TEXTS = {
    "text": plain,
    "reasoning": plain,
    "error": plain,
    "notices": as_json(),
    "sources": as_json("document", "time"),
    "widgets": _widgets,
    "attachments": as_json(),
    "calls": as_json(*_CALL_KEYS),
}


def _texts(db: sqlite3.Connection, message_ids: set[str]) -> list[tuple[str, str, str]]:
    query = f"SELECT id, chat_id, text FROM messages WHERE id {IN_LIST}"
    return db.execute(query, (as_list(message_ids),)).fetchall()


def _replies_to(db: sqlite3.Connection, message_ids: set[str]) -> set[str]:
    query = f"SELECT id FROM messages WHERE role = 'assistant' AND parent_id {IN_LIST}"
    return {key for (key,) in db.execute(query, (as_list(message_ids),))}


def _recalled_for(db: sqlite3.Connection, trail: Trail) -> set[str]:
    """The replies for which one of the facts was recalled."""
    query = "SELECT message_id FROM traces WHERE instr(body, 'memory:' || ?)"
    return {key for fact in trail.facts for (key,) in db.execute(query, (fact.id,))}


def _without_memory_calls(calls: list[Any], trail: Trail) -> list[Any]:
    """These tools take and give a memory's very text, on lines of its own or in quotation marks."""

    def redact(text: str) -> str:
        for fact in trail.facts:
            text = re.sub(rf"(?m)^[ \t]*{re.escape(fact.text)}[ \t]*$", FORGOTTEN, text)
            for spelling in (fact.text, literal(fact.text)):
                text = text.replace(f"“{spelling}”", FORGOTTEN)
        return text

    def without_facts(call: Any) -> Any:
        redacted = redact_json(call, redact, _CALL_KEYS)
        if redacted != call:  # The words by which the call found the memory go with it.
            for name in redacted["arguments"].keys() & _DESCRIBING_ARGUMENTS:
                redacted["arguments"][name] = FORGOTTEN
        return redacted

    return [without_facts(call) if call["tool"] in MEMORY_TOOLS else call for call in calls]


def _memory_calls(db: sqlite3.Connection, trail: Trail) -> list[tuple[str, str, list[Any]]]:
    """The id, question and redacted calls of each reply that stored or looked up one of the facts."""
    query = (
        "SELECT id, parent_id, calls FROM messages WHERE calls != '[]' AND EXISTS "
        f"(SELECT 1 FROM json_each(calls) AS call WHERE json_extract(call.value, '$.tool') {IN_LIST})"
    )
    found = []
    for key, question, stored in db.execute(query, (as_list(MEMORY_TOOLS),)):
        calls = json.loads(stored)
        if (redacted := _without_memory_calls(calls, trail)) != calls:
            found.append((key, question, redacted))
    return found


def _quoting(db: sqlite3.Connection, trail: Trail) -> set[str]:
    """The messages that hold a whole fact word for word, as when it was told a second time."""
    found = set()
    for key, *values in db.execute(f"SELECT id, {', '.join(_MESSAGE_TEXTS)} FROM messages"):
        for form, value in zip(_MESSAGE_TEXTS.values(), values, strict=True):
            worth_reading = "\\u" in value or trail.wording.may_be_in(value)
            if worth_reading and form(value, trail.wording.quoted) != value:
                found.add(key)
    return found


def _links(db: sqlite3.Connection, trail: Trail) -> dict[str, Redact]:
    wording = trail.wording
    sources = {fact.source.removeprefix("message:") for fact in trail.facts}
    calls = _memory_calls(db, trail)
    told = sources | {reply for reply, _, _ in calls}
    told |= {question for _, question, made in calls if any(call["tool"] in TELLING_TOOLS for call in made)}
    quoting = _quoting(db, trail)
    knowing = _recalled_for(db, trail) | _replies_to(db, told | quoting)
    redactions: dict[str, Redact] = dict.fromkeys(quoting, wording.quoted)
    redactions |= dict.fromkeys(knowing, wording.restated)
    redactions |= dict.fromkeys(told, wording.mentioned)
    links: dict[str, Redact] = {}
    for key, chat_id, text in _texts(db, set(redactions)):
        redact = redactions[key]
        if key in sources and redact(text) == text and FORGOTTEN not in text:
            redact = (
                everything  # The memory has been reworded since, so there is no telling which part it is.
            )
        links[f"message:{key}"] = redact
        if key in told or redact(text) != text:
            links[f"chat:{chat_id}"] = wording.touched
    return links


def _follow(db: sqlite3.Connection, trail: Trail) -> None:
    for key, _, calls in _memory_calls(db, trail):
        db.execute("UPDATE messages SET calls = ? WHERE id = ?", (json.dumps(calls, ensure_ascii=False), key))
    linked = {key.removeprefix("message:") for key in trail.links}
    for key, chat_id, text in _texts(db, linked):
        if trail.links[f"message:{key}"](text) != text:
            _keep_from_prompts(db, key)
            _rename_if_made_from(db, chat_id, text, trail)


def _keep_from_prompts(db: sqlite3.Connection, message_id: str) -> None:
    """A message with no stored form is put to the model as it stands. Give it one, which can be redacted."""
    added = db.execute(
        "INSERT INTO segments SELECT NULL, chat_id, randomblob(16), 'message:' || id, text FROM messages "
        "WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM message_segments WHERE message_id = ?1)",
        (message_id,),
    )
    if added.rowcount:
        db.execute("INSERT INTO message_segments VALUES (?, 0, 'dialog', ?)", (message_id, added.lastrowid))


def _rename_if_made_from(db: sqlite3.Connection, chat_id: str, text: str, trail: Trail) -> None:
    (title,) = db.execute("SELECT title FROM chats WHERE id = ?", (chat_id,)).fetchone()
    opening = title.removesuffix("…")
    cut_from_it = len(opening) > _SHORTEST_CUT_TITLE and " ".join(text.split()).startswith(opening)
    if cut_from_it or trail.wording.touched(title) != title:
        db.execute("UPDATE chats SET title = 'Chat', named = 1 WHERE id = ?", (chat_id,))


def _suspects(db: sqlite3.Connection, trail: Trail) -> dict[str, str]:
    """A reply can put a fact in words that no search would find."""
    return {
        f"message:{key}": f"Written with it in mind: {text[:200]}"
        for key, _, text in _texts(db, _recalled_for(db, trail))
        if text.replace(FORGOTTEN, "").strip()
    }


_MESSAGE = "'message:' || message_id"
_SUMMARY_HOLDER = "(SELECT 'chat:' || chat_id FROM messages WHERE messages.id = summaries.message_id)"

ERASER = Eraser(
    tables=[
        Table(
            "messages",
            "'message:' || id",
            _MESSAGE_TEXTS,
            "id chat_id parent_id agent_id role status model route",
        ),
        Table("chats", "'chat:' || id", {"title": plain}, "id agent_id leaf_id under project_id"),
        Table("projects", "'project:' || id", {"name": plain, "instructions": plain}, "id"),
        Table(
            "segments",
            _SEGMENT_HOLDER,
            {"text": plain},
            "chat_id digest source",
            copied_from=_SEGMENT_HOLDER,
            when_redacted="digest = randomblob(16)",
        ),
        Table("message_segments", wordless="message_id section"),
        Table(
            "traces",
            _MESSAGE,
            {"body": as_json("type", "name", "source", "shows", "calls")},
            "message_id",
            copied_from=_MESSAGE,
        ),
        Table("summaries", _SUMMARY_HOLDER, {"text": plain}, "message_id", copied_from=_SUMMARY_HOLDER),
    ],
    kinds=[
        Kind(
            "message",
            "Message in",
            "SELECT title FROM messages JOIN chats ON chats.id = chat_id WHERE messages.id = ?",
            whole=True,
        ),
        Kind("project", "Sentences in the instructions of", "SELECT name FROM projects WHERE id = ?"),
        Kind("chat", "Title, notes or traces of", "SELECT title FROM chats WHERE id = ?"),
    ],
    links=_links,
    follow=_follow,
    suspects=_suspects,
)
