"""The questions of a test. The built-in ones are made from seeded games and invented documents."""

import random
from dataclasses import dataclass, field
from itertools import cycle, islice

import chess

from mindloft.coach.engine import Engine
from mindloft.learning import positions

_KNOWN = (
    ("Which chess piece can never move backwards?", "pawn"),
    ("How many files does a chessboard have?", "8"),
    ("On which square does Black's king begin a game of chess?", "e8"),
    ("Which chess piece stays on one colour of square for the whole game?", "bishop"),
    ("How many pawns are on a chessboard before the first move?", "16"),
)
_ELSEWHERE = (
    ("What is the capital of Portugal?", "Lisbon"),
    ("Which planet is known for its great red spot?", "Jupiter"),
    ("Which metal has the chemical symbol Fe?", "iron"),
    ("In which country is the city of Osaka?", "Japan"),
)
_BELONGINGS = (
    "bicycle lock",
    "locker",
    "garden shed",
    "parking space",
    "post box",
    "storage unit",
    "boat mooring",
)
_PLACES = ("Aldermoor", "Brackenfell", "Corrowdale", "Dunmarrow", "Elverton", "Fennwick", "Garrowby")
_HOLDINGS = (("library", "holds", "maps"), ("orchard", "has", "trees"), ("museum", "shows", "clocks"))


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


@dataclass
class Paper:
    name: str
    probes: list[Probe] = field(default_factory=list)
    puzzles: list[Puzzle] = field(default_factory=list)
    documents: dict[str, str] = field(default_factory=dict)


async def built_in(engine: Engine, count: int, seed: int) -> Paper:
    """With ``count`` questions on each faculty."""
    chance, paper = random.Random(seed), Paper("built-in")
    makers = cycle((positions.place_fact, positions.capture_fact, positions.count_fact))
    for maker in islice(makers, count):
        fact = maker(positions.random_game(chance, chance.randrange(10, 24)), chance)
        paper.probes.append(
            Probe("perception", fact.question, fact.answer, captures=maker is positions.capture_fact)
        )
    paper.probes += [_of_memory(number, chance) for number in range(count)]
    paper.probes += [_of_attention(number, chance, paper.documents) for number in range(count)]
    mates = positions.mates(engine, chance)
    for _ in range(count):
        board, line = await anext(mates)
        paper.puzzles.append(Puzzle(board, (len(line) + 1) // 2))
    return paper


def _of_memory(number: int, chance: random.Random) -> Probe:
    """In turn: common knowledge, a fact that was told, and one that was told and then changed."""
    turn, kind = divmod(number, 3)
    if not kind:
        return Probe("memory", *_KNOWN[turn % len(_KNOWN)])
    thing, (old, new) = _BELONGINGS[(2 * turn + kind) % len(_BELONGINGS)], chance.sample(range(100, 1000), 2)
    told = (f"Remember that my {thing} number is {old}.", f"Remember that my {thing} number is now {new}.")
    return Probe("memory", f"What is my {thing} number?", str(old if kind == 1 else new), told[:kind])


def _of_attention(number: int, chance: random.Random, documents: dict[str, str]) -> Probe:
    """In turn: one move of a game, a question off the subject, and one fact among like documents."""
    (turn, kind), game = divmod(number, 3), positions.random_game(chance, 16)
    if not kind:
        fact = positions.move_fact(game, chance)
        return Probe("attention", fact.question, fact.answer)
    if kind == 1:
        lead = f"How many captures are there in this game? {positions.spelled(game)}"
        return Probe("attention", *_ELSEWHERE[turn % len(_ELSEWHERE)], lead=lead)
    for place in _PLACES:
        lines = (
            f"The {what} of {place} {has} {chance.randrange(100, 1000)} {things}."
            for what, has, things in _HOLDINGS
        )
        documents.setdefault(f"{place}.txt", "\n".join(lines))
    place, line = _PLACES[turn % len(_PLACES)], turn % len(_HOLDINGS)
    figure = documents[f"{place}.txt"].splitlines()[line].split()[-2]
    return Probe(
        "attention", f"How many {_HOLDINGS[line][2]} are in the {_HOLDINGS[line][0]} of {place}?", figure
    )
