"""Plans drawn at random from those that the model's grammar allows: what its own have to beat.

They are asked for at the same moments, meet the same objections, and are drawn again as often.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from mindloft.teams.hierarchy import wording
from mindloft.teams.hierarchy.managing import MOST_DRAFTS
from mindloft.teams.hierarchy.planning import Aims, Outline, Plan
from mindloft.teams.records import Member

T = TypeVar("T")


class RandomAuthor:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)

    async def rank(self, member: Member, outlooks: Mapping[str, str]) -> list[str]:
        return list(outlooks)

    async def plan(
        self,
        manager: Member,
        brief: str,
        size: int,
        parts: Sequence[str],
        review: Callable[[Plan], list[str]],
        *,
        is_revision: bool,
    ) -> Plan:
        def outline(members: int) -> Outline:
            count = self._chance.choice(wording.part_counts(members, len(parts)))
            return Outline("Random group", members, self._chance.choices(parts, k=count))

        return _best(
            lambda: Plan(list(map(outline, self._chance.choice(list(wording.splits(size)))))), review
        )

    async def aims(
        self,
        conductor: Member,
        brief: str,
        names: Sequence[str],
        parts: Sequence[str],
        review: Callable[[Aims], list[str]],
    ) -> Aims:
        return _best(lambda: {name: self._chance.choice(parts) for name in names}, review)


def _best(draw: Callable[[], T], review: Callable[[T], list[str]]) -> T:
    return min((draw() for _ in range(MOST_DRAFTS)), key=lambda draft: len(review(draft)))
