"""Commands that run a turn."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from msgspec import field

from mindloft.chats.records import Message
from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.widgets import ForgetWidget
from mindloft.foundation.options import REPLY_OPTIONS, ReplyOptions
from mindloft.mind import Mind
from mindloft.workspace.stream import Manner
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

    async def manner(self, mind: Mind) -> Manner:
        model = await mind.pool.resolve(self.model) if self.model else None
        return Manner(
            self.over(mind.settings.get(REPLY_OPTIONS)), model, self.agent, sources_only=self.sources_only
        )


class Ask(TurnOptions):
    text: Annotated[str, option("the message; - reads it from standard input", positional=True)]
    chat: Annotated[str | None, option("a chat's title or id; a new title starts a chat")] = None
    attach: Annotated[
        list[str] | str, option("a file or folder for this chat; may be repeated", path="always")
    ] = field(default_factory=list)
    incognito: Annotated[bool, option("leave nothing of this turn on disk")] = False


class Regenerate(TurnOptions):
    name: Annotated[str, option("a chat's title or id", positional=True)]


class Edit(TurnOptions):
    message: Annotated[str, option("the id of one of your messages", positional=True)]
    text: Annotated[str, option("its new text", positional=True)]


async def ask(mind: Mind, options: Ask, emit: Emit) -> Report:
    attachments = [options.attach] if isinstance(options.attach, str) else options.attach
    manner = replace(await options.manner(mind), attachments=tuple(map(Path, attachments)))
    if not options.incognito:
        return await _follow(await mind.stream.send(options.text, manner, options.chat), emit)
    async with mind.incognito() as desk:
        return await _follow(await desk.stream.send(options.text, manner), emit)


async def regenerate(mind: Mind, options: Regenerate, emit: Emit) -> Report:
    chat = await mind.chats.require(options.name)
    if not chat.leaf_id:
        raise InputError("That chat has no reply to write again.")
    return await _follow(await mind.stream.regenerate(chat.leaf_id, await options.manner(mind)), emit)


async def edit(mind: Mind, options: Edit, emit: Emit) -> Report:
    return await _follow(
        await mind.stream.edit(options.message, options.text, await options.manner(mind)), emit
    )


async def _follow(turn: Turn, emit: Emit) -> Report:
    try:
        with turn.events.listening(emit):
            reply = await turn.wait()
    except asyncio.CancelledError:
        turn.stop()
        raise
    data = {
        "chat": reply.chat_id,
        "answer": reply.text,
        "route": reply.route,
        "calls": [],
        "sources": reply.sources,
        "widgets": reply.widgets,
        "usage": turn.trace.usage,
        "message": reply.id,
        "model": reply.model,
        "reasoning": reply.reasoning,
        "notices": reply.notices,
        "interrupted": reply.interrupted,
    }
    return Report(
        data, _below(reply), error=reply.error or ("The reply was stopped." if reply.interrupted else "")
    )


def _below(reply: Message) -> str:
    """The text form of a reply's sources and widgets."""
    lines = [f"[{source.file}, p. {source.page}] {source.quote}" for source in reply.sources]
    for widget in reply.widgets:
        if isinstance(widget, ForgetWidget):
            lines.append(f"To confirm: mindloft memory forget {widget.memory}")
        else:
            lines += ["", widget.title, *("\t".join(row) for row in (widget.columns, *widget.rows))]
    return "\n".join(["", *lines]) if lines else ""


COMMANDS = (
    Command("ask", "send a message and print the reply", Ask, ask),
    Command("chats regenerate", "write a chat's last reply again, on a new branch", Regenerate, regenerate),
    Command("chats edit", "change one of your messages, on a new branch", Edit, edit),
)
