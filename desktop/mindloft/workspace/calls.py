"""The calls of one turn: each is vetted, approved, run, and recorded however it ends."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mindloft.core.calls import Invocation, Status, ToolCall
from mindloft.core.errors import MindloftError, ToolError, explain
from mindloft.core.events import Called, Progress, Shown, Step
from mindloft.core.receipts import with_receipt
from mindloft.core.tools import Result, Tool
from mindloft.lui.planner import lay_out
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.toolbox import run_tool, vet
from mindloft.workspace.approvals import Earlier, Gate
from mindloft.workspace.situation import Situation

KEPT_CHARACTERS = 8000


@dataclass(frozen=True)
class Action:
    call: ToolCall
    result: Result
    """Whole, where the call's own copy is trimmed. For one that did not succeed, the reason."""

    @property
    def invocation(self) -> Invocation:
        return Invocation(self.call.tool, self.call.arguments)

    @property
    def succeeded(self) -> bool:
        return self.call.status == "done"


def _trimmed(value: Any) -> Any:
    """A goal passes whole files from call to call, which the chat need not keep."""
    if isinstance(value, dict):
        return {name: _trimmed(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_trimmed, value))
    return f"{value[:KEPT_CHARACTERS]}[…]" if isinstance(value, str) and value[KEPT_CHARACTERS:] else value


@dataclass(frozen=True)
class Intent:
    """A call that a policy wants made."""

    tool: Tool
    call: Invocation
    dictated: bool = False
    """Whether the user gave this very call, so that no model chose any of it."""
    before: Callable[[], Awaitable[None]] | None = None
    """Awaited once the call is sure to run."""


class Runner:
    def __init__(
        self, permissions: Permissions, situation: Situation, earlier: Earlier | None = None
    ) -> None:
        self._situation = situation
        self._gate = Gate(permissions, situation, earlier)
        self.taken: list[Action] = []

    async def run(self, intents: Sequence[Intent]) -> list[Action]:
        """In order, up to the first that is declined."""
        actions = []
        for intent in intents:
            actions.append(await self.take(intent.tool, intent.call, intent.before, dictated=intent.dictated))
            if actions[-1].call.status == "declined":
                break
        return actions

    async def take(
        self,
        tool: Tool,
        call: Invocation,
        before: Callable[[], Awaitable[None]] | None = None,
        *,
        dictated: bool = False,
    ) -> Action:
        """``before`` is awaited once the call is sure to run. ``dictated`` is as for ``Gate.refusal``."""
        situation, emit = self._situation, self._situation.turn.emit
        try:
            await vet(tool, call.arguments, situation.context)
            refusal = await self._gate.refusal(tool, call, dictated=dictated)
        except (MindloftError, OSError) as error:
            return self._record(tool, call, Result(explain(error)), "failed", 0.0)
        if refusal:
            return self._record(tool, call, Result(refusal), "declined", 0.0)
        doubted = not dictated and await self._gate.doubts(tool.host(call.arguments))
        if before:
            await before()
        started = time.perf_counter()
        emit(Progress(f"Using {tool.name}"))
        try:
            result = await run_tool(tool, call.arguments, replace(situation.context, doubted=doubted))
        except ToolError as error:
            return self._record(tool, call, Result(str(error)), "failed", time.perf_counter() - started)
        for widget in lay_out(result, tool.name, situation.asked):
            emit(Shown(widget))
        return self._record(tool, call, result, "done", time.perf_counter() - started)

    def _record(self, tool: Tool, call: Invocation, result: Result, status: Status, seconds: float) -> Action:
        emit, text = self._situation.turn.emit, result.text
        if len(text) > KEPT_CHARACTERS:
            text = (
                f"{text[:KEPT_CHARACTERS]}\n[Trimmed: these are the first {KEPT_CHARACTERS:,} of "
                f"{len(text):,} characters.]"
            )
        outside = tool.rules.outside and seconds > 0
        self._situation.read_outside |= outside
        record = ToolCall(tool.name, _trimmed(call.arguments), text, status, outside, undo=result.undo)
        action = Action(with_receipt(record, tool, result), result)
        self.taken.append(action)
        emit(Called(action.call))
        emit(Step("called", tool.name if status == "done" else f"{tool.name} ({status})", seconds))
        return action
