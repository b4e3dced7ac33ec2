"""What the model is asked about something new. It only chooses and names: code finds the dates and sums."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from mindloft.agents.agent import Agent
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.tables.guessing import NameGuesser
from mindloft.workspace.verify.figures import figures_in

_LONGEST_SHOWN = 320
_NEEDING_ACTION = ("deadline", "prepare", "warning")
_NEEDING_NOTHING = ("advert", "someone else's", "automatic", "done", "just a date", "ordinary", "just news")
"""A small model says yes to most things, unless it has to say first what sort of thing one is."""
_BUDGET = re.compile(r"(.+): (\d+(?:\.\d+)?) a (week|month|year)")


@dataclass(frozen=True)
class Budget:
    category: str
    limit: Decimal
    period: str


@dataclass(frozen=True)
class Judge(NameGuesser):
    scheduler: Scheduler
    caller: Caller
    agent: Agent

    async def task_in(self, source: str, text: str) -> str:
        """What the user has to do about it, in a few words. Empty for nothing."""
        pattern = rf"{'|'.join(_NEEDING_NOTHING)}|({'|'.join(_NEEDING_ACTION)}): [A-Z][^\n]{{3,70}}"
        kind, _, task = (
            await self._ask("initiative.task", f"{source}: {_line(text)}", pattern, 28)
        ).partition(": ")
        return task.rstrip(".") if kind in _NEEDING_ACTION else ""

    async def cares_about(self, text: str) -> bool:
        """Whether it bears on one of the agent's drives. With none, anything that has to be done does."""
        if not self.agent.drives:
            return True
        listed = "\n".join(f"{number}. {_line(drive)}" for number, drive in enumerate(self.agent.drives, 1))
        pattern = "|".join(["none", *map(str, range(1, len(self.agent.drives) + 1))])
        return (await self._ask("initiative.drive", f"{listed}\nItem: {_line(text)}", pattern, 4))[
            :1
        ].isdigit()

    async def counts_back_from(self, rule: str, dated: Sequence[str]) -> int | None:
        """Which of the dated sentences a rule such as "give 60 days' notice" counts back from."""
        listed = "\n".join(f"{number}. {_line(text)}" for number, text in enumerate(dated, 1))
        pattern = "|".join(["none", *map(str, range(1, len(dated) + 1))])
        written = await self._ask("initiative.notice", f"Rule: {_line(rule)}\n{listed}", pattern, 4)
        return int(written) - 1 if written.isdigit() and 0 < int(written) <= len(dated) else None

    async def budget_in(self, text: str) -> Budget | None:
        pattern = r"none|[a-z][a-z &'-]{1,30}: [0-9]{1,7}(\.[0-9]{1,2})? a (week|month|year)"
        match = _BUDGET.fullmatch(await self._ask("initiative.budget", _line(text), pattern, 20))
        if not match or Decimal(match[2]) not in map(Decimal, figures_in(text)):
            return None
        return Budget(match[1], Decimal(match[2]), match[3])

    async def _complete(self, name: str, text: str, pattern: str, tokens: int) -> str:
        return await self._ask(f"tables.{name}", text, pattern, tokens)

    async def _ask(self, name: str, text: str, pattern: str, tokens: int) -> str:
        async def ask(assignment: Assignment) -> str:
            return await assignment.complete(opening(name), text, Shape(pattern=pattern), tokens)

        return await self.scheduler.run(Task.CHOOSE, self.caller, ask)


def _line(text: str) -> str:
    return shorten(text, _LONGEST_SHOWN)
