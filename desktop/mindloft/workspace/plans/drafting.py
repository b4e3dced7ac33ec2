"""From words to tasks that are ready to run: written by the model, criticised, and given checks."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from mindloft.core.tools import Tool
from mindloft.drives.goals import Task
from mindloft.specialists.builtin.places import Places
from mindloft.workspace.plans import language, wording
from mindloft.workspace.plans.checks import declare_checks
from mindloft.workspace.plans.completing import complete, without_idle
from mindloft.workspace.plans.critic import Critic
from mindloft.workspace.plans.flow import Flow
from mindloft.workspace.plans.language import PlanError
from mindloft.workspace.plans.leftovers import leftover
from mindloft.workspace.plans.planning import (
    ANSWER,
    ASK_MODEL,
    ASK_USER,
    CANNOT,
    Attempt,
    Planner,
    is_last,
    is_standard,
)
from mindloft.workspace.plans.reading import Reading, vocabulary
from mindloft.workspace.plans.surroundings import Surroundings
from mindloft.workspace.situation import Situation


@dataclass
class Draft:
    plan: str = ""
    tasks: list[Task] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    question: str = ""
    """What the user must settle first."""
    impossible: str = ""


class Drafter:
    def __init__(self, planner: Planner, situation: Situation, tools: Sequence[Tool], places: Places) -> None:
        self._planner = planner
        self._situation = situation
        self._tools = {each.name: each for each in tools}
        self._places = places

    async def draft(
        self,
        goal: str,
        done: Sequence[Task],
        attempt: Attempt | None,
        *,
        plan: str = "",
        part: Task | None = None,
    ) -> Draft:
        """With a ``plan``, no model is asked. ``part`` is a task in the user's words, which is all that is
        planned.
        """
        situation, reading = self._situation, Reading(goal)
        surroundings = await asyncio.to_thread(Surroundings.survey, goal, self._places, situation.context)
        situation.read_outside |= bool(surroundings.files)
        try:
            plan = plan or await self._planner.write(
                reading, surroundings, [each.line for each in done], attempt
            )
            tasks = language.parse(plan, self._planner.functions, [each.name for each in done], goal)
        except PlanError as error:
            return Draft(plan or "…", objections=[str(error)])
        if tasks[-1].tool == ASK_USER:
            return Draft(plan, question=tasks[-1].arguments["question"])
        if tasks[-1].tool == CANNOT:
            return Draft(plan, impossible=tasks[-1].arguments["reason"])
        draft = await asyncio.to_thread(self._refine, Draft(plan, tasks), done, reading, surroundings, part)
        for task in draft.tasks if is_last(attempt) else ():
            if task.tool != ANSWER and not reading.suggests(task.tool):
                task.unchecked = f"I cannot tell that the goal asks for this: {task.text}."
        return draft

    def _refine(
        self,
        draft: Draft,
        done: Sequence[Task],
        reading: Reading,
        surroundings: Surroundings,
        part: Task | None,
    ) -> Draft:
        repeated = {each.line for each in done}
        tasks = [
            each
            for each in draft.tasks
            if language.line_of(each) not in repeated and each.tool not in (ASK_USER, CANNOT)
        ]
        if not tasks:
            return Draft(draft.plan, objections=["That has all been done already."])
        tasks = complete(tasks, done, self._planner.functions, surroundings)
        if part and part.name:  # Later tasks wait for its result under this name.
            tasks[-1].name = part.name
        else:
            pure = [ASK_MODEL, *(name for name, tool in self._tools.items() if not tool.rules.changes)]
            tasks = without_idle(tasks, pure, surroundings)
        flow = Flow([*done, *tasks], surroundings)
        for task in tasks:
            task.line = language.line_of(task)
            task.text = wording.describe(task, flow.before(task))
            declare_checks(
                task, flow, reading, effect=task.tool in self._tools and self._tools[task.tool].rules.changes
            )
        for number, task in enumerate(tasks):
            calling = (
                reading.says(each.words) for each in vocabulary().demands if task.tool in each.ask.split()
            )
            task.reason = wording.reason(task, tasks[number + 1 :], next(filter(None, calling), ""))
        extras = any(each.tool in self._tools and not is_standard(self._tools[each.tool]) for each in tasks)
        if not extras and (words := leftover(reading, flow)):
            tasks[-1].unchecked = f"The goal says “{words}”, and I cannot tell that the plan heeds it."
        critic = Critic(reading, surroundings, flow, extras)
        return Draft(draft.plan, tasks, critic.objections(), critic.obstacle())
