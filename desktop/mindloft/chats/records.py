"""A chat and its messages, and how they map to rows."""

import sqlite3
import uuid
from typing import Any, Literal

import msgspec
from msgspec import Struct

Status = Literal["done", "writing", "interrupted", "failed"]


class Chat(Struct, frozen=True):
    id: str
    title: str
    agent_id: str
    created_at: float
    updated_at: float
    leaf_id: str | None = None
    """The last message of the visible branch."""
    named: bool = False
    """Whether the title is settled, rather than borrowed from the first message."""
    pinned: bool = False


class Message(Struct, frozen=True):
    id: str
    chat_id: str
    parent_id: str | None
    agent_id: str
    role: Literal["user", "assistant"]
    text: str
    created_at: float
    status: Status = "done"
    reasoning: str = ""
    model: str = ""
    """The model that wrote a reply, and where it ran."""
    error: str = ""
    notices: tuple[str, ...] = ()

    @property
    def interrupted(self) -> bool:
        return self.status in ("interrupted", "failed")


CHAT_COLUMNS = ", ".join(f"chats.{name}" for name in Chat.__struct_fields__)
MESSAGE_COLUMNS = ", ".join(f"messages.{name}" for name in Message.__struct_fields__)


def new_id() -> str:
    return uuid.uuid4().hex


def chat_from(row: tuple[Any, ...]) -> Chat:
    return Chat(*row[:6], named=bool(row[6]), pinned=bool(row[7]))  # type: ignore[misc]


def message_from(row: tuple[Any, ...]) -> Message:
    return Message(*row[:-1], notices=msgspec.json.decode(row[-1], type=tuple[str, ...]))  # type: ignore[misc]


def insert(db: sqlite3.Connection, record: Chat | Message) -> None:
    values = [
        msgspec.json.encode(v).decode() if isinstance(v, tuple) else v
        for v in msgspec.structs.astuple(record)
    ]
    table = "chats" if isinstance(record, Chat) else "messages"
    columns = record.__struct_fields__
    db.execute(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", values)
