"""Writes the puzzles that come with the coach, from seeded games between weak levels of the engine.

A puzzle has one winning move at each step. Its rating is an estimate from its length and kind.
"""

import asyncio
import csv
import random
from collections import Counter

import chess

from benchmarks.harness import fresh_mind
from mindloft.coach.engine import Engine
from mindloft.coach.explaining.point import Point
from mindloft.coach.lines import Line
from mindloft.coach.practice import OWN_PUZZLES

_WANTED, _MOST_OF_A_KIND = 88, 16
_LEVEL, _LONGEST_GAME, _LONGEST_SOLUTION = 700, 90, 5
_GLANCE, _PROOF = 4_000, 120_000
_WINS, _DOES_NOT = 250, 100


async def only_win(engine: Engine, board: chess.Board, nodes: int) -> Line | None:
    best, *rest = await engine.analyse(board, nodes=nodes, count=2)
    if not rest or best.centipawns < _WINS:
        return None
    alone = rest[0].mate <= 0 if best.mate > 0 else rest[0].centipawns < _DOES_NOT
    return best if alone or best.mate == 1 else None


def solution_of(point: Point) -> tuple[chess.Move, ...]:
    line = point.course.line
    plies = 2 * line.mate - 1 if line.mate > 0 else point.gain.plies if point.gain else 0
    moves = line.moves[: plies if plies % 2 else max(plies - 1, 0)]
    return moves if point.names and len(moves) <= _LONGEST_SOLUTION else ()


def rating_of(board: chess.Board, solution: tuple[chess.Move, ...], themes: tuple[str, ...]) -> int:
    quiet = not board.is_capture(solution[0]) and not board.gives_check(solution[0])
    costly = "sacrifice" in themes or "deflection" in themes
    return 700 + 150 * (len(solution) - 1) + (250 if quiet else 0) + (300 if costly else 0)


async def row_for(engine: Engine, board: chess.Board, made: Counter[str]) -> list[object]:
    """Empty unless the last move allowed a tactic of a kind that is still wanted."""
    line = await only_win(engine, board, _GLANCE)
    point = Point(board, line, "club") if line else None
    if not point or not solution_of(point) or made[point.names[0]] >= _MOST_OF_A_KIND:
        return []
    line = await only_win(engine, board, _PROOF)
    if not line or not (solution := solution_of(point := Point(board, line, "club"))):
        return []
    for ply in range(2, len(solution), 2):
        step = await only_win(engine, point.course.boards[ply], _PROOF)
        if not step or step.moves[0] != solution[ply]:
            return []
    made[point.names[0]] += 1
    before = board.copy()
    moves = " ".join(move.uci() for move in (before.pop(), *solution))
    themes = (*point.names, "mate") if line.mate else point.names
    return [before.fen(), moves, rating_of(board, solution, themes), " ".join(themes)]


async def rows_of_a_game(engine: Engine, chance: random.Random, made: Counter[str]) -> list[list[object]]:
    """Each blunder is taken back, so that the game stays level and goes on giving puzzles."""
    board, rows = chess.Board(), []
    while not board.is_game_over() and board.ply() < _LONGEST_GAME:
        board.push(await engine.play(board, _LEVEL, 0, chance))
        replies = await engine.analyse(board, nodes=_GLANCE, game=chance)
        if not replies or replies[0].centipawns < _DOES_NOT:
            continue
        if replies[0].centipawns >= _WINS and (row := await row_for(engine, board, made)):
            rows.append(row)
        board.pop()
        (best,) = await engine.analyse(board, nodes=_GLANCE, game=chance)
        if best.centipawns <= -_WINS:
            break
        board.push(best.moves[0])
    return rows


async def main() -> None:
    chance, made = random.Random(1), Counter[str]()
    async with fresh_mind() as mind:
        with OWN_PUZZLES.open("w", newline="", encoding="utf-8", buffering=1) as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["FEN", "Moves", "Rating", "Themes"])
            while made.total() < _WANTED:
                writer.writerows(await rows_of_a_game(mind.coach.engine, chance, made))


if __name__ == "__main__":
    asyncio.run(main())
