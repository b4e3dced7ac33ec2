"""What calling a tool does. Each tool declares one effect, and every guard follows from this table."""

from dataclasses import dataclass
from typing import Literal

Effect = Literal[
    "none",
    "read",
    "organise",
    "schedule",
    "delegate",
    "remember",
    "erase",
    "write",
    "configure",
    "sandbox",
    "open",
    "run",
    "fetch",
    "send",
    "download",
]


@dataclass(frozen=True, kw_only=True)
class Rules:
    kind: Literal["none", "write", "run", "send"]
    """What a call does outside Mindloft's own lists, as the command line reports it."""
    words: str = ""
    """How a request for approval describes it."""
    changes: bool = False
    """Whether something is different afterwards, so that it keeps its order and is never repeated."""
    stores: bool = False
    """Whether it leaves something on disk, which an incognito chat must not."""
    personal: bool = False
    """Whether it changes the user's reminders, lists or memory, which outside text must not do unasked."""
    outside: bool = False
    """Whether its result is text that strangers may have written."""
    always_asks: bool = False
    """Whether it cannot be undone, so that no standing permission covers it."""

    @property
    def asks(self) -> bool:
        """Whether it needs approval even when no outside text has been read."""
        return self.kind != "none"

    @property
    def may_ask(self) -> bool:
        return self.asks or self.personal


_SENDS = "sends this to {host}"


RULES: dict[Effect, Rules] = {
    # Computes, or reads what the user told Mindloft.
    "none": Rules(kind="none"),
    # Reads files, their names, documents or feeds.
    "read": Rules(kind="none", outside=True),
    "organise": Rules(
        kind="none", words="changes your reminders or lists", changes=True, stores=True, personal=True
    ),
    # Its result may name invitations, which strangers wrote.
    "schedule": Rules(
        kind="none", words="changes your calendar", changes=True, stores=True, personal=True, outside=True
    ),
    # Directs a helper or a workflow, whose own calls are each guarded.
    "delegate": Rules(kind="none", changes=True, stores=True, outside=True),
    "remember": Rules(
        kind="write", words="changes what is remembered", changes=True, stores=True, personal=True
    ),
    "erase": Rules(
        kind="write",
        words="erases a memory for good",
        changes=True,
        stores=True,
        personal=True,
        always_asks=True,
    ),
    # Changes files in a granted folder. Every such change is recorded, so that it can be undone.
    "write": Rules(kind="write", words="changes a file, which can be undone", changes=True, stores=True),
    "configure": Rules(kind="write", words="changes a setting", changes=True, stores=True),
    "sandbox": Rules(kind="run", words="runs code in the sandbox"),
    "open": Rules(kind="run", words="opens a file in another program", changes=True),
    "run": Rules(kind="run", words="runs something on this computer", changes=True, outside=True),
    "fetch": Rules(kind="send", words=_SENDS, outside=True),
    "send": Rules(kind="send", words=_SENDS, changes=True, outside=True),
    "download": Rules(kind="send", words="saves files from {host}", changes=True, stores=True),
}
