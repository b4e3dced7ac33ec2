"""The goal route: starts a goal, and reads what the user says to one that is waiting for them."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.core.events import Event, Notice, Routed, Shown, Text
from mindloft.core.text import literal, shorten
from mindloft.core.tools import RunContext, Tool
from mindloft.core.widgets import ChoicesWidget
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import LONGEST_GOAL, Budget, Goal
from mindloft.drives.monitor import Monitor
from mindloft.drives.workflows import Workflows
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.words import content_words
from mindloft.specialists.families import unavailable
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.acting.chains import clauses
from mindloft.workspace.approvals import Earlier
from mindloft.workspace.calls import Runner
from mindloft.workspace.plans import telling
from mindloft.workspace.plans.checks import Examiner
from mindloft.workspace.plans.drafting import Drafter
from mindloft.workspace.plans.following import Following, adopt
from mindloft.workspace.plans.generalising import keep
from mindloft.workspace.plans.language import Functions
from mindloft.workspace.plans.planning import ASK_USER, OWN_FUNCTIONS, Planner, is_standard
from mindloft.workspace.plans.pursuit import Pursuit
from mindloft.workspace.plans.stepping import Stepper
from mindloft.workspace.plans.surroundings import file_names
from mindloft.workspace.plans.workflow_matching import Match, recognise
from mindloft.workspace.request import Order
from mindloft.workspace.routing.sorting import Sorter
from mindloft.workspace.situation import Situation

ROUTE, REPLAYED = "goal", "workflow"
_SAYINGS = {
    telling.RUN: r"run( it| the plan)?|go( on| ahead)?|carry on|continue|resume|approve|ok(ay)?|do it|yes",
    telling.STEP: r"(do )?(one|the next|next)? ?step",
    telling.STOP: r"(stop|cancel)( it| the goal)?|never mind",
    telling.YES: r"yes(,? it is done)?|done|ok(ay)?|confirm(ed)?|looks good",
    telling.NO: r"no(,? it failed)?",
}
_NAMED_FAMILIES = {
    "todo": r"to-?do list",
    "reminders": r"remind(er)?s?|briefing",
    "memory": r"remember|memory|my documents",
    "agents": r"agents?",
}


@dataclass(frozen=True)
class Pursuing:
    goals: Goals
    workflows: Workflows
    workshop: Workshop
    sorter: Sorter
    scheduler: Scheduler
    on_end: Callable[[Goal], Awaitable[None]]
    running: dict[str, Pursuit] = field(default_factory=dict)
    """By chat."""

    async def take(self, situation: Situation) -> bool:
        goal = await self.goals.latest(situation.chat_id)
        if order := situation.request.order:
            await self._begin(situation, order, goal)
            return True
        if not goal or situation.request.call or situation.request.trigger:
            return False
        said = self._saying(situation.text, goal)
        if said == telling.LEARN:
            return situation.answer(ROUTE, await self._learn(goal))
        if goal.ended or (goal.state == "paused" and not said):
            return False
        await self._resume(situation, goal, said)
        return True

    def pause(self, chat_id: str) -> None:
        if pursuit := self.running.get(chat_id):
            pursuit.pausing = True

    async def stop(self, goal: Goal) -> None:
        """For a goal that is not being worked on."""
        await self.goals.stop(goal, "You stopped it.")

    def _saying(self, text: str, goal: Goal) -> str:
        words = text.strip(" .!").casefold()
        offered = (*telling.choices(goal), *[telling.STOP] * (not goal.ended))
        return next(
            (each for each in offered if re.fullmatch(_SAYINGS.get(each, each.casefold()), words)), ""
        )

    async def _begin(self, situation: Situation, order: Order, earlier: Goal | None) -> None:
        agent, turn_request, text = situation.agent, situation.request, order.text or situation.text
        if len(text) > LONGEST_GOAL:
            raise InputError(f"A goal can have at most {LONGEST_GOAL:,} characters.")
        if earlier:
            await self.stop(earlier)
        limits = Budget(order.most_steps or agent.most_steps, agent.most_minutes * 60, agent.most_tokens)
        goal = Goal(situation.chat_id, text, limits, chain=turn_request.chain, request=text)
        goal.show_plan, goal.learn = order.show_plan, order.learn
        goal.read_outside, goal.relayed = situation.read_outside, turn_request.superior is not None
        plan = await self._recall(situation, order, goal)
        if not goal.workflow and len(content_words(text)) < 2 and not file_names(text):
            Monitor(goal).end("asking", "What exactly should I do, and to what?")
        await self._pursue(situation, goal, replan=not goal.fixed, plan=plan)

    async def _recall(self, situation: Situation, order: Order, goal: Goal) -> str:
        """Take up the workflow that was named, or that the goal asks for. Returns a learned one's plan."""
        choose = partial(self.scheduler.choose, situation.caller)
        if order.workflow:
            match: Match | None = Match(await self.workflows.get(order.workflow), dict(order.inputs))
        else:
            match = await recognise(goal.text, await self.workflows.all(), choose)
        if not match:
            return ""
        workflow = match.workflow
        given = {
            k: v for k, v in match.values.items() if k in workflow.examples or not situation.request.trigger
        }
        values = (workflow.examples if workflow.learned else {}) | given
        in_users_words = match.values and (order.text or not order.workflow)
        if workflow.learned and not in_users_words:
            goal.text = goal.request = workflow.request(values)
        return adopt(goal, workflow, values, await self._functions())

    async def _functions(self) -> Functions:
        return {each.name: each.parameters for each in await self.workshop.toolbox.all()} | OWN_FUNCTIONS

    async def _resume(self, situation: Situation, goal: Goal, said: str) -> None:
        if said == telling.STOP:
            await self.stop(goal)
        elif said in (telling.YES, telling.NO):
            Monitor(goal).confirm(done=said == telling.YES)
        elif goal.fixed and not said and not telling.cut_off(goal):
            if (asked := goal.next_task()) and asked.tool == ASK_USER:
                asked.state, asked.result = "done", shorten(situation.text, 80)
                await self.goals.save(goal, asked, situation.text)
            goal.state = "working"
        else:
            if not said and len(goal.text) + len(situation.text) >= LONGEST_GOAL:
                raise InputError(f"With what you add, a goal can have at most {LONGEST_GOAL:,} characters.")
            if unsure := telling.cut_off(goal):
                unsure.state, unsure.checks = (
                    ("waiting", unsure.checks) if said == telling.REDO else ("done", [])
                )
                unsure.unchecked = f"“{unsure.text}” was cut off, and not checked." * (said != telling.REDO)
            if not said:
                goal.text = f"{goal.text}\n{situation.text}"
                goal.plans, goal.doubts, goal.show_plan = [], [], situation.request.allowance.can_ask
                goal.workflow *= goal.fixed
            goal.state = "working"
        replan = (not said or not goal.tasks) and not goal.fixed
        await self._pursue(situation, goal, replan=replan, once=said == telling.STEP)

    async def _pursue(
        self, situation: Situation, goal: Goal, *, replan: bool, plan: str = "", once: bool = False
    ) -> None:
        def note_outside_text(_: Event) -> None:
            """A read is announced before its result is saved, so the two are stored together."""
            goal.read_outside = situation.read_outside

        turn = situation.turn
        turn.emit(Routed(REPLAYED if goal.workflow else ROUTE))
        self.goals.live[goal.id] = goal
        try:
            if goal.state == "working":
                self.running[goal.chat_id] = pursuit = await self._equip(
                    situation, goal, loading=replan and not plan
                )
                pursuit.pausing = once
                with turn.events.listening(note_outside_text):
                    await pursuit.run(replan=replan, plan=plan)
        finally:
            if goal.state == "working":  # The turn was stopped, or failed.
                goal.state, goal.outcome = "paused", "It was interrupted."
            self.running.pop(goal.chat_id, None)
            _credit(situation, goal)
            del self.goals.live[goal.id]
            await self.goals.save(goal)
            turn.emit(Text(telling.tell(goal)))
            if options := telling.choices(goal):
                turn.emit(Shown(ChoicesWidget(options)))
        if goal.state == "done" and goal.learn and not goal.workflow:
            turn.emit(Notice(await self._learn(goal)))
        if goal.state == "done" and not situation.caller.private:
            await self.on_end(goal)

    async def _equip(self, situation: Situation, goal: Goal, *, loading: bool) -> Pursuit:
        """What was granted for the goal holds in each of its turns. Fetching the model is not
        on its clock.
        """
        turn_request, workshop = situation.request, self.workshop
        goal.allow = list(dict.fromkeys([*goal.allow, *turn_request.allowance.tools]))
        goal.hosts = list(dict.fromkeys([*goal.hosts, *turn_request.allowance.hosts]))
        goal.folders = list(dict.fromkeys([*goal.folders, *map(str, turn_request.allowance.folders)]))
        folders = dict.fromkeys([*(Path(each) for each in goal.folders), *situation.context.folders])
        allowance = replace(turn_request.allowance, tools=tuple(goal.allow), hosts=tuple(goal.hosts))
        situation.request = replace(turn_request, allowance=allowance, chain=goal.chain)
        situation.context = context = replace(situation.context, folders=tuple(folders))
        if loading:
            await self.scheduler.run(Task.ACT, situation.caller, _loaded)
        tools = await workshop.toolbox.all()
        situation.read_outside |= _has_read_outside(goal, tools, context)
        earlier = Earlier("" if goal.relayed or goal.chain else goal.text, goal.contacted)
        extras = [] if goal.fixed else await self._extras(situation, goal, tools)
        planner = Planner(self.scheduler, workshop.finder, situation, tools, extras)
        stepper = Stepper(
            goal,
            self.goals,
            situation,
            {each.name: each for each in tools},
            Runner(workshop.permissions, situation, earlier),
            Examiner(workshop.places, workshop.sandbox, context),
            self.scheduler,
        )
        return (Following if goal.fixed else Pursuit)(
            goal, self.goals, situation.turn, Drafter(planner, situation, tools, workshop.places), stepper
        )

    async def _extras(self, situation: Situation, goal: Goal, tools: list[Tool]) -> list[Tool]:
        """Tools beyond the standard ones, where a part of the goal sounds as if it wants them."""
        groups = [
            group for group, words in _NAMED_FAMILIES.items() if re.search(rf"\b({words})\b", goal.text)
        ]
        found = [each for each in tools if each.group in groups]
        for clause in clauses(goal.text)[:6]:
            decision = await self.sorter.sort(clause, situation.turn.emit)
            sure = not decision.rival and not (decision.label == "todo" and file_names(clause))
            found += [each for each in decision.tools if sure and each.group != "files"]
        usable = (
            each for each in found if not is_standard(each) and not unavailable(each, situation.context)
        )
        return list({each.name: each for each in usable}.values())

    async def _learn(self, goal: Goal) -> str:
        goal.learn = True
        await self.goals.save(goal)
        workflow = await keep(self.workflows, goal, await self._functions())
        return f"Kept as the workflow “{literal(workflow.name)}”. A request like this one will now follow it."


def _has_read_outside(goal: Goal, tools: list[Tool], context: RunContext) -> bool:
    """With no record of it, whatever the goal could have read counts. Planning looks at the files."""
    if goal.read_outside is not None:
        return goal.read_outside
    readers = {tool.name for tool in tools if tool.rules.outside}
    if any(task.tool in readers and task.state != "waiting" for task in goal.tasks):
        return True
    return bool(context.folders) and not goal.fixed


def _credit(situation: Situation, goal: Goal) -> None:
    if goal.workflow and goal.criticisms:
        situation.turn.emit(Notice(f"The workflow “{goal.workflow}” did not fit, so I planned afresh."))
        situation.turn.emit(Routed(ROUTE))
        goal.workflow = ""
    elif goal.workflow:
        situation.turn.emit(Notice(f"This follows the workflow “{goal.workflow}”."))


async def _loaded(assignment: Assignment) -> None:
    """Being given a model is all that is wanted."""
