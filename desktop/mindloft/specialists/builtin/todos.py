"""The tools for the user's lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from msgspec import Meta, field

from mindloft.core.calls import Arguments, Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import AmbiguousError
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import CheckItem, ChecklistWidget, ProgressWidget, Widget
from mindloft.memory.picking import Candidate, best_fits, none_fits
from mindloft.specialists.builtin.lists import LONGEST_TASK, TO_DO, Lists, Task, due_of
from mindloft.times.reader import WAIT_S, TimeReader

_SHOWN_DONE = 10

Item = Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_TASK)]
Name = Annotated[str, about("Only if the user names one, such as shopping")]
Due = Annotated[str, about("Such as Friday")]


class Add(Parameters):
    """Add tasks to the user's to-do list, or to another of their lists."""

    items: Annotated[list[Item], Meta(min_length=1)]
    list_name: Name = field(default="", name="list")
    due: Due = ""


class Show(Parameters):
    """Show the user's to-do list and their other lists, or just one."""

    list_name: Name = field(default="", name="list")


class Complete(Parameters):
    """Mark a task on a list as done."""

    item: Item
    done: Annotated[bool, about("False to reopen it")] = True


class Remove(Parameters):
    """Remove a task from a list."""

    item: Item


class Edit(Parameters):
    """Reword a task, change when it is due, or move it to another list."""

    item: Item
    text: Annotated[str, Meta(max_length=LONGEST_TASK)] = ""
    list_name: Name = field(default="", name="list")
    due: Annotated[str, about("Such as Friday, or none")] = ""


@dataclass(frozen=True)
class Todos:
    lists: Lists
    times: TimeReader

    def tools(self) -> list[Tool]:
        changing = partial(declare, group="todo", effect="organise", timeout_s=WAIT_S)
        return [
            changing(
                "add_todo", Add, self.add, examples="Add or put something on my list. New task. I need to."
            ),
            declare(
                "list_todos",
                Show,
                self.show,
                "todo",
                "none",
                examples="What is on my list? What tasks are left?",
            ),
            changing(
                "complete_todo",
                Complete,
                self.complete,
                examples="Tick, check or cross it off. I finished it.",
            ),
            changing("remove_todo", Remove, self.remove, examples="Delete, drop or take it off my list."),
            changing(
                "edit_todo", Edit, self.edit, examples="That task is due on Friday. Move it to another list."
            ),
        ]

    async def add(self, given: Add, context: RunContext) -> Result:
        """A task is not added twice to one list, nor to the to-do list if another list has it open."""
        due = due_of(await self.times.read(given.due, context, "due")) if given.due.strip() else ""
        name, tasks = await self.lists.make(given.list_name), await self.lists.tasks()
        rivals = [task for task in tasks if task.list == name or (not task.done and "" in (name, task.list))]
        known = {task.text.casefold(): task for task in rivals}
        saved, waiting, undo = [], [], []
        for text in {
            " ".join(item.casefold().split()): " ".join(item.split()) for item in given.items
        }.values():
            task = known.get(text.casefold())
            if not task:
                saved.append(Task(0, text, False, name, due))
                undo.append(Invocation("remove_todo", {"item": label_of(saved[-1])}))
            elif task.done:
                saved.append(replace(task, done=False, due=due))
                undo.append(Invocation("complete_todo", {"item": label_of(task)}))
            else:
                waiting.append(task)
        await self.lists.save(saved)
        sentences = []
        if saved and name:
            sentences.append(Phrase("I added {items} to {name}.", items=_quoted(saved), name=name))
        elif saved:
            sentences.append(Phrase("I added {items} to your list.", items=_quoted(saved)))
        if waiting:
            sentences.append(Phrase("Your list already has {items}.", items=_quoted(waiting)))
        return await self._listing([task.list for task in (*saved, *waiting)], sentences, undo)

    async def show(self, given: Show, context: RunContext) -> Result:
        """A list that does not exist may be what the user calls their only one, so all are shown."""
        name = await self.lists.named(given.list_name)
        names = [name] if name else await self.lists.names()
        waiting = [task for task in await self.lists.tasks() if not task.done]
        sentences = []
        for name in names:
            if items := "; ".join(task.described for task in waiting if task.list == name):
                sentences.append(
                    Phrase("{name}: {items}." if name else "Still to do: {items}.", name=name, items=items)
                )
        return await self._listing(names, sentences or [Phrase("There is nothing left to do.")])

    async def complete(self, given: Complete, context: RunContext) -> Result:
        task = await self._find(given.item, done=not given.done)
        if task.done == given.done:
            words = Phrase(
                "“{text}” was already done." if task.done else "“{text}” was already open.", text=task.text
            )
            return await self._listing([task.list], [words])
        await self.lists.save([replace(task, done=given.done)])
        undo = Invocation("complete_todo", {"item": label_of(task), "done": task.done})
        words = Phrase("“{text}” is done." if given.done else "“{text}” is open again.", text=task.text)
        return await self._listing([task.list], [words], [undo])

    async def remove(self, given: Remove, context: RunContext) -> Result:
        task = await self._find(given.item, done=False)
        await self.lists.remove([task])
        undo = [Invocation("add_todo", {"items": [task.text], **_settings(task)})]
        if task.done:
            undo.append(Invocation("complete_todo", {"item": label_of(task)}))
        return await self._listing([task.list], [Phrase("I removed “{text}”.", text=task.text)], undo)

    async def edit(self, given: Edit, context: RunContext) -> Result:
        old = new = await self._find(given.item, done=False)
        if given.due.strip():
            is_cleared = given.due.strip().casefold() == "none"
            new = replace(
                new, due="" if is_cleared else due_of(await self.times.read(given.due, context, "due"))
            )
        if given.list_name.strip():
            new = replace(new, list=await self.lists.make(given.list_name))
        new = replace(new, text=" ".join(given.text.split()) or old.text)
        await self.lists.save([new])
        before = {
            "item": label_of(new),
            "text": old.text,
            "list": old.list or TO_DO,
            "due": old.due or "none",
        }
        words = Phrase("{items} is now on {name}.", items=_quoted([new]), name=new.list or TO_DO)
        return await self._listing([new.list], [words], [Invocation("edit_todo", before)])

    async def _find(self, item: str, *, done: bool) -> Task:
        """Of several that fit equally, those in the state ``done`` are meant."""
        tasks = await self.lists.tasks()
        candidates = [Candidate(task, task.text, (label_of(task),), task.list) for task in tasks]
        fits = [fit.item for fit in best_fits(item, candidates)]
        meant = [task for task in fits if task.done == done] or fits
        if not meant:
            complaint = Phrase("“{text}” is not on the to-do list.", text=item)
            error = none_fits(str(complaint), [task.text for task in tasks if task.done == done])
            error.shown_as = complaint
            raise error
        if len(meant) > 1:
            raise AmbiguousError("item", list(map(label_of, meant)))
        return meant[0]

    async def _listing(
        self, names: Sequence[str], sentences: Sequence[Phrase], undo: Sequence[Invocation] = ()
    ) -> Result:
        """Of each list, every open task and the ten latest that are done."""
        tasks = await self.lists.tasks()
        widgets: list[Widget] = []
        shown: list[Task] = []
        for name in dict.fromkeys(names):
            own = [task for task in tasks if task.list == name]
            latest = [task for task in own if task.done][-_SHOWN_DONE:]
            if listed := [task for task in own if not task.done or task in latest]:
                widgets.append(
                    ChecklistWidget(
                        name or TO_DO, tuple(CheckItem(task.text, task.done) for task in listed), True
                    )
                )
                shown += listed
        if done := sum(task.done for task in shown):
            widgets.append(ProgressWidget("Done", done, len(shown)))
        answer = literal(" ".join(sentence.translated() for sentence in sentences))
        waiting = [task.text for task in shown if not task.done]
        return Result(" ".join(map(str, sentences)), waiting, tuple(widgets), answer, tuple(undo))


def label_of(task: Task) -> str:
    """It tells apart tasks in the same words on two lists."""
    return f"{task.text} ({task.list})" if task.list else task.text


def _settings(task: Task) -> Arguments:
    return {name: value for name, value in (("list", task.list), ("due", task.due)) if value}


def _quoted(tasks: Sequence[Task]) -> list[Phrase]:
    return [
        Phrase("“{text}” (due {when})", text=task.text, when=task.due_words)
        if task.due
        else Phrase("“{text}”", text=task.text)
        for task in tasks
    ]
