"""The tool route: plan a chain where the request has parts, or think, act and observe in a loop."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from mindloft.core.calls import Invocation
from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Notice, Progress, Routed, Step
from mindloft.core.schemas import required
from mindloft.core.text import plural
from mindloft.core.tools import Tool
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.specialists.families import unavailable
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.acting.chains import clauses, run_chain
from mindloft.workspace.acting.deliberating import Deliberation, Intent
from mindloft.workspace.acting.reporting import Reporter
from mindloft.workspace.calls import Runner
from mindloft.workspace.routing.decision import ADDED
from mindloft.workspace.routing.shortcuts import find_shortcut
from mindloft.workspace.routing.signs import FILE, LINK
from mindloft.workspace.routing.sorting import OFFERED, Sorter
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.arguments import REFERENCE

ROUTE = "tool"
MOST_CALLS = 6
_MOST_FAILURES = 2
_MOST_OFFERED = 5
_NO_IMAGE_SERVER = "Pictures need an image server. Add one on the Tools page."
_NEEDS_A_LOOK = re.compile(
    r"\b(if|unless|whichever|summar\w+|translat\w+|rewrite|only|first|last|best|\w+est)\b", re.IGNORECASE
)
"""A later step that depends on reading a result cannot be planned ahead."""
_A_FOLDER = re.compile(r"\b(folder|directory|files)\b", re.IGNORECASE)
_A_SEARCH = re.compile(r"\b(search|look up|online|web|internet)\b", re.IGNORECASE)
_ABOUT_A_TOOL = re.compile(
    r"\b(how (do|does|can|to)|why|explain|describe|about|means?|not|never|don.t|without|thanks?)\b"
    r"|\b(do|for)\W*$|^what(.s| is) \S+$",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\b(and|then|copy|follow)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Shortcut:
    """A click, a submitted form, or a message that a parser is sure of: the call is known without a model."""

    toolbox: Toolbox
    permissions: Permissions
    reporter: Reporter
    find_errand: Callable[[Situation], Awaitable[Invocation | None]]
    """Finds an order that is meant for another agent."""

    async def take(self, situation: Situation) -> bool:
        started, request = time.perf_counter(), situation.request
        if request.sources_only:
            return False
        call = (
            request.call
            or await asyncio.to_thread(find_shortcut, situation.text)
            or await self.find_errand(situation)
        )
        if not call:
            return False
        tool = await self.toolbox.get(call.tool)
        situation.turn.emit(Routed(ROUTE))
        situation.turn.emit(Step("routed", "tool, by rule", time.perf_counter() - started))
        if request.route_only:
            return True
        if not request.call and (
            missing := [each for each in required(tool.parameters) if each not in call.arguments]
        ):
            self.reporter.ask_for(situation, Intent(tool, call, missing), [])
        else:
            # A helper's message was written by a model, whatever parser reads it.
            action = await Runner(self.permissions, situation).take(tool, call, dictated=not request.superior)
            await self.reporter.report(situation, [action])
        return True


@dataclass(frozen=True)
class Acting:
    sorter: Sorter
    scheduler: Scheduler
    permissions: Permissions
    reporter: Reporter

    async def take(self, situation: Situation) -> bool:
        if situation.decision.route != ROUTE:
            return False
        steps, offered = await self._break_down(situation)
        tools = [each for each in offered if not unavailable(each, situation.context)]
        if not tools:
            return _explain_lack(situation, offered)
        actions = Runner(self.permissions, situation)

        async def work(assignment: Assignment) -> Intent | None:
            situation.turn.credit(assignment.model)
            return await _pursue(situation, Deliberation(assignment, situation, tools), steps, actions)

        try:
            unfinished = await self.scheduler.run(Task.ACT, situation.caller, work)
        except ModelUnavailableError as error:  # Some servers chat, but refuse any request with tools.
            unfinished = None
            situation.turn.emit(Notice(f"No tool could be chosen. {error}"))
        if not unfinished and not actions.taken:
            return False
        situation.turn.emit(Routed(ROUTE))
        if unfinished:
            self.reporter.ask_for(situation, unfinished, actions.taken)
        else:
            await self.reporter.report(situation, actions.taken)
        return True

    async def _break_down(self, situation: Situation) -> tuple[list[str], list[Tool]]:
        """The parts of the request that each want a tool, and the tools for them all."""
        parts = clauses(situation.text) if situation.text == situation.asked else []
        steps: list[str] = []
        choices: list[Sequence[Tool]] = []
        lead = ""
        for part in parts if 1 < len(parts) <= MOST_CALLS else []:
            decision = await self.sorter.sort(part, situation.turn.emit)
            if decision.tools:
                steps.append(f"{lead}{part}")
                choices.append(decision.tools)
                lead = ""
            else:
                lead += f"{part}, and "
        if len(steps) < 2:
            return [situation.text], list(situation.decision.tools)
        by_rank = [each[rank] for rank in range(OFFERED) for each in choices if each[rank:]]
        return steps, list({each.name: each for each in by_rank}.values())[:_MOST_OFFERED]


async def _pursue(
    situation: Situation, thinking: Deliberation, steps: list[str], actions: Runner
) -> Intent | None:
    """Returns the call that cannot be made without the user's help, if there is one."""
    emit, started = situation.turn.emit, time.perf_counter()
    sure = _surely_wanted(situation)
    emit(Progress("Choosing a tool"))
    priced = REFERENCE.search(situation.text)  # The user's own "$1" must stay a dollar.
    fresh_start = not actions.taken  # A model that stands in for another must not repeat its calls.
    if len(steps) > 1 and fresh_start and not priced and not _NEEDS_A_LOOK.search(" ".join(steps[1:])):
        plan = await thinking.plan(steps, insist=sure)
        whole = len(plan) == len(steps) and not any(each.missing or each.problem for each in plan)
        emit(
            Step(
                "planned",
                plural(len(plan), "call") if whole else "a step at a time",
                time.perf_counter() - started,
            )
        )
        if whole and await run_chain([(each.tool, each.call) for each in plan], actions):
            return None
    while not _should_stop(situation, actions, len(steps)):
        started = time.perf_counter()
        emit(Progress("Choosing a tool"))
        midway = all(each.succeeded for each in actions.taken) and len(actions.taken) < len(steps)
        intents = await thinking.step(actions.taken, insist=midway and bool(sure or actions.taken))
        fresh = [each for each in intents if each.call not in [one.invocation for one in actions.taken]]
        emit(
            Step(
                "chose",
                ", ".join(each.tool.name for each in fresh) or "no tool",
                time.perf_counter() - started,
            )
        )
        if lacking := next((each for each in fresh if each.missing or each.problem), None):
            return None if actions.taken and not actions.taken[-1].succeeded else lacking
        if not fresh:
            if thinking.problem:
                emit(Notice(f"No tool was run, because the model's call was unusable: {thinking.problem}."))
            break
        await run_chain([(each.tool, each.call) for each in fresh[:MOST_CALLS]], actions, references=False)
    return None


def _surely_wanted(situation: Situation) -> bool:
    """Small models say that they cannot reach files or pages, tools or no. Then they are not asked whether
    to.
    """
    decision, text = situation.decision, situation.asked
    if (decision.label, decision.by) == (ADDED, "rule"):  # It names a tool, and they would invent its result.
        return not _ABOUT_A_TOOL.search(text)
    named = {
        "files": FILE.search(text) or _A_FOLDER.search(text),
        "web": LINK.search(text) or _A_SEARCH.search(text),
    }
    return decision.by == "classifier" and bool(
        named.get(decision.label, decision.label in ("todo", "image"))
    )


def _should_stop(situation: Situation, actions: Runner, steps: int) -> bool:
    """A result that is already a whole answer needs no second look, once every part has had its call."""
    taken = actions.taken
    failures = sum(each.call.status == "failed" for each in taken)
    if not taken or any(each.call.status == "declined" for each in taken) or failures >= _MOST_FAILURES:
        return bool(taken)
    if len(taken) >= MOST_CALLS:
        situation.turn.emit(Notice(f"Stopped at the limit of {MOST_CALLS} calls in a turn."))
        return True
    last = taken[-1]
    detour = any(not each.succeeded and each.call.tool != last.call.tool for each in taken[-2:])
    more = bool(not last.result.answer and _GOES_ON.search(situation.asked))
    return last.succeeded and not detour and len(taken) - failures >= max(steps, 1 + more)


def _explain_lack(situation: Situation, offered: list[Tool]) -> bool:
    """A model would pretend to have done the thing, so it answers only what it may know anyway."""
    lack = unavailable(offered[0], situation.context) if offered else _NO_IMAGE_SERVER
    if situation.decision.label == "web" and not LINK.search(situation.asked):
        situation.turn.emit(Notice(f"Nothing was looked up. {lack}"))
        return False
    return not (situation.decision.label == "files" and situation.attached) and situation.answer(
        ROUTE, f"I can't do that yet. {lack}"
    )
