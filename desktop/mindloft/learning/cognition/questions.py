"""A test's questions, each with its key."""

from dataclasses import dataclass, field

import chess


@dataclass(frozen=True)
class Probe:
    faculty: str
    question: str
    expected: str
    told: tuple[str, ...] = ()
    """Each is said first, in a chat of its own."""
    lead: str = ""
    """Said first in the same chat, to draw attention elsewhere."""
    captures: bool = False
    """Whether a near count earns part of the mark."""


@dataclass(frozen=True)
class Puzzle:
    board: chess.Board
    moves: int
    """The fewest in which the side to move mates."""
    line: tuple[chess.Move, ...]
    """A solution, which was published or has been proved."""


@dataclass
class Paper:
    name: str
    probes: list[Probe] = field(default_factory=list)
    puzzles: list[Puzzle] = field(default_factory=list)
    documents: dict[str, str] = field(default_factory=dict)
