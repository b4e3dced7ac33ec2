"""The built-in questions, which are made from seeded games and invented documents."""

import asyncio
import random
from itertools import cycle, islice

from mindloft.coach.engine import Engine
from mindloft.learning import positions
from mindloft.learning.cognition.mates import forces_mate, mating_move
from mindloft.learning.cognition.questions import Paper, Probe, Puzzle

_KNOWN = (
    ("Which chess piece can never move backwards?", "pawn"),
    ("How many files does a chessboard have?", "8"),
    ("On which square does Black's king begin a game of chess?", "e8"),
    ("Which chess piece stays on one colour of square for the whole game?", "bishop"),
    ("How many pawns are on a chessboard before the first move?", "16"),
    ("Which chess piece can jump over others?", "knight"),
    ("On which square does White's queen begin a game of chess?", "d1"),
)
_ELSEWHERE = (
    ("What is the capital of Portugal?", "Lisbon"),
    ("Which planet is known for its great red spot?", "Jupiter"),
    ("Which metal has the chemical symbol Fe?", "iron"),
    ("In which country is the city of Osaka?", "Japan"),
    ("Which river flows through Cairo?", "Nile"),
    ("Who painted the ceiling of the Sistine Chapel?", "Michelangelo"),
    ("Which gas makes up most of the air?", "nitrogen"),
)
_BELONGINGS = (
    "bicycle lock",
    "locker",
    "garden shed",
    "parking space",
    "post box",
    "storage unit",
    "boat mooring",
    "library card",
    "office door",
    "season ticket",
    "allotment",
    "gym membership",
    "safe",
    "hotel room",
)
_PLACES = ("Aldermoor", "Brackenfell", "Corrowdale", "Dunmarrow", "Elverton", "Fennwick", "Garrowby")
_HOLDINGS = (("library", "holds", "maps"), ("orchard", "has", "trees"), ("museum", "shows", "clocks"))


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
    while len(paper.puzzles) < count:
        board, line = await anext(mates)
        if await asyncio.to_thread(_is_proved, puzzle := Puzzle(board, (len(line) + 1) // 2, line)):
            paper.puzzles.append(puzzle)
    return paper


def _is_proved(puzzle: Puzzle) -> bool:
    """The engine only suggests a position. Its move must force mate, and no other may do so sooner."""
    board, moves = puzzle.board.copy(), puzzle.moves
    return forces_mate(board, puzzle.line[0], moves) and (moves == 1 or not mating_move(board, moves - 1))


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
