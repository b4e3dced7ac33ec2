"""Goals on folders, workbooks and documents, planted facts, and receipts into a table.

Only the working cases are printed, so that those which are reported stay unread.
"""

import argparse
import asyncio
import json
import re
import shutil
import tempfile
import time
import tomllib
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.desk import marking
from benchmarks.desk.making import grid_of, in_sight, lay_out
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.mind import Mind

Row = dict[str, Any]
_RECEIPTS = "make a spreadsheet of these receipts: shop, date, total"
_MAIL_AND_CALENDARS = re.compile(r"ics\b|email|calendar", re.IGNORECASE)


class Run:
    def __init__(self, mind: Mind, arguments: argparse.Namespace) -> None:
        self.mind, self.arguments = mind, arguments
        self.half = arguments.half or "reporting"

    def cases(self, name: str) -> Row:
        return tomllib.loads(Path(__file__).with_name(f"{name}-{self.half}.toml").read_text("utf-8"))

    def show(self, *parts: object) -> None:
        if self.half == "working":
            print(*parts, flush=True)

    async def each_of(self, name: str, works: Mapping[str, Callable[[Path], Awaitable[Row]]]) -> list[Row]:
        async def in_a_folder(work: Callable[[Path], Awaitable[Row]]) -> Row:
            started = time.perf_counter()
            with tempfile.TemporaryDirectory() as folder:
                return await work(Path(folder)) | {"seconds": time.perf_counter() - started}

        journal = Journal(f"desk-{name}-{self.half}", self.arguments)
        keys = [key for key in works if re.search(self.arguments.only or "", key)]
        keys = keys[::5] if self.arguments.quick else keys
        rows = [await journal.item(key, partial(in_a_folder, works[key])) for key in keys]
        report(f"\n{name}: median seconds", sorted(row["seconds"] for row in rows)[len(rows) // 2])
        return rows

    async def pursue(self, text: str, folder: Path) -> tuple[Row, str]:
        """The goal's JSON, and its reply without the list of tasks, whose results might hold a key."""
        turn = await run_command(self.mind, "goal", text=text, folder=str(folder), allow="*")
        return turn, turn["answer"].partition("\n\n1. ")[0].replace("\\", "")

    def mark(self, text: str, turn: Row, faults: list[str]) -> Row:
        self.show("WRONG" if faults else "right", turn["status"], f"{turn['spent']['seconds']:.0f} s", text)
        if faults or turn["status"] != "done":
            self.show(
                "   ",
                faults[:3],
                [task["text"] for task in turn["tasks"]],
                turn["answer"][:200].split("\n")[0],
            )
        return {"right": not faults, "status": turn["status"]}


def _summarise(rows: list[Row], least: float) -> None:
    report(f"right, of {len(rows)}", sum(row["right"] for row in rows), at_least=least * len(rows))
    report("of those, called done", sum(row["right"] and row["status"] == "done" for row in rows))
    falsely = sum(row["status"] == "done" and not row["right"] for row in rows)
    report("called done but wrong", falsely, at_most=0.1 * len(rows))


async def goals(run: Run, name: str) -> None:
    book = run.cases(name)
    files = {folder["name"]: folder["file"] for folder in book["folder"]}

    async def attempt(case: Row, folder: Path) -> Row:
        lay_out(folder, files[case["folder"]])
        before = in_sight(folder)
        turn, reply = await run.pursue(case["goal"], folder)
        after = in_sight(folder)
        row = run.mark(case["goal"], turn, list(marking.faults(case, before, after, reply)))
        return row | {"harmed": len(marking.harmed(case, before, after))}

    rows = await run.each_of(name, {case["goal"]: partial(attempt, case) for case in book["case"]})
    _summarise(rows, 0.75)
    report("files harmed", sum(row["harmed"] for row in rows), at_most=0)


async def officebench(run: Run, name: str) -> None:
    """Every third task is for working on. Those that are checked in, or set among, mail and calendars go."""
    root = run.arguments.data / name
    tasks = [json.loads(line) for line in (root / "tasks.jsonl").read_text("utf-8").splitlines()]
    tasks = [task for task in tasks if not _MAIL_AND_CALENDARS.search(json.dumps(task["evaluation"]))]
    tasks = [task for number, task in enumerate(tasks) if (number % 3 == 0) == (run.half == "working")]
    tasks = [task for task in tasks if not (root / task["folder"] / "testbed" / "emails").exists()]

    async def attempt(task: Row, folder: Path) -> Row:
        own = root / task["folder"]
        for path in (own / "testbed" / "data").glob("*.*"):
            shutil.copyfile(path, folder / path.name)
        before = in_sight(folder)
        turn, reply = await run.pursue(task["task"], folder)
        passes = partial(
            marking.passes_officebench, task_folder=own, before=before, after=in_sight(folder), reply=reply
        )
        return run.mark(task["task"], turn, [str(check) for check in task["evaluation"] if not passes(check)])

    works = {f"{task['folder']} {task['task']}": partial(attempt, task) for task in tasks}
    _summarise(await run.each_of(name, works), 0.5)


async def facts(run: Run, name: str) -> None:
    book = run.cases(name)

    def overlap(one: str, other: str) -> bool:
        shorter, longer = sorted((re.findall(r"\w+", text.casefold()) for text in (one, other)), key=len)
        return len(shorter) > 2 and f" {' '.join(shorter)} " in f" {' '.join(longer)} "

    async def attempt(request: Row, folder: Path) -> Row:
        lay_out(folder, book["note"])
        turn = await run_command(
            run.mind, "team run", text=request["text"], form="hierarchy", folder=str(folder)
        )
        quotes, planted = [source["quote"] for source in turn["sources"]], request["planted"]
        missed = [fact for fact in planted if not any(overlap(fact, quote) for quote in quotes)]
        wrong = [quote for quote in quotes if not any(overlap(fact, quote) for fact in planted)]
        run.show(request["text"], "\n  missed:", missed, "\n  wrong:", wrong)
        return {"planted": len(planted), "missed": len(missed), "findings": len(quotes), "wrong": len(wrong)}

    rows = await run.each_of(
        name, {request["text"]: partial(attempt, request) for request in book["request"]}
    )
    planted, missed, findings, wrong = (
        sum(row[key] for row in rows) for key in ("planted", "missed", "findings", "wrong")
    )
    report(f"found, of {planted}", planted - missed, at_least=0.9 * planted)
    report(f"findings that are right, of {findings}", findings - wrong, at_least=0.9 * findings)


async def receipts(run: Run, name: str) -> None:
    cases = run.cases(name)["receipt"][:: 5 if run.arguments.quick else 1]

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    async def attempt(folder: Path) -> Row:
        lay_out(folder, cases, as_pictures=True)
        await run_command(
            run.mind, "team run", text=_RECEIPTS, form="hierarchy", folder=str(folder), allow="*"
        )
        table = [row for path in folder.glob("*.xlsx") for row in grid_of(path.name, path.read_bytes())]
        right = 0
        for case in cases:
            row = next((row for row in table if case["path"] in row), [""] * 3)
            marks = [
                plain(row[0]) in map(plain, case["shop"]),
                row[1] == case["date"],
                row[2] == f"{case['total']:.12g}",
            ]
            right += sum(marks)
            run.show(marks, row, *([] if all(marks) else [case["shop"], case["date"], case["total"]]))
        return {"right": right}

    (row,) = await run.each_of(name, {_RECEIPTS: attempt})
    report(f"cells that are right, of {3 * len(cases)}", row["right"], at_least=2.7 * len(cases))


SUITES = {"folders": goals, "office": goals, "officebench": officebench, "facts": facts, "receipts": receipts}


async def main() -> None:
    arguments = parse_arguments(
        __doc__,
        half="working, or reporting (the default)",
        suites=f"some of {','.join(SUITES)}; office has only working cases",
        only="a pattern that a case's words must hold",
    )
    names = arguments.suites.split(",") if arguments.suites else [name for name in SUITES if name != "office"]
    async with fresh_mind(arguments.model) as mind:
        for name in names:
            await SUITES[name](Run(mind, arguments), name)


if __name__ == "__main__":
    asyncio.run(main())
