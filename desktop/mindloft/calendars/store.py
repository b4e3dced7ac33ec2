"""The record of calendars and their events, and of changes that can be taken back."""

import hashlib
import sqlite3
from collections.abc import Sequence
from datetime import date
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mindloft.calendars.ics import Entry, read_text
from mindloft.chats.records import new_id
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.store import rows
from mindloft.store.database import Database, Repository, transaction

LOCAL = "local"
MOST_CALENDARS = 50
_KEPT_CHANGES = 200
_CHANGED_MEANWHILE = "That event has changed since, so nothing was done. Look at it again."


class Calendar(Struct, frozen=True):
    id: str
    name: str
    kind: Literal["local", "file", "subscription", "caldav"]
    address: str = ""
    """A path, or a web address without its keys."""
    login: str = ""
    password_variable: str = ""
    """The environment variable that holds the password, in place of the keyring."""
    is_default: bool = False
    """Whether new events go to it."""
    synced_at: float = 0.0
    problem: str = ""

    @property
    def is_writable(self) -> bool:
        return self.kind in ("local", "caldav")

    @property
    def is_remote(self) -> bool:
        return self.kind in ("subscription", "caldav")


class Event(Struct, frozen=True):
    id: str
    calendar_id: str
    ical: str
    title: str
    first_day: str
    last_day: str
    href: str = ""
    etag: str = ""
    """Of the server's version that this one is, or was made from."""
    waiting: Literal["", "put", "delete"] = ""
    """What has yet to be done on the server."""

    @classmethod
    def of(cls, entry: Entry, calendar_id: str, event_id: str = "") -> "Event":
        days = (entry.first_day.isoformat(), entry.last_day.isoformat())
        return cls(event_id or new_id(), calendar_id, entry.ical, entry.title, *days)

    @classmethod
    def mark(cls, calendar_id: str, event_id: str = "") -> "Event":
        """It takes place on no day."""
        return cls(event_id or new_id(), calendar_id, "", "", "", "")


class Calendars(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Calendar]:
        return rows.select(db, "calendars", Calendar, "ORDER BY rowid")

    async def find(self, name: str) -> Calendar:
        """By its name or id. With neither, the one that new events go to."""
        calendars = await self.all()
        if not name:
            return next((calendar for calendar in calendars if calendar.is_default), calendars[0])
        for calendar in calendars:
            if name.casefold() in (calendar.id, calendar.name.casefold()):
                return calendar
        raise InputError(f"There is no calendar called “{name}”.")

    @transaction
    def add(self, db: sqlite3.Connection, calendar: Calendar) -> None:
        others = rows.select(db, "calendars", Calendar, "")
        if len(others) >= MOST_CALENDARS:
            raise InputError(f"There can be {MOST_CALENDARS} calendars. Remove one first.")
        names = {other.name.casefold() for other in others}
        options = (calendar.name, *(f"{calendar.name} {number}" for number in range(2, MOST_CALENDARS + 2)))
        rows.insert(
            db, "calendars", replace(calendar, name=next(n for n in options if n.casefold() not in names))
        )
        self._announce()

    @transaction
    def make_default(self, db: sqlite3.Connection, calendar: Calendar) -> None:
        if not calendar.is_writable:
            raise InputError(f"{calendar.name} can only be read.")
        db.execute("UPDATE calendars SET is_default = id = ?", (calendar.id,))
        self._announce()

    @transaction
    def note_sync(self, db: sqlite3.Connection, calendar_id: str, at: float | None, problem: str) -> None:
        update = "UPDATE calendars SET synced_at = coalesce(?, synced_at), problem = ? WHERE id = ?"
        db.execute(update, (at, problem, calendar_id))
        self._announce()

    @transaction
    def between(self, db: sqlite3.Connection, first: date, last: date) -> list[Event]:
        """Those that may take place then."""
        where = "WHERE last_day >= ? AND first_day <= ? AND waiting != 'delete'"
        return rows.select(db, "events", Event, where, first.isoformat(), last.isoformat())

    @transaction
    def get(self, db: sqlite3.Connection, event_id: str) -> Event:
        event = _event(db, event_id)
        if not event or event.waiting == "delete":
            raise InputError("That event is no longer in the calendar.")
        return event

    @transaction
    def of_calendar(self, db: sqlite3.Connection, calendar_id: str, *, waiting: bool = False) -> list[Event]:
        where = "WHERE calendar_id = ? AND waiting != ''" if waiting else "WHERE calendar_id = ?"
        return rows.select(db, "events", Event, f"{where} ORDER BY rowid", calendar_id)

    @transaction
    def write(self, db: sqlite3.Connection, event_id: str, calendar_id: str, before: str, after: str) -> int:
        """Make, change or, with nothing ``after``, delete an event. Returns the number that takes it back."""
        _replace_text(db, event_id, calendar_id, _digest(before), after)
        change = (event_id, calendar_id, before, _digest(_text(db, event_id)))
        number = db.execute("INSERT INTO event_changes VALUES (NULL, ?, ?, ?, ?)", change).lastrowid or 0
        db.execute("DELETE FROM event_changes WHERE number <= ?", (number - _KEPT_CHANGES,))
        self._announce()
        return number

    @transaction
    def take_back(self, db: sqlite3.Connection, number: int) -> str:
        """Returns the id of the event's calendar."""
        query = "SELECT event_id, calendar_id, before, after_digest FROM event_changes WHERE number = ?"
        if not (change := db.execute(query, (number,)).fetchone()):
            raise InputError("There is no such change left to undo.")
        event_id, calendar_id, before, after_digest = change
        _replace_text(db, event_id, calendar_id, after_digest, before)
        db.execute("DELETE FROM event_changes WHERE number = ?", (number,))
        self._announce()
        return str(calendar_id)

    @transaction
    def earlier_texts(self, db: sqlite3.Connection, event_id: str) -> list[str]:
        query = "SELECT before FROM event_changes WHERE event_id = ? AND before != ''"
        return [text for (text,) in db.execute(query, (event_id,))]

    @transaction
    def mirror(self, db: sqlite3.Connection, calendar_id: str, events: Sequence[Event]) -> None:
        """Put these in the place of all that a subscription had."""
        db.execute("DELETE FROM events WHERE calendar_id = ?", (calendar_id,))
        rows.insert(db, "events", *events)
        self._announce()

    @transaction
    def receive(self, db: sqlite3.Connection, events: Sequence[Event], gone: Sequence[str]) -> None:
        """Take a server's versions, except of what has been changed here meanwhile."""
        for event in events:
            if not (own := _event(db, event.id)):
                rows.insert(db, "events", event)
            elif not own.waiting:
                rows.update(db, "events", event)
        db.executemany("DELETE FROM events WHERE id = ? AND waiting = ''", [(event_id,) for event_id in gone])
        self._announce()

    @transaction
    def note_sent(self, db: sqlite3.Connection, sent: Event, etag: str, *, is_done: bool = True) -> None:
        """One that was changed again while it was being sent goes on waiting."""
        if not (own := _event(db, sent.id)):
            return
        is_done = is_done and (own.ical, own.waiting) == (sent.ical, sent.waiting)
        if is_done and sent.waiting == "delete":
            db.execute("DELETE FROM events WHERE id = ?", (sent.id,))
        else:
            rows.update(db, "events", replace(own, etag=etag, waiting="" if is_done else own.waiting))
        self._announce()

    @transaction
    def give_way(self, db: sqlite3.Connection, ours: Event, theirs: Event | None, copy: str) -> bool:
        """Take the server's version, and keep ``copy`` of ours in the local calendar.

        Returns False, and does nothing, if ours has been changed again.
        """
        if _event(db, ours.id) != ours:
            return False
        db.execute("DELETE FROM events WHERE id = ?", (ours.id,))
        if theirs:
            rows.insert(db, "events", theirs)
        if copy:
            _replace_text(db, new_id(), LOCAL, _digest(""), copy)
        self._announce()
        return True

    def _announce(self) -> None:
        self._database.notify_after_commit(self.changed, None)


def _event(db: sqlite3.Connection, event_id: str) -> Event | None:
    return next(iter(rows.select(db, "events", Event, "WHERE id = ?", event_id)), None)


def _text(db: sqlite3.Connection, event_id: str) -> str:
    event = _event(db, event_id)
    return event.ical if event and event.waiting != "delete" else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _replace_text(db: sqlite3.Connection, event_id: str, calendar_id: str, expected: str, text: str) -> None:
    if _digest(_text(db, event_id)) != expected:
        raise InputError(_CHANGED_MEANWHILE)
    (kind,) = db.execute("SELECT kind FROM calendars WHERE id = ?", (calendar_id,)).fetchone()
    old = _event(db, event_id)
    db.execute("DELETE FROM events WHERE id = ?", (event_id,))
    if text:
        contents = read_text(text, "The event")
        if not contents.entries:
            raise InputError(contents.left_out[0])
        event = Event.of(contents.entries[0], calendar_id, event_id)
        if kind == "caldav":
            event = replace(event, href=old.href if old else "", etag=old.etag if old else "", waiting="put")
        rows.insert(db, "events", event)
    elif old and kind == "caldav":
        rows.insert(db, "events", replace(old, waiting="delete"))
