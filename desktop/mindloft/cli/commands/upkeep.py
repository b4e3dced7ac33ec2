"""``mindloft backup``, ``data``, ``offline``, ``menu`` and ``uninstall``."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.core.text import format_size
from mindloft.drives import login
from mindloft.mind import Mind
from mindloft.store import moving
from mindloft.store.backups import latest_sound, list_backups
from mindloft.store.connections import OFFLINE
from mindloft.upkeep import housekeeping


class Create(Options):
    file: Annotated[str, option("where to save it", positional=True, path="always")]


class Restore(Options):
    file: Annotated[
        str | None, option("with none, the latest sound backup", positional=True, path="always")
    ] = None


class Move(Options):
    folder: Annotated[str, option("a new or empty folder", positional=True, path="always")]


class Log(Options):
    clear: Annotated[bool, option("erase it")] = False


class Uninstall(Options):
    yes: Annotated[bool, option("go ahead")] = False
    data: Annotated[bool, option("also delete your chats, agents, memories and their backups")] = False


async def create(mind: Mind, options: Create, emit: Emit) -> Report:
    await mind.back_up_to(Path(options.file))
    return Report({"file": options.file}, f"Saved as {options.file}.")


async def backups(mind: Mind, options: Options, emit: Emit) -> Report:
    found = list_backups(mind.folders.database)
    data = [{"file": str(each.path), "at": each.made.timestamp()} for each in found]
    return Report(data, "\n".join(f"{each.when}  {each.path}" for each in found) or "There are none yet.")


async def restore(folders: Folders, options: Restore, emit: Emit) -> Report:
    from mindloft.store import archive

    latest = None if options.file else latest_sound(folders.database)
    if not (source := options.file or (latest and str(latest.path))):
        raise InputError("There is no sound backup in the data folder. Name a backup file.")
    note = archive.restore(folders, Path(source))
    return Report(
        {"restored": source}, f"Restored {f'the backup of {latest.when}' if latest else source}. {note}"
    )


async def show_data(mind: Mind, options: Options, emit: Emit) -> Report:
    used, folders = await asyncio.to_thread(housekeeping.storage_used, mind.folders), mind.folders
    lines = [f"Data: {folders.home}", f"Models: {folders.models}"]
    lines += [f"{format_size(size):>8}  {name}" for name, size in used.items()]
    return Report({"home": str(folders.home), "models": str(folders.models), "bytes": used}, "\n".join(lines))


async def move(folders: Folders, options: Move, emit: Emit) -> Report:
    home = moving.move(folders, Path(options.folder)).home
    return Report({"home": str(home)}, f"Your data is now in {home}.")


async def status(mind: Mind, options: Options, emit: Emit) -> Report:
    parts, forbidden = await mind.readiness.components(), mind.settings.get(OFFLINE)
    lines = [
        f"{'here   ' if each.here else 'MISSING'} {each.name} ({each.purpose}, {format_size(each.size)})"
        for each in parts
    ]
    data = {
        "forbidden": forbidden,
        "ready": all(each.here for each in parts),
        "components": [
            {"name": each.name, "purpose": each.purpose, "size": each.size, "here": each.here}
            for each in parts
        ],
    }
    return Report(data, "\n".join([f"Network use is {'forbidden' if forbidden else 'allowed'}.", *lines]))


async def prepare(mind: Mind, options: Options, emit: Emit) -> Report:
    failures = await mind.readiness.prepare(emit)
    report = await status(mind, options, emit)
    return Report(report.data, report.text, "\n".join(failures))


async def forbid(mind: Mind, options: Options, emit: Emit) -> Report:
    await mind.forbid_network(True)
    return await status(mind, options, emit)


async def allow(mind: Mind, options: Options, emit: Emit) -> Report:
    await mind.forbid_network(False)
    return await status(mind, options, emit)


async def log(mind: Mind, options: Log, emit: Emit) -> Report:
    if options.clear:
        await mind.connections.clear(mind.erasure)
    found = await mind.connections.all()
    lines = [
        f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M:%S}  {each.host}, for {each.purpose}"
        + " (forbidden)" * (not each.made)
        for each in found
    ]
    return Report(found, "\n".join(lines) or "No connection has been made.")


async def menu(mind: Mind, options: Options, emit: Emit) -> Report:
    return Report({"file": str(login.add_to_menu())}, "Mindloft is now in your applications menu.")


async def uninstall(folders: Folders, options: Uninstall, emit: Emit) -> Report:
    if not options.yes:
        raise InputError(
            "This removes the downloaded models and engines, the keys, and the login and menu entries. "
            "Your chats stay, unless you add --data. To go ahead, add --yes."
        )
    removed = await housekeeping.uninstall(folders, with_data=options.data)
    lines = [
        *(f"Removed {each}" for each in removed),
        housekeeping.last_step(folders, with_data=options.data),
    ]
    return Report({"removed": removed}, "\n".join(lines))


COMMANDS = (
    Command("backup create", "save everything as one file", Create, create),
    Command("backup list", "list the automatic backups", Options, backups),
    Command("backup restore", "put a backup in place of what there is", Restore, restore, alone=True),
    Command("data show", "say where things are kept, and how much room they take", Options, show_data),
    Command("data move", "move the data folder", Move, move, alone=True),
    Command("offline status", "list what is here and what is missing", Options, status),
    Command("offline prepare", "fetch all that is missing", Options, prepare),
    Command("offline on", "forbid all network use", Options, forbid),
    Command("offline off", "allow network use again", Options, allow),
    Command("offline log", "list every connection made", Log, log),
    Command("menu", "add Mindloft to the applications menu", Options, menu),
    Command("uninstall", "remove models, engines, keys and the login item", Uninstall, uninstall, alone=True),
)
