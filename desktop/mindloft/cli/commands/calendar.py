"""``mindloft calendar`` and ``mindloft events``."""

import os
from typing import Annotated

from mindloft.cli.command import Command, Options, Report, option
from mindloft.cli.commands.day import When, by_tool
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.mind import Mind

Name = Annotated[str, option("the calendar's name or id", positional=True)]
Which = Annotated[str, option("its title, perhaps with its day or time", positional=True)]
Series = Annotated[bool, option("every time that it repeats")]


class Add(Options):
    source: Annotated[
        str,
        option(
            "an .ics file, a subscription's address, or a CalDAV address",
            positional=True,
            path="if it exists",
        ),
    ]
    name: Annotated[str, option("what to call it")] = ""
    user: Annotated[str, option("the user name, for CalDAV")] = ""
    password: Annotated[str, option("its password, which goes to the keyring")] = ""
    password_variable: Annotated[str, option("read the password from this environment variable instead")] = ""


class Named(Options):
    name: Name


class Remove(Options):
    name: Name
    anyway: Annotated[bool, option("even if changes have not reached its server")] = False


class Password(Options):
    name: Name
    password: Annotated[str, option("the new password", positional=True)]


class Show(Options):
    day: Annotated[str, option("such as “tomorrow” or “next week”; today by default", positional=True)] = ""


class Find(Options):
    about: Which


class Free(Options):
    when: Annotated[str, option("where to look; the coming week by default", positional=True)] = ""
    length: Annotated[str, option("an hour by default")] = ""


class AddEvent(Options):
    title: Annotated[str, option("its title", positional=True)]
    when: When
    place: Annotated[str, option("where it is")] = ""
    calendar: Annotated[str, option("in place of the usual one")] = ""


class MoveEvent(Options):
    about: Which
    when: When
    series: Series = False


class EditEvent(Options):
    about: Which
    title: Annotated[str, option("its new title")] = ""
    place: Annotated[str, option("its new place")] = ""
    series: Series = False


class CancelEvent(Options):
    about: Which
    series: Series = False


async def show(mind: Mind, options: Options, emit: Emit) -> Report:
    calendars, data, lines = mind.diary.calendars, [], []
    usual = await calendars.find("")
    for calendar in await calendars.all():
        waiting = len(await calendars.of_calendar(calendar.id, waiting=True))
        facts = {"default": calendar == usual, "synced_at": calendar.synced_at or None, "waiting": waiting}
        data.append(
            {
                "id": calendar.id,
                "name": calendar.name,
                "kind": calendar.kind,
                **facts,
                "problem": calendar.problem,
            }
        )
        remarks = [
            "new events go here" if calendar == usual else "",
            f"{waiting} waiting" if waiting else "",
            calendar.problem,
        ]
        lines.append("  ".join(filter(None, [f"{calendar.kind:12}", calendar.name, *remarks])))
    return Report(data, "\n".join(lines))


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    from mindloft.calendars.connecting import Login

    password = options.password or os.environ.get(options.password_variable, "")
    if bool(options.user) != bool(password):
        raise InputError("For CalDAV, give --user, and --password or a --password-variable that is set.")
    login = (
        Login(options.user, password, "" if options.password else options.password_variable)
        if password
        else None
    )
    added = await mind.diary.connector.add(options.source, login, options.name)
    data = {
        "added": [{"id": own.id, "name": own.name} for own in added.calendars],
        "warnings": added.warnings,
    }
    return Report(data, "\n".join([*(f"Added {own.name}." for own in added.calendars), *added.warnings]))


async def sync(mind: Mind, options: Options, emit: Emit) -> Report:
    remote = [calendar for calendar in await mind.diary.calendars.all() if calendar.is_remote]
    problems = [f"{own.name}: {problem}" for own in remote if (problem := await mind.diary.syncer.sync(own))]
    report = await show(mind, options, emit)
    return Report(report.data, report.text, " ".join(problems))


async def use(mind: Mind, options: Named, emit: Emit) -> Report:
    await mind.diary.calendars.make_default(calendar := await mind.diary.calendars.find(options.name))
    return Report({"default": calendar.id}, f"New events go to {calendar.name}.")


async def set_password(mind: Mind, options: Password, emit: Emit) -> Report:
    warnings = await mind.diary.connector.set_password(
        await mind.diary.calendars.find(options.name), options.password
    )
    return Report({"warnings": warnings}, " ".join(["The password works.", *warnings]))


async def remove(mind: Mind, options: Remove, emit: Emit) -> Report:
    await mind.diary.connector.remove(
        calendar := await mind.diary.calendars.find(options.name), anyway=options.anyway
    )
    return Report({"removed": calendar.id}, f"Removed {calendar.name}.")


COMMANDS = (
    Command("calendar list", "print the calendars", Options, show),
    Command("calendar add", "add a file, a subscription or a CalDAV account", Add, add),
    Command("calendar sync", "send waiting changes, and fetch new ones", Options, sync),
    Command("calendar use", "choose where new events go", Named, use),
    Command("calendar password", "enter a CalDAV password again", Password, set_password),
    Command("calendar remove", "remove a calendar from Mindloft", Remove, remove),
    by_tool("events list", "print what is on", Show, "read_calendar"),
    by_tool("events find", "print when and where an event is", Find, "find_event"),
    by_tool("events free", "find free time", Free, "find_free_time"),
    by_tool("events add", "add an event", AddEvent, "add_event"),
    by_tool("events move", "change its start, end or length", MoveEvent, "move_event"),
    by_tool("events edit", "change its title or place", EditEvent, "edit_event"),
    by_tool("events cancel", "cancel it", CancelEvent, "cancel_event"),
)
