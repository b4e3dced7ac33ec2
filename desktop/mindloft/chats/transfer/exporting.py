"""Writing chats out: JSON keeps every branch, and Markdown shows the visible one."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from mindloft.chats.records import MESSAGE_COLUMNS, Chat, Message
from mindloft.chats.transfer.format import FORMAT, VERSION, PortableChat, PortableMessage
from mindloft.chats.transfer.markdown import fenced, inert, literal
from mindloft.core.clock import utc_time
from mindloft.core.folders import writing
from mindloft.core.media import spell_place
from mindloft.core.text_forms import text_form
from mindloft.core.widgets import ApprovalWidget
from mindloft.store.database import Repository, transaction
from mindloft.store.rows import from_row

Kind = Literal["json", "markdown"]


class Exporter(Repository):
    async def render(self, chats: Sequence[Chat], kind: Kind) -> AsyncIterator[str]:
        """Yield the export a chat at a time."""
        if kind == "json":
            yield f'{{"format": "{FORMAT}", "version": {VERSION}, "chats": [\n'
        for position, chat in enumerate(chats):
            portable = await self._load(chat)
            if kind == "json":
                yield (",\n" if position else "") + msgspec.json.encode(portable).decode()
            else:
                yield ("\n---\n\n" if position else "") + await asyncio.to_thread(to_markdown, portable)
        if kind == "json":
            yield "\n]}\n"

    async def write(self, chats: Sequence[Chat], kind: Kind, path: Path) -> None:
        with writing(path) as file:
            async for text in self.render(chats, kind):
                file.write(text)

    @transaction
    def _load(self, db: sqlite3.Connection, chat: Chat) -> PortableChat:
        rows = db.execute(
            f"SELECT {MESSAGE_COLUMNS}, summaries.text FROM messages LEFT JOIN summaries ON message_id = id "
            "WHERE chat_id = ? ORDER BY number",
            (chat.id,),
        )
        messages = []
        for row in rows:
            m = from_row(Message, row[:-1])
            details = (m.status, m.reasoning, m.model, m.error, m.notices, row[-1] or "")
            widgets = tuple(widget for widget in m.widgets if not isinstance(widget, ApprovalWidget))
            extras = (m.route, m.sources, widgets, m.attachments, m.calls)
            messages.append(
                PortableMessage(m.id, m.parent_id, m.role, m.text, utc_time(m.created_at), *details, *extras)
            )
        agent = db.execute("SELECT name FROM agents WHERE id = ?", (chat.agent_id,)).fetchone()[0]
        dates = (utc_time(chat.created_at), utc_time(chat.updated_at))
        return PortableChat(chat.id, chat.title, *dates, messages, chat.leaf_id, agent, chat.pinned)


def to_markdown(chat: PortableChat) -> str:
    by_id = {message.id: message for message in chat.messages}
    blocks: list[str] = []
    message = by_id.get(chat.leaf or "")
    while message:
        speaker = "You" if message.role == "user" else literal(chat.agent)
        text = literal(message.text) if message.role == "user" else inert(message.text)
        text += "".join(
            f"\n\n> {literal(f'{s.quote} ({spell_place(s.file, s.page)})')}" for s in message.sources
        )
        text += "".join(f"\n\n{fenced(text_form(widget))}" for widget in message.widgets)
        cut = "\n\n*This reply was cut short.*" if message.status != "done" else ""
        blocks.append(f"## {speaker} ({message.created_at.astimezone():%Y-%m-%d %H:%M})\n\n{text}{cut}\n")
        message = by_id.get(message.parent or "")
    return "\n".join([f"# {literal(chat.title)}\n", *reversed(blocks)])
