"""Requests about reminders and dialogues about the calendar, and what makes each turn right.

The words are people's, and stay in the public data. What is there beforehand, and what must be afterwards,
is model-labelled. The files whose names end in "reporting" are only ever run to report: do not read them.

The clock stands still at NOW, a Tuesday morning in London.
"""

import json
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

NOW = datetime(2027, 3, 9, 10, 0)
ZONE = "Europe/London"


class Given(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that is there before the first turn."""

    kind: Literal["reminder", "alarm", "timer", "event"]
    text: str
    at: datetime | None = None
    """When it is next due, or starts. A timer, and whatever is ringing, has none."""
    repeat: Literal["", "day", "weekday", "week", "month"] = ""
    ringing: bool = False
    """It has just gone off, and has not been answered."""
    minutes: float = 0
    """A timer's whole length."""
    left: float = 0
    """The minutes that a timer has to go."""
    paused: bool = False
    until: datetime | None = None
    """An event's end. One that lasts all day runs from midnight to the midnight after its last day."""
    place: str = ""


class Thing(Struct, frozen=True, forbid_unknown_fields=True):
    """A pattern for something stored. A field that is left out fits anything."""

    store: Literal["reminder", "ringing", "event"]
    """``reminder`` holds alarms and timers too."""
    has: tuple[str, ...] = ()
    """Its words, and an event's place, hold all of these, in any case. ``|`` separates spellings."""
    at: tuple[datetime, ...] = ()
    """It is next due, or starts, at one of these. A paused timer is due as if it went on now."""
    between: tuple[datetime, datetime] | None = None
    """In place of ``at``, where the words give only a day or a part of one. Both ends count."""
    then: datetime | None = None
    """For one that must repeat, the time after its next. With ``once`` it must not repeat."""
    once: bool = False
    until: tuple[datetime, ...] = ()
    """An event ends at one of these."""
    paused: bool | None = None


class Turn(Struct, frozen=True, forbid_unknown_fields=True):
    row: str
    """``FILE:LINE`` in the public data, and ``:TURN`` after it in a dialogue. From 1."""
    holds: tuple[Thing, ...] = ()
    """Afterwards there is exactly one of each."""
    gone: tuple[Thing, ...] = ()
    """Afterwards there is none of any. What is moved is ``gone`` from its old time, and ``holds`` its new."""
    may_change: tuple[Thing, ...] = ()
    """Changes that are neither needed nor wrong. Any other change is a fault."""
    says: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    """The reply holds each of ``says`` and none of ``never``, which are read as ``Thing.has`` is."""
    may_ask: bool = False
    """Whether the words leave out something needed, so that a question which changes nothing is right too."""
    must_ask: bool = False
    """Whether only such a question is right."""

    def wording(self, data: Path) -> str:
        file, line, *turn = self.row.split(":")
        row = json.loads((data / file).read_text("utf-8").split("\n")[int(line) - 1])
        return str(row[int(turn[0]) - 1]["user"] if turn else row["text"])


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    turn: tuple[Turn, ...]
    given: tuple[Given, ...] = ()


def load(name: str) -> list[Case]:
    text = Path(__file__).with_name(f"{name}.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text)["case"], list[Case])
