"""Storing an export's conversations. What is already here is left alone, so importing twice adds nothing."""

import asyncio
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from mindloft.chats.chats import LONGEST_TITLE
from mindloft.chats.records import Chat, Message
from mindloft.chats.transfer.format import PortableChat, PortableMessage
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Progress
from mindloft.core.text import plural, shorten
from mindloft.core.widgets import ApprovalWidget, ChoicesWidget, FileWidget, Widget, read_widget
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import insert

_BATCH = 50


@dataclass
class ImportReport:
    imported: int = 0
    updated: int = 0
    unchanged: int = 0
    errors: list[str] = field(default_factory=list)

    @property
    def read(self) -> int:
        return self.imported + self.updated + self.unchanged

    def __str__(self) -> str:
        counts = {
            "got new messages": self.updated,
            "already here": self.unchanged,
            "skipped": len(self.errors),
        }
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        return f"{plural(self.imported, 'chat')} imported{rest}."


class Importer(Repository):
    def __init__(self, database: Database, changed: Notifier[str | None]) -> None:
        super().__init__(database)
        self._changed = changed

    async def run(self, path: Path, default_agent_id: str, emit: Emit) -> ImportReport:
        """Import in batches. After a cancel or a failure, what was stored stays and a second run goes on."""
        from mindloft.chats.transfer.reading import Unreadable, read_export

        report = ImportReport()
        conversations = read_export(path)
        try:
            while batch := await asyncio.to_thread(lambda: list(islice(conversations, _BATCH))):
                report.errors += [each.reason for each, _ in batch if isinstance(each, Unreadable)]
                chats = [each for each, _ in batch if isinstance(each, PortableChat)]
                await self._store(chats, default_agent_id, report)
                emit(Progress(f"Importing: {plural(report.read, 'chat')} so far", batch[-1][1]))
        except InputError as error:
            raise InputError(f"{error} Before that: {report}" if report.read else str(error)) from error
        finally:
            self._changed.notify(None)
        if report.errors and not report.read:
            raise InputError(f"{path.name} is not a chat export from Mindloft or ChatGPT. {report.errors[0]}")
        return report

    @transaction
    def _store(
        self, db: sqlite3.Connection, chats: list[PortableChat], agent_id: str, report: ImportReport
    ) -> None:
        for chat in chats:
            try:
                _merge(db, chat, agent_id, report)
            except ValueError as error:
                report.errors.append(f"“{shorten(chat.title, 60)}” was skipped: {error}")


def _merge(db: sqlite3.Connection, chat: PortableChat, default_agent_id: str, report: ImportReport) -> None:
    """Every check comes before the first write: a savepoint for each chat would fragment the search index."""
    if not chat.messages:
        raise ValueError("it has no messages")
    messages = list(_parents_first(chat.messages))
    known = {key for (key,) in db.execute("SELECT id FROM messages WHERE chat_id = ?", (chat.id,))}
    new = [message for message in messages if message.id not in known]
    if not new:
        report.unchanged += 1
        return
    if any(db.execute("SELECT 1 FROM messages WHERE id = ?", (each.id,)).fetchone() for each in new):
        raise ValueError("its messages belong to another chat")
    times = [_timestamp(message.created_at) for message in new]
    leaf = chat.leaf if any(message.id == chat.leaf for message in messages) else messages[-1].id
    (agent_id,) = db.execute("SELECT id FROM agents WHERE name = ?", (chat.agent,)).fetchone() or (
        default_agent_id,
    )
    created, updated = _timestamp(chat.created_at), _timestamp(chat.updated_at)
    if known:
        update = "UPDATE chats SET leaf_id = ?1, updated_at = ?2 WHERE id = ?3 AND updated_at <= ?2"
        db.execute(update, (leaf, updated, chat.id))
    else:
        title = shorten(chat.title, LONGEST_TITLE) or "Imported chat"
        insert(
            db,
            "chats",
            Chat(chat.id, title, agent_id, created, updated, leaf, named=True, pinned=chat.pinned),
        )
    records = []
    for m, time in zip(new, times, strict=True):
        status = "interrupted" if m.status == "writing" else m.status
        calls = tuple(replace(call, undo=()) for call in m.calls)
        extras = (m.sources, tuple(_disarmed(m.widgets)), m.attachments, calls)
        details = (m.reasoning, m.model, m.error, m.notices, m.route, *extras)
        records.append(Message(m.id, chat.id, m.parent, agent_id, m.role, m.text, time, status, *details))
    insert(db, "messages", *records)
    db.executemany("INSERT INTO summaries VALUES (?, ?)", [(m.id, m.summary) for m in new if m.summary])
    report.updated += bool(known)
    report.imported += not known


def _disarmed(specs: tuple[object, ...]) -> Iterator[Widget]:
    """Anyone may have written the file, so no button of its may hide a call behind its words."""
    for widget in map(read_widget, specs):
        if isinstance(widget, ChoicesWidget):
            yield replace(widget, calls=())
        elif isinstance(widget, FileWidget):  # Here its number may be that of a change to another file.
            yield replace(widget, change=None)
        elif not isinstance(widget, ApprovalWidget):
            yield widget


def _parents_first(messages: list[PortableMessage]) -> Iterator[PortableMessage]:
    if len({message.id for message in messages}) < len(messages):
        raise ValueError("two of its messages share an id")
    children: dict[str | None, list[PortableMessage]] = {}
    for message in reversed(messages):
        children.setdefault(message.parent, []).append(message)
    pending = children.pop(None, [])
    while pending:
        yield (message := pending.pop())
        pending += children.pop(message.id, [])
    if children:
        raise ValueError("some of its messages answer one that is missing")


def _timestamp(date: datetime) -> float:
    if not 1970 <= date.year < 3000:
        raise ValueError(f"it has an impossible date, {date:%Y-%m-%d}")
    return (date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()
