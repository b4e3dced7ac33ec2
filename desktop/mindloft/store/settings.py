"""Typed preferences, kept in the database and read from memory."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from mindloft.core.changes import Notifier
from mindloft.store.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Setting(Generic[T]):
    key: str
    kind: type[T]
    default: T


class Settings:
    def __init__(self, database: Database, stored: dict[str, str]) -> None:
        self._database = database
        self._stored = stored
        self.changed: Notifier[str] = Notifier()

    @classmethod
    async def load(cls, database: Database) -> "Settings":
        return cls(
            database, await database.run(lambda db: dict(db.execute("SELECT key, value FROM settings")))
        )

    def get(self, setting: Setting[T]) -> T:
        try:
            return msgspec.json.decode(self._stored[setting.key], type=setting.kind)
        except (KeyError, msgspec.DecodeError):
            return setting.default

    async def put(self, setting: Setting[T], value: T) -> None:
        row = (setting.key, msgspec.json.encode(value).decode())
        self._stored[setting.key] = row[1]  # At once, so that a second change builds on this one.
        await self._database.run(lambda db: db.execute("REPLACE INTO settings VALUES (?, ?)", row).close())
        self.changed.notify(setting.key)
