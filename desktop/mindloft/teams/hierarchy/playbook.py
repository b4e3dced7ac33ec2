"""The memory of plans that worked, global and per group, keyed by task and observation."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

GLOBAL = ""
_MOST_RECALLED = 3


class Play(Struct, frozen=True):
    scope: str
    task: str
    observation: str
    plan: str
    gain: float


class Playbook:
    def __init__(self, task: str, plays: Iterable[Play] = ()) -> None:
        self._task = task
        self._gains: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._fresh: list[Play] = []
        for each in plays:
            self._gains[each.scope, each.observation][each.plan] += each.gain

    def keep(self, group: str, observation: str, plan: str, gain: float) -> None:
        for scope in {group, GLOBAL}:
            self._gains[scope, observation][plan] += gain
            self._fresh.append(Play(scope, self._task, observation, plan, gain))

    def recall(self, group: str, observation: str) -> list[str]:
        """The group's own best, and then everyone's."""
        ranked = (
            sorted(own, key=lambda plan: -own[plan])
            for own in (self._gains[s, observation] for s in (group, GLOBAL))
        )
        return list(dict.fromkeys(plan for plans in ranked for plan in plans[:_MOST_RECALLED]))

    def take_fresh(self) -> list[Play]:
        fresh, self._fresh = self._fresh, []
        return fresh
