"""The one loop. A policy says which calls come next, and the runner vets, approves, runs and records them."""

from collections.abc import Sequence
from typing import Protocol

from mindloft.workspace.calls import Action, Intent, Runner


class Policy(Protocol):
    """Decides one turn. ``taken`` holds the turn's calls so far, each with how it ended."""

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        """With none, the loop ends."""

    async def conclude(self, taken: Sequence[Action]) -> None:
        """Write the reply."""


async def run(policy: Policy, runner: Runner) -> None:
    taken: list[Action] = []
    while intents := await policy.next_calls(taken):
        taken += await runner.run(intents)
    await policy.conclude(taken)
