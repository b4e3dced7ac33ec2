"""How soon tool, table and document turns are finished, beside a plain agent and an earlier checkout.

The conversations are the everyday benchmark's. Only the working half's turns are printed.
"""

import argparse
import asyncio
import json
import os
import sys
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.everyday import cases
from benchmarks.everyday.__main__ import make_it_morning
from benchmarks.harness import ROOT, Journal, fresh_mind, parse_arguments, report
from benchmarks.turns.player import Row
from mindloft.core.folders import Folders
from mindloft.workspace.policies.opening import everyday_names

_ARMS = ("pasted", "typed", "plain", "earlier")
_HALVES: dict[str, tuple[cases.Half, ...]] = {
    "working": ("working", "knowing"),
    "reporting": ("reporting", "knowing-reporting"),
}
_TARGETS = {("plain", "pasted"): 3, ("plain", "typed"): 5, ("earlier", "pasted"): 2}


class Run:
    def __init__(self, arguments: argparse.Namespace, half: cases.Half) -> None:
        self.arguments, self.half = arguments, half
        self._journal = Journal(f"turns-{half}", arguments)

        def is_wanted(turn: cases.Turn) -> bool:
            return "documents" in turn.tags if half.startswith("knowing") else "no tool" not in turn.tags

        wanted = [conversation for conversation in cases.load(half) if any(map(is_wanted, conversation.turn))]
        self._conversations = wanted[:: int(arguments.every or (24 if arguments.quick else 2))]

    async def arm(self, name: str) -> list[list[Row]]:
        keys = [f"{name} {conversation.name}" for conversation in self._conversations]
        done = sum(key in self._journal.done for key in keys)
        if done < len(keys):
            module, job = await self._job(name, done)
            source = Path(self.arguments.earlier) if name == "earlier" else ROOT
            path = os.pathsep.join([str(source / "desktop"), str(ROOT)])
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-m", module, stdin=pipe, stdout=pipe, env=os.environ | {"PYTHONPATH": path}
            )
            assert process.stdin
            assert process.stdout
            process.stdin.write(json.dumps(job).encode())
            process.stdin.close()
            for key in keys[done:]:
                if not (line := await process.stdout.readline()):
                    raise SystemExit(f"The {name} run ended early.")
                self._journal.keep(key, json.loads(line))
            await process.wait()
        return [self._journal.done[key] for key in keys]

    async def _job(self, name: str, done: int) -> tuple[str, dict[str, Any]]:
        model, data = self.arguments.model, self.arguments.data
        if name == "plain":
            file = str(Folders.from_environment().models / f"{model}.gguf")
            ours = (await self.arm("pasted"))[done:]
            return "benchmarks.turns.plain", {"file": file, "tools": await _tools(), "conversations": ours}
        texts = [[turn.wording(data) for turn in own.turn] for own in self._conversations[done:]]
        job = {"model": model, "half": self.half, "conversations": texts, "is_typing": name == "typed"}
        return "benchmarks.turns.player", job


async def _tools() -> list[dict[str, Any]]:
    """Only those that Mindloft's own model is always shown."""
    async with fresh_mind() as mind:
        tools = await mind.workshop.toolbox.all()
    return [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        for tool in tools
        if tool.name in (*everyday_names(), "ask_table")
    ]


def summarise(arms: dict[str, list[Row]]) -> None:
    kinds = [row["kind"] for row in arms["pasted"]]

    def figures(arm: str, key: str, *wanted: str) -> list[float]:
        rows = zip(arms[arm], kinds, strict=True)
        return [row[key] for row, kind in rows if kind in (wanted or ("tool", "table", "document"))]

    for arm in arms:
        report(
            f"{arm}: median seconds to finish {sum(map(bool, kinds))} turns", median(figures(arm, "seconds"))
        )
        for kind in sorted(set(filter(None, kinds))):
            report(f"  {kinds.count(kind)} {kind} turns", median(figures(arm, "seconds", kind)))
    for (baseline, ours), target in _TARGETS.items():
        if baseline in arms and ours in arms:
            ratio = median(figures(baseline, "seconds")) / median(figures(ours, "seconds"))
            report(f"{ours}, times sooner than {baseline}", ratio, at_least=target)
    for ours in [arm for arm in ("pasted", "typed") if arm in arms]:
        read = float(np.percentile(figures(ours, "read", "tool") or [0], 90))
        report(f"{ours}: tokens read on a tool turn, 90th percentile", read, at_most=100)
        if "document" in kinds:
            shown = median(figures(ours, "shown", "document"))
            report("  seconds to the first thing shown for a document question", shown)
            if "earlier" in arms:
                ratio = median(figures("earlier", "shown", "document")) / shown
                report("  times sooner than earlier", ratio, at_least=8)


async def main() -> None:
    arguments = parse_arguments(
        __doc__,
        half="working, or reporting (the default)",
        earlier="the folder of an earlier checkout",
        arms=f"some of {','.join(_ARMS)}; the first is always run",
        every="take only every so-manyth conversation",
    )
    make_it_morning()
    half = arguments.half or "reporting"
    runs, arms = [Run(arguments, own) for own in _HALVES[half]], {}
    names = arguments.arms.split(",") if arguments.arms else _ARMS[: None if arguments.earlier else -1]
    for name in dict.fromkeys(["pasted", *names]):
        arms[name] = [row for run in runs for rows in await run.arm(name) for row in rows]
        for row in () if half == "reporting" else arms[name]:
            print(name, {key: value for key, value in row.items() if key not in ("passages", "result")})
    summarise(arms)


if __name__ == "__main__":
    asyncio.run(main())
