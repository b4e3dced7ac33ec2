"""The runner of a turn's calls: each is vetted, approved, run, and recorded however it ends."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mindloft.core.calls import Invocation, Status, ToolCall, as_text
from mindloft.core.errors import AmbiguousError, MindloftError, OwnWordsError, ToolError, explain
from mindloft.core.events import Called, Progress, Shown, Step
from mindloft.core.phrases import Phrase
from mindloft.core.receipts import with_receipt
from mindloft.core.schemas import kind_of, properties, resolved
from mindloft.core.tools import Prepared, Result, Tool
from mindloft.core.widgets import ChoicesWidget
from mindloft.foundation.notation import RESULT
from mindloft.lui.planner import lay_out
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.toolbox import guarded, run_tool, vet
from mindloft.workspace.approvals import Earlier, Gate
from mindloft.workspace.situation import Situation

_MOST_CHOICES = 6
KEPT_CHARACTERS = 8000


@dataclass(frozen=True)
class Action:
    call: ToolCall
    result: Result
    """Whole, where the call's own copy is trimmed. For one that did not succeed, the reason."""
    round: int = 0
    """Calls that a policy chose together share one."""
    choices: ChoicesWidget | None = None
    """What the user must pick from, if an argument could mean several things."""
    translated_reason: str = ""
    was_objected_to: bool = False
    """Whether a check stopped it before it ran."""

    @property
    def reason(self) -> str:
        """Why it did not succeed, for the user. The call's own result stays in English, for models."""
        return self.translated_reason or self.call.result

    @property
    def invocation(self) -> Invocation:
        return Invocation(self.call.tool, self.call.arguments)

    @property
    def succeeded(self) -> bool:
        return self.call.status == "done"


def _trimmed(value: Any) -> Any:
    """A goal passes whole files from call to call, which the chat need not keep."""
    if isinstance(value, dict):
        return {name: _trimmed(part) for name, part in value.items()}
    if value == RESULT:
        return "result"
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
    approved: bool = False
    """Whether the user's message or click is itself the approval."""
    seen: str = ""
    """The preview that was approved, if one was. The approval holds for no other change."""
    doubtful: bool = False
    """Whether it needs approval even if its tool does not, since the user may not have asked for it."""
    objection: Phrase | None = None
    """Why a check will not have it run as it stands."""


class Runner:
    def __init__(
        self, permissions: Permissions, situation: Situation, earlier: Earlier | None = None
    ) -> None:
        self._situation = situation
        self._gate = Gate(permissions, situation, earlier)
        self._round = 0
        self._last: Action | None = None

    async def run(self, intents: Sequence[Intent]) -> list[Action]:
        """Calls that only read run at once. Others run in order, up to the first that is declined."""
        self._round += 1
        if not any(intent.tool.rules.changes or _takes_result(intent) for intent in intents):
            actions = list(await asyncio.gather(*map(self._take, intents)))
            self._last = actions[-1]
            return actions
        actions = []
        for number, intent in enumerate(intents, 1):
            self._last = await self._take(intent, show=not _is_shown_again(intent, intents[number:]))
            actions.append(self._last)
            if self._last.call.status == "declined":
                break
        return actions

    async def _take(self, intent: Intent, *, show: bool = True) -> Action:
        situation, tool = self._situation, intent.tool
        try:
            if intent.objection:
                raise ToolError(intent.objection)
            intent = self._with_result(intent)
            await vet(tool, intent.call.arguments, situation.context)
            prepared = await self._prepare(intent)
            refusal = await self._refusal(intent, prepared)
        except (MindloftError, OSError) as error:
            action = self._record(intent, Result(explain(error)), "failed", 0.0)
            reason = error.translated() if isinstance(error, MindloftError) else ""
            return replace(action, translated_reason=reason, was_objected_to=bool(intent.objection))
        if refusal:
            action = self._record(intent, Result(str(refusal)), "declined", 0.0)
            return replace(action, translated_reason=refusal.translated())
        doubted = not intent.dictated and await self._gate.doubts(tool.host(intent.call.arguments))
        if intent.before:
            await intent.before()
        started = time.perf_counter()
        situation.turn.emit(Progress(f"Using {tool.name}"))
        try:
            if prepared:
                async with guarded(tool):
                    result = await prepared.apply()
            else:
                result = await run_tool(
                    tool, intent.call.arguments, replace(situation.context, doubted=doubted)
                )
        except ToolError as error:
            failure = Result(str(error), is_own=isinstance(error, OwnWordsError))
            action = self._record(intent, failure, "failed", time.perf_counter() - started)
            return replace(action, choices=_choices(intent.call, error), translated_reason=error.translated())
        # A reminder's or an event's data is for programs. Its answer has said it all.
        widgets = result.widgets if tool.group == "reminders" else lay_out(result, tool.name, situation.asked)
        for widget in widgets if show else ():
            situation.turn.emit(Shown(widget))
        situation.has_acted |= tool.rules.changes
        return self._record(intent, result, "done", time.perf_counter() - started)

    async def _prepare(self, intent: Intent) -> Prepared | None:
        if not intent.tool.prepare:
            return None
        self._situation.turn.emit(Progress("Working out what would change"))
        async with guarded(intent.tool):
            return await intent.tool.prepare(intent.call.arguments, self._situation.context)

    async def _refusal(self, intent: Intent, prepared: Prepared | None) -> Phrase | None:
        preview = prepared.preview if prepared else ""
        if (prepared and not preview) or (intent.approved and intent.seen in ("", preview)):
            return None
        return await self._gate.refusal(
            intent.tool, intent.call, dictated=intent.dictated, doubtful=intent.doubtful, preview=preview
        )

    def _with_result(self, intent: Intent) -> Intent:
        """Code hands a result on, so that no model has to retype it."""
        if not _takes_result(intent):
            return intent
        if not self._last or not self._last.succeeded:
            raise ToolError("It needs the result of an earlier call, and there is none.")
        schema, result = intent.tool.parameters, self._last.result
        value = result.data if isinstance(result.data, str | int | float) else result.text
        arguments = dict(intent.call.arguments)
        for name in [name for name, given in arguments.items() if given == RESULT]:
            numeric = kind_of(resolved(properties(schema).get(name), schema)) in ("number", "integer")
            arguments[name] = _number(value) if numeric else as_text(value)
        return replace(intent, call=Invocation(intent.call.tool, arguments))

    def _record(self, intent: Intent, result: Result, status: Status, seconds: float) -> Action:
        emit, tool, text = self._situation.turn.emit, intent.tool, result.text
        if len(text) > KEPT_CHARACTERS:
            text = (
                f"{text[:KEPT_CHARACTERS]}\n[Trimmed: these are the first {KEPT_CHARACTERS:,} of "
                f"{len(text):,} characters.]"
            )
        outside = tool.rules.outside and seconds > 0 and not result.is_own
        self._situation.read_outside |= outside
        call = ToolCall(tool.name, _trimmed(intent.call.arguments), text, status, outside, undo=result.undo)
        call = with_receipt(call, tool, result)
        emit(Called(call))
        emit(Step("called", tool.name if status == "done" else f"{tool.name} ({status})", seconds))
        return Action(call, result, self._round)


def _is_shown_again(intent: Intent, later: Sequence[Intent]) -> bool:
    """Each call on the to-do list gives the whole list, and only the last is up to date."""
    return intent.tool.group == "todo" and any(other.tool.group == "todo" for other in later)


def _takes_result(intent: Intent) -> bool:
    return RESULT in intent.call.arguments.values()


def _number(value: str | float) -> float:
    try:
        number = float(value)
    except ValueError:
        raise ToolError("It needs a number, and the call before it gave none.") from None
    return int(number) if number.is_integer() else number


def _choices(call: Invocation, error: ToolError) -> ChoicesWidget | None:
    if not isinstance(error, AmbiguousError):
        return None
    options = tuple(error.options[:_MOST_CHOICES])
    calls = tuple(Invocation(call.tool, call.arguments | {error.argument: option}) for option in options)
    return ChoicesWidget(options, calls)
