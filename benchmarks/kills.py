"""100 kills at seeded, random moments in file edits, forgetting, backups, restores and moves.

Each kill gets a copy of one data folder, and a process that runs real commands on it. The folder is then
opened as at any start, and checked against the commands that had been acknowledged.
"""

import asyncio
import json
import multiprocessing
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from benchmarks.harness import Journal, parse_arguments, report, run_command
from mindloft import cli
from mindloft.cli.opening import claiming
from mindloft.core.errors import MindloftError
from mindloft.core.folders import Folders
from mindloft.mind import open_mind
from mindloft.store.archive import restore
from mindloft.store.backups import list_backups
from mindloft.store.opening import check

_SECRETS = ("marzipan", "zeppelin")
_ARCHIVED = {f"Shelf {number} holds a kite" for number in range(100)}
_CURRENT = _ARCHIVED | {f"My locker word is {secret}" for secret in _SECRETS}
_NOTES = b"Caf\xc3\xa9 list\r\n" + b"a line that must stay\r\n" * 20_000
_STEPS = 3
_WORKERS_EXIT_WITHIN_S = 30
_PRELOADED = [
    "__main__",
    "mindloft.cli.running",
    "mindloft.specialists.workshop",
    "mindloft.memory.forgetting",
]


@dataclass(frozen=True)
class Stage:
    root: Path
    secret_ids: tuple[str, ...]

    @property
    def folders(self) -> Folders:
        return Folders(self.root / "home", Folders.from_environment().models)

    @property
    def notes(self) -> Path:
        return self.root / "work" / "notes.txt"

    def holding(self, word: str) -> list[Path]:
        return [
            path for path in self.root.rglob("*") if path.is_file() and word.encode() in path.read_bytes()
        ]


async def start(folders: Folders) -> dict[str, str]:
    """Open the data folder as any command does, and return the id of each memory by its text."""
    with claiming(folders := folders.followed()):
        async with open_mind(folders) as mind:
            return {memory["text"]: memory["id"] for memory in await run_command(mind, "memory list")}


def edits(stage: Stage) -> list[list[str]]:
    calls = [json.dumps({"path": str(stage.notes), "content": f"added {step}"}) for step in range(_STEPS)]
    return [["tools", "call", "append_file", call, "--folder", str(stage.notes.parent)] for call in calls]


async def edits_hold(stage: Stage, acknowledged: int) -> bool:
    content = stage.notes.read_bytes()
    added = [line.decode() for line in content.removeprefix(_NOTES).splitlines()]
    possible = [[f"added {step}" for step in range(count)] for count in (acknowledged, acknowledged + 1)]
    async with open_mind(stage.folders) as mind:
        for _ in added:
            await run_command(mind, "tools call", name="undo_file_change", folder=str(stage.notes.parent))
    return (
        added in possible
        and stage.notes.read_bytes() == _NOTES
        and set(await start(stage.folders)) == _CURRENT
    )


def forgetting(stage: Stage) -> list[list[str]]:
    return [["memory", "forget", key] for key in stage.secret_ids]


async def forgetting_holds(stage: Stage, acknowledged: int) -> bool:
    """A fact is either still remembered or nowhere at all."""
    memories = set(await start(stage.folders))
    gone = [secret for secret in _SECRETS if f"My locker word is {secret}" not in memories]
    possible = [list(_SECRETS[:count]) for count in (acknowledged, acknowledged + 1)]
    return memories >= _ARCHIVED and gone in possible and not any(map(stage.holding, gone))


def backups(stage: Stage) -> list[list[str]]:
    return [["backup", "create", str(stage.root / f"new-{step}.mindloft")] for step in range(_STEPS)]


async def backups_hold(stage: Stage, acknowledged: int) -> bool:
    archives = list(stage.root.glob("new-*.mindloft"))
    places = [Folders(archive.with_suffix(""), stage.folders.models) for archive in archives]
    for archive, folders in zip(archives, places, strict=True):
        restore(folders, archive)
    found = [set(await start(folders)) for folders in (stage.folders, *places)]
    return len(archives) >= acknowledged and all(memories == _CURRENT for memories in found)


def restoring(stage: Stage) -> list[list[str]]:
    return [["backup", "restore", str(stage.root / "old.mindloft")]]


async def restoring_holds(stage: Stage, acknowledged: int) -> bool:
    memories = set(await start(stage.folders))
    if memories == _CURRENT:
        return not acknowledged
    set_aside = list(stage.folders.home.glob("backups/*before-restoring.db"))
    if memories != _ARCHIVED or not set_aside:
        return False
    restore(stage.folders, set_aside[0])
    return set(await start(stage.folders)) == _CURRENT


def moves(stage: Stage) -> list[list[str]]:
    return [["data", "move", str(stage.root / place)] for place in ("first", "second", "home")]


async def moves_hold(stage: Stage, acknowledged: int) -> bool:
    places = ("home", "first", "second", "home")[acknowledged : acknowledged + 2]
    folders = stage.folders.followed()
    one_copy = list(stage.root.rglob("mindloft.db")) == [folders.database]
    return folders.home.name in places and one_copy and set(await start(folders)) == _CURRENT


Commands = Callable[[Stage], list[list[str]]]
Holds = Callable[[Stage, int], Awaitable[bool]]
WORK: dict[str, tuple[Commands, Holds]] = {
    "file edits": (edits, edits_hold),
    "forgetting": (forgetting, forgetting_holds),
    "backup": (backups, backups_hold),
    "restore": (restoring, restoring_holds),
    "move": (moves, moves_hold),
}


async def prepare(root: Path) -> Stage:
    """Memories, their index, a backup that holds them, an older archive, and a file to edit."""
    stage = Stage(root, ())
    stage.notes.parent.mkdir(parents=True)
    stage.notes.write_bytes(_NOTES)
    async with open_mind(stage.folders) as mind:
        for text in sorted(_ARCHIVED):
            await run_command(mind, "memory add", text=text)
        await mind.back_up_to(root / "old.mindloft")
        added = [await run_command(mind, "memory add", text=text) for text in sorted(_CURRENT - _ARCHIVED)]
        await run_command(mind, "memory search", text="locker")
    return Stage(root, tuple(memory["id"] for memory in added))


def victim(home: Path, commands: list[list[str]], pipe: Connection) -> None:
    sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 - it lasts as long as the process
    pipe.send("started")
    for command in commands:
        pipe.send(cli.main(["--home", str(home), *command]))
    pipe.recv()  # Wait to be killed.


def run_and_kill(
    stage: Stage, commands: list[list[str]], delay: float | None
) -> tuple[list[int], float, int]:
    """Returns the exit statuses that were acknowledged, the seconds run, and how many processes were left."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    ours, theirs = context.Pipe()
    process = context.Process(target=victim, args=(stage.folders.home, commands, theirs))
    process.start()
    ours.recv()
    started, statuses = time.monotonic(), []
    if delay is None:
        statuses = [ours.recv() for _ in commands]
    time.sleep(delay or 0)
    frozen = psutil.Process(process.pid)
    frozen.suspend()  # So that it starts no other process while they are listed.
    seconds, workers = time.monotonic() - started, frozen.children(recursive=True)
    frozen.kill()
    process.join()
    while ours.poll():
        statuses.append(ours.recv())
    deadline = time.monotonic() + _WORKERS_EXIT_WITHIN_S
    while (left := sum(map(lives, workers))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return statuses, seconds, left


def lives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


async def trial(template: Stage, work: str, delay: float | None) -> dict[str, float]:
    """With no ``delay`` the commands run to their end, which shows how long they take."""
    make_commands, holds = WORK[work]
    with tempfile.TemporaryDirectory(prefix="mindloft-kills-") as folder:
        stage = Stage(Path(folder).resolve() / "stage", template.secret_ids)
        shutil.copytree(template.root, stage.root)
        commands = make_commands(stage)
        statuses, seconds, left = run_and_kill(stage, commands, delay)
        try:
            await start(stage.folders)
            strays = [*stage.root.rglob("*.partial"), *stage.root.rglob(".mindloft-*")]
            database = stage.folders.followed().database
            for path in (database, *(backup.path for backup in list_backups(database))):
                check(path, thoroughly=True)
            whole = not any(statuses) and await holds(stage, len(statuses))
        except (MindloftError, RuntimeError) as error:
            print(error, flush=True)
            whole, strays = False, []
    if not whole or left or strays:
        print(f"{work}, killed at {seconds:.3f} s: whole: {whole}; left: {left}, {strays}", flush=True)
    cut_short = len(statuses) < len(commands)
    return {
        "seconds": seconds,
        "cut short": cut_short,
        "lost": not whole,
        "left": left,
        "strays": len(strays),
    }


async def main() -> None:
    arguments = parse_arguments(
        __doc__, seed="by default 1", kills="how many; by default 100, or 20 with --quick"
    )
    count, seed = int(arguments.kills or (20 if arguments.quick else 100)), int(arguments.seed or 1)
    journal, chance = Journal("kills", arguments), random.Random(seed)
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="mindloft-kills-") as folder:
        template = await prepare(Path(folder).resolve())
        unbroken = {work: await trial(template, work, None) for work in WORK}
        for number in range(count):
            work = list(WORK)[number % len(WORK)]
            delay = chance.random() * unbroken[work]["seconds"]
            totals.update(await journal.item(f"{seed} {number}", partial(trial, template, work, delay)))
    report("kills", count)
    report("  that cut a command short", totals["cut short"])
    report("runs that failed with no kill", sum(run["lost"] for run in unbroken.values()), at_most=0)
    report("kills that lost or kept the wrong thing", totals["lost"], at_most=0)
    report("processes left", totals["left"], at_most=0)
    report("half-written files left after the next start", totals["strays"], at_most=0)


if __name__ == "__main__":
    asyncio.run(main())
