"""Firing a trigger with nobody watching: note it in the Inbox, run its response, and announce the result."""

import asyncio
import time
import uuid
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from mindloft.agents.triggers import AppEvent, Ask, Happening, Pursue, Replay, Response, Say, Trigger, Use
from mindloft.chats.records import Message
from mindloft.core.calls import Arguments, as_json
from mindloft.core.changes import Notifier
from mindloft.core.errors import explain
from mindloft.core.text import clean, literal
from mindloft.drives.inbox import Inbox, Item
from mindloft.drives.timetable import Armed, Timetable

FILE = "{file}"
"""In a response, stands for the file that arrived."""
EVENT = "{event}"
"""In a response, stands for the coming event's title and time."""
LONGEST_CHAIN = 4


@dataclass(frozen=True)
class Errand:
    agent_id: str
    trigger: Trigger
    chat_id: str | None
    chain: tuple[str, ...]
    file: Path | None


class Runner(Protocol):
    async def start(self, errand: Errand) -> tuple[Message, Awaitable[Message]]:
        """Begin a turn. Returns its reply as it starts, and as it ends."""


@dataclass(frozen=True)
class News:
    title: str
    text: str


class Firing:
    def __init__(self, timetable: Timetable, inbox: Inbox, runner: Runner) -> None:
        self._timetable = timetable
        self._inbox = inbox
        self._runner = runner
        self._running: dict[asyncio.Task[None], str] = {}
        self.news: Notifier[News] = Notifier()
        self.ended: Notifier[None] = Notifier()

    def is_busy(self, trigger: Trigger) -> bool:
        return trigger.id in self._running.values()

    async def fire(
        self,
        armed: Armed,
        *,
        advanced: bool = False,
        chain: tuple[str, ...] = (),
        file: Path | None = None,
        event: str = "",
    ) -> None:
        """``advanced`` has its progress saved too. ``chain`` holds the triggers whose work led to this."""
        trigger = replace(armed.trigger, response=_about(_of_event(armed.trigger.response, event), file))
        fixed = isinstance(trigger.response, Say)
        text = trigger.response.text if isinstance(trigger.response, Say) else "It did not get to start."
        item = Item(
            uuid.uuid4().hex,
            armed.agent_id,
            trigger.id,
            trigger.name,
            time.time(),
            text,
            (*chain, trigger.id),
        )
        if fixed and armed.reminder:
            item = replace(item, rings=armed.reminder.kind, length_s=armed.reminder.length_s)
        await self._inbox.add(item, armed if advanced else None)
        if fixed:
            self.news.notify(News(item.title, text))
            return
        self._running[task := asyncio.create_task(self._run(item, trigger, file))] = trigger.id
        task.add_done_callback(self._running.pop)
        task.add_done_callback(lambda _: self.ended.notify(None))

    async def happened(self, happening: Happening, chain: tuple[str, ...] = ()) -> None:
        for armed in await self._timetable.armed():
            if armed.trigger.cause == AppEvent(happening) and may_follow(armed.trigger, chain):
                await self.fire(armed, chain=chain)

    async def complain(self, armed: Armed, problem: str) -> None:
        await self.tell(armed.agent_id, armed.trigger.name, problem, armed.trigger.id)

    async def tell(self, agent_id: str, title: str, text: str, trigger_id: str = "") -> None:
        await self._inbox.add(Item(uuid.uuid4().hex, agent_id, trigger_id, title, time.time(), text), None)
        self.news.notify(News(title, text))

    async def settle(self, *, cancel: bool = False) -> None:
        while self._running:
            for task in self._running if cancel else ():
                task.cancel()
            await asyncio.wait(self._running)

    async def _run(self, item: Item, trigger: Trigger, file: Path | None) -> None:
        """Each trigger keeps to one chat of its own."""
        try:
            earlier = await self._inbox.latest("trigger_id", trigger.id)
            errand = Errand(item.agent_id, trigger, earlier.chat_id if earlier else None, item.chain, file)
            reply, ending = await self._runner.start(errand)
            await self._inbox.update(
                item := replace(item, text="", chat_id=reply.chat_id, message_id=reply.id)
            )
            reply = await ending
            text = reply.error or reply.text
        except Exception as error:  # noqa: BLE001 - it goes to the Inbox
            item = replace(item, text=(text := explain(error)))
        await self._inbox.update(item)  # Unread again, now that it has its result.
        self.news.notify(News(item.title, text))


def may_follow(trigger: Trigger, chain: tuple[str, ...]) -> bool:
    """No trigger is set off by its own work, however many others that went through."""
    return trigger.id not in chain and len(chain) < LONGEST_CHAIN


def _of_event(response: Response, event: str) -> Response:
    match response if event else None:
        case Say(text):
            return Say(text.replace(EVENT, literal(event)))
        case Ask(text):
            return Ask(text.replace(EVENT, as_json(event)))
        case Pursue(text):
            return Pursue(text.replace(EVENT, as_json(event)))
        case Use(tool, arguments):
            return Use(tool, _filled(arguments, EVENT, event))
    return response


def _filled(arguments: Arguments, place: str, text: str) -> Arguments:
    return {
        name: value.replace(place, text) if isinstance(value, str) else value
        for name, value in arguments.items()
    }


def _about(response: Response, file: Path | None) -> Response:
    """In a goal the name is quoted, so that its words are not taken for orders."""
    name = clean(file.name) if file else FILE
    match response:
        case Say(text):
            return Say(text.replace(FILE, literal(name)))
        case Ask(text) if file:
            return Ask(text.replace(FILE, as_json(name)))
        case Pursue(text) if file:
            return Pursue(text.replace(FILE, as_json(name)))
        case Replay(workflow) if file:
            return Replay(workflow, name)
        case Use(tool, arguments):
            return Use(tool, _filled(arguments, FILE, name))
    return response
