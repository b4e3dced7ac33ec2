"""When a plan is made, and what its makers are told. It is made again only once something has changed."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from mindloft.core.text import plural
from mindloft.teams.hierarchy.environment import Environment
from mindloft.teams.hierarchy.organising import Group
from mindloft.teams.records import Member, Run

Aims = dict[str, str]
"""Each member's sub-goal: the part in which it is to work."""


class Outline(Struct, frozen=True):
    """A group as the manager writes it."""

    role: str
    size: int
    parts: list[str]


class Plan(Struct, frozen=True):
    outlines: list[Outline]
    criticism: str = ""
    """Of the plan that it replaces."""


class Author(Protocol):
    """Whoever decides. ``review`` gives what stands against a draft. None means that no draft was usable."""

    async def rank(self, member: Member, outlooks: Mapping[str, str]) -> list[str]:
        """Those parts, the most promising first."""

    async def plan(
        self,
        manager: Member,
        brief: str,
        size: int,
        parts: Sequence[str],
        review: Callable[[Plan], list[str]],
        *,
        is_revision: bool,
    ) -> Plan | None: ...

    async def aims(
        self,
        conductor: Member,
        brief: str,
        names: Sequence[str],
        parts: Sequence[str],
        review: Callable[[Aims], list[str]],
    ) -> Aims | None: ...


@dataclass(frozen=True)
class Planner:
    run: Run
    environment: Environment
    author: Author

    def waiting(self, group: Group) -> list[str]:
        """Those of its members who need a sub-goal."""
        return [name for name in group.members if name not in group.aims or self._is_stuck(group, name)]

    def is_spent(self, group: Group) -> bool:
        """Whether more members are stuck than its conductor has other parts for."""
        return sum(self._is_stuck(group, name) for name in group.members) > len(self._free(group))

    async def organise(
        self, old: Sequence[Group], told: str, worked: Sequence[str]
    ) -> tuple[list[Group], str] | None:
        """The new groups, and the manager's criticism of the old. ``worked`` are earlier teams' plans."""
        manager, *hands = self.run.members
        aims = [
            (name, part, self._is_stuck(group, name)) for group in old for name, part in group.aims.items()
        ]
        settled = {name: part for name, part, is_stuck in aims if not is_stuck}
        failed = {part for _, part, is_stuck in aims if is_stuck} - set(settled.values())
        unfinished = [part for part, left in self.environment.work().items() if left > 0]
        if not (parts := [part for part in unfinished if part not in failed] or unfinished):
            return None
        outlooks = {part: self.environment.outlook(part, None) for part in parts}
        for part in set(settled.values()) & set(parts):
            outlooks[part] += ", going well"
        ranked = await self.author.rank(manager, outlooks) if old else parts
        lines = [f"Task: {self.run.goal.text}", f"Members: {len(hands)}", "Map:"]
        lines += [f"{part}: {outlooks[part]}" for part in ranked]
        if old:
            lines += [
                "Now:",
                *(f"{name} gains nothing in {part}" for name, part, is_stuck in aims if is_stuck),
            ]
        elif worked:
            lines += ["A plan that worked before:", worked[0]]
        if told:
            lines.append(f"The user says: {told}")

        def review(plan: Plan) -> list[str]:
            named = [part for outline in plan.outlines for part in outline.parts]
            dropped = (
                [] if told else [part for part in parts if part in settled.values() and part not in named]
            )
            return _doubled(named, len(parts)) + [f"{part} goes well, and is left out." for part in dropped]

        brief = "\n".join(lines)
        if not (
            plan := await self.author.plan(manager, brief, len(hands), parts, review, is_revision=bool(old))
        ):
            return None
        return seat(plan.outlines, [member.name for member in hands], settled), plan.criticism

    async def deal(self, group: Group, names: Sequence[str]) -> Aims | None:
        """The conductor's sub-goals for those members."""
        parts = self._free(group) or group.parts
        if len(parts) == 1:
            return dict.fromkeys(names, parts[0])
        conductor, alone = self.run.member(group.members[0]), None if names[1:] else self.run.member(names[0])
        outlooks = {part: self.environment.outlook(part, alone) for part in parts}
        has_choice = len(parts) > len(names) and self.run.progress is not None
        ranked = await self.author.rank(conductor, outlooks) if has_choice else parts
        lines = [f"Task: {self.run.goal.text}", "Map:", *(f"{part}: {outlooks[part]}" for part in ranked)]
        lines.append(f"To be sent: {', '.join(names)}")

        def review(aims: Aims) -> list[str]:
            return _doubled(list(aims.values()), len(parts))

        return await self.author.aims(conductor, "\n".join(lines), names, parts, review)

    def _is_stuck(self, group: Group, name: str) -> bool:
        return name in group.aims and self.environment.is_stuck(self.run.member(name), group.aims[name])

    def _free(self, group: Group) -> list[str]:
        """Its parts that have work left, and have not been given to anyone."""
        work = self.environment.work()
        return [part for part in group.parts if work.get(part) and part not in group.aims.values()]


def _doubled(named: Sequence[str], available: int) -> list[str]:
    counts = Counter(named)
    if len(counts) == available:
        return []
    return [f"{part} is named {plural(count, 'time')}." for part, count in counts.items() if count > 1]


def seat(outlines: Sequence[Outline], names: Sequence[str], settled: Aims) -> list[Group]:
    """A member who does well joins a group that takes its part, if one has room, and carries on there."""
    groups = [Group([], list(dict.fromkeys(outline.parts)), outline.role) for outline in outlines]
    left = list(names)
    for group, outline in zip(groups, outlines, strict=True):
        staying = [name for name in left if settled.get(name) in group.parts][: outline.size]
        group.members, group.aims = staying, {name: settled[name] for name in staying}
        left = [name for name in left if name not in staying]
    for group, outline in zip(groups, outlines, strict=True):
        room = outline.size - len(group.members)
        group.members, left = [*group.members, *left[:room]], left[room:]
    return groups
