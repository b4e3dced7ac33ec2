"""The state that bears on a message: the reminders, events, tasks, files and memories that it names."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from pathlib import PurePath

from mindloft.calendars.agenda import Agenda
from mindloft.core.text import shorten
from mindloft.core.thought import Section, Segment
from mindloft.drives.reminders import Reminders
from mindloft.memory.picking import alike, telling_words
from mindloft.memory.relevance import LIKELY
from mindloft.memory.words import content_words, words
from mindloft.specialists.builtin.lists import Lists
from mindloft.specialists.builtin.places import Places, shown
from mindloft.workspace.situation import Situation

CALENDARS = "calendars"
"""The group of a note that names a calendar to add to."""
_MOST_SHOWN = 3
_MOST_FILES = 500
_PLAUSIBLE = 0.3
_COMING = timedelta(days=90)


@dataclass(frozen=True)
class Note:
    group: str
    """The family of tools that acts on what it names."""
    segment: Segment


@dataclass(frozen=True)
class State:
    reminders: Reminders
    lists: Lists
    agenda: Agenda
    places: Places

    async def notes(self, situation: Situation, *, with_files: bool) -> list[Note]:
        """Only what the message mostly names. A small model is apt to act on whatever it is shown."""
        asked, off = content_words(situation.asked), situation.context.tools_off
        reminders = await self.reminders.all()
        found = {
            ("reminders", "Reminders"): mentioned(
                [one.text for one in reminders if not one.bell.length_s], asked
            ),
            ("todo", "On the list"): mentioned(await self.lists.open_tasks(), asked),
            ("calendar", "Events"): [] if "reminders" in off else await self._events(situation, asked),
        }
        if others := [
            own.name for own in await self.agenda.calendars.all() if own.is_writable and not own.is_default
        ]:
            found[CALENDARS, "Calendars"] = mentioned(others, asked, least=1)
        if situation.reading.share("reminders", "follow_up", "cannot", "no") > _PLAUSIBLE:
            ringing = [item.title for item in await self.reminders.inbox.ringing()]
            found["reminders", "Ringing now"] = ringing[:_MOST_SHOWN]
            for heading, paused in (("Timer running", False), ("Timer paused", True)):
                timers = [
                    one.text for one in reminders if one.bell.length_s and one.armed.is_paused == paused
                ]
                found["reminders", heading] = timers[:_MOST_SHOWN]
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

    async def _events(self, situation: Situation, asked: set[str]) -> list[str]:
        """Of a title that a stranger may have written, only the words that the user has just typed."""
        now, files = datetime.now(), await self.agenda.files_of(situation.context)
        listing = await self.agenda.next_of_each(
            now,
            now + _COMING,
            files,
            lambda titles: [title for title in titles if mentioned([title], asked, least=0.01)],
        )
        own = {event.title for event in listing.events if event.is_own}
        named = mentioned([event.title for event in listing.events], asked, least=_PLAUSIBLE)
        typed = (" ".join(word for word in words(title) if content_words(word) & asked) for title in named)
        return [
            title if title in own else part
            for title, part in zip(named, typed, strict=True)
            if title in own or part
        ]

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
