"""Which events some words name: by their title or place, their time, or both."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from mindloft.calendars.agenda import Agenda, Files
from mindloft.calendars.occurrences import Occurrence
from mindloft.core.errors import AmbiguousError, OwnWordsError
from mindloft.core.phrases import Phrase
from mindloft.core.text import shorten
from mindloft.memory.picking import Candidate, word_fits
from mindloft.times.form import Form
from mindloft.times.moments import Window, midnight, windows_of
from mindloft.times.notation import find_all, split_off_time, try_parse

_YEAR, _SOON = timedelta(366), timedelta(14)
_KINDS = re.compile(r"\b(event|meeting|appointment)s?\b", re.IGNORECASE)
_PLACE = re.compile(r"\b(next|last)\b", re.IGNORECASE)
"""Besides its words and its time, an event may be called by its kind, and as the next or the last."""


@dataclass(frozen=True)
class Finder:
    agenda: Agenda
    _latest: dict[str, Occurrence] = field(default_factory=dict)
    """The event that each chat last made, changed or was shown alone."""

    def note(self, chat_id: str | None, event: Occurrence) -> None:
        if chat_id:
            self._latest[chat_id] = event

    async def search(self, about: str, files: Files, *, past_too: bool = False) -> list[Occurrence]:
        """With no time named, the next time of each in the coming year."""
        title, _, time = about.rpartition(", ")
        if title and (form := try_parse(time)):
            return await self._at(title, form, files)
        form, rest = split_off_time(about)
        if not form or rest.strip() or not find_all(about):  # "Sunday brunch" and "lunch" may be titles.
            found = await self._named(about, files, past_too=past_too and not find_all(about))
            if found or not form or (form.part and not find_all(about)):
                return found
        return await self._at(rest, form, files)

    async def pick(self, about: str, files: Files, chat_id: str | None) -> Occurrence:
        """Of several that fit, the one that the chat last spoke of. Otherwise the user has to choose."""
        found, latest = await self.search(about, files), self._latest.get(chat_id or "")
        if latest and not find_all(about) and _fitting(about, [latest.named]):
            found = [*await self._again(latest, files), *found]
        for event in found:
            if latest and (event.title, event.start) == (latest.title, latest.start):
                return event
        exact = [event for event in found if event.label == about] or found
        if len({event.label for event in exact}) > 1:
            raise AmbiguousError("about", list(dict.fromkeys(event.label for event in exact)))
        if not exact:
            raise OwnWordsError(Phrase("No event fits “{words}”.", words=shorten(about, 60)))
        return exact[0]

    async def _again(self, event: Occurrence, files: Files) -> list[Occurrence]:
        listing = await self.agenda.between(event.start, event.start + timedelta(minutes=1), files)
        return [own for own in listing.events if (own.title, own.start) == (event.title, event.start)]

    async def _named(self, about: str, files: Files, *, past_too: bool) -> list[Occurrence]:
        now, place = datetime.now(), _PLACE.search(about)
        words = _PLACE.sub("", about)

        async def within(start: datetime, end: datetime) -> list[Occurrence]:
            listing = await self.agenda.next_of_each(
                start, end, files, lambda titles: _fitting(words, titles)
            )
            return _with_words(words, listing.events)

        async def latest() -> list[Occurrence]:
            listing = await self.agenda.between(
                now - _YEAR, now, files, lambda titles: _fitting(words, titles)
            )
            return _with_words(words, listing.events)[-1:]

        if place and place[1].lower() == "last":
            return await latest()
        if place or not _telling(words):
            for span in (_SOON, _YEAR):
                if coming := [event for event in await within(now, now + span) if event.start >= now]:
                    return coming[:1] if place else coming
            return []
        found = await within(now, now + _YEAR) or await within(midnight(now.date()), now)
        return found or (await latest() if past_too else [])

    async def _at(self, words: str, form: Form, files: Files) -> list[Occurrence]:
        now = datetime.now()
        windows = _windows(form, now)
        listing = await self.agenda.between(windows[0][0], windows[-1][1], files)
        found = [event for event in listing.events if any(event.overlaps(*window) for window in windows)]
        if form.clocks and not form.until and not form.side:
            clocks = [option % timedelta(1) for option in form.clocks[0].options]
            found = [event for event in found if event.start - midnight(event.start.date()) in clocks]
            found = found if form.has_day else _with_words(words, found)[:1]
        return _with_words(words, found)


def _windows(form: Form, now: datetime) -> list[Window]:
    """A time of day alone may be on any of the coming days, and in either half of one."""
    if not form.clocks or form.until or form.side:
        return windows_of(form, now)
    if not form.has_day:
        return [(midnight(now.date()), now + _SOON)]
    return [
        (midnight(start.date()), midnight(start.date()) + timedelta(1)) for start, _ in windows_of(form, now)
    ]


def _telling(words: str) -> bool:
    return not word_fits(_KINDS.sub("", words), [Candidate(None, "", ())])


def _fitting(words: str, titles: Sequence[str]) -> list[str]:
    """Anything in a calendar may be called a meeting, but one with that word in its title comes first."""
    candidates = [Candidate(title, title, ()) for title in dict.fromkeys(titles)]
    fits = word_fits(words, candidates, all_that_fit=True)
    return [fit.item for fit in fits or word_fits(_KINDS.sub("", words), candidates, all_that_fit=True)]


def _with_words(words: str, events: Sequence[Occurrence]) -> list[Occurrence]:
    fitting = set(_fitting(words, [event.named for event in events]))
    found = [event for event in events if event.named in fitting]
    return [event for event in found if event.title.casefold() == words.strip().casefold()] or found
