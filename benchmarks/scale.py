"""Recall over ten times the memories, and indexing ten times the pages.

The quick run uses a tenth of each.
"""

import asyncio
import random
import sqlite3
import time
from contextlib import closing
from functools import partial
from statistics import median

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.memory.memories import draft
from mindloft.mind import Mind
from mindloft.store.rows import insert

PEOPLE = ("Ana", "Ben", "Chloe", "Dev", "Elif", "Femi", "Goran", "Hana", "Ivo", "Jun", "Kai", "Lena")
DEEDS = (
    "bought",
    "repaired",
    "painted",
    "lost",
    "borrowed",
    "sold",
    "found",
    "cleaned",
    "ordered",
    "returned",
)
THINGS = (
    "bicycle",
    "kettle",
    "violin",
    "ladder",
    "camera",
    "tent",
    "lamp",
    "kayak",
    "printer",
    "clock",
    "sofa",
)
PLACES = ("Porto", "Leeds", "Graz", "Turin", "Ghent", "Lyon", "Bergen", "Cork", "Split", "Tartu", "Basel")


def sentence(chance: random.Random) -> str:
    who, did, thing, where = (chance.choice(each) for each in (PEOPLE, DEEDS, THINGS, PLACES))
    return f"{who} {did} a {thing} in {where} for {chance.randint(5, 999)} euros."


async def time_recall(mind: Mind, count: int) -> float:
    """The median search, once the memory has been grown to ``count`` and indexed."""
    chance = random.Random(count)
    with closing(sqlite3.connect(mind.folders.database)) as db, db:  # One commit, to keep the set-up short.
        for _ in range(count - db.execute("SELECT count(*) FROM memories").fetchone()[0]):
            insert(db, "memories", draft(sentence(chance)))
    mind.long_term.memories.touch()
    seconds = []
    for _ in range(21):
        started = time.perf_counter()
        await run_command(
            mind,
            "memory search",
            text=f"What did {chance.choice(PEOPLE)} do with the {chance.choice(THINGS)}?",
        )
        seconds.append(time.perf_counter() - started)
    return median(seconds[1:])


async def time_indexing(pages: int) -> float:
    """From `docs add` of a PDF until it is searchable, with the workers already started."""
    from reportlab.pdfgen.canvas import Canvas

    chance = random.Random(pages)
    async with fresh_mind() as mind:
        for count in (1, pages):
            canvas = Canvas(path := str(mind.folders.home / f"{count}.pdf"))
            for _ in range(count):
                for line in range(25):
                    canvas.drawString(60, 780 - line * 16, sentence(chance))
                canvas.showPage()
            canvas.save()
            started = time.perf_counter()
            await run_command(mind, "docs add", path=path)
        return time.perf_counter() - started


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, unit = Journal("scale", arguments), 1 if arguments.quick else 10
    async with fresh_mind() as mind:
        for what, sizes, measure, limit in (
            ("search", (1000 * unit, 10_000 * unit), partial(time_recall, mind), 3),
            ("index", (6 * unit, 60 * unit), time_indexing, 12),
        ):
            seconds = [await journal.item(f"{what} {size}", partial(measure, size)) for size in sizes]
            for size, taken in zip(sizes, seconds, strict=True):
                report(f"seconds to {what} {size:,} {'memories' if what == 'search' else 'pages'}", taken)
            report("ratio", seconds[1] / seconds[0], at_most=limit)


if __name__ == "__main__":
    asyncio.run(main())
