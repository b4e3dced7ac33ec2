"""Teams: a hierarchy on 60 documents with 30 planted deadlines, a pair on five tasks, and news in a
society.
"""

import asyncio
import random
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.goals import matches
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command

REQUEST = "Go through this folder and list every deadline."
NEWS = "The old mill will reopen as a bakery on Saturday."
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_THINGS = [
    "grant report",
    "insurance form",
    "tax return",
    "permit renewal",
    "budget draft",
    "safety audit",
    "tender",
    "rota",
    "survey",
    "invoice",
]
_PLANTED = (
    "The {thing} is due on {date}.",
    "Please send the {thing} to Ines no later than {date}.",
    "The deadline for the {thing} is {date}.",
    "We have until {date} to finish the {thing}.",
    "The {thing} must reach the council by {date}.",
    "Anything for the {thing} that arrives after {date} will not be accepted.",
    "Submissions for the {thing} close on {date}.",
    "Tomas promised to have the {thing} ready before {date}.",
    "The cut-off for changes to the {thing} is {date}.",
    "If the {thing} is not signed by {date}, the offer lapses.",
)
_DATED = (
    "The {thing} was first discussed on {date} last year.",
    "These notes were typed up on {date}.",
    "Marta joined the team on {date}.",
    "It rained heavily on {date}, and the yard flooded.",
    "The photograph in the hall was taken on {date}.",
)
_FILLER = (
    "The {thing} came up again, and opinions differ.",
    "Nobody objected to the new layout of the {thing}.",
    "The printer on the second floor still jams.",
    "Ines thanked everyone who helped with the {thing}.",
    "A copy of the {thing} is in the blue cabinet.",
    "The delay was due to a misprint in the {thing}.",
    "Visitors should use the side entrance.",
    "Tomas finds the {thing} easier to read than the old one.",
    "The kitchen has run out of tea.",
    "There was some talk of moving the bicycle racks.",
)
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


def plant(folder: Path, count: int) -> list[str]:
    """Each date is used once, so that it identifies its sentence. Returns those of the deadlines."""
    chance = random.Random(0)
    dates = iter(chance.sample([f"{day} {month}" for day in range(10, 29) for month in _MONTHS], 2 * count))
    planted, holders = [], chance.sample(range(count), count // 2)
    for number in range(count):
        lines = [each.format(thing=chance.choice(_THINGS)) for each in chance.sample(_FILLER, 8)]
        lines.append(chance.choice(_DATED).format(thing=chance.choice(_THINGS), date=next(dates)))
        if number in holders:
            planted.append(next(dates))
            lines.append(
                _PLANTED[len(planted) % len(_PLANTED)].format(thing=chance.choice(_THINGS), date=planted[-1])
            )
        chance.shuffle(lines)
        (folder / f"notes-{number:02}.{'md' if number % 3 else 'txt'}").write_text(
            f"Office notes\n\n{' '.join(lines)}\n"
        )
    return planted


async def files(model: str, count: int, *, team: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        planted = plant(Path(name), count)
        async with fresh_mind(model) as mind:
            if team:
                turn = await run_command(mind, "team run", text=REQUEST, form="hierarchy", folder=name)
            else:
                await run_command(mind, "docs add", path=name)
                turn = await run_command(mind, "ask", text="List every deadline in my documents.")
    named = set(re.findall(rf"\d\d (?:{'|'.join(_MONTHS)})", turn["answer"]))
    named |= {
        f"{day} {month}" for month, day in re.findall(rf"({'|'.join(_MONTHS)}) (\d\d)\b", turn["answer"])
    }
    print(turn["answer"], flush=True)
    return {
        "found": len(named & set(planted)) / len(planted),
        "false": len(named - set(planted)),
        "seconds": turn["usage"]["total_s"],
    }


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
    arguments = parse_arguments(__doc__, only="files, pair or society")
    journal, model = Journal(f"teams-{arguments.only or 'all'}", arguments), arguments.model
    if arguments.only in (None, "files"):
        count = 12 if arguments.quick else 60
        rows = [
            await journal.item(f"files {team}", partial(files, model, count, team=team))
            for team in (True, False)
        ]
        print(f"The team: {rows[0]}. One agent with retrieval: {rows[1]}")
        report("planted facts found by the team", rows[0]["found"], at_least=0.9)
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
