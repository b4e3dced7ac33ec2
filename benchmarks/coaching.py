"""The chess coach: CoSMIC's tests, motifs in Lichess's puzzles, the truth of its explanations, and a
review's speed.
"""

import asyncio
import csv
import random
import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import chess
import chess.engine

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from benchmarks.truth import Referee
from mindloft.coach.puzzles import read_puzzles
from mindloft.coach.reading import pgn
from mindloft.core.events import ignore
from mindloft.core.thought import Entry, Section
from mindloft.foundation.engine import Request
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.foundation.scheduler import Caller
from mindloft.mind import Mind

THEMES = ("fork", "pin", "skewer", "discoveredAttack", "hangingPiece", "backRankMate")
PARTS = ("cosmic", "motifs", "plain", "worded", "bare", "review")
Case = tuple[str, str]
"""A FEN, and a move or nothing."""


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def cases(data: Path, count: int) -> list[Case]:
    """In turn: a puzzle, a move from a real game, the best move in such a game, and any legal move there."""
    chance = random.Random(7)
    games = [
        pgn.parse_game(each) for path in sorted((data / "pgn").glob("*")) for each in pgn.read_file(path)
    ]
    played = [
        node
        for each in games
        if each.game.headers.get("Variant", "Standard") == "Standard"
        for node in each.game.mainline()
    ]

    def draw() -> Iterator[Case]:
        for puzzle in chance.sample(read_puzzles(data / "puzzles" / "lichess.csv"), count):
            one, other, third = chance.sample(played, 3)
            yield puzzle.set_up()[0].fen(), ""
            yield one.parent.board().fen(), one.move.uci()
            yield other.parent.board().fen(), ""
            yield (
                third.parent.board().fen(),
                chance.choice(sorted(map(str, third.parent.board().legal_moves))),
            )

    return list(dict.fromkeys(draw()))[:count]


async def solve(mind: Mind, row: dict[str, str], referee: Referee) -> dict[str, Any]:
    """The coach plays both sides for as many moves as the key has. It must mate, or start as the key does."""
    board, key = chess.Board(row["FEN"]), re.sub(r"\d+\.+", " ", row["moves"]).split()
    board.push_san(key[0])
    false, first = [], ""
    for _ in key[1:]:
        if board.is_game_over():
            break
        turn = await run_command(mind, "chess explain", fen=board.fen(), plain=True)
        move = chess.Move.from_uci(turn["best"])
        false += referee.falsehoods(board, move, turn["text"])
        first = first or board.san(move)
        board.push(move)
    return {
        "solved": first.rstrip("+#") == key[1].rstrip("+#") or board.is_checkmate(),
        "mated": board.is_checkmate(),
        "false": false,
    }


async def perceive(mind: Mind, row: dict[str, str]) -> dict[str, Any]:
    answer, key = (
        (await run_command(mind, "ask", text=row["Question"]))["answer"].lower(),
        row["Answer"].lower(),
    )
    figures = re.findall(r"\b\d+\b", answer) == re.findall(r"\b\d+\b", key.replace("none", "0"))
    return {
        "right": figures and all(re.search(rf"\b{each}\b", answer) for each in re.findall(r"\w+", key)),
        "answer": answer,
    }


async def explain(mind: Mind, referee: Referee, case: Case, *, plain: bool) -> dict[str, Any]:
    turn = await run_command(mind, "chess explain", fen=case[0], move=case[1] or None, plain=plain)
    false = referee.falsehoods(chess.Board(case[0]), chess.Move.from_uci(turn["line"][0]), turn["text"])
    return {"false": false} | {key: turn[key] for key in ("text", "plain")}


async def ask_bare(mind: Mind, referee: Referee, case: Case) -> dict[str, Any]:
    """The model is told the position and the best move, and nothing that it says is checked."""
    board = chess.Board(case[0])
    move = (await mind.coach.engine.analyse(board))[0].moves[0]
    asked = (
        f"In the chess position {case[0]}, the best move is {board.san(move)}. Explain why, in two sentences."
    )
    request = Request((Entry.of("user", Section.MESSAGE, asked),), 90)
    said = await mind.scheduler.run(
        Task.REPLY, Caller("", ReplyOptions(), ignore), lambda each: each.generate(request)
    )
    return {"false": referee.falsehoods(board, move, said.text), "text": said.text}


async def time_review(mind: Mind, data: Path) -> float:
    await mind.coach.engine.analyse(chess.Board(), nodes=1)
    started, busy = time.perf_counter(), mind.coach.engine.busy_s
    await run_command(mind, "chess review", file=str(data / "pgn" / "chessbase-empty-line.pgn"))
    return (time.perf_counter() - started) / (mind.coach.engine.busy_s - busy)


async def cosmic(mind: Mind, referee: Referee, journal: Journal, data: Path) -> None:
    puzzles = table(data / "cosmic" / "puzzle_data_updated.csv")
    rows = [
        await journal.item(f"puzzle {n}", partial(solve, mind, each, referee))
        for n, each in enumerate(puzzles)
    ]
    report(f"CoSMIC puzzles solved, of {len(rows)}", sum(each["solved"] for each in rows), at_least=len(rows))
    report("  played out to mate", sum(each["mated"] for each in rows))
    report("  with a false statement", sum(bool(each["false"]) for each in rows), at_most=0)
    asked = [
        row
        for name in ("fen_perception", "perception_20", "capture_analysis_8")
        for row in table(data / "cosmic" / f"{name}.csv")
    ]
    asked[57]["Answer"] = "White bishop"  # The key of perception_20's row 17 has the wrong colour.
    rows = [
        await journal.item(f"question {n}", partial(perceive, mind, each)) for n, each in enumerate(asked)
    ]
    report(
        f"perception questions right, of {len(rows)}", sum(each["right"] for each in rows), at_least=len(rows)
    )


async def motifs(mind: Mind, journal: Journal, data: Path, count: int) -> None:
    """The file runs from easy to hard. The rules were tuned on its odd rows, and these are of the even."""
    puzzles, named = read_puzzles(data / "puzzles" / "lichess.csv")[1::2], list[int]()
    random.Random(7).shuffle(puzzles)
    for theme in THEMES:
        tagged = [each for each in puzzles if theme in each.themes][:count]
        fens = [each.set_up()[0].fen() for each in tagged]
        found = [
            (await journal.item(fen, partial(run_command, mind, "chess explain", fen=fen, plain=True)))[
                "motifs"
            ]
            for fen in fens
        ]
        report(f"{theme} found, of {len(found)}", mean(theme in each for each in found), at_least=0.9)
        named += map(len, found)
    report("motifs named, on average", mean(named), at_most=3)


def tally(name: str, rows: list[dict[str, Any]], most: int | None = 0) -> None:
    report(
        f"{name} with a false statement, of {len(rows)}",
        sum(bool(each["false"]) for each in rows),
        at_most=most,
    )


async def main() -> None:
    arguments = parse_arguments(__doc__, only=f"some of {','.join(PARTS)}")
    parts, data, quick = (
        arguments.only.split(",") if arguments.only else PARTS,
        arguments.data,
        arguments.quick,
    )
    journal, sample = (
        Journal("-".join(["coaching", *parts * bool(arguments.only)]), arguments),
        cases(data, 500),
    )
    async with fresh_mind(arguments.model) as mind:
        with chess.engine.SimpleEngine.popen_uci(str(await mind.coach.provide(ignore))) as engine:
            referee = Referee(engine)
            if "cosmic" in parts:
                await cosmic(mind, referee, journal, data)
            if "motifs" in parts:
                await motifs(mind, journal, data, 10 if quick else 80)
            if "plain" in parts:
                some = sample[: 40 if quick else 500]
                tally(
                    "plain explanations",
                    [
                        await journal.item(f"plain {each}", partial(explain, mind, referee, each, plain=True))
                        for each in some
                    ],
                )
            if "worded" in parts:
                some = sample[:8] if quick else sample[-60:]
                rows = [
                    await journal.item(f"worded {each}", partial(explain, mind, referee, each, plain=False))
                    for each in some
                ]
                tally("model-worded explanations", rows)
            if "bare" in parts:
                some = [each for each in sample if not each[1]][: 4 if quick else 20]
                tally(
                    "the bare model's explanations",
                    [
                        await journal.item(f"bare {each}", partial(ask_bare, mind, referee, each))
                        for each in some
                    ],
                    None,
                )
            if "review" in parts:
                report(
                    "a review beside the engine's own time",
                    await journal.item("review", partial(time_review, mind, data)),
                    at_most=1.2,
                )


if __name__ == "__main__":
    asyncio.run(main())
