"""Ten kinds of task, each taught once and then asked for with new inputs: twice in the same words, once
in others.

The model's time is beside that of the teaching runs, less the first, which also reads the planner's primer.
"""

import asyncio
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.goals import matches
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.foundation.scheduler import Assignment
from mindloft.mind import Mind

_WORDS = [
    "apple",
    "river",
    "stone",
    "cloud",
    "maple",
    "tiger",
    "lemon",
    "piano",
    "otter",
    "amber",
    "cedar",
    "glove",
    "honey",
    "jade",
    "kite",
]
_TOWNS = ("Leeds", "Porto", "Ghent", "Turin", "Malmo", "Quito")
_MEASURES = ("amount", "weight", "hours", "price", "miles", "score")

Values = dict[str, Any]
KINDS: tuple[tuple[str, str, Callable[[Values], object]], ...] = (
    (
        "Count the lines in {text} and write the number to {out}.",
        "Write to {out} how many lines {text} has.",
        lambda v: len(v["lines"]),
    ),
    (
        "Sort the lines of {text} and save them as {out}.",
        "Please save the lines of {text}, sorted, to {out}.",
        lambda v: "\n".join(sorted(v["lines"])),
    ),
    (
        "Remove the duplicate lines from {text} and write the result to {out}.",
        "Take {text}, drop duplicate lines, and save it as {out}.",
        lambda v: "\n".join(dict.fromkeys(v["lines"])),
    ),
    (
        'Write the lines of {text} that contain "{word}" to {out}.',
        'Save to {out} the lines in {text} containing "{word}".',
        lambda v: "\n".join(each for each in v["lines"] if v["word"] in each),
    ),
    (
        'Replace "{word}" with "{other}" in {text} and save the result as {out}.',
        'In {text}, replace "{word}" by "{other}", and write that to {out}.',
        lambda v: "\n".join(v["lines"]).replace(v["word"], v["other"]),
    ),
    (
        "Copy the first {count} lines of {text} into {out}.",
        "Put the first {count} lines from {text} into {out}.",
        lambda v: "\n".join(v["lines"][: v["count"]]),
    ),
    (
        "Add up the {measure} column of {table} and write the total to {out}.",
        "What is the total {measure} in {table}? Save it to {out}.",
        lambda v: sum(figure for _, figure in v["rows"]),
    ),
    (
        "Work out the average {measure} in {table} and write it to {out}.",
        "Save the mean of the {measure} column of {table} as {out}.",
        lambda v: round(sum(figure for _, figure in v["rows"]) / len(v["rows"]), 3),
    ),
    (
        "Count the rows of {table} where town is {town} and write the number to {out}.",
        "Write to {out} how many rows in {table} have the town {town}.",
        lambda v: Counter(town for town, _ in v["rows"])[v["town"]],
    ),
    (
        "Count the rows of {table} where {measure} is over {limit} and write the number to {out}.",
        "How many rows of {table} have {measure} above {limit}? Put the number into {out}.",
        lambda v: sum(figure > v["limit"] for _, figure in v["rows"]),
    ),
)


def invent(seed: str) -> Values:
    chance = random.Random(seed)
    words = chance.sample(_WORDS, 8)
    lines = [" ".join(chance.sample(words[:4], 2)) for _ in range(chance.randint(14, 24))]
    rows = [(chance.choice(_TOWNS), chance.randint(5, 95)) for _ in range(chance.randint(12, 20))]
    names = {"text": f"{words[4]}.txt", "table": f"{words[5]}.csv", "out": f"{words[6]}.txt"}
    given = {
        "word": words[0],
        "other": words[7],
        "count": chance.randint(2, 9),
        "limit": chance.randint(20, 60),
    }
    return (
        names
        | given
        | {"lines": lines, "rows": rows, "town": rows[0][0], "measure": chance.choice(_MEASURES)}
    )


async def attempt(mind: Mind, kind: int, wording: int, seed: str, *, learn: bool = False) -> Values:
    values, spent, generate = invent(seed), [0.0], Assignment.generate
    text = KINDS[kind][wording].format(**values)  # type: ignore[union-attr]

    async def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        try:
            return await generate(*arguments)
        finally:
            spent.append(time.perf_counter() - started)

    with tempfile.TemporaryDirectory() as name, patch.object(Assignment, "generate", timed):
        Path(name, values["text"]).write_text("\n".join(values["lines"]) + "\n")
        Path(name, values["table"]).write_text(
            f"town,{values['measure']}\n" + "".join(f"{a},{b}\n" for a, b in values["rows"])
        )
        turn = await run_command(mind, "goal", text=text, folder=name, allow="*", learn=learn)
        written = out.read_text() if (out := Path(name, values["out"])).exists() else None
    right = turn["status"] == "done" and matches(written, str(KINDS[kind][2](values)))
    print(f"{'right' if right else 'WRONG':<7}{turn['route']:<10}{sum(spent):5.1f} s  {text}", flush=True)
    return {"right": right, "replayed": turn["route"] == "workflow", "seconds": sum(spent)}


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, kinds = Journal("workflows", arguments), range(0, len(KINDS), 3 if arguments.quick else 1)

    async def measure() -> tuple[list[Values], list[Values]]:
        async with fresh_mind(arguments.model) as mind:
            taught = [await attempt(mind, kind, 0, f"{kind} taught", learn=True) for kind in kinds]
            return taught[1:], [
                await attempt(mind, kind, n // 2, f"{kind} {n}") for kind in kinds for n in range(3)
            ]

    planned, learned = await journal.item("all", measure)
    report(
        f"right, of {len(learned)} new inputs",
        sum(each["right"] for each in learned) / len(learned),
        at_least=0.9,
    )
    report(
        "replayed, of those in the same words", sum(e["replayed"] for n, e in enumerate(learned) if n % 3 < 2)
    )
    report("right, of those in other words", sum(row["right"] for row in learned[2::3]))
    each_s = [sum(each["seconds"] for each in rows) / len(rows) for rows in (learned, planned)]
    report(
        f"the model's time, beside {each_s[1]:.1f} s a task when planning",
        each_s[0] / each_s[1],
        at_most=0.333,
    )


if __name__ == "__main__":
    asyncio.run(main())
