"""One turn from start to finish: try the routes, then arrange what follows."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.workspace.afterwards import Afterwards
from mindloft.workspace.situation import Route, Situation


@dataclass(frozen=True)
class Replier:
    routes: Sequence[Route]
    afterwards: Afterwards

    async def reply(self, situation: Situation) -> None:
        for route in self.routes:
            if await route.take(situation):
                break
        await self.afterwards.follow(situation)
