"""``mindloft memory``."""

import shlex
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from mindloft.agents.agent import Remembering
from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.cli.commands.chats import Named
from mindloft.core.clock import local_iso
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.text import plural, shorten
from mindloft.memory.exporting import describe, export_memories
from mindloft.memory.forgetting import Order
from mindloft.memory.memories import Kind, Memory, draft
from mindloft.memory.scopes import SHARED, of_agent
from mindloft.mind import Mind
from mindloft.store.sweep import Holder


class Owned(Options, kw_only=True):
    agent: Annotated[str | None, option("make it private to this agent")] = None

    async def scope(self, mind: Mind) -> str:
        return of_agent((await mind.agents.find(self.agent)).id) if self.agent else SHARED


class Query(Options):
    text: Annotated[str, option("what to look for", positional=True)]
    k: Annotated[int, msgspec.Meta(ge=1, le=200), option("how many hits", flag="-k")] = 10
    agent: Annotated[str | None, option("only what this agent can see")] = None

    async def scopes(self, mind: Mind) -> list[str]:
        agents = [await mind.agents.find(self.agent)] if self.agent else await mind.agents.all()
        return [SHARED, *(of_agent(agent.id) for agent in agents)]


class Add(Owned):
    text: Annotated[str, option("the fact", positional=True)]
    at: Annotated[str | None, option("when it was learned, as an ISO date or time")] = None
    kind: Annotated[Kind | None, option("by default user for a fact in the first person, else knowledge")] = (
        None
    )


class Listing(Options):
    kind: Annotated[Kind | None, option("only this kind")] = None
    proposed: Annotated[bool, option("list the proposals that await an answer")] = False


class One(Options):
    id: Annotated[str, option("a memory's id", positional=True)]


class Forget(One):
    with_messages: Annotated[bool, option("also take it out of the messages that told or repeat it")] = False
    also: Annotated[list[str] | str, option("the key of something listed, to erase too; may be repeated")] = (
        msgspec.field(default_factory=list)
    )
    dry_run: Annotated[bool, option("erase nothing, and list what else holds it")] = False


class Erase(Options):
    text: Annotated[str, option("the words to look for", positional=True)]
    keys: Annotated[list[str] | str, option("what to erase; with none, they are listed", positional=True)] = (
        msgspec.field(default_factory=list)
    )


class Edit(One):
    text: Annotated[str | None, option("its new text", positional=True)] = None
    pinned: Annotated[bool | None, option("keep it always in mind")] = None
    agent: Annotated[str | None, option("make it private to this agent; 'all' shares it")] = None


class Export(Options):
    output: Annotated[
        str | None, option("the file to write; standard output without it", path="always", flag="-o")
    ] = None


class Consent(Options):
    facts: Annotated[Remembering | None, option("what to do with lasting facts", positional=True)] = None
    episodes: Annotated[bool | None, option("keep chats as dated episodes")] = None
    agent: Annotated[str | None, option("the agent; the default one without it")] = None


class Embedder(Options):
    name: Annotated[
        str | None,
        option("a sentence-transformers model or its folder", positional=True, path="if it exists"),
    ] = None


def _parse_time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.strip())
        if 1900 <= moment.year < 3000:
            return moment.timestamp()
    except ValueError:
        pass
    raise InputError(f"“{text}” is not an ISO date or time, such as 2026-03-31 or 2026-03-31T09:00.")


def _line(memory: Memory) -> str:
    marks = " (pinned)" * memory.pinned + " (superseded)" * bool(memory.superseded_by)
    return f"{memory.id}  {local_iso(memory.at)[:10]}  {shorten(memory.text, 200)}{marks}"


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    at = _parse_time(options.at) if options.at else None
    memory = await mind.long_term.memories.add(
        draft(options.text, options.kind, await options.scope(mind), at)
    )
    return Report({"id": memory.id}, f"Remembered as {memory.id}.")


async def search(mind: Mind, options: Query, emit: Emit) -> Report:
    await mind.long_term.index.catch_up(mind.long_term.memories, emit)
    found = await mind.long_term.recall.search(
        options.text, options.k, await options.scopes(mind) if options.agent else None, emit
    )
    hits = [
        describe(each.memory) | {"score": each.score.total, "relevance": each.score.relevance}
        for each in found
    ]
    return Report(
        {"hits": hits}, "\n".join(_line(each.memory) for each in found) or "There are no memories yet."
    )


async def list_memories(mind: Mind, options: Listing, emit: Emit) -> Report:
    memories = await (
        mind.long_term.memories.proposals()
        if options.proposed
        else mind.long_term.memories.listed(options.kind)
    )
    return Report([describe(each) for each in memories], "\n".join(map(_line, memories)) or "There are none.")


async def edit(mind: Mind, options: Edit, emit: Emit) -> Report:
    memory = await mind.long_term.memories.get(options.id)
    if options.agent:
        memory = replace(
            memory, scope=SHARED if options.agent == "all" else await Owned(agent=options.agent).scope(mind)
        )
    memory = replace(memory, pinned=memory.pinned if options.pinned is None else options.pinned)
    return Report(describe(await mind.long_term.memories.save(memory, text=options.text)), "Saved.")


async def keep(mind: Mind, options: One, emit: Emit) -> Report:
    memory = await mind.long_term.memories.get(options.id)
    if memory.proposed:
        await mind.long_term.memories.settle(memory, keep=True)
    return Report({"id": memory.id}, "Remembered.")


def _describe_holders(holders: Sequence[Holder]) -> list[dict[str, object]]:
    return [
        {
            "key": holder.key,
            "kind": holder.key.partition(":")[0],
            "name": holder.name,
            "excerpt": holder.excerpt,
            "only_in_backups": holder.only_in_backups,
        }
        for holder in holders
    ]


def _holder_lines(holders: Sequence[Holder], command: str) -> str:
    if not holders:
        return "Nothing else holds its words."
    lines = [
        f"  {shlex.quote(holder.key)}\n      {holder.name}: {shorten(holder.excerpt, 100)}"
        for holder in holders
    ]
    return "\n".join(["These may still hold it:", *lines, f"To erase any of them: mindloft {command}"])


async def forget(mind: Mind, options: Forget, emit: Emit) -> Report:
    memory = await mind.memories.get(options.id)
    order = Order(memory, with_messages=options.with_messages, also=listed(options.also))
    holders: Sequence[Holder] = await mind.forgetting.preview(order)
    retelling = [holder.key for holder in holders if holder.retells and not holder.only_in_backups]
    messages = [await mind.messages.get(key.removeprefix("message:")) for key in retelling]
    if options.dry_run:
        text = "Nothing was erased. " + _holder_lines(holders, f"memory forget {memory.id} --also KEY")
    else:
        holders = (await mind.forget(order)).remaining
        text = "Forgotten. "
        if messages and options.with_messages:
            text += f"It was taken out of {plural(len(messages), 'message')} too. "
        text += _holder_lines(holders, f"memory erase {shlex.quote(memory.text)} KEY...")
    data = {
        "forgotten": None if options.dry_run else memory.id,
        "messages": [
            {"id": message.id, "chat": message.chat_id, "role": message.role} for message in messages
        ],
        "messages_removed": options.with_messages and not options.dry_run,
        "remaining": _describe_holders(holders),
    }
    return Report(data, text)


async def erase(mind: Mind, options: Erase, emit: Emit) -> Report:
    order = Order(texts=[draft(options.text).text], also=listed(options.keys))
    holders: Sequence[Holder] = await mind.forgetting.preview(order)
    if order.also:
        holders = (await mind.forget(order)).remaining
    done = "Erased." if order.also else "Nothing was erased."
    return Report(
        {"erased": order.also, "remaining": _describe_holders(holders)},
        f"{done} {_holder_lines(holders, f'memory erase {shlex.quote(options.text)} KEY...')}",
    )


async def export(mind: Mind, options: Export, emit: Emit) -> Report:
    data = await export_memories(
        mind.long_term.memories, mind.long_term.tables, Path(options.output) if options.output else None
    )
    if options.output:
        return Report({"file": options.output}, f"Written to {options.output}.")
    return Report(data, msgspec.json.format(msgspec.json.encode(data)).decode())


async def consent(mind: Mind, options: Consent, emit: Emit) -> Report:
    agent = await mind.agents.find(options.agent)
    episodes = agent.episodes if options.episodes is None else options.episodes
    await mind.agents.save(
        agent := replace(agent, remembering=options.facts or agent.remembering, episodes=episodes)
    )
    text = (
        f"{agent.name}: lasting facts: {agent.remembering}; chats as episodes: {'yes' if episodes else 'no'}."
    )
    return Report({"agent": agent.name, "facts": agent.remembering, "episodes": episodes}, text)


async def remember_chat(mind: Mind, options: Named, emit: Emit) -> Report:
    await mind.remember_chat(chat := await mind.chats.require(options.name))
    return Report({"chat": chat.id}, "Kept as episodes.")


async def embedder(mind: Mind, options: Embedder, emit: Emit) -> Report:
    if options.name:
        await mind.long_term.index.use_embedder(options.name, emit)
    return Report({"embedder": mind.long_term.index.embedder}, mind.long_term.index.embedder)


COMMANDS = (
    Command("memory add", "remember a fact", Add, add, indexes=True),
    Command("memory search", "list the memories that match best", Query, search),
    Command("memory list", "list memories, pinned and new ones first", Listing, list_memories),
    Command("memory edit", "change, pin or share a memory", Edit, edit, indexes=True),
    Command("memory keep", "accept a proposed memory", One, keep, indexes=True),
    Command("memory forget", "erase a memory, and list what else holds its words", Forget, forget),
    Command("memory erase", "list what holds some words, and erase those that you name", Erase, erase),
    Command("memory export", "export memories and records as JSON", Export, export),
    Command("memory consent", "show or change what an agent may remember unasked", Consent, consent),
    Command("memory embedder", "show or change the embedding model, which re-indexes", Embedder, embedder),
    Command("chats remember", "keep a chat as dated episodes", Named, remember_chat, indexes=True),
)
