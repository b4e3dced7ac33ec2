"""The tools that add, move, edit and cancel events, and point out clashes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from mindloft.calendars.changes import Change, Changes, rescheduled
from mindloft.calendars.editing import Details
from mindloft.calendars.finding import Finder
from mindloft.calendars.occurrences import Occurrence
from mindloft.calendars.reading_tools import GROUP, as_data
from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import InputError, OwnWordsError
from mindloft.core.language import speaking, tr
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool, together
from mindloft.times.moments import one_by_one
from mindloft.times.reader import WAIT_S, TimeReader
from mindloft.times.spelling import spell_repeat

UNDO = "undo_event_change"

Verb = Literal["Added", "Changed to", "Cancelled", "Cancelled all from"]
Which = Annotated[str, about("Its title, perhaps with its day or time")]
NewTime = Annotated[str, about("Such as 4pm, next week, 30 minutes later, until 6pm or for 2 hours")]
Series = Annotated[bool, about("True for every time that it repeats")]


class Add(Parameters):
    """Put an event in the user's calendar."""

    title: str
    when: Annotated[str, about("Such as Friday at 3pm for 2 hours, 5 to 9 May, or every Monday at 9")]
    place: str = ""
    calendar: Annotated[str, about("Its name; leave out for the usual one")] = ""


class Move(Parameters):
    """Change when an event starts or ends."""

    about: Which
    when: NewTime
    series: Series = False


class Edit(Parameters):
    """Change the title or the place of an event."""

    about: Which
    title: str = ""
    place: str = ""
    series: Series = False


class Cancel(Parameters):
    """Take an event out of the user's calendar."""

    about: Which
    series: Series = False


class TakeBack(Parameters):
    """Undo a change to the calendar."""

    change: Annotated[int, Meta(ge=1, le=2**62)]


@dataclass(frozen=True)
class WritingTools:
    changes: Changes
    finder: Finder
    times: TimeReader

    def tools(self) -> list[Tool]:
        return [
            _tool("add_event", Add, self.add, "Schedule, book or put a meeting in my calendar."),
            _tool("move_event", Move, self.move, "Push, postpone, reschedule or extend the appointment."),
            _tool("edit_event", Edit, self.edit, "Rename the event. Change where it is."),
            _tool("cancel_event", Cancel, self.cancel, "Cancel or delete the meeting."),
            _tool(UNDO, TakeBack, self.take_back, ""),
        ]

    async def add(self, given: Add, context: RunContext) -> Result:
        form = await self.times.read(given.when, context)
        calendar = await self.changes.calendars.find(given.calendar)
        files, title = (
            await self.changes.agenda.files_of(context),
            " ".join(given.title.split()) or tr("Event"),
        )
        results = []
        for single in one_by_one(form):
            change = await self.changes.add(title, single, " ".join(given.place.split()), calendar, files)
            if change.number:
                results.append(await self._told("Added", change, context))
            else:
                results.append(_already(change.event))
        return results[0] if len(results) == 1 else together(results)

    async def move(self, given: Move, context: RunContext) -> Result:
        form = await self.times.read(given.when, context)
        old = await self._pick(given.about, context)
        return await self._change(old, rescheduled(old, form, datetime.now()), given.series, context)

    async def edit(self, given: Edit, context: RunContext) -> Result:
        old = await self._pick(given.about, context)
        title, place = (" ".join(words.split()) for words in (given.title, given.place))
        new = replace(Details.of(old), title=title or old.title, place=place or old.place)
        return await self._change(old, new, given.series, context)

    async def cancel(self, given: Cancel, context: RunContext) -> Result:
        old = await self._pick(given.about, context)
        change = await self.changes.cancel(old, series=given.series)
        return await self._told(
            "Cancelled all from" if given.series and old.series_time else "Cancelled", change, context
        )

    async def take_back(self, given: TakeBack, context: RunContext) -> Result:
        await self.changes.take_back(given.change)
        words = Phrase("I put the calendar back as it was.")
        return Result(str(words), answer=words.translated(), is_own=True)

    async def _pick(self, words: str, context: RunContext) -> Occurrence:
        event = await self.finder.pick(words, await self.changes.agenda.files_of(context), context.chat_id)
        if event.has_guests and event.origin.is_shared:
            raise InputError(
                Phrase("Other people are invited to that, and may be told of a change. Make it in Today.")
            )
        return event

    async def _change(self, old: Occurrence, new: Details, series: bool, context: RunContext) -> Result:
        if new == Details.of(old):
            return _already(old)
        change = await self.changes.change(old, new, series=series)
        return await self._told("Changed to", change, context)

    async def _told(self, verb: Verb, change: Change, context: RunContext) -> Result:
        event, files = change.event, await self.changes.agenda.files_of(context)
        clashing = [] if verb.startswith("Cancelled") else await self.changes.clashing(event, files)
        self.finder.note(context.chat_id, event)
        when = f"{event.when()}, {spell_repeat(change.repeat)}" if change.repeat else event.when()
        sentences = [_sentence(verb, literal(event.named), when)]
        for other in clashing:
            hours = other.hours_on(other.start.date())
            sentences.append(
                tr("It clashes with “{title}”, {hours}.", title=literal(other.title), hours=hours)
            )
        if change.is_waiting:
            sentences.append(
                tr("It will be sent to {name} when that can be reached.", name=literal(event.origin.calendar))
            )
        with speaking("en"):
            text = f"{verb} {event.when()}: {event.named}"
        text += "".join(f". It clashes with {other.title}" for other in clashing)
        undo = Invocation(UNDO, {"change": change.number})
        is_own = all(own.is_own for own in (event, *clashing))
        return Result(text, as_data(event), answer=" ".join(sentences), undo=(undo,), is_own=is_own)


def _sentence(verb: Verb, title: str, when: str) -> str:
    return {
        "Added": tr("I added “{title}”: **{when}**.", title=title, when=when),
        "Changed to": tr("“{title}” is now **{when}**.", title=title, when=when),
        "Cancelled": tr("I cancelled “{title}”: {when}.", title=title, when=when),
        "Cancelled all from": tr("I cancelled “{title}”, every time that it repeats.", title=title),
    }[verb]


def _already(event: Occurrence) -> Result:
    answer = tr("“{title}” is already **{when}**.", title=literal(event.named), when=event.when())
    return Result(f"Already so: {event.label}", as_data(event), answer=answer, is_own=event.is_own)


def _tool(
    name: str,
    parameters: type[Parameters],
    run: Callable[[Any, RunContext], Awaitable[Result]],
    examples: str,
) -> Tool:
    async def in_own_words(given: Parameters, context: RunContext) -> Result:
        try:
            return await run(given, context)
        except InputError as error:  # These quote the call, and never an event.
            raise OwnWordsError(*error.args) from None

    return declare(name, parameters, in_own_words, GROUP, "schedule", timeout_s=WAIT_S, examples=examples)
