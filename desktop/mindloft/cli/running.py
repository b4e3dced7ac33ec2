"""Running a command: here if the data folder is free, and in the open window if it is not."""

import argparse
import asyncio
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from functools import partial

from mindloft.cli import forwarding
from mindloft.cli.command import Report
from mindloft.cli.commands import COMMANDS
from mindloft.cli.console import Console
from mindloft.cli.opening import claiming
from mindloft.cli.parsing import Values, read_runs
from mindloft.core.errors import InputError, MindloftError
from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.mind import open_mind
from mindloft.store.ownership import Ownership


def run_command(arguments: argparse.Namespace, folders: Folders) -> int:
    console = Console(json=arguments.json, batch=arguments.batch is not None)
    if arguments.command == "doctor":
        from mindloft.cli.doctor import examine

        console.finish(examine(folders))
        return 0
    command = COMMANDS[arguments.command]
    runs = read_runs(command, arguments)
    with claiming(folders) as (ownership, connection):
        place: AbstractAsyncContextManager[forwarding.Execute]
        if connection:
            place = forwarding.forwarded(connection)
        elif command.alone:
            place = nullcontext(lambda _, values, emit: command.execute(folders.followed(), values, emit))
        else:
            place = _here(folders, ownership, console)
        return asyncio.run(_run_all(command.name, runs, place, console))


def raise_window(connection: socket.socket, *, json: bool) -> int:
    console = Console(json=json, batch=False)
    return asyncio.run(_run_all(forwarding.RAISE_WINDOW, [{}], forwarding.forwarded(connection), console))


@asynccontextmanager
async def _here(
    folders: Folders, ownership: Ownership, console: Console
) -> AsyncIterator[forwarding.Execute]:
    async with open_mind(folders) as mind:
        ran: set[str] = set()

        async def execute(name: str, values: Values, emit: Emit) -> Report:
            ran.add(name)
            guests = partial(forwarding.serve_guest, mind, None)
            async with ownership.serving(guests) if COMMANDS[name].lasts else nullcontext():
                return await COMMANDS[name].execute(mind, values, emit)

        yield execute
        if mind.downloads.fetched_any:  # Whoever downloads a chat model means to work offline.
            for warning in await mind.workshop.prepare_search(console.show):
                console.warn(warning)
        if any(COMMANDS[name].indexes for name in ran):
            try:
                await mind.long_term.index.catch_up(mind.long_term.memories, console.show)
            except MindloftError as error:
                console.warn(f"Stored, but not searchable yet. {error}")


async def _run_all(
    name: str,
    runs: list[Values | InputError],
    place: AbstractAsyncContextManager[forwarding.Execute],
    console: Console,
) -> int:
    if task := asyncio.current_task():
        with suppress(NotImplementedError, RuntimeError):  # Windows, or not the main thread.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    failed = False
    async with place as execute:
        for values in runs:
            report = (
                Report(error=str(values))
                if isinstance(values, InputError)
                else await execute(name, values, console.show)
            )
            console.finish(report)
            failed |= bool(report.error)
    return int(failed)
