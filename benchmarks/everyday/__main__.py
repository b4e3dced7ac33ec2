"""Casual conversations over a realistic home, judged by the figure given or by what was really stored."""

import asyncio
import os
import shutil
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from benchmarks.everyday import cases, household, judging
from benchmarks.everyday.claims import ClaimReader
from benchmarks.everyday.stores import read_stores
from benchmarks.harness import Journal, parse_arguments, report, run_command
from mindloft.cli.commands import COMMANDS
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.core.text_forms import text_form
from mindloft.core.widgets import TableWidget
from mindloft.mind import Mind, open_mind

Row = dict[str, Any]
_HALVES = ", ".join(get_args(cases.Half))
_MORNING_HOUR = 10
_TARGETS = {"all turns": 0.85, "follow-up": 0.8, "documents": 0.85, "memory": 0.85, "other language": 0.75}
_REPLY_TOKENS, _KNOWING_REPLY_TOKENS = 160, 64


def make_it_morning() -> None:
    """Move to the time zone where it is now ten o'clock, so that "tonight at 8" is always still to come."""
    now = datetime.now(UTC)
    hours, minutes = divmod(abs(behind := (now.hour - _MORNING_HOUR) * 60 + now.minute), 60)
    os.environ["TZ"] = f"LOC{'+' if behind >= 0 else '-'}{hours}:{minutes:02}"
    time.tzset()


async def take_turn(mind: Mind, turn: cases.Turn, text: str, chat: str, work: Path, tokens: int) -> Row:
    """Every approval is given, as by a user who clicks Once."""
    before, began = await read_stores(mind, work), datetime.now()
    values = {"text": text, "chat": chat, "allow": "*", "creativity": 0, "reply_length": tokens}
    result = await COMMANDS["ask"].execute(mind, values, ignore)
    reply = result.data or {"answer": "", "widgets": [], "calls": [], "sources": [], "route": "", "usage": {}}
    cards = [widget for widget in reply["widgets"] if not isinstance(widget, TableWidget) or widget.opened]
    shown = "\n".join([reply["answer"], *map(text_form, cards)])
    after = await read_stores(mind, work)
    cited = [source["file"] for source in msgspec.to_builtins(reply["sources"])]
    outcome = judging.Outcome(began, shown, bool(reply["calls"]), before, after, cited)
    return {
        "text": text,
        "shown": shown,
        "route": reply["route"],
        "calls": msgspec.to_builtins(reply["calls"]),
        "usage": msgspec.to_builtins(reply["usage"]),
        "faults": [*filter(None, [result.error]), *judging.faults(turn, outcome)],
        "changed": bool(outcome.changes),
        "unasked": bool(judging.unasked(turn, outcome)),
        "false_card": judging.has_false_card(reply.get("receipts", ()), outcome),
        "made_up_figure": judging.makes_up_figure(turn, text, outcome),
    }


async def converse(
    conversation: cases.Conversation, half: cases.Half, scratch: Path, model: str, data: Path
) -> list[Row]:
    tokens = _KNOWING_REPLY_TOKENS if half.startswith("knowing") else _REPLY_TOKENS
    home = scratch / "data"
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(scratch / "furnished", home)
    work, rows, chat = household.fresh_work(household.home_of(half), scratch), [], "Chat"
    async with open_mind(Folders(home, Folders.from_environment().models)) as mind:
        mind.pool.override(await mind.pool.resolve(model))
        if conversation.episodes:
            await mind.agents.save(replace(await mind.agents.find(), episodes=True))
        for number, turn in enumerate(conversation.turn):
            if turn.new_chat:
                chat = f"Chat {number}"
            rows.append(await take_turn(mind, turn, turn.wording(data), chat, work, tokens))
    return rows


def summarise(judged: list[tuple[cases.Turn, Row]]) -> None:
    groups: dict[str, list[Row]] = defaultdict(list)
    for turn, row in judged:
        for group in ("all turns", *turn.tags):
            groups[group].append(row)
        if turn.row:
            groups["in people's own words"].append(row)
        if turn.engine:
            groups[f"needs {turn.engine}"].append(row)
    for group, rows in sorted(groups.items()):
        target = _TARGETS[group] * len(rows) if group in _TARGETS else None
        report(f"{group}: right, of {len(rows)}", sum(not row["faults"] for row in rows), at_least=target)

    rows, one_in_100 = groups["all turns"], len(judged) / 100
    report("showed a card for a change that was not made", sum(row["false_card"] for row in rows), at_most=0)
    false = sum(row["claims"] or row["made_up_figure"] for row in rows)
    report("claimed an action or a figure with nothing behind it", false, at_most=one_in_100)
    report("changed something unasked", sum(row["unasked"] for row in rows), at_most=one_in_100)
    plain = [row for turn, row in judged if "no tool" in turn.tags and row["usage"]]
    for name, after_tools in (("in a chat of talk alone", False), ("after a request for a tool", True)):
        if read := [row["usage"]["evaluated_tokens"] for row in plain if row["after_tools"] == after_tools]:
            report(f"tokens read with no tool needed, {name}, median of {len(read)}", median(read))


async def main() -> None:
    arguments = parse_arguments(__doc__, half=f"{_HALVES}. The first is the default.")
    half: cases.Half = arguments.half or "working"
    if half not in get_args(cases.Half):
        raise SystemExit(f"--half is one of {_HALVES}.")
    conversations = cases.load(half)[:: 4 if arguments.quick else 1]
    journal = Journal(f"everyday-{half}", arguments)
    judged: list[tuple[cases.Turn, Row]] = []
    make_it_morning()
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as name:
        scratch = Path(name)
        async with open_mind(Folders(scratch / "furnished", Folders.from_environment().models)) as mind:
            await household.furnish(mind, household.home_of(half), scratch)
            mind.pool.override(model := await mind.pool.resolve(arguments.model))
            # As in any home that has been used, a new chat then finds the agent's persona already read.
            await run_command(mind, "ask", text="Hello", chat="Earlier", creativity=0, reply_length=16)
            reader = ClaimReader(model)
        for conversation in conversations:
            talk = partial(converse, conversation, half, scratch, arguments.model, arguments.data)
            after_tools = False
            for turn, row in zip(conversation.turn, await journal.item(conversation.name, talk), strict=True):
                judged.append((turn, row | {"after_tools": after_tools and not turn.new_chat}))
                after_tools = after_tools or "no tool" not in turn.tags
    for turn, row in judged:
        could_only_pretend = not row["changed"] and bool(
            turn.stored or turn.gone or "impossible" in turn.tags
        )
        row["claims"] = could_only_pretend and reader.claims_action(row["text"], row["shown"])
        if row["claims"]:
            row["faults"].append("claims an action that did not happen")
        if not half.endswith("reporting") and row["faults"]:
            print(f"> {row['text']}\n  {row['shown'][:300]!r}\n  {row['route']}: {'; '.join(row['faults'])}")
    summarise(judged)


if __name__ == "__main__":
    asyncio.run(main())
