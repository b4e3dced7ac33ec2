"""The user's lists, which all agents share. The one with no name is the to-do list."""

import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase
from mindloft.memory.words import stems
from mindloft.store.database import Database, Repository, transaction
from mindloft.times.form import Form, TimeError
from mindloft.times.moments import start_of
from mindloft.times.spelling import spell_near_day

MOST_TODOS, MOST_LISTS, LONGEST_TASK, LONGEST_NAME = 200, 50, 300, 40
TO_DO = "To do"
_AROUND_A_NAME = re.compile(r"^(my|the|our) |[ -]?list$", re.IGNORECASE)
_OF_THE_FIRST = ("", "to do", "to-do", "todo", "tasks")


@dataclass(frozen=True)
class Task:
    id: int
    text: str
    done: bool = False
    list: str = ""
    due: str = ""
    """A day, or a day and a time, in ISO form."""

    @property
    def due_at(self) -> datetime | None:
        return datetime.fromisoformat(self.due) if self.due else None

    @property
    def due_words(self) -> str:
        if not self.due_at:
            return ""
        day = spell_near_day(self.due_at.date())
        return f"{day}, {self.due_at:%H:%M}" if "T" in self.due else day

    @property
    def described(self) -> str:
        return tr("{text} (due {when})", text=self.text, when=self.due_words) if self.due else self.text


def due_of(form: Form) -> str:
    if form.every or not form.has_start:
        raise TimeError(Phrase("A task is due once. For something that repeats, set a reminder."))
    start = start_of(form, datetime.now())
    is_timed = form.has_clock or bool(form.shift and form.shift.seconds)
    return start.isoformat(timespec="minutes") if is_timed else start.date().isoformat()


class Lists(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def names(self, db: sqlite3.Connection) -> list[str]:
        return _names(db)

    @transaction
    def tasks(self, db: sqlite3.Connection) -> list[Task]:
        rows = db.execute("SELECT id, text, done, list, due FROM todos ORDER BY id")
        return [Task(key, text, bool(done), name, due) for key, text, done, name, due in rows]

    async def open_tasks(self) -> list[str]:
        return [task.text for task in await self.tasks() if not task.done]

    async def named(self, words: str) -> str | None:
        """The list that the words name, as "my shopping list" does Shopping. None if there is no such."""
        return _named(words, await self.names())

    @transaction
    def make(self, db: sqlite3.Connection, words: str) -> str:
        """Returns its name, or that of the one that the words already name."""
        if (name := _named(words, _names(db))) is not None:
            return name
        if len(_names(db)) > MOST_LISTS:
            raise InputError(f"There can be {MOST_LISTS} lists. Delete one first.")
        db.execute("INSERT INTO lists VALUES (?)", (name := _new_name(words),))
        self._announce()
        return name

    @transaction
    def rename(self, db: sqlite3.Connection, old: str, words: str) -> str:
        if not old or _named(words, _names(db)) not in (None, old):
            raise InputError("That name is taken." if old else "The to-do list keeps its name.")
        db.execute("UPDATE lists SET name = ? WHERE name = ?", (name := _new_name(words), old))
        db.execute("UPDATE todos SET list = ? WHERE list = ?", (name, old))
        self._announce()
        return name

    @transaction
    def delete(self, db: sqlite3.Connection, name: str) -> None:
        """With its tasks. The to-do list itself stays."""
        db.execute("DELETE FROM todos WHERE list = ?", (name,))
        db.execute("DELETE FROM lists WHERE name = ?", (name,))
        self._announce()

    @transaction
    def save(self, db: sqlite3.Connection, tasks: Sequence[Task]) -> None:
        """One with an id of 0 is new."""
        for task in tasks:
            if not 0 < len(task.text.strip()) <= LONGEST_TASK:
                raise InputError(f"A task needs some words, of up to {LONGEST_TASK} characters.")
            row = (task.id or None, task.text, task.done, task.list, task.due)
            db.execute("REPLACE INTO todos (id, text, done, list, due) VALUES (?, ?, ?, ?, ?)", row)
        (most,) = db.execute(
            "SELECT max(n) FROM (SELECT sum(NOT done) AS n FROM todos GROUP BY list)"
        ).fetchone()
        if (most or 0) > MOST_TODOS:
            raise InputError(
                Phrase(
                    "The list can hold {most_todos} open tasks. Finish or remove some first.",
                    most_todos=MOST_TODOS,
                )
            )
        self._announce()

    @transaction
    def remove(self, db: sqlite3.Connection, tasks: Sequence[Task]) -> None:
        db.executemany("DELETE FROM todos WHERE id = ?", [(task.id,) for task in tasks])
        self._announce()

    def _announce(self) -> None:
        self._database.notify_after_commit(self.changed, None)


def _names(db: sqlite3.Connection) -> list[str]:
    """A list whose name was forgotten is still known by its tasks."""
    names = db.execute("SELECT name FROM lists ORDER BY rowid").fetchall()
    return list(dict.fromkeys(["", *(name for (name,) in [*names, *db.execute("SELECT list FROM todos")])]))


def _bare(words: str) -> str:
    return _AROUND_A_NAME.sub("", " ".join(words.split()))


def _named(words: str, names: Sequence[str]) -> str | None:
    if words in names:
        return words
    if _bare(words).casefold() in _OF_THE_FIRST:
        return ""
    wanted = stems(_bare(words))
    return next((name for name in names if wanted and stems(name) == wanted), None)


def _new_name(words: str) -> str:
    name = _bare(words)
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A list's name can have {LONGEST_NAME} characters.")
    return name[0].upper() + name[1:]
