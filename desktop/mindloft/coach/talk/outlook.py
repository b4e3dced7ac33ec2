"""The tools about the long run: who stands better, the structure, and each side's plan."""

from collections.abc import Iterator
from dataclasses import replace

import chess

from mindloft.coach.analysis import Analyst
from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.endings import named_ending, saving_draw
from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.pieces import listed, name, side
from mindloft.coach.explaining.standing import as_sentence, material, verdict
from mindloft.coach.strategy import features, kings, pawns, squares
from mindloft.coach.strategy.plans import plan_of, trading_advice
from mindloft.coach.strategy.structures import named_structure
from mindloft.coach.talk.discussion import PARAGRAPH, Answer, Discussion, plain
from mindloft.coach.talk.questions import Question
from mindloft.core.text import plural

_MOST_BREAKS, _MOST_FEATURES = 3, 2


async def score(analyst: Analyst, talk: Discussion) -> Answer:
    board, best = talk.board, await analyst.best(talk.board)
    sentences = [as_sentence(verdict(best, board.turn)), material(board)]
    sentences += filter(None, [named_ending(board, best) or saving_draw(Course(board, best))])
    for colour in () if best.mate or best.proven else (talk.user, not talk.user):
        if own := [found.words for found in features.features(board) if found.colour == colour]:
            sentences.append(f"{side(colour)} has {listed(own[:_MOST_FEATURES])}.")
    return plain(talk, sentences, best.depth)


async def plan(analyst: Analyst, talk: Discussion, question: Question) -> Answer:
    board, first = talk.board, question.colour_meant(talk.user)
    first = talk.user if first is None else first
    lines = [await analyst.best(board), *await analyst.others(board)]
    sentences = list(filter(None, [named_ending(board, lines[0]), named_structure(board)]))
    arrows = []
    for colour in (first, not first):
        steps = plan_of(board, lines, colour)
        arrows += [chess.Move(step.origin, step.target) for step in steps]
        sentences += [PARAGRAPH] if sentences else []
        if steps:
            sentences.append(
                f"{side(colour)}'s plan, from the engine's lines: {'; '.join(step.words for step in steps)}."
            )
        else:
            sentences.append(f"In the engine's lines, {side(colour)} has time only to answer threats.")
        if colour == first:
            standing = lines[0].centipawns if colour == board.turn else -lines[0].centipawns
            sentences += filter(None, [trading_advice(board, colour, standing)])
    return replace(plain(talk, sentences, lines[0].depth), arrows=tuple(arrows))


def structure(talk: Discussion, question: Question) -> Answer:
    """Of the squares or bishops that the question names, or else of the whole board."""
    board, first = talk.board, question.colour_meant(talk.user)
    first = talk.user if first is None else first
    named = [chess.parse_square(square) for square in question.squares]
    if not named and chess.BISHOP in question.kinds:
        named = [*board.pieces(chess.BISHOP, first), *board.pieces(chess.BISHOP, not first)]
    if named:
        return plain(talk, [sentence for square in named for sentence in _of_square(board, square)])
    sentences = [
        *_of_side(board, first),
        PARAGRAPH,
        *_of_side(board, not first),
        PARAGRAPH,
        *_of_files(board),
    ]
    arrows = tuple(move for move, _ in pawns.breaks(board, first)[:_MOST_BREAKS])
    return replace(plain(talk, [*sentences, *filter(None, [named_structure(board)])]), arrows=arrows)


def _of_side(board: chess.Board, colour: chess.Color) -> Iterator[str]:
    finders = (features.of_pawns, features.of_squares, features.of_pieces)
    found = [
        feature for finder in finders for feature in finder(board, colour) if feature.kind != "development"
    ]
    if found:
        yield f"{side(colour)} has {listed(feature.words for feature in found)}."
    if not any(features.of_pawns(board, colour)):
        yield f"{side(colour)} has no weak pawn and no passed pawn."
    if wing := pawns.majority(board, colour):
        yield f"{side(colour)} has more pawns on the {wing}, which is where a passed pawn could be made."
    breaks = [
        f"{name(board, move.from_square)} to {chess.square_name(move.to_square)}, against {name(board, hit)}"
        for move, hit in pawns.breaks(board, colour)[:_MOST_BREAKS]
    ]
    yield (
        f"{side(colour)}'s pawn breaks: {'; '.join(breaks)}."
        if breaks
        else f"{side(colour)} has no pawn break ready."
    )


def _of_files(board: chess.Board) -> Iterator[str]:
    def files(colour: chess.Color, kind: str) -> list[str]:
        return [chess.FILE_NAMES[file] for file in range(8) if squares.openness(board, colour, file) == kind]

    opened = files(chess.WHITE, "open")
    yield f"Open: {kings.spell_files(opened)}." if opened else "No file is open."
    for colour in chess.COLORS:
        if half := files(colour, "half-open"):
            yield f"Half-open for {side(colour)}: {kings.spell_files(half)}."


def _of_square(board: chess.Board, square: chess.Square) -> Iterator[str]:
    kind, owner = board.piece_type_at(square), bool(board.color_at(square))
    piece = f"{side(owner)}'s {name(board, square).removeprefix('the ')}"
    if kind == chess.PAWN:
        yield from _of_pawn(board, square, piece)
    elif kind == chess.BISHOP:
        reach = len(board.attacks(square) - board.occupied_co[owner])
        if fence := squares.hindering(board, square):
            behind = listed(map(chess.square_name, fence))
            yield f"{piece} is a bad bishop: its own pawns on {behind} stand on its colour."
        elif squares.is_good_bishop(board, square):
            yield f"{piece} is a good bishop: its own fixed central pawns stand on the other colour."
        else:
            yield f"{piece} is not a bad bishop: no fixed central pawns of its own shut it in."
        yield f"It can reach {plural(reach, 'square')}."
    else:
        yield _as_outpost(board, square)


def _of_pawn(board: chess.Board, square: chess.Square, piece: str) -> Iterator[str]:
    owner = bool(board.color_at(square))
    tests = {
        "passed": pawns.is_passed,
        "isolated": pawns.is_isolated,
        "doubled": pawns.is_doubled,
        "backward": pawns.is_backward,
    }
    traits = [trait for trait, holds in tests.items() if holds(board, square)]
    yield f"{piece} is {listed(traits) if traits else 'not isolated, doubled or backward'}."
    attackers, defenders = (len(board.attackers(colour, square)) for colour in (not owner, owner))
    yield f"It has {pieces.counted(attackers, 'attacker')} and {pieces.counted(defenders, 'defender')}."
    if guards := pawns.guards(board, owner, square):
        yield f"It is guarded by {name(board, guards.pop())}, so it is no weakness for now."
    elif {"isolated", "backward"} & set(traits):
        yield "No pawn can guard it where it stands, so it is a lasting target."


def _as_outpost(board: chess.Board, square: chess.Square) -> str:
    """For the side into whose opponent's half it falls."""
    colour, where = chess.square_rank(square) > 3, chess.square_name(square)
    if chasers := squares.chasers(board, colour, square):
        able = listed(name(board, pawn) for pawn in chasers)
        return f"The square {where} is no lasting outpost for {side(colour)}: {able} can cover it."
    support = "a pawn supports it" if pawns.guards(board, colour, square) else "no pawn supports it yet"
    return f"The square {where} is an outpost for {side(colour)}: no enemy pawn can cover it, and {support}."
