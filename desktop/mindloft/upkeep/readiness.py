"""What must be on this computer for everything to work with no network, and fetching what is not."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.core.errors import MindloftError
from mindloft.core.events import Emit
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.extras import EXTRAS
from mindloft.foundation.library import Library
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.senses.senses import COMPARER, DESCRIBER, LARGER_WHISPER, WHISPER, Senses, speaker
from mindloft.foundation.specs import LocalModel
from mindloft.memory.index.index import Index

if TYPE_CHECKING:
    from mindloft.coach.coach import Coach

_SEARCH_BYTES, _ENGINE_BYTES, _OPENINGS_BYTES = 90_000_000, 80_000_000, 400_000
_MULTILINGUAL_BYTES = 1_300_000_000
"""The download. Once quantized they take 350 MB."""


@dataclass(frozen=True)
class Component:
    name: str
    purpose: str
    size: int
    here: bool
    fetch: Callable[[Emit], Awaitable[object]]


@dataclass(frozen=True)
class Readiness:
    pool: Pool
    library: Library
    agents: Agents
    encoders: Encoders
    senses: Senses
    index: Index
    coach: Callable[[], "Coach"]
    above: Callable[[], list[Component]]
    """Those of the layers above."""

    async def components(self) -> list[Component]:
        pool, coach = self.pool, self.coach()
        wanted = [
            pool.chat_model,
            *map(pool.assigned, Task),
            *(pool.get(each.model) for each in await self.agents.all()),
        ]
        if pool.chat_model.remote:
            wanted.append(pool.suggested)
        found = [
            Component(
                each.name,
                "Chat",
                each.size,
                each.installed,
                partial(self.library.add, each.id if each.ours else each.file),
            )
            for each in dict.fromkeys(wanted)
            if isinstance(each, LocalModel)
        ]
        found += [
            Component(
                name.rpartition("/")[2],
                "Memory, documents and tools",
                _SEARCH_BYTES,
                self.encoders.has(name),
                partial(self.encoders.provide, name),
            )
            for name in dict.fromkeys([DEFAULT_EMBEDDER, self.index.embedder])
        ]
        found.append(
            Component(
                "Multilingual MiniLM models",
                "Routing, ranking and checking",
                _MULTILINGUAL_BYTES,
                self.encoders.complete,
                self.encoders.provide_multilingual,
            )
        )
        voices = dict.fromkeys(speaker(each.voice) for each in await self.agents.all())
        found += [
            Component(
                each.name,
                each.purpose,
                each.size,
                self.senses.folder(each).exists(),
                partial(self.senses.provide, each),
            )
            for each in (WHISPER, LARGER_WHISPER, *voices, DESCRIBER, COMPARER)
        ]
        return [
            *found,
            *(
                Component(extra.name, extra.purpose, extra.size, extra.here, extra.provide)
                for extra in EXTRAS
            ),
            Component("Stockfish", "Chess", _ENGINE_BYTES, bool(coach.engine.path), coach.engine.provide),
            Component(
                "Names of openings", "Chess", _OPENINGS_BYTES, coach.knows_openings, coach.provide_openings
            ),
            *self.above(),
        ]

    async def prepare(self, emit: Emit) -> list[str]:
        """Fetch all that is missing. One failure does not stop the rest; each is returned in words."""
        failures = []
        for each in await self.components():
            try:
                if not each.here:
                    await each.fetch(emit)
            except MindloftError as error:
                failures.append(f"{each.name}: {error}")
        return failures
