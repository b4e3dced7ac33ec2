"""Setting up the home that every conversation starts from."""

import shutil
import tomllib
from datetime import date, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from benchmarks.everyday.cases import Half
from benchmarks.harness import run_command
from mindloft.mind import Mind


def home_of(half: Half) -> Path:
    return Path(__file__).with_name(f"{half}-home" if half.startswith("knowing") else "home")


async def furnish(mind: Mind, home: Path, folder: Path) -> None:
    """The user's own files go into ``folder``, and the first agent is granted ``work`` in it."""
    contents = tomllib.loads((home / "home.toml").read_text("utf-8"))
    shutil.copytree(home / "library", folder / "library")
    await run_command(mind, "docs add", path=[str(path) for path in sorted((folder / "library").iterdir())])
    await run_command(mind, "tools folder", path=str(fresh_work(home, folder)))
    await run_command(mind, "tools call", name="add_todo", arguments={"items": contents["todos"]})
    for text, when in contents["reminders"].items():
        await run_command(mind, "tools call", name="set_reminder", arguments={"text": text, "when": when})
    for text in contents["memories"]:
        await run_command(mind, "memory add", text=text)
    await run_command(mind, "memory search", text="index them now")

    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number, event in enumerate(contents["events"]):
        start = datetime.combine(date.today() + timedelta(days=event["days"]), event["time"])
        lines += ["BEGIN:VEVENT", f"UID:{number}", f"SUMMARY:{event['title']}"]
        lines += [f"DTSTART:{start:%Y%m%dT%H%M%S}", "DURATION:PT1H", "END:VEVENT"]
    calendar = folder / "calendar.ics"
    calendar.write_text("\r\n".join([*lines, "END:VCALENDAR", ""]), "utf-8", newline="")
    consent = contents.get("remembering", "ask")
    await mind.agents.save(replace(await mind.agents.find(), calendars=(str(calendar),), remembering=consent))


def fresh_work(home: Path, folder: Path) -> Path:
    work = folder / "work"
    shutil.rmtree(work, ignore_errors=True)
    return Path(shutil.copytree(home / "work", work))
