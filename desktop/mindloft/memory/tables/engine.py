"""The engine that computes on tables: DuckDB, in a worker that can read only the rows that it is given."""

from collections.abc import Sequence

from msgspec import Struct

from mindloft.core.errors import InputError, WorkerError
from mindloft.core.workers.parent import Worker
from mindloft.memory.tables.model import Table

MOST_SECONDS = 20
MOST_MEMORY_BYTES = 1_000_000_000
MOST_RESULT_ROWS = 200_000

Rows = list[list[str | None]]


class QueryError(InputError):
    """A query that cannot be run. Its message is for the model that may try again."""


class Select(Struct):
    sources: dict[str, str | Table]
    """By the name that the queries use: a file of rows, or the rows themselves."""
    queries: list[str]


class Engine:
    def __init__(self) -> None:
        self._worker = Worker("mindloft.memory.tables.worker", "The table engine", rests=True)

    async def select(self, sources: dict[str, str | Table], queries: Sequence[str]) -> list[Rows]:
        """Each query is one SELECT. Values come back as text, so that decimals stay exact."""
        try:
            return await self._worker.call(
                Select(sources, list(queries)), list[Rows], silence_s=MOST_SECONDS + 10
            )
        except InputError as error:
            raise QueryError(str(error)) from None
        except WorkerError as error:
            await self._worker.close()  # It may still be exiting, and the next query needs a living one.
            raise QueryError(str(error)) from None

    async def close(self) -> None:
        await self._worker.close()
