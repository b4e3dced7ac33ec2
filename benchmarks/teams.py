"""A pair on five tasks. benchmarks/desk has the hierarchy on files."""

import asyncio
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.goals import matches
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command

_PAIRED = (
    ("Sort the lines of names.txt and save them as sorted.txt.", "sorted.txt", "Ada\nBo\nCy"),
    ("Add up the cost column of bills.csv and write the total to total.txt.", "total.txt", "61"),
    (
        "Write a Python function is_palindrome(text) that ignores case.\n"
        'assert is_palindrome("Level")\nassert not is_palindrome("lever")',
        "",
        "",
    ),
    ("Write a Python function digit_sum(n).\nassert digit_sum(1234) == 10\nassert digit_sum(0) == 0", "", ""),
    ('Write a notice about a lost cat in at most 40 words. It must include "Biscuit".', "", ""),
)


async def pair(model: str, task: str, path: str, expected: str) -> dict[str, Any]:
    """Code and prose are checked again here, apart from the product's own checks."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "names.txt").write_text("Cy\nAda\nBo\n")
        Path(name, "bills.csv").write_text("item,cost\ngas,20\nwater,11\nphone,30\n")
        async with fresh_mind(model) as mind:
            turn = await run_command(
                mind, "team run", text=task, form="pair", folder=name, allow="*", max_minutes=10
            )
            for each in (await run_command(mind, "team show", id=turn["run"]))["messages"]:
                print(f"  {each['sender']}: {each['text'][:300]!r}")
            result = turn["answer"].partition("\n\n")[2]
            if path:
                right = matches(Path(name, path).read_text() if Path(name, path).exists() else None, expected)
            elif "assert" in task:
                code = "\n".join(
                    [*re.findall(r"```python\n(.*?)```", result, re.DOTALL), *task.splitlines()[1:]]
                )
                right = not (await mind.workshop.sandbox.run(code)).error
            else:
                right = "Biscuit" in result and len(result.split()) <= 40
    within = all(turn["spent"][key] <= turn["limits"][key] for key in turn["limits"])
    return {
        "status": turn["status"],
        "right": right,
        "within": within,
        "seconds": round(turn["spent"]["seconds"]),
    }


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, cases = Journal("teams", arguments), _PAIRED[:: 2 if arguments.quick else 1]
    rows = [await journal.item(case[0], partial(pair, arguments.model, *case)) for case in cases]
    print(*rows, sep="\n")
    good = sum(row["status"] == "done" and row["right"] and row["within"] for row in rows)
    report("done, right and within budget", good, at_least=len(rows))


if __name__ == "__main__":
    asyncio.run(main())
