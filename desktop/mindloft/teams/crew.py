"""What every form of team works through: its members' turns, its messages, and the Monitor's say after
each step.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import msgspec

from mindloft.chats.records import Message, new_id
from mindloft.core.errors import ModelError, ModelUnavailableError
from mindloft.core.events import Event, Notice, Progress, Routed, Text
from mindloft.core.prompts import opening
from mindloft.core.text import clean
from mindloft.drives.goals import State, Verdict
from mindloft.drives.monitor import Monitor
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Assignment, Question, Scheduler
from mindloft.foundation.specs import ModelSpec, ServerModel
from mindloft.teams.hierarchy.playbook import Play
from mindloft.teams.records import Member, Run, Said
from mindloft.teams.store import Teams
from mindloft.workspace.delegating import delegate, on_behalf_of
from mindloft.workspace.situation import Situation
from mindloft.workspace.stream import ThoughtStream

T = TypeVar("T")

ROUTE = "team"
_KEPT_RULINGS = 200


class PausedError(Exception):
    """Raised between steps, once the user has asked for a pause."""


@dataclass
class Crew:
    run: Run
    situation: Situation
    stream: ThoughtStream
    scheduler: Scheduler
    pool: Pool
    teams: Teams
    pausing: Callable[[], bool]
    _said: list[Said] = field(default_factory=list)
    _free: asyncio.Queue[ModelSpec] = field(default_factory=asyncio.Queue)
    _lanes: int = 0

    def __post_init__(self) -> None:
        for model in self.models():
            self._free.put_nowait(model)
            self._lanes += 1

    def models(self) -> list[ModelSpec]:
        """The run's own, and every server in the pool that all of the members may use."""
        own = self.situation.caller.model or self.pool.chat_model
        agents = {self.situation.agent.id, *(each.agent_id for each in self.run.members)}
        servers = [
            each
            for each in self.pool.models()
            if isinstance(each, ServerModel) and all(self.pool.is_allowed(agent, each) for agent in agents)
        ]
        return list(dict.fromkeys([own, *servers]))

    def say(self, sender: str, receiver: str, text: str) -> None:
        self._said.append(Said(self.run.id, sender, receiver, clean(text)))

    def take_heard(self) -> list[str]:
        heard, self.run.heard = self.run.heard, []
        return heard

    async def save(self, plays: Sequence[Play] = ()) -> None:
        said, self._said = self._said, []
        await self.teams.record(self.run, said, plays)

    async def step(
        self, progress: object, reason: str, verdict: Verdict = "go on", plays: Sequence[Play] = ()
    ) -> None:
        """Close a step. After a restart, the run goes on from ``progress``."""
        goal = self.run.goal
        goal.spent.steps += 1
        Monitor(goal).rule(verdict, reason)
        del goal.rulings[:-_KEPT_RULINGS]
        self.run.progress = msgspec.to_builtins(progress)
        self.situation.turn.emit(Progress(reason))
        await self.save(plays)
        if self.pausing():
            raise PausedError

    def end(self, state: State, reason: str, answer: str = "") -> None:
        self.run.answer = answer
        Monitor(self.run.goal).end(state, reason)

    async def turn(self, member: Member, text: str, **changes: Any) -> Message:
        """A turn in the member's own chat, on whichever model is free. ``changes`` are to its Manner."""
        own, above, held = self.models()[0], self.situation, list[Event]()
        while True:
            model = await self._free.get()
            turn_request = replace(
                on_behalf_of(above, member.agent_id), model=model, under=above.chat_id, **changes
            )
            try:
                turn = await self.stream.send(
                    text, turn_request, member.chat_id or f"{member.name} {new_id()}"
                )
                member.chat_id = turn.reply.chat_id
                # A trace takes calls one at a time, so those that overlap are passed on when they end.
                reply = await delegate(turn, held.append if self._lanes > 1 else above.turn.emit)
            except BaseException:
                self._free.put_nowait(model)
                raise
            above.read_outside |= reply.read_outside
            while held:
                above.turn.emit(held.pop(0))
            if reply.error and model != own:
                above.turn.emit(Notice(f"{model.name} was left out of the rest of the run. {reply.error}"))
                continue
            self._free.put_nowait(model)
            if reply.interrupted:
                raise (ModelUnavailableError if reply.error else ModelError)(
                    reply.error or f"{member.name} was stopped."
                )
            return reply

    async def think(self, member: Member, about: str, work: Callable[[Situation], Awaitable[T]]) -> T:
        """A turn of side prompts, for the inspector to show."""
        results: list[T] = []

        async def take(situation: Situation) -> None:
            situation.turn.emit(Routed(ROUTE))
            results.append(await work(situation))
            situation.turn.emit(Text(str(results[-1] or "Nothing.")))

        await self.turn(member, about, work=take)
        return results[-1]

    async def write(self, member: Member, text: str, tokens: int, pattern: str) -> str:
        return await self.think(
            member, text, lambda own: self.scheduler.write(own.caller, text, tokens, pattern, Task.REPLY)
        )

    async def complete(self, member: Member, entry: str, text: str, pattern: str, tokens: int) -> str:
        """Answer ``text`` after that entry's opening."""

        async def ask(assignment: Assignment) -> str:
            return await assignment.complete(opening(entry), text, Shape(pattern=pattern), tokens)

        return await self.think(member, text, lambda own: self.scheduler.run(Task.ACT, own.caller, ask))

    async def choose(self, member: Member, question: Question, text: str) -> str:
        return await self.think(member, text, lambda own: self.scheduler.choose(own.caller, question, text))


async def together(works: Sequence[Awaitable[T]]) -> list[T]:
    """If one fails, the rest are stopped before its error is raised."""
    tasks = [asyncio.ensure_future(each) for each in works]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
