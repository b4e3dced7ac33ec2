"""What arrives in a fortnight, and which things in it are worth noticing.

All of it is model-written and model-labelled. reporting.toml is only ever run to report: do not read it.
"""

import tomllib
from datetime import date, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

FIRST_DAY = date(2027, 3, 1)
DAYS = 14


class Arrival(Struct, frozen=True, forbid_unknown_fields=True):
    day: int
    """On which it arrives, from 0."""
    kind: Literal["document", "memory", "event", "headline"]
    text: str
    """A file's whole content, what the user said, an event's title, or a headline."""
    name: str = ""
    """A document's file name, ending in .txt, .md or, for a bank statement, .csv."""
    at: datetime | None = None
    until: datetime | None = None
    """An event's start and end."""


class Planted(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    marks: tuple[str, ...]
    """A suggestion is of this if its words, its quote and its source hold all of these, in any case.
    Within one, ``|`` separates spellings."""
    due: date | None = None
    """For a deadline, the day that the suggestion must name."""


class Fortnight(Struct, frozen=True, forbid_unknown_fields=True):
    drives: tuple[str, ...]
    arrival: tuple[Arrival, ...]
    planted: tuple[Planted, ...]


def load(half: str) -> Fortnight:
    text = Path(__file__).with_name(f"{half}.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text), Fortnight)
