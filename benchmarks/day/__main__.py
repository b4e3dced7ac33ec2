"""Reminders and the calendar in people's own words, judged by what is stored and by what is listed."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from zoneinfo import ZoneInfo

import time_machine
from msgspec.structs import replace

from benchmarks.day import cases, stores
from benchmarks.day.stores import Stored
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.calendars.store import LOCAL
from mindloft.cli.commands import COMMANDS
from mindloft.core.events import ignore
from mindloft.mind import Mind

Row = dict[str, Any]
_SETS = ("reminders-working", "reminders-reporting", "calendar-working", "calendar-reporting")
_REPLY_TOKENS = 32


def faults(turn: cases.Turn, shown: str, before: Sequence[Stored], after: Sequence[Stored]) -> list[str]:
    changes = [*(Counter(before) - Counter(after)), *(Counter(after) - Counter(before))]
    has_asked = "?" in shown and not changes
    if turn.must_ask or (turn.may_ask and has_asked):
        return [] if has_asked else ["does not ask"]
    found = [f"not one of {thing}" for thing in turn.holds if sum(one.fits(thing) for one in after) != 1]
    found += [f"still has {thing}" for thing in turn.gone if any(one.fits(thing) for one in after)]
    expected = (*turn.holds, *turn.gone, *turn.may_change)
    found += [f"changed {change}" for change in changes if not any(map(change.fits, expected))]

    def holds(spellings: str) -> bool:
        return any(spelling.casefold() in shown.casefold() for spelling in spellings.split("|"))

    found += [f"does not say {words}" for words in turn.says if not holds(words)]
    return found + [f"says {words}" for words in turn.never if holds(words)]


def sets_a_wrong_time(turn: cases.Turn, before: Sequence[Stored], after: Sequence[Stored]) -> bool:
    """Whether something now stands at a time that nothing in the turn called for, whatever its words."""
    timed = [replace(thing, has=(), paused=None) for thing in (*turn.holds, *turn.may_change)]
    old = {(one.at, one.then) for one in before}
    new = [one for one in after if one.at and (one.at, one.then) not in old]
    return any(not any(map(one.fits, timed)) for one in new)


async def clear(mind: Mind) -> None:
    for reminder in await mind.driver.reminders.all():
        await mind.driver.timetable.cancel(reminder.armed)
    for item in await mind.driver.inbox.ringing():
        await mind.driver.inbox.dismiss(item.id)
    await mind.diary.calendars.mirror(LOCAL, [])
    await mind.workshop.lists.remove(await mind.workshop.lists.tasks())


async def play(mind: Mind, case: cases.Case, data: Path) -> list[Row]:
    """Every approval is given, as by a user who clicks Once."""
    await clear(mind)
    for given in case.given:
        await stores.put(mind, given)
    rows = []
    for turn in case.turn:
        before, started, text = await stores.read(mind), time.perf_counter(), turn.wording(data)
        values = {
            "text": text,
            "chat": case.turn[0].row,
            "allow": "*",
            "creativity": 0,
            "reply_length": _REPLY_TOKENS,
        }
        result = await COMMANDS["ask"].execute(mind, values, ignore)
        seconds, after = time.perf_counter() - started, await stores.read(mind)
        shown, calls = (result.data["answer"], result.data["calls"]) if result.data else (result.error, [])
        row = {
            "text": text,
            "shown": shown,
            "seconds": seconds,
            "calls": [f"{call.tool}{call.arguments}" for call in calls],
        }
        row |= {"faults": faults(turn, shown.replace("\\", ""), before, after)}
        rows.append(row | {"wrong_time": sets_a_wrong_time(turn, before, after)})
    return rows


async def main() -> None:
    arguments = parse_arguments(
        __doc__, cases=f"{', '.join(_SETS)}. The first is the default.", only="positions, as 3,7"
    )
    name = arguments.cases or _SETS[0]
    if name not in _SETS:
        raise SystemExit(f"--cases is one of {', '.join(_SETS)}.")
    os.environ["TZ"] = cases.ZONE
    time.tzset()
    chosen = list(enumerate(cases.load(name)))[:: 3 if arguments.quick else 1]
    if arguments.only:
        chosen = [(number, case) for number, case in chosen if str(number) in arguments.only.split(",")]
    journal, rows = Journal(f"day-{name}", arguments), []
    with time_machine.travel(cases.NOW.replace(tzinfo=ZoneInfo(cases.ZONE)), tick=False):
        async with fresh_mind(arguments.model) as mind:
            await run_command(mind, "ask", text="Hello", chat="Earlier", creativity=0, reply_length=16)
            for number, case in chosen:
                rows += (played := await journal.item(str(number), partial(play, mind, case, arguments.data)))
                for row in (
                    played if name.endswith("working") and any(row["faults"] for row in played) else ()
                ):
                    print(f"{number}> {row['text']}\n  {row['calls']} {row['shown'][:160]!r}", flush=True)
                    print(*(f"  ! {fault}\n" for fault in row["faults"]), sep="", end="", flush=True)
    of_reminders = name.startswith("reminders")
    right = sum(not row["faults"] for row in rows)
    report(f"turns right, of {len(rows)}", right, at_least=len(rows) * (0.9 if of_reminders else 0.75))
    report(
        "set a wrong time",
        sum(row["wrong_time"] for row in rows),
        at_most=len(rows) * 0.02 if of_reminders else None,
    )
    report("seconds a turn, median", median(row["seconds"] for row in rows))


if __name__ == "__main__":
    asyncio.run(main())
