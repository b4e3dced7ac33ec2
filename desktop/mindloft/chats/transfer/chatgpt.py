"""Reading one conversation of a ChatGPT export."""

import re
import uuid
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from mindloft.chats.transfer.format import PortableChat, PortableMessage
from mindloft.core.clock import utc_time
from mindloft.core.text import shorten

_NAMESPACE = uuid.UUID("6c1f3a52-0f0e-4c59-9d0b-5d7a8e2b41c7")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*",\\s*"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]| ?【\\d+(?::\\d+)?†[^【】]*】")
_MILLISECONDS_FROM = 1e11


class _Author(Struct):
    role: str = ""


class _Content(Struct):
    content_type: str = "text"
    parts: list[Any] | None = None
    text: str | None = None
    language: str | None = None


class _Metadata(Struct):
    is_visually_hidden_from_conversation: bool | None = None
    model_slug: str | None = None


class _Message(Struct):
    author: _Author | None = None
    content: _Content | None = None
    create_time: float | datetime | None = None
    recipient: str | None = None
    metadata: _Metadata | None = None


class _Node(Struct):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(Struct):
    mapping: dict[str, _Node]
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | datetime | None = None
    update_time: float | datetime | None = None
    current_node: str | None = None
    is_starred: bool | None = None


def read_conversation(value: object) -> PortableChat:
    """Keep what the user saw, on every branch.

    Ids derive from ChatGPT's, so a second import matches the first.
    """
    conversation = msgspec.convert(value, _Conversation, strict=False)
    nodes = conversation.mapping
    source = conversation.conversation_id or conversation.id
    chat_id = uuid.uuid5(
        _NAMESPACE, source or f"{conversation.create_time} {conversation.title} {[*nodes][:3]}"
    )
    children: dict[str | None, list[str]] = {}
    for key, node in nodes.items():
        children.setdefault(node.parent if node.parent in nodes else None, []).append(key)
    times = (_date(node.message.create_time) for node in nodes.values() if node.message)
    created = _date(conversation.create_time) or min(filter(None, times), default=datetime.now(UTC))
    messages: list[PortableMessage] = []
    nearest: dict[str | None, PortableMessage | None] = {None: None}
    """For each node, the last message that the user saw on the way to it."""
    pending: list[tuple[str, str | None]] = [(key, None) for key in reversed(children.get(None, []))]
    while pending:
        key, parent_key = pending.pop()
        parent = nearest[parent_key]
        # Ids that start alike lie together in the indexes, which keeps a large import linear.
        message_id = chat_id.hex[:10] + uuid.uuid5(chat_id, key).hex[:22]
        message = _read_message(nodes[key].message, message_id, parent, created)
        messages += [message] if message else []
        nearest[key] = message or parent
        pending += [(child, key) for child in reversed(children.get(key, []))]
    if len(nearest) <= len(nodes):
        raise ValueError("its messages refer to each other in a circle")
    leaf = nearest.get(conversation.current_node)
    updated = _date(conversation.update_time) or max(
        (message.created_at for message in messages), default=created
    )
    title = (conversation.title or "").strip() or (shorten(messages[0].text, 60) if messages else "")
    pinned = bool(conversation.is_starred)
    return PortableChat(
        chat_id.hex, title, created, updated, messages, leaf.id if leaf else None, pinned=pinned
    )


def _read_message(
    message: _Message | None, message_id: str, parent: PortableMessage | None, created: datetime
) -> PortableMessage | None:
    if not (message and message.author and message.content) or message.recipient not in (None, "all"):
        return None
    metadata = message.metadata or _Metadata()
    role, text = message.author.role, _text(message.content)
    if role not in ("user", "assistant") or metadata.is_visually_hidden_from_conversation or not text:
        return None
    return PortableMessage(
        id=message_id,
        parent=parent.id if parent else None,
        role="user" if role == "user" else "assistant",
        text=text,
        created_at=_date(message.create_time) or (parent.created_at if parent else created),
        model="" if role == "user" else f"{metadata.model_slug or 'ChatGPT'}, imported",
    )


def _text(content: _Content) -> str:
    if content.content_type == "code" and content.text:
        language = content.language if content.language not in (None, "unknown") else ""
        return f"```{language}\n{content.text}\n```"
    if content.content_type not in ("text", "multimodal_text"):
        return ""
    text = "\n\n".join(filter(None, map(_part, content.parts or [])))
    return _CITATION.sub("", _ENTITY.sub(r"\1", text)).strip()


def _part(part: object) -> str:
    if isinstance(part, dict):
        picture = part.get("content_type") == "image_asset_pointer"
        return "[image not imported]" if picture else _part(part.get("text"))
    return part if isinstance(part, str) else ""


def _date(value: float | datetime | None) -> datetime | None:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)
    try:
        return utc_time(value / 1000 if value > _MILLISECONDS_FROM else value) if value else None
    except (OverflowError, OSError, ValueError):
        return None
