"""What every benchmark shares: its arguments, a throwaway data folder, and results that survive a restart."""

import argparse
import json
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from mindloft.cli.commands import COMMANDS
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.mind import Mind, open_mind

ROOT = Path(__file__).resolve().parents[1]


def parse_arguments(description: str | None, **more: str) -> argparse.Namespace:
    """``more`` gives a benchmark's own options, each with its help."""
    parser = argparse.ArgumentParser(description=description)
    for name, words in more.items():
        parser.add_argument(f"--{name}", help=words)
    parser.add_argument("--quick", action="store_true", help="a smaller run, of ten minutes or less")
    parser.add_argument("--resume", action="store_true", help="keep the results of an interrupted run")
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data", help="the evaluation data"
    )
    parser.add_argument("--model", default=os.environ.get("MINDLOFT_MODEL", "smollm3-3b"))
    return parser.parse_args()


class Journal:
    """Each finished item is written down at once, in the user's cache, so that ``--resume`` can skip it."""

    def __init__(self, name: str, arguments: argparse.Namespace) -> None:
        folder = platformdirs.user_cache_path("mindloft", False) / "benchmarks"
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{name}{'-quick' * arguments.quick}.jsonl"
        if not arguments.resume:
            self._path.unlink(missing_ok=True)
        self._path.touch()
        self.done: dict[str, Any] = dict(json.loads(line) for line in self._path.read_text().splitlines())

    async def item(self, key: str, measure: Callable[[], Awaitable[Any]]) -> Any:
        if key not in self.done:
            self.keep(key, await measure())
        return self.done[key]

    def keep(self, key: str, result: Any) -> None:
        self.done[key] = result
        with self._path.open("a") as file:
            print(json.dumps([key, result]), file=file)


@asynccontextmanager
async def fresh_mind(model: str | None = None) -> AsyncIterator[Mind]:
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as home:
        async with open_mind(Folders(Path(home), Folders.from_environment().models)) as mind:
            if model:
                mind.pool.override(await mind.pool.resolve(model))
            yield mind


def report(name: str, value: float, *, at_least: float | None = None, at_most: float | None = None) -> None:
    verdict = ""
    if at_least is not None:
        verdict = f"  (target {at_least:g} or more: {'met' if value >= at_least else 'MISSED'})"
    if at_most is not None:
        verdict = f"  (target {at_most:g} or less: {'met' if value <= at_most else 'MISSED'})"
    print(f"{name}: {value:.3f}".rstrip("0").rstrip(".") + verdict, flush=True)


async def run_command(mind: Mind, name: str, /, **values: object) -> Any:
    """Run a command as the command line would, and return its JSON."""
    outcome = await COMMANDS[name].execute(mind, values, ignore)
    if outcome.error:
        raise RuntimeError(f"{name}: {outcome.error}")
    return msgspec.json.decode(msgspec.json.encode(outcome.data))
