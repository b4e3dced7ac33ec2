"""The worker's side: take jobs from the parent one at a time."""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import msgspec

from mindloft.core import frames
from mindloft.core.errors import MindloftError, WorkerError, explain, locate
from mindloft.core.events import Event
from mindloft.core.text import format_size
from mindloft.core.workers.messages import Cancel, Failure, Job, Note, Result

_PULSE_S = 1.0
_WATCH_EVERY_S = 0.05


class Channel:
    """A running job's line to the parent."""

    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._last_sent = 0.0
        self._holding = False
        self.cancelled = threading.Event()

    def send(self, message: Note | Result | Failure) -> None:
        self._output.write(frames.pack(message))
        if not self._holding:
            self._output.flush()
        self._last_sent = time.monotonic()

    @contextmanager
    def together(self) -> Iterator[None]:
        """What is sent meanwhile wakes the parent once. Each waking takes a core from the model."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
            self._output.flush()

    def emit(self, event: Event) -> None:
        self.send(Note(event))

    def pulse(self) -> bool:
        """Show that the job is alive, and return whether it has been cancelled. Cheap to call often."""
        if time.monotonic() - self._last_sent > _PULSE_S:
            self.send(Note())
        return self.cancelled.is_set()


def serve(
    request_type: Any, handle: Callable[[Any, Channel], object], between: Callable[[], None] = lambda: None
) -> None:
    """Answer requests until the parent goes, then exit at once, even in the middle of a job.

    ``between`` runs after each answer has gone. The next job waits for it, so it must be short.
    """
    _forbid_core_dumps()
    channel = Channel(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # Libraries that print must not corrupt the frames.
    requests = os.fdopen(os.dup(0), "rb")
    # On Windows, loading numpy hangs while another thread waits on standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs, channel), daemon=True).start()
    while True:
        request = msgspec.msgpack.decode(jobs.get().request, type=request_type)
        try:
            channel.send(Result(msgspec.Raw(msgspec.msgpack.encode(handle(request, channel)))))
        except Exception as error:  # noqa: BLE001 - the parent reports it, and the worker lives on
            ours = isinstance(error, MindloftError)
            kind = type(error).__name__ if ours else MindloftError.__name__
            channel.send(Failure(kind, explain(error), "" if ours else locate(error)))
        between()


@contextmanager
def memory_limited(channel: Channel, most_bytes: int) -> Iterator[None]:
    """End the worker if it grows past that. A limit on address space would break libraries' threads."""
    import psutil

    def watch() -> None:
        process = psutil.Process()
        while not done.wait(_WATCH_EVERY_S):
            if process.memory_info().rss > most_bytes:
                reason = f"it needs more than {format_size(most_bytes)} of memory, which is the limit"
                channel.send(Failure(WorkerError.__name__, reason, ""))
                os._exit(1)

    done = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _listen(requests: BinaryIO, jobs: "queue.SimpleQueue[Job]", channel: Channel) -> None:
    while (body := frames.read(requests)) is not None:
        message = msgspec.msgpack.decode(body, type=Job | Cancel)
        if isinstance(message, Cancel):
            channel.cancelled.set()
        else:
            channel.cancelled.clear()
            jobs.put(message)
    os._exit(0)


def _forbid_core_dumps() -> None:
    """A dump would hold the chat, and gigabytes of weights."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
