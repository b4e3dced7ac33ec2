"""``mindloft reminders`` and ``mindloft lists``. A change runs the same tool that a chat would."""

from typing import Annotated, Any, Literal

import msgspec

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.mind import Mind

Which = Annotated[str, option("its words, its kind or its time", positional=True)]
When = Annotated[str, option("such as “Friday at 9”", positional=True)]
Task = Annotated[str, option("the task's words", positional=True)]
ListName = Annotated[str, option("the list's name", positional=True)]


class SetReminder(Options):
    text: Annotated[str, option("what it says", positional=True)]
    when: When
    kind: Annotated[
        Literal["reminder", "alarm", "timer"], option("an alarm or a timer rings until it is stopped")
    ] = "reminder"


class MoveReminder(Options):
    about: Which
    when: When


class RenameReminder(Options):
    about: Which
    text: Annotated[str, option("what it is to say", positional=True)]


class CancelReminder(Options):
    about: Which


class Snooze(Options):
    when: Annotated[str, option("how long; 10 minutes by default", positional=True)] = ""


class AddTasks(Options):
    items: Annotated[list[str] | str, option("the tasks", positional=True)]
    on: Annotated[str, option("a list's name; it is made if it is new")] = ""
    due: Annotated[str, option("such as “Friday”")] = ""


class OneTask(Options):
    item: Task


class EditTask(Options):
    item: Task
    text: Annotated[str, option("its new words")] = ""
    list: Annotated[str, option("the list to move it to")] = ""
    due: Annotated[str, option("when it is due, or “none”")] = ""


class RenameList(Options):
    name: ListName
    to: Annotated[str, option("its new name", positional=True)]


class DeleteList(Options):
    name: ListName


async def use_tool(mind: Mind, name: str, arguments: dict[str, Any], emit: Emit) -> Report:
    """Typing the command is its approval."""
    from mindloft.specialists.toolbox import run_tool

    context = await mind.workshop.context(await mind.agents.find(), emit=emit)
    result = await run_tool(await mind.workshop.toolbox.get(name), arguments, context)
    return Report({"result": result.text, "data": result.data, "undo": result.undo}, result.text)


def by_tool(name: str, summary: str, options: type[Options], tool: str) -> Command:
    async def run(mind: Mind, given: Options, emit: Emit) -> Report:
        return await use_tool(mind, tool, msgspec.to_builtins(given), emit)

    return Command(name, summary, options, run)


async def show_reminders(mind: Mind, options: Options, emit: Emit) -> Report:
    from mindloft.drives.reminder_times import spell_when

    reminders, ringing = await mind.driver.reminders.all(), await mind.driver.inbox.ringing()
    upcoming = [
        {
            "id": reminder.id,
            "kind": reminder.bell.kind,
            "text": reminder.text,
            "due": reminder.due,
            "rule": reminder.schedule.rule,
            "paused": reminder.armed.is_paused,
        }
        for reminder in reminders
    ]
    lines = [f"ringing   {item.title}" for item in ringing]
    lines += [f"{reminder.bell.kind:9} {reminder.text}, {spell_when(reminder)}" for reminder in reminders]
    data = {
        "upcoming": upcoming,
        "ringing": [{"kind": item.rings, "text": item.title, "at": item.at} for item in ringing],
    }
    return Report(data, "\n".join(lines) or "You have no reminders.")


async def set_reminder(mind: Mind, options: SetReminder, emit: Emit) -> Report:
    return await use_tool(mind, f"set_{options.kind}", {"text": options.text, "when": options.when}, emit)


async def show_lists(mind: Mind, options: Options, emit: Emit) -> Report:
    from mindloft.specialists.builtin.lists import TO_DO

    tasks, data, lines = await mind.workshop.lists.tasks(), [], []
    for name in await mind.workshop.lists.names():
        own = [task for task in tasks if task.list == name]
        data.append(
            {
                "name": name or TO_DO,
                "items": [{"text": t.text, "done": t.done, "due": t.due or None} for t in own],
            }
        )
        lines += [name or TO_DO, *(f"  [{'x' if task.done else ' '}] {task.described}" for task in own)]
    return Report(data, "\n".join(lines))


async def add_tasks(mind: Mind, options: AddTasks, emit: Emit) -> Report:
    return await use_tool(
        mind, "add_todo", {"items": listed(options.items), "list": options.on, "due": options.due}, emit
    )


async def _list_called(mind: Mind, words: str) -> str:
    if (name := await mind.workshop.lists.named(words)) is None:
        raise InputError(f"There is no list called “{words}”.")
    return name


async def rename_list(mind: Mind, options: RenameList, emit: Emit) -> Report:
    name = await mind.workshop.lists.rename(await _list_called(mind, options.name), options.to)
    return Report({"name": name}, f"It is now called {name}.")


async def delete_list(mind: Mind, options: DeleteList, emit: Emit) -> Report:
    await mind.workshop.lists.delete(name := await _list_called(mind, options.name))
    return Report({"deleted": name}, "Deleted.")


COMMANDS = (
    Command("reminders list", "print reminders, alarms and timers", Options, show_reminders),
    Command("reminders add", "set a reminder, an alarm or a timer", SetReminder, set_reminder),
    by_tool("reminders move", "change when one comes", MoveReminder, "move_reminder"),
    by_tool("reminders rename", "change what one says", RenameReminder, "rename_reminder"),
    by_tool("reminders cancel", "cancel one", CancelReminder, "cancel_reminder"),
    by_tool("reminders snooze", "have the one that is ringing come again", Snooze, "snooze"),
    by_tool("reminders done", "stop whatever is ringing", Options, "stop_ringing"),
    Command("lists show", "print every list", Options, show_lists),
    Command("lists add", "add tasks", AddTasks, add_tasks),
    by_tool("lists done", "tick a task off", OneTask, "complete_todo"),
    by_tool("lists edit", "change a task's words, date or list", EditTask, "edit_todo"),
    by_tool("lists remove", "remove a task", OneTask, "remove_todo"),
    Command("lists rename", "rename a list", RenameList, rename_list),
    Command("lists delete", "delete a list and its tasks", DeleteList, delete_list),
)
