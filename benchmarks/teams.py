"""Teams: a pair on five tasks, and news in a society. benchmarks/desk has the hierarchy on files."""

import asyncio
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.goals import matches
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command

NEWS = "The old mill will reopen as a bakery on Saturday."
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


async def society(model: str, hours: int) -> dict[str, Any]:
    """Someone counts as reached if their interview names the news and their memory traces it to another
    member.
    """
    async with fresh_mind(model) as mind:
        await mind.measure(mind.pool.chat_model, lambda _: None)
        agents = [each.name for each in await mind.agents.all()]
        turn = await run_command(
            mind, "team run", text=NEWS, form="society", agents=5, member=agents, hours=hours
        )
        shown, reached = await run_command(mind, "team show", id=turn["run"]), 0
        print(
            "\n".join(
                f"  {each['sender']} to {each['receiver']}: {each['text']}" for each in shown["messages"]
            )
        )
        for member in (each["name"] for each in turn["members"][1:]):
            asked = await run_command(
                mind, "team interview", id=turn["run"], member=member, text="Have you heard any news lately?"
            )
            said = asked["answer"].partition("\n")[0]
            sources = [
                each["source"]
                for each in shown["progress"]["lives"][member]["memories"]
                if each["story"] == 1
            ]
            print(f"  {member}, who heard from {sources}: {said}", flush=True)
            reached += bool(sources) and "mill" in said.lower() and "bakery" in said.lower()
        estimate = mind.director.estimate((await mind.director.teams.run(turn["run"])).team)
    return {"reached": reached, "seconds": round(turn["spent"]["seconds"]), "estimate": estimate}


async def main() -> None:
    arguments = parse_arguments(__doc__, only="pair or society")
    journal, model = Journal(f"teams-{arguments.only or 'all'}", arguments), arguments.model
    if arguments.only in (None, "pair"):
        rows = [
            await journal.item(case[0], partial(pair, model, *case))
            for case in _PAIRED[:: 2 if arguments.quick else 1]
        ]
        print(*rows, sep="\n")
        report(
            "done, right and within budget",
            sum(e["status"] == "done" and e["right"] and e["within"] for e in rows),
            at_least=len(rows),
        )
    if arguments.only in (None, "society"):
        print(row := await journal.item("society", partial(society, model, 2 if arguments.quick else 4)))
        report("others reached", row["reached"], at_least=2)


if __name__ == "__main__":
    asyncio.run(main())
