"""The to-do list, which all agents share."""

import sqlite3
from typing import Annotated

from msgspec import Meta

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import CheckItem, ChecklistWidget, ProgressWidget, Widget
from mindloft.memory.words import content_words, fold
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


class Todos(Repository):
    def tools(self) -> list[Tool]:
        return [
            declare("add_todo", Add, self.add, "todo", effect="organise"),
            declare("list_todos", Show, self.show, "todo", effect="none"),
            declare("complete_todo", Complete, self.complete, "todo", effect="organise"),
            declare("remove_todo", Remove, self.remove, "todo", effect="organise"),
        ]

    @transaction
    def add(self, db: sqlite3.Connection, given: Add, context: RunContext) -> Result:
        items = [" ".join(each.split()) for each in given.items]
        for item in items:
            db.execute("DELETE FROM todos WHERE lower(text) = lower(?)", (item,))
            db.execute("INSERT INTO todos VALUES (NULL, ?, 0)", (item,))
        if db.execute("SELECT count(*) FROM todos WHERE NOT done").fetchone()[0] > MOST_TODOS:
            raise ToolError(f"The list can hold {MOST_TODOS} open tasks. Finish or remove some first.")
        return _listing(db, f"I added {', '.join(f'“{each}”' for each in items)} to your list.")

    @transaction
    def show(self, db: sqlite3.Connection, given: Show, context: RunContext) -> Result:
        waiting = [text for (text,) in db.execute("SELECT text FROM todos WHERE NOT done")]
        return _listing(
            db, f"Still to do: {'; '.join(waiting)}." if waiting else "There is nothing left to do."
        )

    @transaction
    def complete(self, db: sqlite3.Connection, given: Complete, context: RunContext) -> Result:
        key, text = _find(db, given.item)
        db.execute("UPDATE todos SET done = ? WHERE id = ?", (given.done, key))
        return _listing(db, f"“{text}” is {'done' if given.done else 'open again'}.")

    @transaction
    def remove(self, db: sqlite3.Connection, given: Remove, context: RunContext) -> Result:
        key, text = _find(db, given.item)
        db.execute("DELETE FROM todos WHERE id = ?", (key,))
        return _listing(db, f"I removed “{text}”.")


def _find(db: sqlite3.Connection, item: str) -> tuple[int, str]:
    """The task spelled so, or else the only one that shares the most words."""
    rows: list[tuple[int, str]] = db.execute("SELECT id, text FROM todos").fetchall()
    fits = [(fold(text) == fold(item), len(content_words(text) & content_words(item))) for _, text in rows]
    best = [row for row, fit in zip(rows, fits, strict=True) if fit == max(fits) and any(fit)]
    if len(best) > 1:
        raise ToolError(f"“{item}” could be any of: {'; '.join(text for _, text in best)}.")
    if not best:
        raise ToolError(f"“{item}” is not on the to-do list.")
    return best[0]


def _listing(db: sqlite3.Connection, words: str) -> Result:
    """Every open task, and the ten latest that are done."""
    rows = db.execute(
        "SELECT text, done FROM todos WHERE NOT done "
        "OR id IN (SELECT id FROM todos WHERE done ORDER BY id DESC LIMIT 10) ORDER BY id"
    )
    items = tuple(CheckItem(text, bool(done)) for text, done in rows)
    widgets: list[Widget] = [ChecklistWidget("To do", items, todo=True)] * bool(items)
    if done := sum(each.done for each in items):
        widgets.append(ProgressWidget("Done", done, len(items)))
    return Result(words, [each.text for each in items if not each.done], tuple(widgets), literal(words))
