"""The user's lists, one at a time."""

from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.core.text import clean, plural
from mindloft.specialists.builtin.lists import LONGEST_NAME, LONGEST_TASK, TO_DO, Task, due_of
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Action,
    Choice,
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
from mindloft.ui.kit.panels import card, section
from mindloft.ui.kit.tasks import watch
from mindloft.ui.kit.theme import GRID
from mindloft.ui.today.parts import DayParts, Section, edit_fields

_SHOWN_DONE = 5


class ListsView(Section):
    def __init__(self, day: DayParts) -> None:
        super().__init__()
        self._day, self._lists, self._shown = day, day.lists, ""
        self._names, self._rows = Choice("List", self._show), column(gap=0.5)
        self._text, self._due = line_edit("New task", "Add something"), line_edit("Due", "Due, if ever")
        self._text.setMaxLength(LONGEST_TASK)
        self._due.setMaximumWidth(GRID * 20)
        for entry in (self._text, self._due):
            entry.returnPressed.connect(self._submit)
        self._menu = icon_button("dots-three", "More for this list", self._offer)
        heading = row(
            self._names,
            None,
            button("New list", lambda: self.banner.attempt(self._new()), "quiet"),
            self._menu,
        )
        adding = row(self._text, self._due, button("Add", self._submit), grow=0)
        self.setLayout(column(section("Lists", self.banner, card(heading, self._rows, adding))))
        watch(self, day.lists.changed, self.refresh)

    async def reload(self) -> None:
        wanted = self._shown
        names, tasks = await self._lists.names(), await self._lists.tasks()
        if wanted != self._shown:  # These names may be older than that list, and another reload follows.
            return
        self._shown = wanted if wanted in names else ""
        counts = {name: sum(task.list == name and not task.done for task in tasks) for name in names}
        self._names.offer([(f"{name or TO_DO} ({counts[name]})", name) for name in names], self._shown)
        own = [task for task in tasks if task.list == self._shown]
        waiting = sorted((task for task in own if not task.done), key=lambda task: task.due or "never")
        shown = [*waiting, *[task for task in own if task.done][-_SHOWN_DONE:]]
        fill(self._rows, [*map(self._task, shown)] or [label("Nothing on this list.", "muted")])

    def _show(self, name: object) -> None:
        self._shown = str(name)
        self.refresh()

    def _task(self, task: Task) -> QWidget:
        box = QCheckBox()
        box.setAccessibleName(task.text)
        box.setChecked(task.done)
        box.clicked.connect(lambda done: self.banner.attempt(self._lists.save([replace(task, done=done)])))
        is_late = bool(task.due_at and task.due_at.date() < date.today() and not task.done)
        due = label(
            f"Overdue: {task.due_words}" if is_late else task.due_words, "danger" if is_late else "small"
        )
        edit = icon_button(
            "pencil-simple", f"Edit {task.text}", lambda: self.banner.attempt(self._edit(task))
        )
        remove = icon_button("x", f"Remove {task.text}", lambda: self.banner.attempt(self._remove(task)))
        words = label(task.text, "muted" if task.done else "", wrap=True)
        return frame("", row(box, words, due, edit, remove, gap=1, grow=1))

    def _submit(self) -> None:
        if self._text.text().strip():
            self.banner.attempt(self._add())

    async def _add(self) -> None:
        text = " ".join(clean(self._text.text()).split())
        await self._lists.save([Task(0, text, False, self._shown, await self._read_due(self._due.text()))])
        self._text.clear()
        self._due.clear()
        self._text.setFocus()

    async def _read_due(self, words: str) -> str:
        return due_of(await self._day.read_time(words)) if words.strip() else ""

    async def _edit(self, task: Task) -> None:
        text, due, names = (
            line_edit("Task"),
            line_edit("Due date", "Such as Friday"),
            Choice("On the list", lambda _: None),
        )
        text.setText(task.text)
        due.setText(task.due_words)
        names.offer([(name or TO_DO, name) for name in await self._lists.names()], task.list)

        async def save() -> None:
            when = task.due if due.text() == task.due_words else await self._read_due(due.text())
            words = " ".join(clean(text.text()).split())
            await self._lists.save([replace(task, text=words, due=when, list=names.currentData())])

        await edit_fields(self, "A task", {"Task": text, "Due": due, "List": names}, save)

    async def _remove(self, task: Task) -> None:
        await self._lists.remove([task])
        restore = partial(self._lists.save, [replace(task, id=0)])
        self.banner.show_note(f"Removed “{task.text}”.", {"Undo": lambda: self.banner.attempt(restore())})

    def _offer(self) -> None:
        entries: list[tuple[str, str, Action]] = [
            ("Clear what is done", "check", lambda: self.banner.attempt(self._clear()))
        ]
        if self._shown:
            entries.append(("Rename…", "pencil-simple", lambda: self.banner.attempt(self._rename())))
            entries.append(("Delete the list", "trash", lambda: self.banner.attempt(self._delete())))
        show_menu(self._menu, entries)

    async def _new(self) -> None:
        if name := await dialogs.ask_text(self, "A new list's name", "", "Make it", LONGEST_NAME):
            self._show(await self._lists.make(clean(name)))

    async def _rename(self) -> None:
        if name := await dialogs.ask_text(self, "The list's name", self._shown, "Rename", LONGEST_NAME):
            self._show(await self._lists.rename(self._shown, clean(name)))

    async def _clear(self) -> None:
        done = [task for task in await self._lists.tasks() if task.list == self._shown and task.done]
        await self._lists.remove(done)
        restore = partial(self._lists.save, [replace(task, id=0) for task in done])
        self.banner.show_note(
            f"Cleared {plural(len(done), 'task')}.", {"Undo": lambda: self.banner.attempt(restore())}
        )

    async def _delete(self) -> None:
        if await dialogs.confirm(self, f"Delete “{self._shown}”?", "Everything on it goes too.", "Delete"):
            await self._lists.delete(self._shown)
