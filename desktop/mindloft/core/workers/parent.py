"""The parent's side: start a worker on demand, watch it, and replace it when it fails."""

import asyncio
import contextlib
import logging
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from mindloft.core import errors, frames
from mindloft.core.events import Emit, ignore
from mindloft.core.workers.messages import Cancel, Failure, Job, Note, Result

T = TypeVar("T")
log = logging.getLogger(__name__)

REST_AFTER_S = 600.0
_CANCEL_GRACE_S = 0.6
APART: dict[str, Any] = (
    {"creationflags": 0x0800_0200}
    if sys.platform == "win32"
    else {"process_group": 0}  # There, no console either.
)
"""Ctrl+C is for the parent to handle. A session of its own would also keep its priority from counting."""
_NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


class Worker:
    """Runs ``module`` in a child process. ``name`` is what error messages call it."""

    def __init__(
        self, module: str, name: str, *, rests: bool = False, defaults: Mapping[str, str] | None = None
    ) -> None:
        """One that ``rests`` is ended when unused for a while. ``defaults`` are environment variables that
        it gets unless the user has set them.
        """
        self._defaults = defaults or {}
        self._rests = rests
        self._alarm: asyncio.TimerHandle | None = None
        self._module = module
        self._name = name
        self._process: Process | None = None
        self._receiver: frames.Receiver | None = None
        self._lock = asyncio.Lock()

    @property
    def pid(self) -> int | None:
        """The process id, or None while there is no living process."""
        return self._process.pid if self._process and self._process.returncode is None else None

    async def call(self, request: object, result: type[T], emit: Emit = ignore, *, silence_s: float) -> T:
        """Run one job, and raise WorkerError if the worker dies or is silent for ``silence_s``.

        Cancelling the caller cancels the job; a worker that does not heed that promptly is killed.
        """
        async with self._lock:
            self._cancel_alarm()
            process = self._process if self._process and self.pid else await self._start()
            self._send(process, Job(msgspec.Raw(msgspec.msgpack.encode(request))))
            try:
                ending = await self._follow(process, emit, silence_s)
            except TimeoutError:
                await self.close()
                log.warning("%s hung", self._module)
                raise errors.WorkerError(f"{self._name} stopped responding and was shut down.") from None
            except BaseException:
                await self._abandon(process)
                raise
            finally:
                if self._rests and self.pid:
                    self._alarm = asyncio.get_running_loop().call_later(REST_AFTER_S, self._rest)
        if isinstance(ending, Failure):
            if ending.stack:
                log.error("In %s: %s", self._module, ending.stack)
            raise getattr(errors, ending.kind)(ending.message)
        return msgspec.msgpack.decode(ending.value, type=result)

    async def close(self) -> None:
        self._cancel_alarm()
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    def _cancel_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _rest(self) -> None:
        """It exits when its pipe closes."""
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()

    async def _start(self) -> Process:
        await self.close()
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", self._module),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,  # Native libraries may print what they were given.
            env={**self._defaults, **os.environ, **_NO_TELEMETRY},
            **APART,
        )
        assert self._process.stdout
        self._receiver = frames.Receiver(self._process.stdout)
        return self._process

    @staticmethod
    def _send(process: Process, message: Job | Cancel) -> None:
        assert process.stdin
        process.stdin.write(frames.pack(message))

    async def _follow(self, process: Process, emit: Emit, silence_s: float) -> Result | Failure:
        receiver, clock = self._receiver, asyncio.get_running_loop().time
        assert receiver
        async with asyncio.timeout(silence_s) as silence:
            while (body := await receiver.receive()) is not None:
                message: Note | Result | Failure = msgspec.msgpack.decode(body, type=Note | Result | Failure)
                if not isinstance(message, Note):
                    return message
                if message.event:
                    emit(message.event)
                silence.reschedule(clock() + silence_s)
        await self.close()
        log.warning("%s died with status %s", self._module, process.returncode)
        raise errors.WorkerError(f"{self._name} stopped unexpectedly.")

    async def _abandon(self, process: Process) -> None:
        if self._process is not process:
            return
        self._send(process, Cancel())
        ended = False
        try:
            with contextlib.suppress(TimeoutError, errors.WorkerError):
                async with asyncio.timeout(_CANCEL_GRACE_S):
                    await self._follow(process, ignore, _CANCEL_GRACE_S)
                ended = True
        finally:
            if not ended:
                await self.close()
