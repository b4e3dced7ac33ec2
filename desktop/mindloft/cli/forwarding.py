"""Running a command in the process that owns the data folder, and printing its events here."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import msgspec

from mindloft.cli.command import Report
from mindloft.cli.commands import COMMANDS
from mindloft.cli.opening import QUICK_ASK
from mindloft.core import frames
from mindloft.core.display import AnswerCall
from mindloft.core.errors import MindloftError
from mindloft.core.events import Emit, Event, Listening, Notice, Progress, Text
from mindloft.mind import Mind

Execute = Callable[[str, dict[str, Any], Emit], Awaitable[Report]]

RAISE_WINDOW = "window"


@asynccontextmanager
async def forwarded(connection: socket.socket) -> AsyncIterator[Execute]:
    reader, writer = await asyncio.open_connection(sock=connection)
    receiver = frames.Receiver(reader)

    async def execute(command: str, values: dict[str, Any], emit: Emit) -> Report:
        # The values go as JSON, which can hold any number that a batch line can.
        writer.write(frames.pack((command, msgspec.json.encode(values))))
        while (body := await receiver.receive()) is not None:
            message: Event | Report = msgspec.msgpack.decode(body, type=Event | Report)
            if isinstance(message, Report):
                return message
            emit(message)
        raise MindloftError("Mindloft closed before the command finished. Run it again.")

    try:
        yield execute
    finally:
        writer.close()


async def serve_guest(
    mind: Mind,
    answer_call: AnswerCall | None,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    """Run one client's commands in order. If the client leaves, its command is cancelled."""

    def emit(event: Event) -> None:
        if isinstance(event, Text | Notice | Progress | Listening) and not writer.is_closing():
            writer.write(frames.pack(event))

    async def run(body: bytes) -> None:
        name, values = msgspec.msgpack.decode(body, type=tuple[str, bytes])
        if name in (RAISE_WINDOW, QUICK_ASK) and not answer_call:
            report = Report(
                error="`mindloft serve` is running. Stop it first; the window can serve too, from Settings."
            )
        elif name == QUICK_ASK and answer_call:
            answer_call(quick=True)
            report = Report({"window": "quick"})
        elif name == RAISE_WINDOW and answer_call:
            answer_call()
            report = Report({"window": "raised"}, "Mindloft is already open.")
        elif name in COMMANDS and COMMANDS[name].alone:
            report = Report(
                error="Mindloft is running. Quit it first, or do this in Settings, under Your data."
            )
        elif name in COMMANDS:
            report = await COMMANDS[name].execute(mind, msgspec.json.decode(values), emit)
        else:
            report = Report(error="The open window is an older Mindloft. Close it and try again.")
        writer.write(frames.pack(report))

    running: asyncio.Task[None] | None = None
    receiver = frames.Receiver(reader)
    try:
        while (body := await receiver.receive()) is not None:
            running = asyncio.create_task(run(body))
    finally:
        if running:
            running.cancel()
            await asyncio.wait([running])
