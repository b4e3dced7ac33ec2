"""``mindloft chats``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import msgspec

from mindloft.chats.messages import Shown
from mindloft.chats.records import Chat
from mindloft.chats.transfer.exporting import Kind
from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.clock import local_iso
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Notice
from mindloft.core.text import plural
from mindloft.mind import Mind
from mindloft.store.moving import damaged_copies


class Named(Options):
    name: Annotated[str, option("a chat's title or id", positional=True)]


class Rename(Named):
    title: Annotated[str, option("the new title", positional=True)]


class Pin(Named):
    off: Annotated[bool, option("unpin it")] = False


class Search(Options):
    text: Annotated[str, option("the words to look for", positional=True)]
    limit: Annotated[int, msgspec.Meta(ge=1), option("the most chats to list")] = 50


class OneMessage(Options):
    message: Annotated[str, option("a message's id, from chats show --json", positional=True)]


class Import(Options):
    file: Annotated[
        str, option("a Mindloft or ChatGPT export: JSON, zip or folder", positional=True, path="always")
    ]


class Export(Options):
    name: Annotated[str | None, option("a chat's title or id; all chats without it", positional=True)] = None
    format: Annotated[Kind | None, option("by default json, or markdown for an output ending in .md")] = None
    output: Annotated[
        str | None, option("the file to write; standard output without it", path="always", flag="-o")
    ] = None


def _describe(chat: Chat) -> dict[str, object]:
    dates = {"created_at": local_iso(chat.created_at), "updated_at": local_iso(chat.updated_at)}
    return {"id": chat.id, "title": chat.title, "pinned": chat.pinned, **dates}


def _describe_message(shown: Shown) -> dict[str, object]:
    message = shown.message
    fields = (
        "role",
        "text",
        "interrupted",
        "id",
        "model",
        "reasoning",
        "error",
        "notices",
        "route",
        "sources",
        "widgets",
        "calls",
        "attachments",
    )
    more = {"created_at": local_iso(message.created_at), "versions": shown.versions, "summary": shown.summary}
    return {name: getattr(message, name) for name in fields} | more


async def list_chats(mind: Mind, options: Options, emit: Emit) -> Report:
    chats = await mind.chats.all()
    lines = [
        f"{chat.id}  {local_iso(chat.updated_at)[:10]}  {chat.title}" + " (pinned)" * chat.pinned
        for chat in chats
    ]
    return Report([_describe(chat) for chat in chats], "\n".join(lines) or "There are no chats yet.")


async def show(mind: Mind, options: Named, emit: Emit) -> Report:
    chat = await mind.chats.require(options.name)
    branch = await mind.messages.branch(chat.leaf_id)
    names = {agent.id: agent.name for agent in await mind.agents.all()}
    blocks = []
    for shown in branch:
        message = shown.message
        speaker = "You" if message.role == "user" else names[message.agent_id]
        blocks.append(f"{speaker}: {message.text}" + " [interrupted]" * message.interrupted)
        blocks += [f"[The messages above are summarised for the model as:\n{shown.summary}]"] * bool(
            shown.summary
        )
    return Report(
        _describe(chat) | {"messages": [_describe_message(each) for each in branch]}, "\n\n".join(blocks)
    )


async def search(mind: Mind, options: Search, emit: Emit) -> Report:
    hits = await mind.search.search(options.text, options.limit)
    lines = [f"{hit.id}  {hit.title}\n    {hit.snippet}".rstrip() for hit in hits]
    return Report(hits, "\n".join(lines) or "No chat holds those words.")


async def rename(mind: Mind, options: Rename, emit: Emit) -> Report:
    chat = await mind.chats.require(options.name)
    await mind.chats.rename(chat.id, options.title)
    return Report(_describe(await mind.chats.require(chat.id)), "Renamed.")


async def pin(mind: Mind, options: Pin, emit: Emit) -> Report:
    chat = await mind.chats.require(options.name)
    await mind.chats.pin(chat.id, not options.off)
    return Report(_describe(await mind.chats.require(chat.id)), "Unpinned." if options.off else "Pinned.")


async def switch(mind: Mind, options: OneMessage, emit: Emit) -> Report:
    await mind.messages.reveal(options.message)
    return await show(mind, Named((await mind.messages.get(options.message)).chat_id), emit)


async def trace(mind: Mind, options: OneMessage, emit: Emit) -> Report:
    if not (found := await mind.traces.load(options.message)):
        raise InputError("That message has no trace. Only replies written here have one.")
    blocks = ["\n".join(f"{step.name}: {step.detail} ({step.seconds:.2f} s)" for step in found.steps)]
    blocks += [f"--- {call.task} prompt\n{call.prompt}\n--- output\n{call.output}" for call in found.calls]
    calls = [msgspec.structs.asdict(call) | {"prompt": call.prompt} for call in found.calls]
    steps = [msgspec.structs.asdict(step) for step in found.steps]
    return Report({"steps": steps, "calls": calls, "usage": found.usage}, "\n".join(blocks))


async def import_chats(mind: Mind, options: Import, emit: Emit) -> Report:
    report = await mind.importer.run(Path(options.file), (await mind.agents.find()).id, emit)
    for error in report.errors:
        emit(Notice(error))
    return Report(asdict(report), str(report))


async def export(mind: Mind, options: Export, emit: Emit) -> Report:
    chats = [await mind.chats.require(options.name)] if options.name else await mind.chats.all()
    kind = options.format or ("markdown" if (options.output or "").endswith((".md", ".markdown")) else "json")
    if options.output:
        await mind.exporter.write(chats, kind, Path(options.output))
        done = f"{plural(len(chats), 'chat')} written to {options.output}."
        return Report({"file": options.output, "chats": len(chats)}, done)
    text = "".join([piece async for piece in mind.exporter.render(chats, kind)]).rstrip()
    return Report(msgspec.json.decode(text) if kind == "json" else {"markdown": text}, text)


async def delete(mind: Mind, options: Named, emit: Emit) -> Report:
    chat = await mind.chats.require(options.name)
    await mind.delete_chat(chat.id)
    remaining = [str(path) for path in damaged_copies(mind.folders.home)]
    lines = [
        f"The damaged database {path} may still hold it, until you delete that file." for path in remaining
    ]
    return Report({"deleted": chat.id, "remaining": remaining}, "\n".join(["Deleted.", *lines]))


COMMANDS = (
    Command("chats list", "list the chats, pinned and recent ones first", Options, list_chats),
    Command("chats show", "print a chat's visible branch", Named, show),
    Command("chats search", "search every message of every chat", Search, search),
    Command("chats rename", "give a chat a new title", Rename, rename),
    Command("chats pin", "keep a chat at the top of the list", Pin, pin),
    Command("chats switch", "make the branch that holds a message visible", OneMessage, switch),
    Command("chats trace", "print a reply's steps, exact prompt and raw output", OneMessage, trace),
    Command("chats import", "import chats; those already here are not repeated", Import, import_chats),
    Command("chats export", "export chats as JSON or Markdown", Export, export),
    Command("chats delete", "erase a chat from every file of ours", Named, delete),
)
