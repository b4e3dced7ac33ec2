"""The goal route: starts a goal, and reads what the user says to one that is waiting for them."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.core.events import Notice, Routed, Shown, Text
from mindloft.core.text import literal
from mindloft.core.tools import Tool
from mindloft.core.widgets import ChoicesWidget
from mindloft.drives.goal_store import Goals, Workflow, Workflows
from mindloft.drives.goals import LONGEST_GOAL, Budget, Goal
from mindloft.drives.monitor import Monitor
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.words import content_words
from mindloft.specialists.families import unavailable
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.acting.actions import Actions
from mindloft.workspace.acting.chains import clauses
from mindloft.workspace.goals import telling
from mindloft.workspace.goals.checks import Examiner
from mindloft.workspace.goals.drafting import Drafter
from mindloft.workspace.goals.planning import Planner, is_standard
from mindloft.workspace.goals.pursuit import Pursuit
from mindloft.workspace.goals.stepping import Stepper
from mindloft.workspace.goals.surroundings import file_names
from mindloft.workspace.manner import Order
from mindloft.workspace.routing.sorting import Sorter
from mindloft.workspace.situation import Situation

ROUTE = "goal"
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
        if order := situation.manner.order:
            await self._begin(situation, order, goal)
            return True
        if not goal or situation.manner.call or situation.manner.trigger:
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
        if not goal.ended:
            goal.state, goal.outcome = "stopped", Monitor(goal).rule("stop", "You stopped it.").reason
            await self.goals.save(goal)

    def _saying(self, text: str, goal: Goal) -> str:
        words = text.strip(" .!").casefold()
        offered = (*telling.choices(goal), *[telling.STOP] * (not goal.ended))
        return next(
            (each for each in offered if re.fullmatch(_SAYINGS.get(each, each.casefold()), words)), ""
        )

    async def _begin(self, situation: Situation, order: Order, earlier: Goal | None) -> None:
        agent, manner, text = situation.agent, situation.manner, order.text or situation.text
        if len(text) > LONGEST_GOAL:
            raise InputError(f"A goal can have at most {LONGEST_GOAL:,} characters.")
        if earlier:
            await self.stop(earlier)
        workflow: Workflow | None
        if order.workflow:
            workflow = await self.workflows.get(order.workflow)
        else:
            workflow = next((each for each in await self.workflows.all() if each.text == text), None)
        limits = Budget(order.most_steps or agent.most_steps, agent.most_minutes * 60, agent.most_tokens)
        goal = Goal(situation.chat_id, workflow.text if workflow else text, limits, chain=manner.chain)
        goal.show_plan, goal.learn = order.show_plan, order.learn
        if len(content_words(goal.text)) < 2 and not file_names(goal.text):
            goal.state = "asking"
            goal.outcome = Monitor(goal).rule("ask the user", "What exactly should I do, and to what?").reason
        await self._pursue(situation, goal, replan=True, plan="\n".join(workflow.lines) if workflow else "")

    async def _resume(self, situation: Situation, goal: Goal, said: str) -> None:
        if said == telling.STOP:
            await self.stop(goal)
        elif said in (telling.YES, telling.NO):
            goal.state = "done" if said == telling.YES else "failed"
            words = "You confirmed it." if said == telling.YES else "You found that it was not done."
            goal.outcome = Monitor(goal).rule("stop", words).reason
        else:
            if unsure := telling.cut_off(goal):
                unsure.state, unsure.checks = (
                    ("waiting", unsure.checks) if said == telling.REDO else ("done", [])
                )
                unsure.unchecked = f"“{unsure.text}” was cut off, and not checked." * (said != telling.REDO)
            if not said:
                goal.text = f"{goal.text}\n{situation.text}"[:LONGEST_GOAL]
                goal.plans, goal.doubts, goal.show_plan = [], [], situation.manner.leave.can_ask
            goal.state = "working"
        await self._pursue(situation, goal, replan=not said or not goal.tasks, once=said == telling.STEP)

    async def _pursue(
        self, situation: Situation, goal: Goal, *, replan: bool, plan: str = "", once: bool = False
    ) -> None:
        turn = situation.turn
        turn.emit(Routed(ROUTE))
        self.goals.live[goal.id] = goal
        try:
            if goal.state == "working":
                self.running[goal.chat_id] = pursuit = await self._equip(
                    situation, goal, loading=replan and not plan
                )
                pursuit.pausing = once
                await pursuit.run(replan=replan, plan=plan)
        finally:
            if goal.state == "working":  # The turn was stopped, or failed.
                goal.state, goal.outcome = "paused", "It was interrupted."
            self.running.pop(goal.chat_id, None)
            del self.goals.live[goal.id]
            await self.goals.save(goal)
            turn.emit(Text(telling.tell(goal)))
            if options := telling.choices(goal):
                turn.emit(Shown(ChoicesWidget(options)))
        if goal.state == "done" and goal.learn:
            turn.emit(Notice(await self._learn(goal)))
        if goal.state == "done" and not situation.caller.private:
            await self.on_end(goal)

    async def _equip(self, situation: Situation, goal: Goal, *, loading: bool) -> Pursuit:
        """What was granted for the goal holds in each of its turns. Fetching the model is not
        on its clock.
        """
        manner, workshop = situation.manner, self.workshop
        goal.allow = list(dict.fromkeys([*goal.allow, *manner.leave.tools]))
        goal.folders = list(dict.fromkeys([*goal.folders, *map(str, manner.leave.folders)]))
        folders = dict.fromkeys([*(Path(each) for each in goal.folders), *situation.context.folders])
        situation.manner = replace(
            manner, leave=replace(manner.leave, tools=tuple(goal.allow)), chain=goal.chain
        )
        situation.context = context = replace(situation.context, folders=tuple(folders))
        if loading:
            await self.scheduler.run(Task.ACT, situation.caller, _loaded)
        tools = await workshop.toolbox.all()
        planner = Planner(
            self.scheduler, workshop.finder, situation, tools, await self._extras(situation, goal, tools)
        )
        stepper = Stepper(
            goal,
            self.goals,
            situation,
            {each.name: each for each in tools},
            Actions(workshop.permissions, situation),
            Examiner(workshop.places, workshop.sandbox, context),
            self.scheduler,
        )
        return Pursuit(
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
        return f"Kept as the workflow “{literal((await self.workflows.learn(goal)).name)}”."


async def _loaded(assignment: Assignment) -> None:
    """Being given a model is all that is wanted."""
