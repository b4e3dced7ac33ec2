"""Running a command: here if the data folder is free, and in the open window if it is not."""

import asyncio
import io
import os
import signal
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from functools import partial

from mindloft.cli import forwarding
from mindloft.cli.command import Report
from mindloft.cli.commands import COMMANDS
from mindloft.cli.console import Console
from mindloft.cli.parsing import UsageError, Values, build_parser, read_runs
from mindloft.core import display
from mindloft.core.errors import InputError, MindloftError, explain
from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.core.logs import start_log
from mindloft.mind import open_mind
from mindloft.store.ownership import Ownership

_INTERRUPTED = 130


def run(argv: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    mask = os.umask(0o077)
    try:
        return _dispatch(argv)
    except SystemExit as leaving:  # --help and --version
        return int(leaving.code or 0)
    except (KeyboardInterrupt, asyncio.CancelledError):
        print("\nStopped.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:  # noqa: BLE001 - the user gets a message, never a traceback
        print(explain(error), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    finally:
        os.umask(mask)


def _dispatch(argv: Sequence[str] | None) -> int:
    arguments = build_parser().parse_args(argv)
    folders = Folders.from_environment(arguments.home)
    console = Console(json=arguments.json, batch=arguments.batch is not None)
    if arguments.command == "doctor":
        from mindloft.cli.doctor import examine

        console.finish(examine(folders))
        return 0
    if arguments.command:
        runs = read_runs(COMMANDS[arguments.command], arguments)
    else:
        _require_display()
        runs = [{}]
    ownership = Ownership(folders.home)
    connection = ownership.claim(lambda: console.warn("Waiting for another Mindloft command to finish."))
    try:
        start_log(folders.log)
        if not arguments.command and not connection:
            from mindloft.ui.app import run_window

            return run_window(folders, ownership, forwarding.serve_guest, hidden=arguments.background)
        place = forwarding.forwarded(connection) if connection else _here(folders, ownership, console)
        return asyncio.run(_run_all(arguments.command or forwarding.RAISE_WINDOW, runs, place, console))
    finally:
        ownership.release()


def _require_display() -> None:
    if not display.has_display():
        raise MindloftError(display.NO_DISPLAY)
    if not os.environ.get("QT_QPA_PLATFORM") and (missing := display.missing_qt_libraries()):
        raise MindloftError(
            f"The window needs some system libraries. Install them with:\n  {display.install_line(missing)}"
        )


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
