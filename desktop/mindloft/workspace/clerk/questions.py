"""The small questions that the clerk puts to a model about one request, each after its own opening."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.calls import Invocation
from mindloft.core.errors import ToolError
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation.engine import Shape
from mindloft.foundation.notation import NotationError
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.workspace.clerk.menus import Menu
from mindloft.workspace.situation import Situation

_TOKENS = 600


@dataclass(frozen=True)
class Work:
    calls: Sequence[Invocation] = ()
    """None if the request is for some other part."""
    doubts: Sequence[str] = ()
    asks_about: str = ""
    """The file, if it is a question that the table engine is not to answer."""


@dataclass(frozen=True)
class Questions:
    situation: Situation
    scheduler: Scheduler
    request: str

    async def calls(self, entry: str, menu: Menu, seen: str = "", hint: str = "") -> list[Invocation]:
        parts = {"Request": self.request, "Hint": hint}
        text = "\n".join([seen, *(f"{label}: {part}" for label, part in parts.items() if part)]).strip()
        written = await self.complete(entry, menu.pattern, text)
        try:
            return menu.read(written)
        except NotationError:
            raise ToolError(f"The model's calls cannot be read: {shorten(written, 80)}") from None

    async def complete(self, entry: str, pattern: str, text: str) -> str:
        async def ask(assignment: Assignment) -> str:
            self.situation.turn.credit(assignment.model)
            return await assignment.complete(opening(f"desk.{entry}"), text, Shape(pattern=pattern), _TOKENS)

        return await self.scheduler.run(Task.ACT, self.situation.caller, ask)

    async def is_so(self, question: str) -> bool:
        text = f"Request: {self.request}\nQuestion: {question}"
        return await self.scheduler.weigh(self.situation.caller, opening("desk.meant"), text) > 0
