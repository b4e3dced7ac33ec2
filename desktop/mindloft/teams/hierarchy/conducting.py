"""The hierarchy's round: the manager organises, and each conductor has its group act, and reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Struct

from mindloft.core.prompts import prompt
from mindloft.core.text import shorten
from mindloft.drives.goals import Verdict
from mindloft.foundation.scheduler import Question
from mindloft.teams.crew import together
from mindloft.teams.hierarchy import organising
from mindloft.teams.hierarchy.environment import Environment, Option, Report
from mindloft.teams.hierarchy.organising import Group
from mindloft.teams.hierarchy.playbook import Play, Playbook
from mindloft.teams.records import USER, Member, Run

_OFFERED = 3
_FAVOUR = 1.05
"""For a plan that has worked in such a place before."""


class Company(Protocol):
    """What it needs of a Crew."""

    run: Run

    def say(self, sender: str, receiver: str, text: str) -> None: ...
    def take_heard(self) -> list[str]: ...
    async def step(
        self, progress: object, reason: str, verdict: Verdict = ..., plays: Sequence[Play] = ...
    ) -> None: ...
    async def write(self, member: Member, text: str, tokens: int, pattern: str = ...) -> str: ...
    async def choose(self, member: Member, question: Question, text: str) -> str | None: ...


class Progress(Struct):
    groups: list[Group] = []
    environment: Any = None


@dataclass(frozen=True)
class _Order:
    group: Group
    member: Member
    option: Option
    observation: str


@dataclass
class Hierarchy:
    crew: Company
    environment: Environment
    playbook: Playbook
    groups: list[Group]
    organised: bool = True
    invents: bool = True
    """Whether a model names the roles."""
    chooses: bool = False
    """Whether a model picks among the best options, in place of their scores."""

    async def work(self) -> None:
        crew, environment = self.crew, self.environment
        manager, *hands = crew.run.members
        while not environment.finished:
            for said in crew.take_heard():
                crew.say(manager.name, USER, environment.heed(said))
            changed = self.organised and await self._organise(manager, [each.name for each in hands])
            groups = self.groups or [Group([each.name], [], each.name) for each in hands]
            orders = [
                one for group in groups for name in group.members if (one := await self._assign(group, name))
            ]
            if not orders:
                return
            reports = await together([self._carry_out(each) for each in orders])
            for group in groups:
                self._review(
                    group, [pair for pair in zip(orders, reports, strict=True) if pair[0].group is group]
                )
            progress, plays = Progress(self.groups, environment.close_round()), self.playbook.take_fresh()
            await crew.step(progress, environment.describe(), "replan" if changed else "go on", plays)

    async def _organise(self, manager: Member, names: list[str]) -> bool:
        """The plan in force is criticised each round, and gives way to one that differs."""
        work, crew = self.environment.work(), self.crew
        for group in self.groups:
            group.parts = [each for each in group.parts if work.get(each)] or group.parts
        criticism = organising.criticise(self.groups, work)
        if not criticism or not (new := organising.plan(work, names)):
            return False
        if [(each.members, each.parts) for each in new] == [
            (each.members, each.parts) for each in self.groups
        ]:
            return False
        told = [
            self.environment.describe(),
            criticism * bool(self.groups),
            *organising.changes(self.groups, new),
        ]
        crew.say(manager.name, "the conductors", " ".join(filter(None, told)))
        self.groups = new
        for group in new:
            group.role = group.role or await self._role(manager, group)
            conductor, *workers = map(crew.run.member, group.members)
            conductor.role, conductor.boss = f"Conductor, {group.role}", manager.name
            for each in workers:
                each.role, each.boss = group.role, conductor.name
            crew.say(
                manager.name,
                conductor.name,
                f"Lead {group.role}, a group of {len(group.members)}. Take {_share(group)}.",
            )
        return True

    async def _role(self, manager: Member, group: Group) -> str:
        asked = prompt("teams.role", task=shorten(self.crew.run.goal.text, 300), share=_share(group))
        invented = self.invents and await self.crew.write(
            manager, asked, 12, r'"[A-Z][a-z]{2,14} [A-Z][a-z]{2,14}"'
        )
        role = shorten(invented.strip('"“”'), 40) if invented else f"{group.parts[0].capitalize()} group"
        taken = [each.role for each in self.groups]
        return next(each for n in range(1, len(taken) + 2) if (each := role + f" {n}" * (n > 1)) not in taken)

    async def _assign(self, group: Group, name: str) -> _Order | None:
        crew, environment = self.crew, self.environment
        member, conductor = crew.run.member(name), crew.run.member(group.members[0])
        observation = environment.observe(member)
        worked = self.playbook.recall(group.role, observation)[:1] if self.organised else []
        options = environment.options(member, group.parts and group.share(name))
        offered = sorted(options, key=lambda each: -each.score * (_FAVOUR if each.plan in worked else 1))[
            :_OFFERED
        ]
        if not offered:
            return None
        option = offered[0]
        if self.chooses and offered[1:]:
            named = {each.name: each for each in sorted(offered, key=lambda each: each.name)}
            lines = [
                f"{name} is on {observation}.",
                *(f"{each.name}: {each.words}" for each in named.values()),
            ]
            question = Question(prompt("teams.choose", task=crew.run.goal.text), list(named))
            option = named.get(await crew.choose(conductor, question, "\n".join(lines)) or "", option)
        environment.claim(member, option)
        if member is not conductor:
            crew.say(conductor.name, name, f"{option.name.capitalize()}: {option.words}")
        return _Order(group, member, option, observation)

    async def _carry_out(self, order: _Order) -> Report:
        return await self.environment.act(
            order.member, order.option, self.playbook.recall(order.group.role, order.observation)
        )

    def _review(self, group: Group, done: list[tuple[_Order, Report]]) -> None:
        """The conductor hears its workers, keeps what worked as skills, and sums up for the manager."""
        crew, conductor = self.crew, group.members[0]
        for order, report in done:
            if order.member.name != conductor:
                crew.say(order.member.name, conductor, report.words)
            for plan in filter(None, report.plans or [order.option.plan]) if report.gain else ():
                self.playbook.keep(group.role, order.observation, plan, report.gain)
        if done:
            gains = [f"{order.member.name}: {report.words}" for order, report in done if report.gain]
            idle = ", ".join(order.member.name for order, report in done if not report.gain)
            crew.say(
                conductor,
                crew.run.members[0].name,
                " ".join([*gains, *[f"Nothing new from {idle}."] * bool(idle)]),
            )


def _share(group: Group) -> str:
    return shorten(", ".join(group.parts), 120)
