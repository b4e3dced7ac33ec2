"""The state that bears on a message: the reminders, tasks, files and memories that it may be speaking of."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import PurePath

from mindloft.core.text import shorten
from mindloft.core.thought import Section, Segment
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.places import Places, shown
from mindloft.workspace.situation import Situation

_MOST_SHOWN = 3
_MOST_FILES = 500
_ALIKE = 0.8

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
        """Only what shares a word with the message, since every token costs the user a wait."""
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
        facts = [found.memory for found in situation.recalled if found.memory.kind in ("user", "knowledge")]
        for fact in facts[:_MOST_SHOWN]:
            line = f"\n(Remembered: {shorten(fact.text, 200)})"
            notes.append(Note("memory", Segment(Section.MEMORY, line, f"memory:{fact.id}")))
        return notes

    def _files(self, situation: Situation, asked: set[str]) -> list[str]:
        context = situation.context
        paths = (path for folder in context.folders for path in self.places.walk(folder, context))
        names = [shown(path, context) for path in islice(paths, _MOST_FILES)]
        return mentioned(names, asked, lambda name: PurePath(name).stem)


def mentioned(names: Iterable[str], asked: set[str], words_of: Callable[[str], str] = str) -> list[str]:
    """Those with the most words that are spelled like one of the message's."""

    def overlap(name: str) -> int:
        return sum(bool(get_close_matches(word, asked, 1, _ALIKE)) for word in content_words(words_of(name)))

    scores = {name: overlap(name) for name in names}
    best = sorted((name for name in scores if scores[name]), key=lambda name: -scores[name])
    return [shorten(name, 120) for name in best[:_MOST_SHOWN]]
