"""The local models that are in memory: they share the processor one call at a time, and one memory budget."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from mindloft.core.errors import MindloftError, ModelUnavailableError
from mindloft.core.events import Emit, Progress, Step, ignore
from mindloft.core.text import format_size
from mindloft.core.thought import Thought
from mindloft.foundation.engine import Completion, Request
from mindloft.foundation.llama.engine import LOADED, LlamaEngine
from mindloft.foundation.llama.snapshots import Snapshots
from mindloft.foundation.profiles import Profile
from mindloft.foundation.specs import LocalModel
from mindloft.store.settings import Setting, Settings

UNLOAD_AFTER = Setting("unload_after_minutes", float, 15.0)
"""0 stands for never."""
_WORTH_REPORTING_S = 0.1


class Residents:
    def __init__(self, snapshots: Snapshots, primers: Snapshots, budget: int, settings: Settings) -> None:
        self._settings = settings
        self._resting: asyncio.Task[None] | None = None
        self._loading: asyncio.Task[None] | None = None
        self._snapshots = snapshots
        self._primers = primers
        self._budget = budget
        self._engines: dict[str, LlamaEngine] = {}
        """By file, least recently used first."""
        self._lane = asyncio.Lock()

    @property
    def loaded(self) -> list[LlamaEngine]:
        return [engine for engine in self._engines.values() if engine.pid]

    @asynccontextmanager
    async def hold(self, model: LocalModel, context: int, emit: Emit) -> AsyncIterator[LlamaEngine]:
        """Queue for the processor, then make room for the model and load it."""
        if (needed := model.memory(context)) > self._budget:
            raise ModelUnavailableError(
                f"{model.name} needs about {format_size(needed)} of memory, and this computer can spare "
                f"{format_size(self._budget)}. Choose a smaller model or context size."
            )
        queued, started = self._lane.locked(), time.perf_counter()
        loading = model.file in self._engines and not self._engines[model.file].pid
        if queued:
            emit(
                Progress(
                    f"Loading {model.name}" if loading else "Waiting for the model to finish something else"
                )
            )
        async with self._lane:
            if queued and (waited := time.perf_counter() - started) > _WORTH_REPORTING_S:
                emit(Step(LOADED, model.name, waited) if loading else Step("waited", "for the model", waited))
            if (old := self._engines.get(model.file)) and old.context != context:
                await self._unload(old)
            engine = self._engines.pop(model.file, None) or LlamaEngine(
                model, context, self._snapshots, self._primers
            )
            others = self.loaded
            self._engines[model.file] = engine
            while needed + sum(other.model.memory(other.context) for other in others) > self._budget:
                await self._unload(others.pop(0))
            try:
                await engine.load(emit)
                yield engine
            finally:
                self.rest_later()

    def load_ahead(self, model: LocalModel, context: int) -> None:
        """Start to load it, unless that could cost another model its place."""

        async def load() -> None:
            with suppress(MindloftError):  # Whoever needs it will meet the same trouble, and say so.
                await Lease(self, model, context, ignore).load()

        if model.installed and not self.loaded and (not self._loading or self._loading.done()):
            self._loading = asyncio.create_task(load())

    def rest_later(self) -> None:
        """Start the wait anew after which unused models are unloaded."""

        async def rest(seconds: float) -> None:
            await asyncio.sleep(seconds)
            await self.unload()

        if self._resting:
            self._resting.cancel()
        minutes = self._settings.get(UNLOAD_AFTER)
        self._resting = asyncio.create_task(rest(minutes * 60)) if minutes and self.loaded else None

    async def close(self) -> None:
        if self._loading and self._loading.cancel():
            await asyncio.wait([self._loading])
        await self.unload()
        self.rest_later()

    async def unload(self, model: LocalModel | None = None) -> None:
        """Unload one model, or all of them."""
        async with self._lane:
            for engine in list(self._engines.values()):
                if model is None or model.file == engine.model.file:
                    await self._unload(engine)

    async def forget(self, key: str | None) -> None:
        """Delete the snapshots of one chat, or with None of every chat."""
        for engine in list(self._engines.values()):
            await engine.disown(key)
        self._snapshots.delete(key)

    async def _unload(self, engine: LlamaEngine) -> None:
        await engine.unload()
        del self._engines[engine.model.file]


class Lease:
    """An Engine that holds its model for each call and never between them."""

    def __init__(self, residents: Residents, model: LocalModel, context: int, emit: Emit) -> None:
        self.context = context
        self.profile = Profile()
        self._hold = partial(residents.hold, model, context, emit)

    async def load(self) -> "Lease":
        async with self._hold() as engine:
            self.profile = engine.profile
        return self

    async def count(self, texts: Sequence[str]) -> list[int]:
        async with self._hold() as engine:
            return await engine.count(texts)

    async def measure(self, thought: Thought, thinking: bool) -> int:
        async with self._hold() as engine:
            return await engine.measure(thought, thinking)

    async def generate(self, request: Request, emit: Emit) -> Completion:
        async with self._hold() as engine:
            return await engine.generate(request, emit)

    async def has_rehearsed(self, request: Request) -> bool:
        async with self._hold() as engine:
            return engine.rehearsed.holds(request)

    async def prime_once(self, opening: Thought) -> None:
        """Make its snapshot, unless there is one."""
        async with self._hold() as engine:
            if not engine.has_primer(opening):
                await engine.prime(opening, lambda: None, ignore)

    async def prime(self, opening: Thought, announce: Callable[[], None], emit: Emit) -> None:
        async with self._hold() as engine:
            await engine.prime(opening, announce, emit)

    async def tune(self, emit: Emit, *, again: bool) -> None:
        async with self._hold() as engine:
            await engine.tune(emit, again=again)

    async def clear(self) -> None:
        async with self._hold() as engine:
            await engine.clear()
