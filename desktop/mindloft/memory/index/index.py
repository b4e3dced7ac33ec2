"""Keeping the index in step with the record, and searching it.

Every entry has a random key that changes with its text. So comparing the two sets of keys shows all that is
missing or stale, whether after a crash, a deleted folder, a restored backup or a change of embedder.

A table that an earlier version built is searched beside the current one until that is whole.
"""

import asyncio
import hashlib
import math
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
from mindloft.foundation.encoders.encoders import Encoders, embedder_name
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER, MULTILINGUAL, SIX_LANGUAGES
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
_SHARES = (1 / 3, 2 / 3)
"""Of the default and the multilingual embedder, in the cosine of their joined vectors."""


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
            unindexed = (await self._reconcile(corpus, self._folder(corpus, self.embedder))).missing
            for folder in self._former(corpus):
                unindexed = unindexed - (await self._reconcile(corpus, folder)).indexed
        missing = list(unindexed)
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
                missing = (await self._reconcile(corpus, folder := self._folder(corpus, name))).missing
                if not missing and name == self.embedder:
                    await self._drop_former(corpus)
            if not (wanted := missing if only is None else missing & set(only)):
                break
            await self._encoders.provide(name, emit)
            embedders = self._embedders(name)
            if folder != self._folder(corpus, name):  # The download has changed which models there are.
                continue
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
                vectors += await self._embed(
                    embedders, [entry.text for entry in entries[start : start + batch]]
                )
            done += len(entries)
            await gate() if gate else None
            await self._append(corpus, folder, entries, vectors)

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
            in_use = {
                folder: corpus
                for corpus in self._corpora
                for folder in (self._folder(corpus, self.embedder), *self._former(corpus))
            }
            for folder in set(map(str, self._root.glob("*"))) - set(in_use):
                await self._drop(folder)
            for folder, corpus in in_use.items():
                try:
                    if Path(folder).exists():
                        await self._reconcile(corpus, folder, force=True)
                except MindloftError:
                    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def close(self) -> None:
        await self._worker.close()

    def _embedders(self, chosen: str) -> list[str]:
        """The default embedder knows only English, so the multilingual one joins it."""
        is_joined = chosen == DEFAULT_EMBEDDER and self._encoders.profile is SIX_LANGUAGES
        return [chosen, MULTILINGUAL] if is_joined else [chosen]

    async def _embed(self, embedders: list[str], texts: list[str], *, queries: bool = False) -> bytes:
        import numpy as np

        made = [await self._encoders.embed(name, texts, queries=queries) for name in embedders]
        if len(made) == 1:
            return made[0]
        halves = [
            np.frombuffer(vectors, np.float32).reshape(len(texts), -1) * math.sqrt(share)
            for vectors, share in zip(made, _SHARES, strict=True)
        ]
        return np.hstack(halves).tobytes()

    def _stem(self, corpus: Corpus, embedders: list[str]) -> str:
        return f"{corpus.name}-{hashlib.sha256(' '.join(embedders).encode()).hexdigest()[:12]}"

    def _folder(self, corpus: Corpus, embedder: str) -> str:
        return str(self._root / f"{self._stem(corpus, self._embedders(embedder))}{_TERMS}")

    def _former(self, corpus: Corpus) -> list[str]:
        """The tables that hold the chosen embedder's vectors alone, or text that was cut into other terms."""
        return self._others(corpus, [self.embedder])

    def _others(self, corpus: Corpus, embedders: list[str]) -> list[str]:
        """The tables of those embedders, apart from the current one."""
        stem = self._stem(corpus, embedders)
        found = [path for path in self._root.glob(f"{stem}*") if not path.name.endswith(jobs.UNFINISHED)]
        return sorted(set(map(str, found)) - {self._folder(corpus, self.embedder)})

    async def _drop_former(self, corpus: Corpus) -> None:
        for folder in {*self._former(corpus), *self._others(corpus, self._embedders(self.embedder))}:
            await self._drop(folder)

    async def _drop(self, folder: str) -> None:
        self._states.pop(folder, None)
        await asyncio.to_thread(shutil.rmtree, folder)

    async def _search(
        self, corpus: Corpus, query: str, scopes: list[str] | None, limit: int, emit: Emit
    ) -> jobs.Matches:
        name, found = self.embedder, jobs.Matches()
        await self._encoders.provide(name, emit)
        tables = {folder: [name] for folder in self._former(corpus)}
        tables[self._folder(corpus, name)] = self._embedders(name)
        for folder, embedders in tables.items():
            vector = await self._embed(embedders, [query], queries=True)
            async with self._lock:
                if (await self._reconcile(corpus, folder)).indexed:
                    more = await self._call(jobs.Search(folder, vector, query, scopes, limit), jobs.Matches)
                    found = jobs.Matches(found.by_meaning | more.by_meaning, found.by_words | more.by_words)
        return found

    async def _append(self, corpus: Corpus, folder: str, entries: list[jobs.Entry], vectors: bytes) -> None:
        async with self._lock:
            state = await self._reconcile(corpus, folder)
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

    async def _reconcile(self, corpus: Corpus, folder: str, *, force: bool = False) -> _State:
        state = self._states.get(folder)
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
