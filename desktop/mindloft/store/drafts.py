"""What the user has typed and not yet sent or saved, kept so that it outlives quitting and crashes."""

import asyncio
import sqlite3
from typing import TypeVar

import msgspec

from mindloft.core.changes import Notifier
from mindloft.core.errors import explain
from mindloft.store.database import Database

T = TypeVar("T")

_DELAY_S = 0.5
"""Keystrokes are written together, this long after the first of them."""


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unwritten: dict[str, tuple[bytes | None, str | None]] = {}
        self._writing: asyncio.Task[None] | None = None
        self.closing: Notifier[None] = Notifier()
        """The last chance to keep something."""
        self.failed: Notifier[str] = Notifier()

    def keep(self, key: str, value: object, chat_id: str | None = None) -> None:
        """None drops the draft. One that belongs to a chat goes when the chat does."""
        self._unwritten[key] = (None if value is None else msgspec.json.encode(value), chat_id)
        if not self._writing:
            self._writing = asyncio.get_event_loop().create_task(self._write_soon())

    async def get(self, key: str, kind: type[T]) -> T | None:
        await self.flush()
        query = "SELECT body FROM drafts WHERE key = ?"
        row = await self._database.run(lambda db: db.execute(query, (key,)).fetchone())
        try:
            return msgspec.json.decode(row[0], type=kind) if row else None
        except msgspec.DecodeError:  # Its form has changed since.
            return None

    async def flush(self) -> None:
        if self._writing:
            self._writing.cancel()
        self._writing, unwritten, self._unwritten = None, self._unwritten, {}

        def write(db: sqlite3.Connection) -> None:
            for key, (body, chat_id) in unwritten.items():
                db.execute("DELETE FROM drafts WHERE key = ?", (key,))
                if body is not None:
                    db.execute(
                        "INSERT INTO drafts SELECT ?1, ?2, ?3 "
                        "WHERE ?2 IS NULL OR EXISTS (SELECT 1 FROM chats WHERE id = ?2)",
                        (key, chat_id, body.decode()),
                    )

        if unwritten:
            await self._database.run(write)

    async def close(self) -> None:
        self.closing.notify(None)
        await self.flush()

    async def _write_soon(self) -> None:
        await asyncio.sleep(_DELAY_S)
        self._writing = None
        try:
            await self.flush()
        except Exception as error:  # noqa: BLE001 - nobody awaits this, so the window is told
            self.failed.notify(explain(error))
