"""The reader of times, on the Recognizers-Text cases that a reminder or an event could need.

The even lines are for working on, and print their misses. The odd ones are only ever run to report.
"""

import asyncio
import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import time_machine

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.core.errors import MindloftError
from mindloft.core.language import NAMES, speaking
from mindloft.core.tools import RunContext
from mindloft.mind import Mind
from mindloft.times import moments
from mindloft.times.days import days_of
from mindloft.times.form import Form
from mindloft.times.repeats import series_of

Case = dict[str, Any]
Value = dict[str, str]
_CODES = {name: code for code, name in NAMES.items()}
_YEARS_AHEAD = timedelta(days=3 * 366)
_PERIODS = {
    "PT1H": ("hour", 1),
    "P1D": ("day", 1),
    "P1W": ("week", 1),
    "P1M": ("month", 1),
    "P1Y": ("year", 1),
}
_PERIODS |= {
    "P2D": ("day", 2),
    "P2W": ("week", 2),
    "P3W": ("week", 3),
    "P0.5Y": ("month", 6),
    "P3M": ("month", 3),
}


def usable_values(case: Case) -> list[Value]:
    """One definite time that is to come within three years, a repeat, or a length of up to a day."""
    if len(case["results"]) != 1 or not case["now"]:
        return []
    now = datetime.fromisoformat(case["now"][:19])
    return [value for value in case["results"][0]["values"] or [] if _is_usable(value, now)]


def _is_usable(value: Value, now: datetime) -> bool:
    kind = value["type"]
    if value.get("Mod", "approx") != "approx" or "PRESENT_REF" in value.get("timex", ""):
        return False
    if kind == "set":
        return True
    first = value.get("value") or value.get("start") or ""
    if not first[:1].isdigit() or (kind.endswith("range") and "end" not in value):
        return False
    if kind == "duration":
        return float(first) < 86_400
    if kind in ("time", "timerange"):
        return True
    start = datetime.fromisoformat(first)
    if kind == "daterange" and datetime.fromisoformat(value["end"]) - start > timedelta(31):
        return False
    return (now if kind == "datetime" else moments.midnight(now.date())) <= start < now + _YEARS_AHEAD


def agrees(form: Form, value: Value, now: datetime) -> bool:
    kind = value["type"]
    if kind == "set":
        return bool(form.every) and _repeats_so(form, value["timex"], now)
    if kind == "duration":
        span = form.length or form.shift
        return bool(span and not span.has_days and span.seconds == round(float(value["value"])))
    if form.every:
        return False
    if kind == "date":
        return not form.has_clock and {str(day) for day in days_of(form, now.date())} == {value["value"]}
    if kind == "daterange":  # Its end is the last day, or the day after.
        first, last = days_of(form, now.date())
        return str(first) == value["start"] and value["end"] in (str(last), str(last + timedelta(1)))
    start = moments.start_of(form, now)
    written = "%H:%M:%S" if kind in ("time", "timerange") else "%Y-%m-%d %H:%M:%S"
    if kind in ("time", "datetime"):
        return (form.has_clock or bool(form.shift)) and start.strftime(written) == value["value"]
    if end := moments.end_of(form, start, now):
        return (start.strftime(written), end.strftime(written)) == (value["start"], value["end"])
    # For "tomorrow evening" or "within 2 hours", a reminder has to fall inside.
    is_a_range = value["timex"].startswith("(") and not (form.shift or form.reach)
    return not is_a_range and value["start"] <= start.strftime(written) <= value["end"]


def _repeats_so(form: Form, timex: str, now: datetime) -> bool:
    start, repeat = series_of(form, now, moments.REMINDING)
    if timex.startswith("P"):
        return _PERIODS.get(timex) == (repeat.every, repeat.interval)
    day, _, clock = timex.partition("T")
    if clock[:1].isdigit() and not f"{start:%H:%M}".startswith(clock) and clock != f"{start.hour % 12:02}":
        return False
    if day.startswith("XXXX-WXX-"):
        return repeat.every == "week" and repeat.weekdays == (
            int(day[9:10] if day[9:10].isdigit() else 0) - 1,
        )
    return repeat.every == "day" if not day else day.endswith(f"{start.day:02}")


async def judge(mind: Mind, case: Case) -> str:
    """``right``; ``asked``, where it would ask the user; or ``wrong``, with what it read."""
    now = datetime.fromisoformat(case["now"][:19])
    with time_machine.travel(now.replace(tzinfo=UTC), tick=False), speaking(_CODES[case["language"]]):
        try:
            form = await mind.times.read(case["results"][0]["text"], RunContext(""))
            is_right = any(agrees(form, value, now) for value in usable_values(case))
        except MindloftError:
            return "asked"
    blank = vars(Form())
    return (
        "right"
        if is_right
        else f"wrong { {name: own for name, own in vars(form).items() if own != blank[name]} }"
    )


async def main() -> None:
    arguments = parse_arguments(
        __doc__, half="working or reporting", language="only this one, such as English"
    )
    is_reporting = arguments.half == "reporting"
    lines = (arguments.data / "times" / "cases.jsonl").read_text("utf-8").splitlines()
    cases = {number: json.loads(lines[number]) for number in range(int(is_reporting), len(lines), 2)}
    usable = [
        n
        for n, case in cases.items()
        if usable_values(case) and arguments.language in (None, case["language"])
    ]
    journal, outcomes = Journal(f"times-{arguments.half or 'working'}", arguments), defaultdict(list)
    async with fresh_mind(arguments.model) as mind:
        for number in usable[:: 3 if arguments.quick else 1]:
            case = cases[number]
            outcome = await journal.item(str(number), partial(judge, mind, case))
            for group in {case["language"], "English" if case["language"] == "English" else "the other five"}:
                outcomes[group].append(outcome.split()[0])
            if outcome != "right" and not is_reporting:
                gold = usable_values(case)[-1]
                print(
                    f"{case['results'][0]['text']} (at {case['now']}; {gold['timex']}): {outcome}", flush=True
                )
    for group, found in sorted(outcomes.items()):
        target = {"English": 0.9, "the other five": 0.8}.get(group)
        report(
            f"{group}: right, of {len(found)}", found.count("right"), at_least=target and target * len(found)
        )
        report("  asked instead", found.count("asked"))


if __name__ == "__main__":
    asyncio.run(main())
