"""Keeping the index in step with the record, and searching it.

Every entry has a random key that changes with its text. So comparing the two sets of keys shows all that is
missing or stale, whether after a crash, a deleted folder, a restored backup or a change of embedder.
"""

import asyncio
import hashlib
import shutil
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from mindloft.core.errors import MindloftError, StorageError, WorkerError
from mindloft.core.events import Emit
from mindloft.core.folders import make_private_folder
from mindloft.core.meter import Meter
from mindloft.core.workers.parent import Worker
from mindloft.foundation.encoders.encoders import DEFAULT_EMBEDDER, Encoders, embedder_name
from mindloft.memory import terms
from mindloft.memory.index import jobs
from mindloft.memory.index.skimming import likeliest
from mindloft.store.settings import Setting, Settings

T = TypeVar("T")
Gate = Callable[[], Awaitable[object]]
"""Awaited before each batch, so that background indexing can give way."""

EMBEDDER = Setting("embedder", str, DEFAULT_EMBEDDER)
_BATCH, _BACKGROUND_BATCH = 32, 2
"""A turn that needs the embedder waits for the batch under way."""
WORTH_WAITING_FOR = 200
_MOST_SKIMMED = 40_000
"""About the passages of the longest document."""
_WRITE_EVERY = 512
_SILENCE_S = 300.0
_TERMS = f"-terms{terms.VERSION}"


class Corpus(Protocol):
    name: str
    version: int
    """Rises whenever the keys may have changed."""

    async def keys(self) -> set[int]: ...

    async def entries(self, keys: Sequence[int], /) -> list[jobs.Entry]: ...


@dataclass
class _State:
    indexed: set[int]
    missing: set[int]
    version: int = -1


class Index:
    def __init__(
        self, folder: Path, settings: Settings, encoders: Encoders, corpora: Sequence[Corpus]
    ) -> None:
        self._root = folder
        self._settings = settings
        self._encoders = encoders
        self._corpora = corpora
        self._worker = Worker(jobs.WORKER, "The search index", rests=True)
        self._states: dict[str, _State] = {}
        self._lock = asyncio.Lock()

    @property
    def embedder(self) -> str:
        return self._settings.get(EMBEDDER)

    @property
    def ready(self) -> bool:
        """Whether a search would need no download."""
        return self._encoders.has(self.embedder)

    async def search(
        self, corpus: Corpus, query: str, scopes: list[str] | None, limit: int, emit: Emit
    ) -> jobs.Matches:
        """Searches what has been indexed. A damaged table is begun again."""
        try:
            return await self._search(corpus, query, scopes, limit, emit)
        except (StorageError, WorkerError):
            await self.catch_up_for(corpus, query, scopes, emit)
            return await self._search(corpus, query, scopes, limit, emit)

    async def catch_up_for(self, corpus: Corpus, query: str, scopes: list[str] | None, emit: Emit) -> bool:
        """Index what one search needs, and return whether nothing in its scopes is left.

        Of a long backlog, that is only the few entries that share the query's rarest words.
        """
        async with self._lock:
            missing = list((await self._reconcile(corpus, self.embedder)).missing)
        if not missing:
            return True
        entries = await corpus.entries(missing[:_MOST_SKIMMED])
        visible = [entry for entry in entries if scopes is None or entry.scope in scopes]
        whole = len(visible) <= WORTH_WAITING_FOR and len(missing) <= _MOST_SKIMMED
        needed = visible if whole else await asyncio.to_thread(likeliest, query, visible)
        await self.catch_up(corpus, emit, only=[entry.key for entry in needed])
        return whole

    async def catch_up(
        self,
        corpus: Corpus,
        emit: Emit,
        *,
        only: Collection[int] | None = None,
        gate: Gate | None = None,
        embedder: str = "",
    ) -> None:
        """Index what is missing, or ``only`` those keys. Safe to cancel, and to run twice at once."""
        meter, done = Meter(emit, f"Indexing {corpus.name}"), 0
        batch = _BACKGROUND_BATCH if gate else _BATCH
        while True:
            name = embedder or self.embedder
            async with self._lock:
                missing = (await self._reconcile(corpus, name)).missing
            if not (wanted := missing if only is None else missing & set(only)):
                break
            await self._encoders.provide(name, emit)
            left, entries = (
                len(wanted),
                await corpus.entries([k for k, _ in zip(wanted, range(_WRITE_EVERY), strict=False)]),
            )
            entries.sort(key=lambda each: len(each.text))
            vectors = b""
            for start in range(0, len(entries), batch):
                await gate() if gate else None
                if done + left > _BATCH:
                    meter.update((done + start) / (done + left))
                vectors += await self._encoders.embed(
                    name, [each.text for each in entries[start : start + batch]]
                )
            done += len(entries)
            await gate() if gate else None
            await self._append(corpus, name, entries, vectors)

    async def use_embedder(self, text: str, emit: Emit) -> None:
        """Build the new index beside the old one, which serves until it is whole."""
        name = embedder_name(text)
        await self._encoders.provide(name, emit)
        await self._encoders.embed(name, ["Does it load?"])
        for corpus in self._corpora:
            await self.catch_up(corpus, emit, embedder=name)
        await self._settings.put(EMBEDDER, name)
        await self.purge()

    async def purge(self) -> None:
        """See that no file here holds anything that the record does not."""
        async with self._lock:
            current = [Path(self._folder(corpus, self.embedder)) for corpus in self._corpora]
            for folder in set(self._root.glob("*")) - set(current):
                self._states.pop(str(folder), None)
                await asyncio.to_thread(shutil.rmtree, folder)
            for corpus, folder in zip(self._corpora, current, strict=True):
                try:
                    if folder.exists():
                        await self._reconcile(corpus, self.embedder, force=True)
                except MindloftError:
                    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def close(self) -> None:
        await self._worker.close()

    def _folder(self, corpus: Corpus, embedder: str) -> str:
        digest = hashlib.sha256(embedder.encode()).hexdigest()[:12]
        return str(self._root / f"{corpus.name}-{digest}{_TERMS}")

    def _drop_outdated(self, corpus: Corpus) -> None:
        """Tables whose text was cut into other terms can no longer be searched."""
        for folder in self._root.glob(f"{corpus.name}-*"):
            if not folder.name.endswith(_TERMS):
                shutil.rmtree(folder, ignore_errors=True)

    async def _search(
        self, corpus: Corpus, query: str, scopes: list[str] | None, limit: int, emit: Emit
    ) -> jobs.Matches:
        name = self.embedder
        await self._encoders.provide(name, emit)
        vector = await self._encoders.embed(name, [query], queries=True)
        async with self._lock:
            if not (await self._reconcile(corpus, name)).indexed:
                return jobs.Matches()
            return await self._call(
                jobs.Search(self._folder(corpus, name), vector, query, scopes, limit), jobs.Matches
            )

    async def _append(self, corpus: Corpus, embedder: str, entries: list[jobs.Entry], vectors: bytes) -> None:
        folder = self._folder(corpus, embedder)
        async with self._lock:
            state = await self._reconcile(corpus, embedder)
            # While these were embedded, some may have been deleted, or indexed by someone in more of a hurry.
            size = len(vectors) // max(len(entries), 1)
            if not (fresh := [n for n, each in enumerate(entries) if each.key in state.missing]):
                return
            make_private_folder(self._root)
            kept = b"".join(vectors[n * size : (n + 1) * size] for n in fresh)
            await self._call(jobs.Append(folder, [entries[n] for n in fresh], kept), bool)
            state.indexed |= {entries[n].key for n in fresh}
            state.missing.difference_update(entries[n].key for n in fresh)
            if not state.missing:
                await self._call(jobs.Tidy(folder), bool)

    async def _reconcile(self, corpus: Corpus, embedder: str, *, force: bool = False) -> _State:
        folder = self._folder(corpus, embedder)
        state = self._states.get(folder)
        if not state:
            await asyncio.to_thread(self._drop_outdated, corpus)
        if not Path(folder).exists() and (not state or state.indexed):
            state = _State(set(), set())
        elif not state:
            try:
                state = _State(set(await self._call(jobs.Keys(folder), list[int])), set())
            except (StorageError, WorkerError):
                state = _State(set(), set())
        if force or state.version != corpus.version:
            version, keys = corpus.version, await corpus.keys()
            if stale := state.indexed - keys:
                await self._call(jobs.Purge(folder, list(stale)), bool)
            state = _State(state.indexed - stale, keys - state.indexed, version)
        self._states[folder] = state
        return state

    async def _call(self, job: jobs.Job, result: type[T]) -> T:
        try:
            return await self._worker.call(job, result, silence_s=_SILENCE_S)
        except BaseException as error:
            self._states.pop(job.folder, None)  # We no longer know what the table holds.
            if isinstance(error, WorkerError):
                shutil.rmtree(job.folder, ignore_errors=True)
            raise
