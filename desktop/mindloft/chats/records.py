"""A chat and its messages."""

import uuid
from typing import Literal

from msgspec import Struct

from mindloft.core.calls import ToolCall
from mindloft.core.widgets import ApprovalWidget, Source, Widget
from mindloft.store.rows import columns

Status = Literal["done", "writing", "interrupted", "failed"]
CUT_SHORT = "The reply reached its length limit. Ask to continue, or allow longer replies."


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
    under: str | None = None
    """The chat that this one works for, if it is a team member's or a workflow's."""
    project_id: str | None = None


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
    route: str = "chat"
    sources: tuple[Source, ...] = ()
    widgets: tuple[Widget, ...] = ()
    attachments: tuple[str, ...] = ()
    """The names of the files that came with a message."""
    calls: tuple[ToolCall, ...] = ()
    read_outside: bool = False
    """Whether text that strangers may have written can have reached the turn that wrote it."""

    @property
    def interrupted(self) -> bool:
        return self.status in ("interrupted", "failed")

    @property
    def can_continue(self) -> bool:
        """Only a model's own words can be taken up. An answer from files or tools is checked as a whole."""
        unfinished = self.interrupted or CUT_SHORT in self.notices
        in_words = self.route in ("chat", "code") and not (self.calls or self.widgets or self.sources)
        return self.role == "assistant" and unfinished and in_words and bool(self.text)

    @property
    def kept_approval(self) -> ApprovalWidget | None:
        """The call that this reply was waiting on when Mindloft closed."""
        if self.status != "interrupted":
            return None
        return next((widget for widget in self.widgets if isinstance(widget, ApprovalWidget)), None)


CHAT_COLUMNS = columns("chats", Chat)
MESSAGE_COLUMNS = columns("messages", Message)


def new_id() -> str:
    return uuid.uuid4().hex
