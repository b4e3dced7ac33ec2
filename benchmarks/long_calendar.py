"""How long "tomorrow" takes in a calendar of 10,000 events, beside one of 1,000. No model is asked."""

import asyncio
import random
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks.harness import fresh_mind, parse_arguments, report, run_command
from mindloft.calendars.files import read_file
from mindloft.calendars.store import LOCAL, Event

_SIZES = (1000, 10_000)
_RUNS = 5


def calendar_of(count: int, seed: int) -> str:
    """Over five years, with a long description each. One in fifty repeats every week without end."""
    rng, lines = random.Random(seed), ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(count):
        day = date.today() + timedelta(rng.randrange(-1460, 365))
        start = f"DTSTART;TZID=Europe/Berlin:{day:%Y%m%d}T{rng.randrange(8, 20):02}0000"
        lines += ["BEGIN:VEVENT", f"UID:{seed}-{number}", f"SUMMARY:Event {number}", start, "DURATION:PT1H"]
        lines += [
            f"DESCRIPTION:{'Notes. ' * 40}",
            *(["RRULE:FREQ=WEEKLY"] if number % 50 == 0 else []),
            "END:VEVENT",
        ]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


async def first_answer(count: int, seed: int, *, as_file: bool) -> float:
    """Each run has other events, so that none has been parsed before."""
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as folder:
        path = Path(folder, "calendar.ics")
        async with fresh_mind() as mind:
            await run_command(mind, "events list", day="tomorrow")
            path.write_text(calendar_of(1, seed) if as_file else calendar_of(count, seed), "utf-8")
            if as_file:
                await run_command(mind, "calendar add", source=str(path))
                path.write_text(calendar_of(count, seed), "utf-8")
            else:
                await mind.diary.calendars.mirror(
                    LOCAL, [Event.of(entry, LOCAL) for entry in read_file(path).entries]
                )
            started = time.perf_counter()
            await run_command(mind, "events list", day="tomorrow")
            return time.perf_counter() - started


async def main() -> None:
    runs = 2 if parse_arguments(__doc__).quick else _RUNS
    for as_file, name in ((True, "a file, read for the first time"), (False, "a stored calendar")):
        seconds = {}
        for count in _SIZES:
            seconds[count] = median(
                [
                    await first_answer(count, 100 * run + count + as_file, as_file=as_file)
                    for run in range(runs)
                ]
            )
            report(f"{name}: seconds with {count:,} events", seconds[count])
        report(f"{name}: ratio", seconds[_SIZES[1]] / seconds[_SIZES[0]], at_most=12)


if __name__ == "__main__":
    asyncio.run(main())
