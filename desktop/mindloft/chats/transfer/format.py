"""Our JSON export: ``{"format": "mindloft-chats", "version": 1, "chats": [...]}``."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from mindloft.chats.records import Status
from mindloft.core.calls import ToolCall
from mindloft.core.widgets import Source

FORMAT = "mindloft-chats"
VERSION = 1


class PortableMessage(Struct, omit_defaults=True):
    id: str
    parent: str | None
    role: Literal["user", "assistant"]
    text: str
    created_at: datetime
    status: Status = "done"
    reasoning: str = ""
    model: str = ""
    error: str = ""
    notices: tuple[str, ...] = ()
    summary: str = ""
    route: str = "chat"
    sources: tuple[Source, ...] = ()
    widgets: tuple[Any, ...] = ()
    """Read one by one, so that a bad spec costs only its own widget."""
    attachments: tuple[str, ...] = ()
    calls: tuple[ToolCall, ...] = ()


class PortableChat(Struct):
    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    messages: list[PortableMessage]
    leaf: str | None = None
    agent: str = ""
    pinned: bool = False
