"""Reviewing a game: one search for each position serves both the move before it and the move after."""

import chess
import chess.pgn
from msgspec import Struct

from mindloft.coach import lines
from mindloft.coach.analysis import Analyst
from mindloft.coach.engine import Engine
from mindloft.coach.explaining.evidence import Evidence
from mindloft.coach.explaining.explanation import explain
from mindloft.coach.lines import FAULTS, Grade, Line
from mindloft.coach.preferences import Skill
from mindloft.coach.reading.positions import require_legal
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Progress

NODES = 150_000
_MOST_MOMENTS = 6
_NAGS = {
    "inaccuracy": chess.pgn.NAG_DUBIOUS_MOVE,
    "mistake": chess.pgn.NAG_MISTAKE,
    "blunder": chess.pgn.NAG_BLUNDER,
}


class Judged(Struct, frozen=True):
    """Stored with its game. Moves are in UCI."""

    move: str
    san: str
    grade: Grade
    text: str
    best: str
    best_line: tuple[str, ...]
    chance: float
    """White's chance of winning after the move, from 0 to 100."""
    drop: float
    fault: str


class Review(Struct, frozen=True):
    moves: tuple[Judged, ...]
    accuracy: dict[str, float | None]
    """For ``white`` and ``black``; None for a side that made no move."""

    def moments(self) -> list[int]:
        """The plies on which the game turned most, in order."""
        faults = [ply for ply, each in enumerate(self.moves) if each.grade in FAULTS]
        return sorted(sorted(faults, key=lambda ply: -self.moves[ply].drop)[:_MOST_MOMENTS])


async def review_game(
    engine: Engine, analyst: Analyst, game: chess.pgn.Game, skill: Skill, emit: Emit
) -> Review:
    board, moves, token = game.board(), list(game.mainline_moves()), object()
    require_legal(board)
    if not all(moves):
        raise InputError("A game with a null move cannot be reviewed.")

    async def search() -> Line | None:
        return next(iter(await engine.analyse(board, nodes=NODES, game=token, emit=emit)), None)

    first, best, judged = board.turn, await search(), []
    chances = [_for_white(best.chance if best else 50, first)]
    for number, move in enumerate(moves):
        assert best
        emit(Progress(f"Reviewing move {board.fullmove_number}", number / len(moves)))
        before = board.copy()
        board.push(move)
        reply = await search()
        played = reply.after(move) if reply else lines.ending(before, move)
        told = explain(before, await _evidence(analyst, before, best, played), skill)
        chances.append(_for_white(played.chance, before.turn))
        line = tuple(each.uci() for each in told.best.moves[:6])
        drop = 0.0 if told.grade == "best" else round(max(told.best.chance - told.line.chance, 0), 1)
        judged.append(
            Judged(
                move.uci(),
                before.san(move),
                told.grade,
                told.text,
                line[0],
                line,
                round(chances[-1], 1),
                drop,
                told.fault,
            )
        )
        best = reply
    return Review(
        tuple(judged),
        {chess.COLOR_NAMES[side]: each for side, each in lines.game_accuracy(chances, first).items()},
    )


async def _evidence(analyst: Analyst, board: chess.Board, best: Line, played: Line) -> Evidence:
    """A move is called a fault, and a mate is counted, only after the full search that a question gets."""
    if played.moves[0] == best.moves[0]:
        played = best
    if best.mate or played.mate or lines.grade(best, played) in FAULTS:
        return await analyst.evidence(board, played.moves[0])
    return await analyst.with_threats(board, best, played)


def _for_white(chance: float, colour: chess.Color) -> float:
    return chance if colour else 100 - chance


def annotate(game: chess.pgn.Game, review: Review) -> None:
    """Mark each fault, with its explanation and the better line. Doing so twice changes nothing more."""
    for node, judged in zip(list(game.mainline()), review.moves, strict=False):
        if node.move.uci() != judged.move:
            return
        if judged.grade in _NAGS and judged.text not in node.comments:
            node.nags = node.nags - set(range(1, 7)) | {_NAGS[judged.grade]}
            node.comments.append(judged.text)
            if not node.parent.has_variation(chess.Move.from_uci(judged.best)):
                node.parent.add_line(map(chess.Move.from_uci, judged.best_line))
