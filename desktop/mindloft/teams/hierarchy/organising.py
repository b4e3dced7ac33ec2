"""Groups, and the rule that plans them where no model does. It is the baseline for a model's plans."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import Struct

_GROUP_SIZE = 3
_IMBALANCE = 2.5


class Group(Struct):
    members: list[str]
    """The first is its conductor."""
    parts: list[str]
    role: str = ""
    aims: dict[str, str] = {}
    """The part to which its conductor has sent each member."""

    def share(self, member: str) -> list[str]:
        return [self.aims[member]] if member in self.aims else self.dealt(member)

    def dealt(self, member: str) -> list[str]:
        """By rule, the parts are dealt out in turn. Where the members are more, some are shared."""
        place, size = self.members.index(member), len(self.members)
        return self.parts[place::size] or self.parts[place % len(self.parts) :][:1]


def plan(work: Mapping[str, float], members: Sequence[str]) -> list[Group]:
    """Runs of neighbouring parts with like amounts of work, each with members in proportion."""
    parts = [name for name, left in work.items() if left > 0]
    count = min(math.ceil(len(members) / _GROUP_SIZE), len(parts))
    if not count:
        return []
    sums = [0.0, *accumulate(work[each] for each in parts)]
    cuts, seats = [0], [0]
    for number in range(1, count):
        target = sums[-1] * round(len(members) * number / count) / len(members)
        cuts.append(
            min(range(cuts[-1] + 1, len(parts) - count + number + 1), key=lambda n: abs(sums[n] - target))
        )
        fair = round(len(members) * sums[cuts[-1]] / sums[-1])
        seats.append(min(max(fair, seats[-1] + 1), len(members) - count + number))
    cuts.append(len(parts))
    seats.append(len(members))
    return [Group(list(members[seats[n] : seats[n + 1]]), parts[cuts[n] : cuts[n + 1]]) for n in range(count)]


def criticise(groups: Sequence[Group], work: Mapping[str, float]) -> str:
    """The first fault of a plan; empty if it has none."""
    loads = [sum(work.get(part, 0) for part in each.parts) / len(each.members) for each in groups]
    taken = {part for each in groups for part in each.parts}
    if open_parts := [name for name, left in work.items() if left > 0 and name not in taken]:
        return f"Nobody has {open_parts[0]}."
    if loads and not min(loads):
        return "A group has nothing left to do."
    return "One group has far more to do than another." * bool(loads and max(loads) > _IMBALANCE * min(loads))


def changes(old: Sequence[Group], new: Sequence[Group]) -> list[str]:
    """A group keeps its role while it keeps its conductor, or most of its parts."""
    left, told = list(old), []
    for group in new:
        same = max(left, key=lambda each: len(set(each.parts) & set(group.parts)), default=None)
        if same and set(same.parts) & set(group.parts):
            left.remove(same)
            group.role, grown = same.role, len(group.members) - len(same.members)
            told += [f"{group.role} {'grows' if grown > 0 else 'shrinks'} to {len(group.members)}."] * bool(
                grown
            )
    return [*(f"{each.role} is dissolved." for each in left), *told]


def name_apart(groups: Sequence[Group]) -> None:
    """One without a role is named for its first part, and one whose role is taken gets a number."""
    counts: Counter[str] = Counter()
    for group in groups:
        role = group.role or f"{group.parts[0].capitalize()} group"
        counts[role] += 1
        group.role = f"{role} {counts[role]}" if counts[role] > 1 else role
