"""The one connection, on a thread of its own, so that no commit ever blocks the window."""

import asyncio
import contextvars
import functools
import sqlite3
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from mindloft.core.changes import Notifier
from mindloft.store.opening import open_database, open_in_memory, translate

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R", bound="Repository")


class Database:
    def __init__(self, path: Path, connect: Callable[[], sqlite3.Connection]) -> None:
        self.path = path
        self._thread = ThreadPoolExecutor(1, "database")
        self._opened = self._thread.submit(connect)
        self._notices: list[Callable[[], None]] = []

    @classmethod
    def begin_opening(cls, path: Path) -> "Database":
        """Needs no event loop, so the file can be checked while the rest is imported. Await ``opened``."""
        return cls(path, functools.partial(open_database, path))

    @classmethod
    async def open(cls, path: Path) -> "Database":
        return await cls.begin_opening(path).opened()

    @classmethod
    def in_memory(cls) -> "Database":
        """The same schema with nothing on disk. It has no agents of its own, so references go unchecked."""
        return cls(Path(":memory:"), open_in_memory)

    async def opened(self) -> "Database":
        await asyncio.wrap_future(self._opened)
        return self

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(lambda: self._opened.result().close()))
        self._thread.shutdown()

    async def run(self, work: Callable[[sqlite3.Connection], T], *, atomic: bool = True) -> T:
        """Run ``work`` as one synced transaction.

        Once asked for, it happens even if the caller is cancelled.
        """
        running = self._thread.submit(self._run, work, atomic, asyncio.get_running_loop())
        return await asyncio.shield(asyncio.wrap_future(running))

    def notify_after_commit(self, notifier: Notifier[T], value: T) -> None:
        """For use inside a transaction."""
        self._notices.append(functools.partial(notifier.notify, value))

    def _run(
        self, work: Callable[[sqlite3.Connection], T], atomic: bool, loop: asyncio.AbstractEventLoop
    ) -> T:
        self._notices = []
        try:
            with self._opened.result() as connection:
                if atomic:
                    connection.execute("BEGIN")
                result = work(connection)
        except sqlite3.Error as error:
            raise translate(error, self.path) from error
        for notice in self._notices:
            loop.call_soon_threadsafe(notice)
        return result


class Repository:
    """Base of the classes that keep one kind of record."""

    def __init__(self, database: Database) -> None:
        self._database = database


def transaction(
    method: Callable[Concatenate[R, sqlite3.Connection, P], T],
) -> Callable[Concatenate[R, P], Coroutine[Any, Any, T]]:
    """Turn a repository method that takes the connection into a coroutine that does not."""

    @functools.wraps(method)
    async def run(self: R, /, *args: P.args, **kwargs: P.kwargs) -> T:
        context = contextvars.copy_context()  # It holds the turn's language.
        return await self._database.run(lambda db: context.run(method, self, db, *args, **kwargs))

    return run
