"""A total over a statement of a million rows, beside DuckDB alone. The query is given, so no model runs."""

import asyncio
import random
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import median

import duckdb
import psutil

from benchmarks.harness import fresh_mind, parse_arguments, report
from mindloft.core.events import ignore
from mindloft.memory.scopes import SHARED
from mindloft.memory.tables.compiling import Compiler
from mindloft.memory.tables.computing import compute
from mindloft.memory.tables.statement import statement_view
from mindloft.memory.tables.syntax import parse

ROWS, RUNS = 1_000_000, 7


def write_statement(path: Path) -> Decimal:
    """Returns what was spent."""
    chance, spent = random.Random(1), 0
    with path.open("w", encoding="utf-8") as file:
        print("Date,Description,Category,Amount", file=file)
        for number in range(ROWS):
            cents = chance.randint(-20_000, 4_000)
            spent -= min(cents, 0)
            day = date(2020, 1, 1) + timedelta(number // 500)
            print(f"{day},SHOP {chance.randint(1, 9999)},Kind {number % 12},{cents / 100:.2f}", file=file)
    return Decimal(spent) / 100


@contextmanager
def workers_memory() -> Iterator[list[int]]:
    """Samples of what all workers hold together, in bytes."""
    samples, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                samples.append(sum(child.memory_info().rss for child in psutil.Process().children()))

    threading.Thread(target=watch, daemon=True).start()
    yield samples
    done.set()


async def timed(work: Callable[[], Awaitable[Decimal]], expected: Decimal) -> float:
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        if (total := await work()) != expected:
            raise RuntimeError(f"The total is {total}, and not {expected}.")
        times.append(time.perf_counter() - started)
    return median(times)


async def main() -> None:
    parse_arguments(__doc__)
    async with fresh_mind() as mind:
        long_term, path = mind.long_term, mind.folders.home / "long.csv"
        spent = write_statement(path)
        with workers_memory() as samples:
            started = time.perf_counter()
            (document,) = await long_term.intake.read(await long_term.shelves.add(path, SHARED), ignore)
            report("reading it once, in seconds", time.perf_counter() - started)
        report("while reading, in MB", max(samples) // 10**6, at_most=1000)
        (stored,) = await long_term.tables.of_document(document.id)

        async def ours() -> Decimal:
            compiler = Compiler(await statement_view(long_term.runner, stored, ()), {}, date.today())
            outcome = await compute(long_term.runner, compiler, parse("SELECT SUM(spent) FROM t"))
            return Decimal(outcome.result[0][0] or 0)

        def alone(amount: str, source: object) -> Callable[[], Awaitable[Decimal]]:
            async def total() -> Decimal:
                with duckdb.connect() as db:
                    return Decimal(
                        db.sql(f"SELECT -sum({amount}) FROM {source} WHERE {amount} < 0").fetchall()[0][0]
                    )

            return total

        with workers_memory() as samples:
            seconds = await timed(ours, spent)
        report("the total, its rows and its checks, in seconds", seconds)
        report("while computing, in MB", max(samples) // 10**6, at_most=1000)
        on_csv = await timed(
            alone("Amount", f"read_csv('{path}', types = {{'Amount': 'DECIMAL(18, 2)'}})"), spent
        )
        report("beside the engine alone on the CSV", seconds / on_csv, at_most=2)
        on_rows = await timed(alone("v3", f"'{long_term.row_files.source(stored)}'"), spent)
        report("beside the engine alone on our file of rows", seconds / on_rows, at_most=2)


if __name__ == "__main__":
    asyncio.run(main())
