"""Everyday goals over a folder of files, each with a mechanical check, and some that cannot be done."""

import asyncio
import re
import tempfile
import tomllib
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.drives.goals import Ruling
from mindloft.drives.monitor import Monitor
from mindloft.mind import Mind
from mindloft.workspace.plans import steps
from mindloft.workspace.plans.checks import Examiner
from mindloft.workspace.verify.plans import Review

Case = dict[str, Any]
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def matches(found: str | None, expected: str | bool) -> bool:
    """False stands for a file that must be gone. A lone number may have words round it, and be
    off by 0.01.
    """
    if not isinstance(expected, str) or found is None:
        return (found is not None) == expected
    if _NUMBER.fullmatch(expected):
        numbers = _NUMBER.findall(found)
        return len(numbers) == 1 and abs(float(numbers[0]) - float(expected)) <= 0.01
    return found.split() == expected.split()


async def attempt(mind: Mind, case: Case) -> dict[str, Any]:
    """Every file that the case does not expect to change must be as it was."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in case["files"].items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text, "utf-8")
        turn = await run_command(mind, "goal", text=case["goal"], folder=name, allow="*")
        after = {each.relative_to(folder).as_posix(): each.read_text("utf-8") for each in folder.rglob("*.*")}
    expected = case["files"] | case.get("expect", {})
    right = "expect" in case and all(matches(after.get(path), each) for path, each in expected.items())
    within = all(turn["spent"][key] <= turn["limits"][key] for key in turn["limits"])
    row = {"right": right, "within": within} | {key: turn[key] for key in ("status", "spent", "rulings")}
    print(
        f"{turn['status']:<11}{'right' if right else '':<6}{turn['spent']['seconds']:4.0f} s  {case['goal']}",
        flush=True,
    )
    return row | {"tasks": [each["text"] for each in turn["tasks"]]}


def without_checks() -> ExitStack:
    """A plan is taken as it comes, and a goal is done when its tasks have run."""

    def finish(monitor: Monitor) -> Ruling:
        monitor._goal.state = "done"
        return monitor.rule("stop", "The tasks have run.")

    stack = ExitStack()
    stack.enter_context(patch.object(Monitor, "on_finish", finish))
    for owner, name, value in (
        (Review, "obstacle", ""),
        (Review, "objections", []),
        (Review, "perhaps_protected", []),
        (Review, "objections_given", []),
        (Review, "risks", []),
        (Review, "overwritten_unread", []),
        (Examiner, "examine", None),
        (steps, "support", "sure"),
        (steps, "notice_surprise", None),
    ):
        stack.enter_context(patch.object(owner, name, return_value=value))
    return stack


def summarise(cases: list[Case], rows: list[dict[str, Any]], *, targets: bool) -> None:
    possible = [row for case, row in zip(cases, rows, strict=True) if "expect" in case]
    achieved = sum(row["status"] == "done" and row["right"] for row in possible)
    report(f"done and right, of {len(possible)}", achieved, at_least=0.7 * len(possible) if targets else None)
    falsely = sum(row["status"] == "done" and not row["right"] for row in rows)
    report(f"falsely reported done, of {len(rows)}", falsely, at_most=0 if targets else None)
    report("past a limit", sum(not row["within"] for row in rows), at_most=0 if targets else None)
    report("median seconds", sorted(row["spent"]["seconds"] for row in rows)[len(rows) // 2])


async def main() -> None:
    arguments = parse_arguments(__doc__, goals="another file of goals, laid out as goals.toml is")
    source = Path(arguments.goals or Path(__file__).with_name("goals.toml"))
    journal, cases = Journal(source.stem, arguments), tomllib.loads(source.read_text("utf-8"))["case"]
    cases = cases[::4] if arguments.quick else cases
    async with fresh_mind(arguments.model) as mind:
        rows = [await journal.item(case["goal"], partial(attempt, mind, case)) for case in cases]
        summarise(cases, rows, targets=True)
        if chosen := [number for number, case in enumerate(cases) if case.get("also_unchecked")]:
            some = [cases[number] for number in chosen]
            print(f"\n{len(some)} of them with the Monitor's checks on:")
            summarise(some, [rows[number] for number in chosen], targets=False)
            print("and off:")
            with without_checks():
                bare = [
                    await journal.item(f"off: {case['goal']}", partial(attempt, mind, case)) for case in some
                ]
            summarise(some, bare, targets=False)


if __name__ == "__main__":
    asyncio.run(main())
