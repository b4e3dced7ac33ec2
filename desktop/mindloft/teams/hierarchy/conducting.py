"""The hierarchy's round: the manager organises, and each conductor has its group act, and reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Struct

from mindloft.core.text import shorten
from mindloft.drives.goals import Verdict
from mindloft.teams.crew import together
from mindloft.teams.hierarchy import organising
from mindloft.teams.hierarchy.environment import Environment, Option, Report
from mindloft.teams.hierarchy.organising import Group
from mindloft.teams.hierarchy.planning import Outline, Planner
from mindloft.teams.hierarchy.playbook import GLOBAL, Play, Playbook
from mindloft.teams.hierarchy.wording import write_plan
from mindloft.teams.records import MONITOR, USER, Member, Run

MOST_DECISIONS = 40
"""Plans and dealings of sub-goals in one run. After them, the last ones stand."""
_FAVOUR = 1.05
"""For a kind of move that has worked in such a place before."""
_ROUNDS_TO_JUDGE = 5
"""A first plan is remembered with what it gained in these."""


class Company(Protocol):
    """What it needs of a Crew."""

    run: Run

    def say(self, sender: str, receiver: str, text: str) -> None: ...
    def take_heard(self) -> list[str]: ...
    async def step(
        self, progress: object, reason: str, verdict: Verdict = ..., plays: Sequence[Play] = ...
    ) -> None: ...


class Progress(Struct):
    groups: list[Group] = []
    environment: Any = None
    decisions: int = 0
    by_rule: int = 0
    """Those of them that were left to the rule, since nothing usable was written."""
    told: str = ""
    """What the user last said."""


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
    progress: Progress
    planner: Planner | None
    """With none, the rule plans."""
    organised: bool = True

    async def work(self) -> None:
        crew, environment, progress = self.crew, self.environment, self.progress
        manager, *hands = crew.run.members
        while not environment.finished:
            heard = crew.take_heard()
            for said in heard:
                progress.told = shorten(said, 300)
                crew.say(manager.name, USER, environment.heed(said))
            changed = self.organised and await self._organise(was_told=bool(heard))
            groups = progress.groups or [Group([hand.name], [], hand.name) for hand in hands]
            orders = [
                order for group in groups for name in group.members if (order := self._order(group, name))
            ]
            if not orders:
                return
            done = list(zip(orders, await together(list(map(self._carry_out, orders))), strict=True))
            for group in groups:
                self._review(group, [(order, report) for order, report in done if order.group is group])
            self._credit_plan(sum(report.gain for _, report in done))
            progress.environment = environment.close_round()
            verdict: Verdict = "replan" if changed else "go on"
            await crew.step(progress, environment.describe(), verdict, self.playbook.take_fresh())

    @property
    def _situation(self) -> str:
        """The key under which a first plan is remembered."""
        return f"the start, with {len(self.crew.run.members) - 1} members"

    def _credit_plan(self, gain: float) -> None:
        progress = self.progress
        if (
            self.planner
            and not progress.by_rule
            and gain
            and self.crew.run.goal.spent.steps < _ROUNDS_TO_JUDGE
        ):
            outlines = [Outline(group.role, len(group.members), group.parts) for group in progress.groups]
            self.playbook.keep(GLOBAL, self._situation, write_plan(outlines), gain)

    async def _organise(self, *, was_told: bool) -> bool:
        """Returns whether the groups changed."""
        planner, progress = self.planner, self.progress
        if not planner:
            return self._organise_by_rule()
        if progress.decisions >= MOST_DECISIONS and not was_told:
            return False
        changed = was_told or not progress.groups or any(map(planner.is_spent, progress.groups))
        if changed:
            progress.decisions += 1
            worked = self.playbook.recall(GLOBAL, self._situation)
            if plan := await planner.organise(progress.groups, progress.told, worked):
                self._install(*plan)
            else:
                self._leave_to_rule(self.crew.run.members[0].name, "plan")
                self._organise_by_rule()
        await together([self._deal(planner, group) for group in progress.groups if planner.waiting(group)])
        return changed

    def _organise_by_rule(self) -> bool:
        """The plan in force is checked each round, and gives way to one that differs."""
        work, old = self.environment.work(), self.progress.groups
        for group in old:
            group.parts = [part for part in group.parts if work.get(part)] or group.parts
        fault = organising.criticise(old, work)
        new = organising.plan(work, [member.name for member in self.crew.run.members[1:]]) if fault else []
        if not new or [(g.members, g.parts) for g in new] == [(g.members, g.parts) for g in old]:
            return False
        self._install(new, " ".join([fault if old else "", *organising.changes(old, new)]).strip())
        return True

    def _leave_to_rule(self, name: str, what: str) -> None:
        self.progress.by_rule += 1
        self.crew.say(MONITOR, name, f"No usable {what} was written, so the rule stands in.")

    def _install(self, groups: list[Group], criticism: str) -> None:
        crew, manager = self.crew, self.crew.run.members[0]
        crew.say(manager.name, "the conductors", f"{self.environment.describe()} {criticism}".strip())
        self.progress.groups = groups
        organising.name_apart(groups)
        for group in groups:
            conductor, *workers = map(crew.run.member, group.members)
            conductor.role, conductor.boss = f"Conductor, {group.role}", manager.name
            for worker in workers:
                worker.role, worker.boss = group.role, conductor.name
            share = shorten(", ".join(group.parts), 120)
            order = f"Lead {group.role}, a group of {len(group.members)}. Take {share}."
            crew.say(manager.name, conductor.name, order)

    async def _deal(self, planner: Planner, group: Group) -> None:
        names, conductor = planner.waiting(group), group.members[0]
        self.progress.decisions += 1
        if not (aims := await planner.deal(group, names)):
            self._leave_to_rule(conductor, "sub-goal")
            aims = {name: group.dealt(name)[0] for name in names}
        failed = {group.aims[name] for name in names if name in group.aims}
        group.aims |= aims
        group.parts = [part for part in group.parts if part not in failed or part in group.aims.values()]
        for name, part in aims.items():
            self.environment.set_out(self.crew.run.member(name))
            if name == conductor:
                self.crew.say(conductor, self.crew.run.members[0].name, f"I take {part}.")
            else:
                self.crew.say(conductor, name, f"Take {part}.")

    def _order(self, group: Group, name: str) -> _Order | None:
        """The next move within a member's parts is code's."""
        environment, member = self.environment, self.crew.run.member(name)
        observation = environment.observe(member)
        worked = self.playbook.recall(group.role, observation)[:1] if self.organised else []
        options = environment.options(member, group.share(name) if group.parts else [])
        if not options:
            return None
        option = max(options, key=lambda move: move.score * (_FAVOUR if move.plan in worked else 1))
        environment.claim(member, option)
        if name != group.members[0]:
            self.crew.say(group.members[0], name, f"{option.name.capitalize()}: {option.words}")
        return _Order(group, member, option, observation)

    async def _carry_out(self, order: _Order) -> Report:
        skills = self.playbook.recall(order.group.role, order.observation)
        return await self.environment.act(order.member, order.option, skills)

    def _review(self, group: Group, done: list[tuple[_Order, Report]]) -> None:
        """The conductor hears its workers, keeps what worked as skills, and sums up for the manager."""
        crew, conductor = self.crew, group.members[0]
        for order, report in done:
            if order.member.name != conductor:
                crew.say(order.member.name, conductor, report.words)
            for plan in filter(None, report.plans or [order.option.plan]) if report.gain else ():
                self.playbook.keep(group.role, order.observation, plan, report.gain)
        told = [f"{order.member.name}: {report.words}" for order, report in done if report.gain]
        if idle := ", ".join(order.member.name for order, report in done if not report.gain):
            told.append(f"Nothing new from {idle}.")
        if told:
            crew.say(conductor, crew.run.members[0].name, " ".join(told))
