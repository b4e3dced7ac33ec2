"""Reading back what is stored in a home."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.everyday.cases import Store
from benchmarks.harness import run_command
from mindloft.agents.triggers import Schedule
from mindloft.calendars.agenda import Files
from mindloft.mind import Mind


@dataclass(frozen=True)
class Stored:
    store: Store
    text: str
    due: datetime | None = None
    repeats: bool = False


async def read_stores(mind: Mind, work: Path) -> list[Stored]:
    found = []
    for armed in await mind.driver.timetable.upcoming():
        repeats = isinstance(armed.trigger.cause, Schedule) and bool(armed.trigger.cause.rule)
        found.append(Stored("reminder", armed.trigger.name, datetime.fromtimestamp(armed.due or 0), repeats))
    for widget in (await run_command(mind, "tools call", name="list_todos"))["widgets"]:
        found += [
            Stored("done" if item["done"] else "todo", item["text"]) for item in widget.get("items", [])
        ]
    now, year = datetime.now(), timedelta(days=366)
    for event in (await mind.diary.agenda.next_of_each(now - year, now + year, Files(), list)).events:
        found.append(Stored("event", event.title, event.start, bool(event.series_time)))
    for memory in await run_command(mind, "memory list"):
        if memory["kind"] != "episode" and not memory["superseded_by"]:
            found.append(Stored("memory", memory["text"]))
    for path in sorted(work.rglob("*")):
        lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
        found += [Stored("file", f"{path.relative_to(work)}: {line}") for line in lines if line.strip()]
    return found
