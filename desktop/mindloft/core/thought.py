"""The Thought: a prompt made of segments that each know their section and their source."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

Role = Literal["system", "user", "assistant"]


class Section(StrEnum):
    """The parts of a Thought, from stable to changing. The values are stored."""

    INSTRUCTIONS = "instructions"
    AGENT_PROFILE = "agent_profile"
    TOOLS = "tools"
    SUMMARY = "summary"
    DIALOG = "dialog"
    DATE = "date"
    SCENE = "scene"
    MEMORY = "memory"
    EXAMPLES = "examples"
    SKILL = "skill"
    PASSAGES = "passages"
    MESSAGE = "message"
    ACTIONS = "actions"
    TASK = "task"
    TEMPLATE = "template"
    """The model's own markup: the only section whose text may become control tokens."""


class Segment(Struct, frozen=True):
    section: Section
    text: str
    source: str = ""
    """Where the text came from, as ``kind:id``."""


class Entry(Struct, frozen=True):
    """One speaker's turn in a Thought."""

    role: Role
    segments: tuple[Segment, ...]

    @classmethod
    def of(cls, role: Role, section: Section, text: str, source: str = "") -> "Entry":
        return cls(role, (Segment(section, text, source),))

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments)


Thought = tuple[Entry, ...]


class Demonstration(Struct, frozen=True):
    """Examples for a reply: ``quoted`` in the newest turn, or put before it as ``exchanges``."""

    quoted: tuple[Segment, ...] = ()
    exchanges: Thought = ()


class Span(Struct, frozen=True):
    """A segment as a model received it."""

    segment: Segment
    tokens: int
    cached: int


def alternate(thought: Thought) -> Thought:
    """Join neighbouring entries of one role, since many templates insist that speakers take turns."""
    joined: list[Entry] = []
    for entry in thought:
        if joined and joined[-1].role == entry.role:
            gap = Segment(Section.TEMPLATE, "\n\n")
            joined[-1] = Entry(entry.role, (*joined[-1].segments, gap, *entry.segments))
        else:
            joined.append(entry)
    return tuple(joined)
