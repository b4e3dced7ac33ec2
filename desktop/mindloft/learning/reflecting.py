"""Reflection: at idle, merge duplicate memories, draw an insight, and perhaps suggest something."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.chats.records import new_id
from mindloft.core.errors import InputError
from mindloft.core.events import Progress
from mindloft.core.prompts import prompt
from mindloft.core.text import shorten
from mindloft.drives.inbox import Item
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.scheduler import Caller, Question, Scheduler
from mindloft.learning.consent import REFLECTING, DailyBudget
from mindloft.learning.reflections import Kind, Reflection, Reflections
from mindloft.memory.memories import Memories, Memory, draft
from mindloft.memory.scopes import SHARED, of_agent
from mindloft.memory.words import content_words, words
from mindloft.store.settings import Settings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SOURCE = "reflection"
_MOST_CONSIDERED = 500
_SAME, _RELATED, _BORNE_OUT = 0.85, 0.3, 0.25
_FEWEST_BEHIND, _MOST_BEHIND = 3, 6
_MOST_INSIGHTS = 3
_DAY_S = 86_400
_DECISIVE = {"not", "no", "never", "t", "was", "were", "did", "will", "before", "after", "his", "her"}


def particulars(text: str) -> set[str]:
    """Its figures and names."""
    return {each.casefold() for each in re.findall(r"\d[\d.,:]*\d|\d|(?<!^)(?<![.!?] )\b[A-Z]\w+", text)}


def may_be_one(first: str, second: str) -> bool:
    """Whether nothing that code can see tells two facts apart."""
    if (set(words(first)) ^ set(words(second))) & _DECISIVE:
        return False
    return particulars(first) == particulars(second) or all(
        set(words(name)) <= set(words(first)) & set(words(second))
        for name in particulars(first) ^ particulars(second)
    )


@dataclass(frozen=True)
class Reflector:
    reflections: Reflections
    memories: Memories
    settings: Settings
    scheduler: Scheduler
    encoders: Encoders

    @property
    def seconds_left(self) -> float:
        return DailyBudget(self.settings).seconds_left

    async def reflect(self, agent: Agent, caller: Caller) -> None:
        """Safe to interrupt and repeat. It stops when the day's budget is spent."""
        if not self.settings.get(REFLECTING).allowed or agent.remembering == "never":
            raise InputError(f"Reflection is off, or {agent.name} is set never to remember.")
        if not self.seconds_left:
            raise InputError("Today's time for reflection has been used.")
        async with DailyBudget(self.settings).spending():
            await self._merge(agent, caller)
            await self._draw(agent, caller)

    async def _considered(self, agent: Agent, caller: Caller) -> tuple[list[Memory], "NDArray[np.float32]"]:
        import numpy as np

        found = [
            each
            for each in await self.memories.listed(limit=_MOST_CONSIDERED)
            if each.scope in (SHARED, of_agent(agent.id))
            and each.kind != "agent"
            and each.source != SOURCE
            and not each.superseded_by
        ]
        if not found:
            return [], np.zeros((0, 0), np.float32)
        await self.encoders.provide(DEFAULT_EMBEDDER, caller.emit)
        vectors = await self.encoders.embed(DEFAULT_EMBEDDER, [each.text for each in found])
        return found, np.frombuffer(vectors, np.float32).reshape(len(found), -1)

    async def _merge(self, agent: Agent, caller: Caller) -> None:
        """The shorter goes, unless it is pinned or cited."""
        import numpy as np

        caller.emit(Progress("Looking for duplicates"))
        (found, vectors), past = await self._considered(agent, caller), await self.reflections.all()
        settled = {key for each in past for key in (*each.cites, each.made)}
        gone: set[str] = set()
        for first, second in np.argwhere(np.triu(vectors @ vectors.T, 1) > _SAME):
            extra, kept = sorted(
                (found[first], found[second]),
                key=lambda each: (each.pinned or each.id in settled, len(each.text)),
            )
            alike = extra.scope == kept.scope and "episode" not in (extra.kind, kept.kind)
            if not alike or extra.pinned or extra.id in settled or {extra.id, kept.id} & gone:
                continue
            if may_be_one(extra.text, kept.text):
                same = await self._is_same(extra.text, kept.text, caller)
                record = replace(_record(agent, "merge", [kept]), made=extra.id, undone=not same)
                await self.reflections.keep(record, extra if same else None)
                gone |= {extra.id} if same else set()
                settled.add(kept.id)

    async def _is_same(self, extra: str, kept: str, caller: Caller) -> bool:
        if words(extra) == words(kept):
            return True
        question = Question(prompt("learning.same"), ("same", "different"))
        return await self.scheduler.choose(caller, question, f"Note 1: {extra}\nNote 2: {kept}") == "same"

    async def _draw(self, agent: Agent, caller: Caller) -> None:
        found, vectors = await self._considered(agent, caller)
        used = {key for each in await self.reflections.all() if each.kind == "insight" for key in each.cites}
        likeness, tries = vectors @ vectors.T, 0
        for row in (-(likeness > _RELATED).sum(1)).argsort():
            near = [
                n
                for n in (-likeness[row]).argsort()
                if likeness[row, n] > _RELATED and found[n].id not in used
            ]
            if len(near) > _FEWEST_BEHIND and found[row].id not in used and tries < _MOST_INSIGHTS:
                behind = [found[n] for n in near[:_MOST_BEHIND]]
                used, tries = used | {each.id for each in behind}, tries + 1
                await self._conclude(agent, behind, caller)

    async def _conclude(self, agent: Agent, behind: list[Memory], caller: Caller) -> None:
        """One memory is held back, and the insight is kept only if that one is near it and does not
        conflict.
        """
        caller.emit(Progress("Thinking over related memories"))
        shown, held = [behind[0], *behind[2:]], behind[1]
        notes = "\n".join(f"- {shorten(each.text, 300)}" for each in shown)
        asked = f"Notes of what the user said:\n{notes}\n\n{prompt('learning.insight')}"
        insight = await self.scheduler.write(caller, asked, 50, r"The user[^\n.]{10,200}\.")
        record = _record(agent, "insight", behind)
        if not await self._stands(insight, notes, held, caller):
            await self.reflections.keep(replace(record, undone=True))
            return
        memory = replace(draft(insight, "knowledge", of_agent(agent.id), source=SOURCE), topic="")
        await self.reflections.keep(record, memory)
        lately = (each for each in await self.reflections.all() if each.at > time.time() - _DAY_S)
        if agent.drives and not any(each.kind == "suggestion" for each in lately):
            await self._suggest(agent, insight, behind, caller)

    async def _stands(self, insight: str, notes: str, held: Memory, caller: Caller) -> bool:
        import numpy as np

        invented = {word for each in particulars(insight) for word in words(each)} - set(words(notes))
        if invented or not insight.endswith(".") or len(content_words(insight)) < 3:
            return False
        pair = np.frombuffer(await self.encoders.embed(DEFAULT_EMBEDDER, [insight, held.text]), np.float32)
        if np.dot(*pair.reshape(2, -1)) < _BORNE_OUT:
            return False
        question = Question(prompt("learning.fits"), ("agrees", "unrelated", "conflicts"))
        text = f"Claim: {insight}\nNote of what the user said: {held.text}"
        return await self.scheduler.choose(caller, question, text) != "conflicts"

    async def _suggest(self, agent: Agent, insight: str, behind: list[Memory], caller: Caller) -> None:
        asked = f"{agent.cares}\n\nYou have noticed this: {insight}\n\n{prompt('learning.suggestion')}"
        text = await self.scheduler.write(caller, asked, 60, r"Shall I [^\n?]{10,220}\?")
        if text.endswith("?"):
            item = Item(
                new_id(),
                agent.id,
                "",
                f"A suggestion from {agent.name}",
                time.time(),
                f"{text}\n\nI noted: “{insight}”",
            )
            await self.reflections.keep(_record(agent, "suggestion", behind), item)


def _record(agent: Agent, kind: Kind, behind: Sequence[Memory]) -> Reflection:
    return Reflection(new_id(), agent.id, kind, time.time(), tuple(each.id for each in behind))
