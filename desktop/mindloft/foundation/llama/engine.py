"""One GGUF model, seen from the main process."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TypeVar

import msgspec

from mindloft.core.errors import (
    InputError,
    MindloftError,
    ModelError,
    ModelUnavailableError,
    StorageError,
    WorkerError,
)
from mindloft.core.events import Emit, Event, Progress, Prompted, Step, ignore
from mindloft.core.text import plural
from mindloft.core.thought import Section, Span, Thought
from mindloft.core.workers.parent import Worker
from mindloft.foundation import hardware
from mindloft.foundation.engine import Completion, Request
from mindloft.foundation.llama import jobs
from mindloft.foundation.llama.rehearsed import Rehearsed, is_repeatable
from mindloft.foundation.llama.snapshots import Snapshots
from mindloft.foundation.profiles import Profile
from mindloft.foundation.specs import LocalModel

T = TypeVar("T")

SILENCE_S = 30.0
_LOAD_SILENCE_S = 120.0
_OPENING = (Section.INSTRUCTIONS, Section.AGENT_PROFILE)
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"} if sys.platform == "linux" else {}
"""Has glibc ask for transparent huge pages, which speeds up sweeping the weights. Other C libraries
ignore it."""
LOADED = "loaded"
"""The name of the step that reports a load."""


class LlamaEngine:
    """Callers take turns: the scheduler sees to that."""

    def __init__(self, model: LocalModel, context: int, snapshots: Snapshots, primers: Snapshots) -> None:
        self.model = model
        self.context = context
        self.profile = Profile()
        self._snapshots = snapshots
        self._primers = primers
        self._primed: Thought = ()
        """The fixed opening with which the live sequence starts."""
        self._worker = Worker(jobs.WORKER, model.name, defaults=_HUGE_PAGES)
        self._loaded_in: int | None = None
        self._build = ""
        self._adapter = ""
        self._key = ""
        """Whose text the live sequence holds, if that is worth saving."""
        self._opening = ""
        """The instructions and persona with which it starts."""
        self._unsaved = False
        self._swapping = asyncio.Lock()
        self.rehearsed = Rehearsed()
        self._must_forget = False

    @property
    def pid(self) -> int | None:
        """The worker's process id while the model is loaded."""
        return self._loaded_in if self._loaded_in == self._worker.pid else None

    @property
    def _writer(self) -> str:
        """All that a snapshot depends on."""
        return self._build + self._adapter

    async def load(self, emit: Emit) -> None:
        if self.pid:
            return
        started = time.perf_counter()
        emit(Progress(f"Loading {self.model.name}"))
        self._key, self._opening, self._primed, self._adapter = "", "", (), ""
        threads = hardware.threads()
        try:
            file = self.model.path.stat()
            job = jobs.Load(self.model.file, self.context, threads)
            loaded = await self._worker.call(job, jobs.Loaded, silence_s=_LOAD_SILENCE_S)
        except BaseException as error:
            await self._worker.close()
            if isinstance(error, MindloftError | OSError):
                reason = "its file is missing" if isinstance(error, OSError) else str(error).rstrip(".")
                raise ModelUnavailableError(f"{self.model.name} could not be loaded: {reason}.") from error
            raise
        self.profile = loaded.profile
        self._build = f"{self.model.file} {file.st_size} {file.st_mtime_ns} {loaded.library} {loaded.gpu}"
        self._loaded_in = self._worker.pid
        if tuned := self._tuned():
            await self._call(tuned, bool)
        device = "the GPU" if loaded.gpu else plural(tuned.writing if tuned else threads, "thread")
        detail = f"{self.model.name} on {device}, {self.context:,} tokens of context"
        emit(Step(LOADED, detail, time.perf_counter() - started))

    async def unload(self) -> None:
        try:
            with contextlib.suppress(MindloftError):  # A snapshot is only a cache.
                await self._swap_to("")
        finally:
            await self._worker.close()

    async def count(self, texts: Sequence[str]) -> list[int]:
        return await self._call(jobs.Count(list(texts)), list[int])

    async def measure(self, thought: Thought, thinking: bool) -> int:
        return await self._call(jobs.Measure(thought, thinking), int)

    async def generate(self, request: Request, emit: Emit) -> Completion:
        if self.rehearsed.holds(request):
            return self.rehearsed.replay(request, emit)
        await self._wear(request.adapter)
        owned, spans = self._key == request.cache_key, tuple[Span, ...]()

        def follow(event: Event) -> None:
            nonlocal owned, spans
            owned, spans = True, event.spans if isinstance(event, Prompted) else spans
            emit(event)

        if request.thought[: request.primer] != self._primed:
            self._primed = ()
        opening = "".join(each.text for each in request.thought[0].segments if each.section in _OPENING)
        await self._swap_to(request.cache_key, opening if request.cache_key or request.draft else "")
        self._opening = opening
        self._unsaved |= not request.draft
        try:
            projector = str(self.model.projector) if request.pictures else ""
            completion = await self._call(jobs.Generate(request, projector), Completion, follow)
        finally:
            if not owned:  # The sequence may still hold another chat's text, even an incognito one's.
                self._key = ""
        if request.draft and is_repeatable(request) and completion.ending == "stop":
            self.rehearsed.keep(request, completion, spans)
        return completion

    def has_primer(self, opening: Thought) -> bool:
        with contextlib.suppress(StorageError):
            return self._primer_file(opening).exists()
        return False

    def _primer_file(self, opening: Thought) -> Path:
        day = str(date.today()) if self.profile.dated else ""
        return self._primers.path("\0".join(entry.text for entry in opening) + day, self._build)

    async def prime(self, opening: Thought, announce: Callable[[], None], emit: Emit) -> None:
        """Make the live sequence start with ``opening``: from its snapshot, or by reading it
        and saving one.
        """
        await self._wear("")
        if opening == self._primed:
            return
        await self._swap_to("")
        try:
            saved = self._primer_file(opening)
        except StorageError:  # The models may be on a read-only disk.
            return
        if not saved.exists() or not await self._call(jobs.Restore(str(saved)), bool):
            announce()
            await self._call(jobs.ReadOpening(opening), bool, emit)
            await self._call(jobs.Save(str(saved)), bool)
            self._primers.thin()
        self._primed, self._opening = opening, ""

    async def tune(self, emit: Emit, *, again: bool) -> None:
        """Choose the thread counts by timing them. The choice is kept beside the models."""
        if again or not self._tuned():
            await self.clear()
            best = await self._call(jobs.Tune(hardware.thread_counts()), jobs.Threads, emit)
            with contextlib.suppress(OSError, StorageError):
                self._tuning_file().write_bytes(msgspec.json.encode(best))

    def _tuning_file(self) -> Path:
        return self._primers.path(f"{hardware.threads()} cores", self._build).with_suffix(".json")

    def _tuned(self) -> jobs.Threads | None:
        try:
            return msgspec.json.decode(self._tuning_file().read_bytes(), type=jobs.Threads)
        except (OSError, StorageError, msgspec.DecodeError):
            return None

    async def clear(self) -> None:
        """Put the live sequence away, so that the next prompt is read whole."""
        await self._swap_to("")
        self._primed, self._opening = (), ""
        await self._call(jobs.Clear(), bool)

    async def disown(self, key: str | None) -> None:
        """See that the live sequence is never saved, if it is ``key``'s or ``key`` is None.

        Whatever else was kept in memory goes too.
        """
        self.rehearsed.clear()
        self._must_forget = True
        async with self._swapping:
            if key in (None, self._key):
                self._key = ""

    async def _wear(self, adapter: str) -> None:
        if adapter != self._adapter:
            await self.clear()
            self._adapter = "unknown"  # If the call is cut short, the next one must say again.
            await self._call(jobs.Wear(adapter), bool)
            self._adapter = adapter

    async def _swap_to(self, key: str, opening: str = "") -> None:
        """A chat that has no snapshot borrows the start of another's with the same ``opening``."""
        async with self._swapping:
            if not self.pid or (key and key == self._key):
                return
            previous, self._key = self._key, ""
            if previous and self._unsaved:
                await self._save(previous)
            self._unsaved = False
            saved = next(iter(self._snapshots.of(key, self._writer)), None) if key else None
            if not saved and opening not in ("", self._opening):
                saved = self._snapshots.starting_with(opening, self._writer)
            if saved and not await self._call(jobs.Restore(str(saved)), bool):
                saved.unlink(missing_ok=True)
            self._key = key

    async def _save(self, key: str) -> None:
        path = self._snapshots.path(key, self._writer, self._opening)
        for old in set(self._snapshots.of(key, self._writer)) - {path}:
            old.unlink(missing_ok=True)
        await self._call(jobs.Save(str(path)), bool)
        self._snapshots.thin()

    async def _call(self, job: jobs.Job, result: type[T], emit: Emit = ignore) -> T:
        try:
            if self._must_forget:
                await self._worker.call(jobs.Forget(), bool, silence_s=SILENCE_S)
                self._must_forget = False
            return await self._worker.call(job, result, emit, silence_s=SILENCE_S)
        except WorkerError as error:
            raise ModelError(f"{error} Try again, and it will be restarted.") from error


async def check_loadable(path: Path) -> None:
    """Raise InputError, naming the file, unless llama.cpp can load it and its template works."""
    worker = Worker(jobs.WORKER, "llama.cpp")
    try:
        await worker.call(jobs.Check(str(path)), bool, silence_s=SILENCE_S)
    except MindloftError as error:
        raise InputError(f"{path.name} is not a usable chat model: {str(error).rstrip('.')}.") from error
    finally:
        await worker.close()
