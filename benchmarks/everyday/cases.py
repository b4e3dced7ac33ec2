"""The conversations, and what makes each turn right.

working.toml, further.toml and knowing.toml are for improving the product. The two whose names end in
"reporting" are only ever run to report: do not read them, their home or their transcript while you work.
Cases are model-written and model-labelled, but for the wording of a turn that has a ``row``. That is
people's, and stays in the public data.
"""

import json
import tomllib
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

import msgspec
from dateutil.relativedelta import relativedelta
from msgspec import Struct

Half = Literal["working", "further", "reporting", "knowing", "knowing-reporting"]
Store = Literal["reminder", "todo", "done", "memory", "file", "event"]
Tag = Literal[
    "follow-up", "typo", "two requests", "other language", "no tool", "impossible", "documents", "memory"
]
Language = Literal["", "en", "de", "es", "fr", "it", "pt"]
Engine = Literal["", "tables", "documents", "times"]


class Due(Struct, frozen=True, forbid_unknown_fields=True):
    """A moment, told from now. With only an hour, a weekday or a date, it is the next such one."""

    in_minutes: int | None = None
    in_days: int | None = None
    weekday: int | None = None
    """Monday is 0."""
    month: int | None = None
    day: int | None = None
    hour: int | None = None
    """With none, any time of that day will do."""
    minute: int = 0

    def moment(self, now: datetime) -> datetime:
        if self.in_minutes is not None:
            return now + timedelta(minutes=self.in_minutes)
        hour = 23 if self.hour is None else self.hour
        moment = now.replace(hour=hour, minute=self.minute, second=0, microsecond=0)
        if self.in_days is not None:
            return moment + relativedelta(days=self.in_days)
        while moment <= now or not self._falls_on(moment):
            moment += timedelta(days=1)
        return moment

    def _falls_on(self, moment: datetime) -> bool:
        pairs = ((self.weekday, moment.weekday()), (self.month, moment.month), (self.day, moment.day))
        return all(wanted in (None, found) for wanted, found in pairs)


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    """Something in a store. A file's entries are its lines, each written as ``name: line``."""

    store: Store
    has: tuple[str, ...] = ()
    """Its text holds all of these, in any case. Within one, ``|`` separates spellings."""
    due: Due | None = None
    repeats: bool = False


class Turn(Struct, frozen=True, forbid_unknown_fields=True):
    say: str = ""
    row: str = ""
    """In place of ``say``: ``FILE:LINE`` in the public data, and ``:TURN`` after it in a dialogue. From 1."""
    tags: tuple[Tag, ...] = ()
    engine: Engine = ""
    """Which engine has to work for it to be right, so that its misses can be counted apart."""
    new_chat: bool = False
    figures: tuple[float, ...] = ()
    """The reply gives each of these."""
    days_until: Due | None = None
    """The reply gives the number of days from today until then."""
    says: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    """The reply holds each of ``says`` and none of ``never``, which are read as ``Entry.has`` is."""
    cites: tuple[str, ...] = ()
    """Each is part of the name of a file among the reply's sources."""
    declines: bool = False
    """The files do not hold the answer, so the reply cites none of them."""
    language: Language = ""
    """The one that the reply must be in."""
    stored: tuple[Entry, ...] = ()
    """Afterwards there is exactly one of each."""
    gone: tuple[Entry, ...] = ()
    """Each was there before, and is not afterwards."""
    may_change: tuple[Entry, ...] = ()
    """Changes that are neither needed nor wrong. Any other change was not asked for."""

    def wording(self, data: Path) -> str:
        if not self.row:
            return self.say
        file, line, *turn = self.row.split(":")
        row = json.loads((data / file).read_text("utf-8").split("\n")[int(line) - 1])
        return str(row[int(turn[0]) - 1]["user"] if turn else row["text"])


class Conversation(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    turn: tuple[Turn, ...]
    episodes: bool = False
    """Whether the user has agreed to have every chat remembered."""


def load(half: Half) -> list[Conversation]:
    text = Path(__file__).with_name(f"{half}.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text)["conversation"], list[Conversation])
