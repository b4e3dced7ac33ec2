"""A week of the calendar, with each event editable by hand."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from PySide6.QtWidgets import QWidget

from mindloft.calendars import planning
from mindloft.calendars.changes import Change, rescheduled
from mindloft.calendars.editing import Details
from mindloft.calendars.occurrences import Occurrence
from mindloft.core.text import clean
from mindloft.times.days import every_day
from mindloft.times.moments import midnight, one_by_one
from mindloft.times.spelling import spell_near_day
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    line_edit,
    row,
    show_menu,
)
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import card
from mindloft.ui.kit.tasks import watch
from mindloft.ui.kit.theme import GRID
from mindloft.ui.today.calendars import manage_calendars
from mindloft.ui.today.parts import DayParts, Section, edit_fields

_WEEK = timedelta(days=7)
_MOST_SHOWN = 60
_GUESTS = "Other people are invited to this, and the calendar's server may tell them of a change."
_WHEN = "Friday 3pm to 4:30pm, 5 to 9 May, every Monday at 9"


class AgendaView(Section):
    def __init__(self, day: DayParts) -> None:
        super().__init__()
        self._day, self._diary, self._weeks = day, day.diary, 0
        self._rows, self._span = column(gap=0.5), button("", lambda: self._turn(-self._weeks), "quiet")
        heading = row(
            label("Agenda", "heading"),
            None,
            icon_button("caret-left", "The week before", lambda: self._turn(-1)),
            self._span,
            icon_button("caret-right", "The week after", lambda: self._turn(1)),
            gap=0.5,
        )
        new = button("New event", lambda: self.banner.attempt(self._add()), icon="plus")
        manage = button("Calendars…", lambda: self.banner.attempt(manage_calendars(self, day.diary)), "quiet")
        self.setLayout(column(heading, self.banner, card(self._rows, row(new, None, manage))))
        for notifier in (day.diary.calendars.changed, day.agents.changed):
            watch(self, notifier, self.refresh)

    async def reload(self) -> None:
        first = date.today() + _WEEK * self._weeks
        last, files = first + _WEEK - timedelta(1), await self._diary.agenda.files_of_all()
        listing = await self._diary.agenda.between(midnight(first), midnight(first + _WEEK), files)
        self._span.setText(f"{first.day} {first:%b} – {last.day} {last:%b}")
        self._span.setAccessibleName("Back to this week")
        events = listing.events[:_MOST_SHOWN]
        rows: list[QWidget] = []
        clashing = {event for pair in planning.clashes(events) for event in pair}
        for day in every_day(first, last):
            if on := [
                event for event in events if event.overlaps(midnight(day), midnight(day + timedelta(1)))
            ]:
                rows.append(label("Today" if day == date.today() else spell_near_day(day), "strong"))
                rows += [self._event(event, day, clashes=event in clashing) for event in on]
        notes = [*listing.problems]
        if more := listing.events[_MOST_SHOWN:]:
            notes.append(f"{len(more)} more events are not shown. Ask for a day in a chat.")
        if not rows:
            notes.insert(0, "Nothing in these seven days. Add an event, or bring in your calendar.")
        fill(self._rows, [*rows, *(label(note, "muted", wrap=True) for note in notes)])

    def _turn(self, weeks: int) -> None:
        self._weeks += weeks
        self.refresh()

    def _event(self, event: Occurrence, day: date, *, clashes: bool) -> QWidget:
        hours = label(event.hours_on(day).rstrip(":"), "muted")
        hours.setMinimumWidth(GRID * 12)
        hours.setMinimumHeight(GRID * 4)
        parts: list[QWidget] = [label("Clashes", "danger")] if clashes else []
        if event.origin.event_id:
            parts.append(
                icon_button(
                    "pencil-simple", f"Edit {event.title}", lambda: self.banner.attempt(self._edit(event))
                )
            )
            cancel: QWidget = icon_button(
                "x", f"Cancel {event.title}", lambda: self._ask_to_cancel(event, cancel)
            )
            parts.append(cancel)
        else:
            parts.append(label(event.origin.calendar, "small"))
        return frame("", row(hours, ElidedLabel(event.named), *parts, gap=1, grow=1))

    async def _add(self) -> None:
        title, when, place = line_edit("Title"), line_edit("When", _WHEN), line_edit("Place")
        fields: dict[str, QWidget] = {"Title": title, "When": when, "Place": place}
        writable = [calendar for calendar in await self._diary.calendars.all() if calendar.is_writable]
        target = Choice("Calendar", lambda _: None)
        target.offer(
            [(calendar.name, calendar.id) for calendar in writable], (await self._diary.calendars.find("")).id
        )
        if writable[1:]:
            fields["Calendar"] = target

        async def save() -> None:
            calendar, files = (
                await self._diary.calendars.find(target.currentData()),
                await self._diary.agenda.files_of_all(),
            )
            for form in one_by_one(await self._day.read_time(when.text())):
                self._tell(
                    "Added",
                    await self._diary.changes.add(
                        _typed(title.text()), form, _typed(place.text()), calendar, files
                    ),
                )

        await edit_fields(self, "A new event", fields, save)

    async def _edit(self, old: Occurrence) -> None:
        title, when, place, spelled = (
            line_edit("Title"),
            line_edit("When", _WHEN),
            line_edit("Place"),
            _in_notation(old),
        )
        for entry, text in ((title, old.title), (when, spelled), (place, old.place)):
            entry.setText(text)
        series = check_box("Every time that it repeats")
        more: list[QWidget] = [series] if old.series_time else []
        if old.has_guests and old.origin.is_shared:
            more.append(label(_GUESTS, "small", wrap=True))

        async def save() -> None:
            new = Details.of(old)
            if when.text() != spelled:
                new = rescheduled(old, await self._day.read_time(when.text()), datetime.now())
            new = replace(new, title=_typed(title.text()), place=_typed(place.text()))
            if new != Details.of(old):
                self._tell("Changed", await self._diary.changes.change(old, new, series=series.isChecked()))

        await edit_fields(self, "An event", {"Title": title, "When": when, "Place": place}, save, *more)

    def _ask_to_cancel(self, event: Occurrence, anchor: QWidget) -> None:
        def cancel(*, series: bool) -> None:
            self.banner.attempt(self._cancel(event, series=series))

        if event.series_time:
            entries = [
                ("Only this time", "x", lambda: cancel(series=False)),
                ("Every time", "trash", lambda: cancel(series=True)),
            ]
            show_menu(anchor, entries)
        else:
            cancel(series=False)

    async def _cancel(self, event: Occurrence, *, series: bool) -> None:
        tells_others = event.has_guests and event.origin.is_shared
        if not tells_others or await dialogs.confirm(self, f"Cancel “{event.title}”?", _GUESTS, "Cancel it"):
            self._tell("Cancelled", await self._diary.changes.cancel(event, series=series))

    def _tell(self, verb: str, change: Change) -> None:
        words = f"{verb} “{change.event.title}”: {change.event.when()}."
        if change.is_waiting:
            words += f" It will be sent to {change.event.origin.calendar} when that can be reached."
        if change.number:
            self.banner.show_note(
                words, {"Undo": lambda: self.banner.attempt(self._diary.changes.take_back(change.number))}
            )


def _typed(text: str) -> str:
    return " ".join(clean(text).split())


def _in_notation(event: Occurrence) -> str:
    first, last = (f"{day.day} {day:%B %Y}" for day in (event.start, event.last_day))
    if event.all_day:
        return f"{first}, all day" if first == last else f"all day, {first} to {last}"
    start, end = (f"{moment:%I:%M%p}".lstrip("0").lower() for moment in (event.start, event.end))
    return (
        f"{first}, {start} to {end}"
        if first == last
        else f"{first}, {start} to {event.end.day} {event.end:%B %Y}, {end}"
    )
