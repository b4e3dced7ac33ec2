"""The to-do list, which all agents share."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import AmbiguousError, ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import CheckItem, ChecklistWidget, ProgressWidget, Widget
from mindloft.memory.picking import Candidate, best_fits, none_fits
from mindloft.store.database import Repository, transaction

MOST_TODOS = 200
Item = Annotated[str, Meta(pattern=r"\S", max_length=300)]


class Add(Parameters):
    """Add tasks to the user's to-do list."""

    items: Annotated[list[Item], Meta(min_length=1)]


class Show(Parameters):
    """Show the user's to-do list."""


class Complete(Parameters):
    """Mark a task on the to-do list as done."""

    item: Item
    done: Annotated[bool, about("False to reopen it")] = True


class Remove(Parameters):
    """Remove a task from the to-do list."""

    item: Item


@dataclass(frozen=True)
class _Task:
    id: int
    text: str
    done: bool


class Todos(Repository):
    def tools(self) -> list[Tool]:
        return [
            declare(
                "add_todo",
                Add,
                self.add,
                "todo",
                effect="organise",
                examples="Add or put something on my list. New task. I need to.",
            ),
            declare(
                "list_todos",
                Show,
                self.show,
                "todo",
                effect="none",
                examples="What is on my list? What tasks are left?",
            ),
            declare(
                "complete_todo",
                Complete,
                self.complete,
                "todo",
                effect="organise",
                examples="Tick, check or cross it off. I finished it.",
            ),
            declare(
                "remove_todo",
                Remove,
                self.remove,
                "todo",
                effect="organise",
                examples="Delete, drop or take it off my list.",
            ),
        ]

    @transaction
    def open_tasks(self, db: sqlite3.Connection) -> list[str]:
        return [text for (text,) in db.execute("SELECT text FROM todos WHERE NOT done ORDER BY id")]

    @transaction
    def add(self, db: sqlite3.Connection, given: Add, context: RunContext) -> Result:
        known = {task.text.casefold(): task for task in _tasks(db)}
        wanted = {" ".join(item.casefold().split()): " ".join(item.split()) for item in given.items}
        added, waiting, undo = [], [], []
        for folded, text in wanted.items():
            task = known.get(folded)
            if not task:
                db.execute("INSERT INTO todos VALUES (NULL, ?, 0)", (text,))
                added.append(text)
                undo.append(Invocation("remove_todo", {"item": text}))
            elif task.done:
                db.execute("UPDATE todos SET done = 0 WHERE id = ?", (task.id,))
                added.append(task.text)
                undo.append(Invocation("complete_todo", {"item": task.text}))
            else:
                waiting.append(task.text)
        if db.execute("SELECT count(*) FROM todos WHERE NOT done").fetchone()[0] > MOST_TODOS:
            raise ToolError(
                Phrase(
                    "The list can hold {most_todos} open tasks. Finish or remove some first.",
                    most_todos=MOST_TODOS,
                )
            )
        sentences = [Phrase("I added {items} to your list.", items=_quoted(added))] if added else []
        if waiting:
            sentences.append(Phrase("Your list already has {items}.", items=_quoted(waiting)))
        return _listing(db, *sentences, undo=undo)

    @transaction
    def show(self, db: sqlite3.Connection, given: Show, context: RunContext) -> Result:
        waiting = [text for (text,) in db.execute("SELECT text FROM todos WHERE NOT done")]
        if not waiting:
            return _listing(db, Phrase("There is nothing left to do."))
        return _listing(db, Phrase("Still to do: {items}.", items="; ".join(waiting)))

    @transaction
    def complete(self, db: sqlite3.Connection, given: Complete, context: RunContext) -> Result:
        task = _find(db, given.item, done=not given.done)
        if task.done == given.done:
            words = Phrase(
                "“{text}” was already done." if task.done else "“{text}” was already open.", text=task.text
            )
            return _listing(db, words)
        db.execute("UPDATE todos SET done = ? WHERE id = ?", (given.done, task.id))
        undo = Invocation("complete_todo", {"item": task.text, "done": task.done})
        words = Phrase("“{text}” is done." if given.done else "“{text}” is open again.", text=task.text)
        return _listing(db, words, undo=[undo])

    @transaction
    def remove(self, db: sqlite3.Connection, given: Remove, context: RunContext) -> Result:
        task = _find(db, given.item, done=False)
        db.execute("DELETE FROM todos WHERE id = ?", (task.id,))
        undo = [Invocation("add_todo", {"items": [task.text]})]
        if task.done:
            undo.append(Invocation("complete_todo", {"item": task.text}))
        return _listing(db, Phrase("I removed “{text}”.", text=task.text), undo=undo)


def _tasks(db: sqlite3.Connection) -> list[_Task]:
    rows = db.execute("SELECT id, text, done FROM todos ORDER BY id")
    return [_Task(key, text, bool(done)) for key, text, done in rows]


def _find(db: sqlite3.Connection, item: str, *, done: bool) -> _Task:
    """Of several that fit equally, those in the state ``done`` are meant."""
    tasks = _tasks(db)
    fits = [fit.item for fit in best_fits(item, [Candidate(task, task.text, (task.text,)) for task in tasks])]
    meant = [task for task in fits if task.done == done] or fits
    if not meant:
        there = [task.text for task in tasks if task.done == done]
        complaint = Phrase("“{text}” is not on the to-do list.", text=item)
        error = none_fits(str(complaint), there)
        error.shown_as = complaint
        raise error
    if len(meant) > 1:
        raise AmbiguousError("item", [task.text for task in meant])
    return meant[0]


def _quoted(texts: Sequence[str]) -> list[Phrase]:
    return [Phrase("“{text}”", text=text) for text in texts]


def _listing(db: sqlite3.Connection, *sentences: Phrase, undo: Sequence[Invocation] = ()) -> Result:
    """Every open task, and the ten latest that are done."""
    rows = db.execute(
        "SELECT text, done FROM todos WHERE NOT done "
        "OR id IN (SELECT id FROM todos WHERE done ORDER BY id DESC LIMIT 10) ORDER BY id"
    )
    items = tuple(CheckItem(text, bool(done)) for text, done in rows)
    widgets: list[Widget] = [ChecklistWidget("To do", items, todo=True)] * bool(items)
    if done := sum(each.done for each in items):
        widgets.append(ProgressWidget("Done", done, len(items)))
    waiting = [item.text for item in items if not item.done]
    answer = literal(" ".join(sentence.translated() for sentence in sentences))
    return Result(" ".join(map(str, sentences)), waiting, tuple(widgets), answer, tuple(undo))
