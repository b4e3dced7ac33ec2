"""Searching a position once and keeping the result, so that every answer about it tells one story."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import chess

from mindloft.coach import tablebases
from mindloft.coach.engine import NODES, Engine
from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.evidence import THREAT, Evidence, obvious_reply, tempting_move
from mindloft.coach.explaining.standing import status
from mindloft.coach.lines import FAULTS, MATED, WINNING, Line, about_equal, grade
from mindloft.coach.mates import mate_in_two
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, ignore

DEEPER = 4
MOST_NODES = NODES * DEEPER * DEEPER
_GLANCE, _SECOND_LOOK = 25_000, 150_000
_UNSTEADY = 6.0
"""Points of winning chance by which a search's last iterations differed."""
_PROVEN_WIN = 1000
_MOST_KEPT = 300


@dataclass
class _Known:
    nodes: int
    best: Line
    exact: dict[chess.Move, tablebases.Result]
    tried: dict[chess.Move, Line] = field(default_factory=dict)
    others: tuple[Line, ...] | None = None


class Analyst:
    def __init__(self, engine: Engine, tablebase_folder: Callable[[], Path]) -> None:
        self._engine = engine
        self._tablebase_folder = tablebase_folder
        self._known: dict[str, _Known] = {}

    def forget(self) -> None:
        """For when the engine or the tablebases change."""
        self._known.clear()

    async def best(self, board: chess.Board, emit: Emit = ignore) -> Line:
        """Raises InputError if the game is over."""
        return (await self._study(board, emit)).best

    async def deepen(self, board: chess.Board) -> bool:
        """Returns False if the search is as deep as it goes."""
        if (nodes := (await self._study(board)).nodes) >= MOST_NODES:
            return False
        await self._search(board, nodes * DEEPER)
        return True

    async def line_of(self, board: chess.Board, move: chess.Move) -> Line:
        """A move that proves clearly stronger than the best takes its place, after a deeper search."""
        known = await self._study(board)
        if move not in known.tried:
            line = await self._line(board, [move], known.nodes, known.exact)
            surprising = line.centipawns > known.best.centipawns and not about_equal(known.best, line)
            if (surprising or line.swing > _UNSTEADY) and known.nodes == NODES:
                known = await self._search(board, NODES * DEEPER)
                line = known.tried.get(move) or await self._line(board, [move], known.nodes, known.exact)
            if line.centipawns > known.best.centipawns and not about_equal(known.best, line):
                known.best, known.others = line, None
            known.tried[move] = line
        return known.tried[move]

    async def others(self, board: chess.Board) -> tuple[Line, ...]:
        """The next two best moves, from a shorter search."""
        known = await self._study(board)
        if known.others is None:
            rest = [move for move in board.legal_moves if move != known.best.moves[0]]
            found = await self._engine.analyse(board, nodes=_SECOND_LOOK, count=2, only=rest) if rest else []
            known.others = tuple(_corrected(line, known.exact) for line in found)
        return tuple(known.tried.get(line.moves[0], line) for line in known.others)

    async def choose(self, board: chess.Board, moves: list[chess.Move]) -> chess.Move:
        if len(moves) == 1:
            return moves[0]
        return (await self._engine.analyse(board, nodes=_SECOND_LOOK, only=moves))[0].moves[0]

    async def if_passed(self, board: chess.Board, standing: int) -> Line | None:
        """What the other side would do if it moved again. ``standing`` is its score as things are."""
        if not (waiting := pieces.passed(board)) or not any(waiting.legal_moves):
            return None
        waiting.clear_stack()
        (line,) = await self._engine.analyse(waiting, nodes=_GLANCE)
        if abs(line.centipawns - standing) >= THREAT:
            (line,) = await self._engine.analyse(waiting, nodes=_SECOND_LOOK)
        return line

    async def evidence(self, board: chess.Board, move: chess.Move | None, emit: Emit = ignore) -> Evidence:
        """For explaining a move; with none, the best one."""
        best = await self.best(board, emit)
        played = await self.line_of(board, move or best.moves[0])
        best = await self.best(board)
        tempting = accepted = None
        if played is best and best.mate != 1 and (obvious := tempting_move(board, best.moves[0])):
            (tempting,) = await self._engine.analyse(board, only=[obvious], nodes=_SECOND_LOOK)
        if capture := obvious_reply(board, played):
            later = pieces.after(board, played.moves[0])
            (reply,) = await self._engine.analyse(later, only=[capture], nodes=_SECOND_LOOK)
            accepted = reply.after(played.moves[0])
        others = () if best.mate > 0 or grade(best, played) in FAULTS else await self.others(board)
        found = await self.with_threats(board, best, played)
        return replace(found, others=others, tempting=tempting, accepted=accepted)

    async def with_threats(self, board: chess.Board, best: Line, played: Line) -> Evidence:
        """What the move worth playing would threaten, and what the other side threatened before it."""
        told = best if grade(best, played) in FAULTS else played
        if told.mate:
            return Evidence(best, played)
        threat = await self.if_passed(pieces.after(board, told.moves[0]), told.centipawns)
        danger, follow_up = await self.if_passed(board, -told.centipawns), None
        if told is not played and played.moves[1:]:
            answered = pieces.after(pieces.after(board, played.moves[0]), played.moves[1])
            follow_up = await self.if_passed(answered, -played.centipawns)
        return Evidence(best, played, threat, danger, follow_up)

    async def _study(self, board: chess.Board, emit: Emit = ignore) -> _Known:
        if not any(board.legal_moves):
            raise InputError(status(board))
        if known := self._known.get(_key(board)):
            return known
        await self._engine.provide(emit)
        known = await self._search(board, NODES)
        return await self._search(board, NODES * DEEPER) if known.best.swing > _UNSTEADY else known

    async def _search(self, board: chess.Board, nodes: int) -> _Known:
        exact = await asyncio.to_thread(tablebases.results, self._tablebase_folder(), board.copy())
        top = max(map(_worth, exact.values()), default=0)
        soundest = [move for move, result in exact.items() if _worth(result) == top]
        best = await self._line(board, soundest, nodes, exact)
        self._known[_key(board)] = known = _Known(nodes, best, exact, {best.moves[0]: best})
        if len(self._known) > _MOST_KEPT:
            del self._known[next(iter(self._known))]
        return known

    async def _line(
        self,
        board: chess.Board,
        only: list[chess.Move],
        nodes: int,
        exact: dict[chess.Move, tablebases.Result],
    ) -> Line:
        (line,) = await self._engine.analyse(board, nodes=nodes, only=only)
        if line.centipawns >= WINNING and line.mate not in (1, 2):
            short = await asyncio.to_thread(mate_in_two, board.copy(), only or list(board.legal_moves))
            line = replace(short, depth=line.depth) if short else line
        return _corrected(line, exact)


def _key(board: chess.Board) -> str:
    """A position that has stood before is another one, since repeating it may draw."""
    return f"{board.epd()} {board.is_repetition(2)} {board.halfmove_clock // 40}"


def _worth(result: tablebases.Result) -> int:
    return result.sign * -MATED - result.mate


def _corrected(line: Line, exact: dict[chess.Move, tablebases.Result]) -> Line:
    if not (result := exact.get(line.moves[0])):
        return line
    if result.mate or not result.sign:
        return replace(line, centipawns=_worth(result), mate=result.mate, swing=0.0, proven=True)
    centipawns = result.sign * max(result.sign * line.centipawns, _PROVEN_WIN)
    return replace(line, centipawns=centipawns, swing=0.0, proven=True)
