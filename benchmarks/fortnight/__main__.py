"""Documents, remarks, events and headlines arrive for a fortnight, and an agent looks at them each morning.

The user accepts a suggestion that is of a planted thing, and dismisses any other.
"""

import asyncio
import tempfile
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from xml.sax.saxutils import escape

import time_machine
from msgspec.structs import replace

from benchmarks.fortnight import cases
from benchmarks.harness import fresh_mind, parse_arguments, report, run_command
from mindloft.calendars.editing import Details, new_event
from mindloft.calendars.store import LOCAL
from mindloft.chats.records import new_id
from mindloft.core.events import ignore
from mindloft.initiative.suggestions import Suggestion
from mindloft.mind import Mind
from mindloft.specialists.builtin.web import WEB, WebOptions
from mindloft.times.moments import midnight


def is_of(suggestion: Suggestion, planted: cases.Planted) -> bool:
    words = f"{suggestion.text} {suggestion.quote} {suggestion.source}".casefold()
    has_marks = all(any(one.casefold() in words for one in mark.split("|")) for mark in planted.marks)
    due = [call.arguments.get("due") for call in suggestion.calls]
    return has_marks and (not planted.due or planted.due.isoformat() in due)


async def serve_feed(headlines: Sequence[str]) -> asyncio.Server:
    """On loopback, with the newest first."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        items = "".join(f"<item><title>{escape(title)}</title></item>" for title in reversed(headlines))
        feed = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + feed.encode())
        await writer.drain()
        writer.close()

    return await asyncio.start_server(answer, "127.0.0.1")


async def deliver(mind: Mind, arrival: cases.Arrival, folder: Path, headlines: list[str]) -> None:
    if arrival.kind == "document":
        (folder / arrival.name).write_text(arrival.text, "utf-8")
        await run_command(mind, "docs add", path=[str(folder / arrival.name)])
    elif arrival.kind == "memory":
        await run_command(mind, "memory add", text=arrival.text)
    elif arrival.kind == "headline":
        headlines.append(arrival.text)
    elif arrival.at:
        end = arrival.until or arrival.at + timedelta(hours=1)
        all_day = arrival.at.time() == end.time() == datetime.min.time()
        ical = new_event(Details(arrival.text, arrival.at, end, all_day))
        await mind.diary.calendars.write(new_id(), LOCAL, "", ical)


async def look(
    mind: Mind, planted: Sequence[cases.Planted], found: set[str], useless: list[Suggestion]
) -> None:
    """A second suggestion of one thing is useless too."""
    await mind.initiative.look(await mind.agents.find(), ignore)
    while shown := await mind.initiative.suggestions.shown():
        if thing := next((one for one in planted if one.name not in found and is_of(shown[0], one)), None):
            found.add(thing.name)
            await mind.initiative.accept(shown[0])
        else:
            useless.append(shown[0])
            await mind.initiative.dismiss(shown[0])


async def main() -> None:
    arguments = parse_arguments(__doc__, half="working, which prints its misses, or reporting")
    fortnight, headlines = cases.load(arguments.half or "working"), list[str]()
    found, useless, seconds = set[str](), list[Suggestion](), []
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as folder:
        async with fresh_mind(arguments.model) as mind, await serve_feed(headlines) as server:
            feeds = (f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/feed",)
            await mind.settings.put(WEB, WebOptions(enabled=True))
            await mind.agents.save(
                replace(await mind.agents.find(), drives=fortnight.drives, feeds=feeds, notices=True)
            )
            for day in range(cases.DAYS):
                with time_machine.travel(
                    midnight(cases.FIRST_DAY).astimezone() + timedelta(days=day, hours=7)
                ):
                    for arrival in (arrival for arrival in fortnight.arrival if arrival.day == day):
                        await deliver(mind, arrival, Path(folder), headlines)
                    started = time.perf_counter()
                    await look(mind, fortnight.planted, found, useless)
                    seconds.append(time.perf_counter() - started)
    if arguments.half != "reporting":
        print(*(f"missed: {thing.name}" for thing in fortnight.planted if thing.name not in found), sep="\n")
        print(*(f"useless: {one.text} ({one.quote})" for one in useless), sep="\n")
    report(f"suggested, of {len(fortnight.planted)}", len(found), at_least=len(fortnight.planted) * 0.8)
    report("useless suggestions", len(useless), at_most=3)
    report("seconds of looking on the busiest day", max(seconds))


if __name__ == "__main__":
    asyncio.run(main())
