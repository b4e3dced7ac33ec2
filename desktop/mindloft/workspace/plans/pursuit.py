"""One stretch of work on a goal, until it ends or needs the user. The Monitor decides each next move."""

import time
from collections.abc import Awaitable
from dataclasses import dataclass

from mindloft.core.events import Progress, Step
from mindloft.core.text import plural
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Goal, Ruling, State, Task
from mindloft.drives.monitor import Monitor
from mindloft.workspace.plans.drafting import Draft, Drafter
from mindloft.workspace.plans.metering import metered
from mindloft.workspace.plans.planning import Attempt
from mindloft.workspace.plans.stepping import Stepper
from mindloft.workspace.turn import Turn


@dataclass
class Pursuit:
    goal: Goal
    goals: Goals
    turn: Turn
    drafter: Drafter
    stepper: Stepper
    pausing: bool = False
    """Set to have it pause after the step that is under way."""

    @property
    def monitor(self) -> Monitor:
        return Monitor(self.goal)

    async def run(self, *, replan: bool, plan: str = "") -> None:
        """``plan`` is a workflow's, to be tried before any model is asked."""
        goal = self.goal
        goal.state = "working"
        await self.goals.save(goal)
        try:
            async with metered(goal, self.turn):
                if replan:
                    await self._plan(plan)
                while goal.state == "working":
                    await self._advance()
                    await self.goals.save(goal)
        except TimeoutError:
            goal.spent.seconds = max(goal.spent.seconds, goal.limits.seconds * (not self.monitor.exceeded()))
            self._heed(self.monitor.rule("stop", self.monitor.exceeded()), "stopped")

    async def _advance(self) -> None:
        goal, monitor = self.goal, self.monitor
        if not (task := goal.next_task()):
            await self.stepper.recheck()
            self._heed(monitor.on_finish(), goal.state)
        elif limit := monitor.exceeded(to_step=True):
            self._heed(monitor.rule("stop", limit), "stopped")
        elif not task.tool:
            await self._plan_part(task)
        else:
            await self._step(task)
            if self.pausing and goal.state == "working" and goal.waiting:
                goal.state, goal.outcome = "paused", ""

    async def _step(self, task: Task) -> None:
        goal = self.goal
        goal.spent.steps += 1
        self.turn.emit(Progress(task.text))
        outcome = await self.stepper.step(task)
        ruling = self.monitor.on_step(outcome)
        waits: State = "paused" if outcome.kind == "declined" else "asking"
        self._heed(ruling, {"ask the user": waits, "stop": "failed"}.get(ruling.verdict, "working"))
        if ruling.verdict == "replan":
            await self._plan()

    async def _plan(self, plan: str = "") -> None:
        """Plan again from the last side effect. What came after it is cheap, and may have been the fault."""
        goal, tools = self.goal, self.stepper.tools
        finished = goal.finished
        effects = [
            n for n, each in enumerate(finished) if each.tool in tools and tools[each.tool].rules.changes
        ]
        done = finished[: effects[-1] + 1] if effects else []
        while True:
            attempt = (
                Attempt(len(goal.plans), goal.criticisms[-1]) if goal.plans and goal.criticisms else None
            )
            draft = await self._timed(self.drafter.draft(goal.text, done, attempt, plan=plan))
            if self._is_refused(draft):
                return
            ruling, plan = self.monitor.on_plan(draft.plan, draft.objections), ""
            goal.tasks = [*done, *draft.tasks, *(each for each in goal.waiting if not each.tool)]
            if ruling.verdict != "replan":
                break
            self._heed(ruling, "working")
            await self.goals.save(goal)
        if ruling.verdict == "go on":
            self._heed(ruling, "proposed" if goal.show_plan else "working")
        else:
            goal.doubt("You chose a plan that I had doubts about.")
            self._heed(
                ruling, "failed" if ruling.verdict == "stop" else "proposed" if draft.tasks else "asking"
            )
        goal.show_plan = False
        await self.goals.save(goal)

    async def _plan_part(self, task: Task) -> None:
        """Turn a task in the user's own words into calls."""
        goal = self.goal
        draft = await self._timed(self.drafter.draft(task.text, goal.finished, None, part=task))
        if task not in goal.tasks:  # The user changed it meanwhile.
            return
        if problem := draft.question or draft.impossible or (not draft.tasks and " ".join(draft.objections)):
            self._heed(self.monitor.rule("ask the user", f"“{task.text}”: {problem}"), "paused")
            return
        position = goal.tasks.index(task)
        goal.tasks[position : position + 1] = draft.tasks
        if draft.objections:
            goal.doubt("You chose a plan that I had doubts about.")
            self._heed(self.monitor.rule("ask the user", " ".join(draft.objections)), "proposed")
        else:
            self._heed(self.monitor.rule("go on", f"“{task.text}” is planned."), "working")

    def _is_refused(self, draft: Draft) -> bool:
        if draft.question:
            self._heed(self.monitor.rule("ask the user", draft.question), "asking")
        elif draft.impossible:
            self._heed(self.monitor.rule("stop", draft.impossible), "failed")
        return bool(draft.question or draft.impossible)

    async def _timed(self, drafting: Awaitable[Draft]) -> Draft:
        started = time.perf_counter()
        self.turn.emit(Progress("Planning"))
        draft = await drafting
        self.turn.emit(Step("planned", plural(len(draft.tasks), "task"), time.perf_counter() - started))
        return draft

    def _heed(self, ruling: Ruling, state: State) -> None:
        self.goal.state, self.goal.outcome = state, ruling.reason
        self.turn.emit(Step("ruled", ruling.verdict, 0.0))
