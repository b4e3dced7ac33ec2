"""The coach as a teacher: the ideas that it names, its truth over whole games, and casual follow-ups."""

import argparse
import asyncio
import re
import tomllib
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import chess
import chess.engine
import chess.pgn

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from benchmarks.truth import Referee
from mindloft.coach.reading import pgn
from mindloft.coach.review import review_game
from mindloft.coach.talk.facts import FACTS
from mindloft.core.events import ignore
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.mind import Mind
from mindloft.workspace.request import TurnRequest

PARTS = ("ideas", "games", "talk")
IDEAS = {
    1: ("undermining", r"undermine"),
    2: ("open files and diagonals", r"open (?:[a-h]-file|diagonal)"),
    3: ("outposts", r"outpost"),
    10: ("simplification", r"\btrades\b"),
    11: ("king activity", r"activates the king|brings the king closer"),
    14: ("the seventh rank", r"seventh rank"),
}
"""By the suite's number: the idea, and the words that count as naming it."""
_KINDS = {"instead": "try", "last": "why", "restart": "back"}
_PLIES = 1000


async def ideas(mind: Mind, journal: Journal, arguments: argparse.Namespace) -> None:
    """The suite's odd positions were worked on."""

    async def explain(fen: str, move: str) -> str:
        return str((await run_command(mind, "chess explain", fen=fen, move=move, plain=True))["text"])

    texts: list[tuple[int, str]] = []
    for line in (arguments.data / "sts" / "positions.epd").read_text("utf-8").splitlines():
        ((fen, move, theme, number),) = re.findall(r'(.+) bm ([^ ;]+).*id "STS\(v(\d+)[^"]*?(\d+)"', line)
        if int(number) % 2 == (arguments.half == "working") and (int(number) < 9 or not arguments.quick):
            texts.append(
                (int(theme), await journal.item(f"idea {theme} {number}", partial(explain, fen, move)))
            )
    for wanted, (name, words) in IDEAS.items():
        own = [bool(re.search(words, text)) for theme, text in texts if theme == wanted]
        others = [bool(re.search(words, text)) for theme, text in texts if theme != wanted]
        report(f"{name}: named for {sum(own)} of its {len(own)}", sum(own) / len(own), at_least=0.7)
        report(f"  and for {sum(others)} of {len(others)} others", sum(others) / len(others), at_most=0.2)


async def reviewed(mind: Mind, referee: Referee, game: chess.pgn.Game) -> list[dict[str, Any]]:
    review, board, rows = (
        await review_game(mind.coach.engine, mind.coach.analyst, game, "club", ignore),
        game.board(),
        [],
    )
    for judged in review.moves:
        move = chess.Move.from_uci(judged.move)
        false = referee.falsehoods(board, move, judged.text)
        rows.append({"fen": board.fen(), "grade": judged.grade, "text": judged.text, "false": false})
        board.push(move)
    return rows


async def games(mind: Mind, journal: Journal, arguments: argparse.Namespace) -> None:
    """Every second game was worked on."""
    parsed = [
        pgn.parse_game(entry)
        for path in sorted((arguments.data / "pgn").glob("*"))
        for entry in pgn.read_file(path)
    ]
    whole = [
        one.game for one in parsed if not one.error and one.game.board() == chess.Board() and one.game.next()
    ]
    whole = [game for game in whole if all(game.mainline_moves())]
    rows: list[dict[str, Any]] = []
    with chess.engine.SimpleEngine.popen_uci(str(await mind.coach.provide(ignore))) as engine:
        for number, game in enumerate(whole):
            if number % 2 == (arguments.half != "working") and len(rows) < (
                150 if arguments.quick else _PLIES
            ):
                rows += await journal.item(f"game {number}", partial(reviewed, mind, Referee(engine), game))
    report(
        f"explanations with a false statement, of {len(rows)}",
        sum(bool(row["false"]) for row in rows),
        at_most=0,
    )


async def converse(mind: Mind, chat: str, conversation: dict[str, Any]) -> list[dict[str, Any]]:
    await run_command(mind, "ask", text=conversation["start"], chat=chat)
    rows = []
    for case in conversation["turns"]:
        turn = await mind.stream.send(case["says"], TurnRequest(mind.settings.get(REPLY_OPTIONS)), chat)
        await turn.wait()
        steps = [step.detail for step in turn.trace.steps if step.name == "computed"]
        tool, answer = steps[0].partition(":")[0] if steps else "none", turn.reply.text
        kind = "fact" if tool in FACTS else _KINDS.get(tool, tool)
        right = kind in case["asks"] and all(name in answer for name in case["names"])
        rows.append(case | {"tool": tool, "answer": answer, "right": right, "start": conversation["start"]})
    return rows


async def talk(mind: Mind, journal: Journal, arguments: argparse.Namespace) -> None:
    """An answer is right if its tool is of a kind that the case allows, and it names the case's moves."""
    path = Path(__file__).parent / "chess_talk" / f"follow-ups-{arguments.half or 'reporting'}.toml"
    conversations = tomllib.loads(path.read_text("utf-8"))["conversations"][: 4 if arguments.quick else None]
    rows = []
    for number, conversation in enumerate(conversations):
        rows += await journal.item(f"talk {number}", partial(converse, mind, f"Game {number}", conversation))
    right = sum(row["right"] for row in rows)
    report(f"follow-ups answered as asked, {right} of {len(rows)}", right / len(rows), at_least=0.85)
    report("  left to the model", Counter(row["tool"] for row in rows)["none"])


async def main() -> None:
    arguments = parse_arguments(__doc__, only=f"some of {','.join(PARTS)}", half="working, or else reporting")
    parts = arguments.only.split(",") if arguments.only else PARTS
    async with fresh_mind(arguments.model) as mind:
        for part in parts:
            journal = Journal(f"teaching-{part}-{arguments.half or 'reporting'}", arguments)
            await {"ideas": ideas, "games": games, "talk": talk}[part](mind, journal, arguments)


if __name__ == "__main__":
    asyncio.run(main())
