"""Reactive drives as data: what sets one off, and what the agent then does. These are stored and exported."""

import uuid
from typing import Literal

from msgspec import Struct, field

from mindloft.core.calls import Arguments

Happening = Literal["started", "goal_finished", "chess_game_finished"]

HAPPENINGS: dict[Happening, str] = {
    "started": "Mindloft starts",
    "goal_finished": "a goal is finished",
    "chess_game_finished": "a chess game is finished",
}


class _Part(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    pass


class Phrase(_Part, frozen=True, tag="phrase"):
    examples: tuple[str, ...]
    by_meaning: bool = True
    """Otherwise a message has to contain one of the examples."""


class Schedule(_Part, frozen=True, tag="schedule"):
    start: str
    """The first time, on the wall clock: ``2027-03-05T09:00``."""
    rule: str = ""
    """How it repeats, as an RFC 5545 rule: ``FREQ=WEEKLY;BYDAY=MO,TH``."""
    zone: str = ""
    """Whose wall clock. With none, it is the computer's, wherever that travels."""


class Arrival(_Part, frozen=True, tag="file"):
    folder: str
    pattern: str = "*"


class Coming(_Part, frozen=True, tag="calendar"):
    """An event in the calendar is about to start."""

    minutes: int = 15
    words: str = ""
    """That its title must have. With none, any event that has a time of day counts."""


class AppEvent(_Part, frozen=True, tag="event"):
    happening: Happening


class Say(_Part, frozen=True, tag="reply"):
    text: str


class Ask(_Part, frozen=True, tag="ask"):
    """The agent answers this as it would a message."""

    text: str


class Use(_Part, frozen=True, tag="tool"):
    tool: str
    arguments: Arguments = {}


class Pursue(_Part, frozen=True, tag="goal"):
    text: str


class Replay(_Part, frozen=True, tag="workflow", omit_defaults=True):
    name: str
    file: str = ""
    """Set when it fires for a file, which becomes the workflow's input of that name."""


Cause = Phrase | Schedule | Arrival | Coming | AppEvent
Response = Say | Ask | Use | Pursue | Replay


class Trigger(Struct, frozen=True):
    name: str
    cause: Cause
    response: Response
    enabled: bool = True
    allow: tuple[str, ...] = ()
    """Tools that its response may use without asking."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
