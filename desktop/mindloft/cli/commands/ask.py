"""Commands that run a turn."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from msgspec import field

from mindloft.chats.records import Chat
from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Notice, Text
from mindloft.core.receipts import receipts
from mindloft.core.text_forms import below_reply
from mindloft.core.widgets import ApprovalWidget, Widget
from mindloft.foundation.options import REPLY_OPTIONS, ReplyOptions
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind
from mindloft.specialists.http import host_of
from mindloft.specialists.permissions import real_folder
from mindloft.workspace.request import Allowance, TurnRequest
from mindloft.workspace.turn import Turn


class Tuning(Options, kw_only=True):
    creativity: Annotated[float | None, option("0 (always the likeliest word) to 2")] = None
    reply_length: Annotated[int | None, option("the longest reply, in tokens")] = None
    context: Annotated[int | None, option("the context size in tokens; 0 is automatic")] = None
    thinking: Annotated[bool | None, option("let the model think before it answers")] = None

    def over(self, options: ReplyOptions) -> ReplyOptions:
        return options.changed(**{name: getattr(self, name) for name in Tuning.__struct_fields__})


class TurnOptions(Tuning, kw_only=True):
    agent: Annotated[str | None, option("the agent that answers")] = None
    model: Annotated[str | None, option("a model id or a GGUF path, for this turn", path="if it exists")] = (
        None
    )
    sources_only: Annotated[bool, option("answer from documents alone, or decline")] = False
    allow: Annotated[list[str] | str, option("approve a tool, by name or glob; may be repeated")] = field(
        default_factory=list
    )
    allow_host: Annotated[
        list[str] | str, option("approve sending to a host even after reading outside text")
    ] = field(default_factory=list)
    folder: Annotated[list[str] | str, option("grant a folder for this turn", path="always")] = field(
        default_factory=list
    )

    async def turn_request(self, mind: Mind) -> TurnRequest:
        model = await mind.pool.resolve(self.model) if self.model else None
        folders = tuple(real_folder(Path(each)) for each in listed(self.folder))
        allowance = Allowance(
            tuple(listed(self.allow)), tuple(map(host_of, listed(self.allow_host))), folders
        )
        options = self.over(mind.settings.get(REPLY_OPTIONS))
        return TurnRequest(options, model, self.agent, sources_only=self.sources_only, allowance=allowance)


class Ask(TurnOptions):
    text: Annotated[str, option("the message; - reads it from standard input", positional=True)]
    chat: Annotated[str | None, option("a chat's title or id; a new title starts a chat")] = None
    attach: Annotated[
        list[str] | str, option("a file or folder for this chat; may be repeated", path="always")
    ] = field(default_factory=list)
    incognito: Annotated[bool, option("leave nothing of this turn on disk")] = False
    route_only: Annotated[bool, option("stop after routing; nothing is run or saved")] = False


class Regenerate(TurnOptions):
    name: Annotated[str, option("a chat's title or id", positional=True)]


class Edit(TurnOptions):
    message: Annotated[str, option("the id of one of your messages", positional=True)]
    text: Annotated[str, option("its new text", positional=True)]


async def ask(mind: Mind, options: Ask, emit: Emit) -> Report:
    turn_request = replace(
        await options.turn_request(mind), attachments=tuple(map(Path, listed(options.attach)))
    )
    if options.route_only:
        return await _route(mind, options, turn_request, emit)
    if options.incognito:
        async with mind.incognito() as workspace:
            return await follow(await workspace.stream.send(options.text, turn_request), emit)
    chat = await mind.chats.find(options.chat) if options.chat and not options.attach else None
    if chat and (decided := await mind.stream.decide_in_words(chat.id, options.text)):
        return await _join(decided, emit)
    await _load_ahead(mind, turn_request, chat)
    return await follow(await mind.stream.send(options.text, turn_request, options.chat), emit)


async def _load_ahead(mind: Mind, turn_request: TurnRequest, chat: Chat | None) -> None:
    """A command starts cold. The model can load on one core while the message is understood on another."""
    agent = await mind.stream.agent_for(turn_request, chat)
    model = turn_request.model or mind.pool.get(agent.model) or mind.pool.chat_model
    if isinstance(model, LocalModel):
        mind.residents.load_ahead(model, model.context(turn_request.options.context, mind.pool.budget))


async def _join(turn: Turn, emit: Emit) -> Report:
    """Follow a turn that was started elsewhere. It goes on if we leave, and may come to ask again."""
    if turn.reply.text:
        emit(Text(turn.reply.text))
    with turn.events.listening(emit):
        await turn.wait_or_asking()
    return _report(turn)


async def _route(mind: Mind, options: Ask, turn_request: TurnRequest, emit: Emit) -> Report:
    for warning in await mind.workshop.prepare_search(emit):
        emit(Notice(warning))
    async with mind.incognito() as workspace:
        turn = await workspace.stream.send(options.text, replace(turn_request, route_only=True))
        report = await follow(turn, emit)
    return Report(report.data, turn.reply.route, report.error)


async def regenerate(mind: Mind, options: Regenerate, emit: Emit) -> Report:
    chat = await mind.chats.require(options.name)
    if not chat.leaf_id:
        raise InputError("That chat has no reply to write again.")
    return await follow(await mind.stream.regenerate(chat.leaf_id, await options.turn_request(mind)), emit)


async def edit(mind: Mind, options: Edit, emit: Emit) -> Report:
    return await follow(
        await mind.stream.edit(options.message, options.text, await options.turn_request(mind)), emit
    )


async def follow(turn: Turn, emit: Emit) -> Report:
    try:
        with turn.events.listening(emit):
            await turn.wait()
    except asyncio.CancelledError:
        turn.stop()
        raise
    return _report(turn)


def _report(turn: Turn) -> Report:
    reply = turn.reply
    widgets: list[Widget] = [widget for widget in reply.widgets if not isinstance(widget, ApprovalWidget)]
    widgets += [ApprovalWidget(approval) for approval in turn.waiting]
    data = {
        "chat": reply.chat_id,
        "answer": reply.text,
        "route": reply.route,
        "calls": reply.calls,
        "receipts": receipts(reply.calls),
        "sources": reply.sources,
        "widgets": widgets,
        "usage": turn.trace.usage,
        "message": reply.id,
        "model": reply.model,
        "reasoning": reply.reasoning,
        "notices": reply.notices,
        "interrupted": reply.interrupted,
    }
    return Report(
        data,
        below_reply(reply.sources, widgets).removeprefix("\n"),
        error=reply.error or ("The reply was stopped." if reply.interrupted else ""),
    )


COMMANDS = (
    Command("ask", "send a message and print the reply", Ask, ask),
    Command("chats regenerate", "write a chat's last reply again, on a new branch", Regenerate, regenerate),
    Command("chats edit", "change one of your messages, on a new branch", Edit, edit),
)
