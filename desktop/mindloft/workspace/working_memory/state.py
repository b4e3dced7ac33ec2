"""The state that bears on a message: the reminders, tasks, files and memories that it may be speaking of."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from mindloft.core.text import shorten
from mindloft.core.thought import Section, Segment
from mindloft.memory.picking import alike, telling_words
from mindloft.memory.relevance import LIKELY
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.places import Places, shown
from mindloft.workspace.situation import Situation

_MOST_SHOWN = 3
_MOST_FILES = 500

Names = Callable[[], Awaitable[list[str]]]


@dataclass(frozen=True)
class Note:
    group: str
    """The family of tools that acts on what it names."""
    segment: Segment


@dataclass(frozen=True)
class State:
    reminders: Names
    todos: Names
    places: Places

    async def notes(self, situation: Situation, *, with_files: bool) -> list[Note]:
        """Only what the message mostly names. A small model is apt to act on whatever it is shown."""
        asked, off = content_words(situation.asked), situation.context.tools_off
        found = {
            ("reminders", "Reminders"): mentioned(await self.reminders(), asked),
            ("todo", "On the list"): mentioned(await self.todos(), asked),
        }
        if with_files:
            found["files", "Files"] = await asyncio.to_thread(self._files, situation, asked)
        source = f"message:{situation.turn.reply.id}"
        notes = [
            Note(group, Segment(Section.MEMORY, f"\n({heading}: {'; '.join(names)})", source))
            for (group, heading), names in found.items()
            if names and group not in off
        ]
        near = [found.memory for found in situation.recalled if found.relevance > LIKELY]
        facts = [memory for memory in near if memory.kind in ("user", "knowledge")]
        for fact in facts[:_MOST_SHOWN]:
            line = f"\n(Remembered: {shorten(fact.text, 200)})"
            notes.append(Note("memory", Segment(Section.MEMORY, line, f"memory:{fact.id}")))
        return notes

    def _files(self, situation: Situation, asked: set[str]) -> list[str]:
        context = situation.context
        paths = (path for folder in context.folders for path in self.places.walk(folder, context))
        names = [shown(path, context) for path in islice(paths, _MOST_FILES)]
        return mentioned(names, asked, lambda name: PurePath(name).stem)


def mentioned(
    names: Iterable[str], asked: set[str], words_of: Callable[[str], str] = str, least: float = 0.5
) -> list[str]:
    """Those with the largest share of their words in the message, down to ``least``."""

    def overlap(name: str) -> float:
        own = telling_words(words_of(name))
        return sum(any(alike(word, other) for other in asked) for word in own) / max(len(own), 1)

    scores = {name: overlap(name) for name in names}
    best = sorted((name for name in scores if scores[name] >= least), key=lambda name: -scores[name])
    return [shorten(name, 120) for name in best[:_MOST_SHOWN]]
