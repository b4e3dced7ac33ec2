"""The stored policy: it follows a goal's tasks, until the goal ends or needs the user.

The Monitor rules after each task, and the goal is saved after each move. A model is asked only for a plan.
A workflow that the user wrote is ``fixed``: it has loops and conditions, and is never planned again.
"""

import time
from collections.abc import Sequence

from mindloft.core.errors import InputError
from mindloft.core.events import Progress, Step
from mindloft.core.text import plural
from mindloft.drives.goals import Ruling, State, Task
from mindloft.drives.monitor import Monitor, Outcome
from mindloft.drives.workflows import with_values
from mindloft.workspace import loop
from mindloft.workspace.calls import Action, Intent, Runner
from mindloft.workspace.plans.checks import file_checks
from mindloft.workspace.plans.drafter import Draft, Drafter
from mindloft.workspace.plans.language import ASK_USER
from mindloft.workspace.plans.metering import metered
from mindloft.workspace.plans.planner import Attempt
from mindloft.workspace.plans.steps import Means, SetbackError, TaskRun
from mindloft.workspace.plans.workflow_steps import holds, unroll
from mindloft.workspace.turn import Turn

_OVERRULED = "You chose a plan that I had doubts about."


class StoredPolicy:
    def __init__(self, means: Means, drafter: Drafter, turn: Turn) -> None:
        self._means = means
        self._drafter = drafter
        self._turn = turn
        self._goal = means.goal
        self._monitor = Monitor(means.goal)
        self._under_way: TaskRun | None = None
        self._needs_plan = False
        self._taught_plan = ""
        self.pausing = False
        """Set to have it pause after the task that is under way."""

    async def follow(self, runner: Runner, *, replan: bool, taught_plan: str = "") -> None:
        """Run the loop within the goal's limits. ``taught_plan`` is tried before any model is asked."""
        goal = self._goal
        self._needs_plan, self._taught_plan = replan, taught_plan
        await self._save()
        try:
            async with metered(goal, self._turn):
                await loop.run(self, runner)
        except SetbackError as setback:  # A call was called off between its approval and its start.
            self._settle(setback.outcome)
        except TimeoutError:
            if not self._monitor.exceeded():
                goal.spent.seconds = goal.limits.seconds
            self._heed(self._monitor.rule("stop", self._monitor.exceeded()), "stopped")

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        while self._goal.state == "working":
            if self._under_way:
                if intent := await self._carry_on(self._under_way, taken[-1] if taken else None):
                    return [intent]
            elif self._needs_plan:
                await self._plan()
            else:
                await self._take_up_next_task()
            if not self._under_way:
                await self._save()
        return []

    async def conclude(self, taken: Sequence[Action]) -> None:
        """A goal is reported even when its turn is stopped, so that is left to whoever started it."""

    async def _take_up_next_task(self) -> None:
        goal, means = self._goal, self._means
        if not (task := goal.next_task()):
            if not goal.fixed:
                await means.examiner.examine_again(goal.finished, await means.goals.values(goal))
            self._heed(self._monitor.on_finish(), goal.state)
            return
        values = await means.values()
        if goal.fixed and not self._is_due(task, values):
            return
        if limit := self._monitor.exceeded(to_step=True):
            self._heed(self._monitor.rule("stop", limit), "stopped")
        elif not task.tool:
            await self._plan_part(task)
        else:
            goal.spent.steps += 1
            self._turn.emit(Progress(task.text))
            self._under_way = TaskRun(task, values, means)

    def _is_due(self, task: Task, values: dict[str, str]) -> bool:
        """Deals with a workflow's loop, condition or question. False if that leaves nothing to call."""
        try:
            if task.each:
                unroll(self._goal, task, values)
            elif task.when and not holds(task.when, values):
                task.state = "skipped"
            elif task.tool == ASK_USER:
                self._ask_user(with_values(task.arguments["question"], values), "asking")
            else:
                task.checks = file_checks(task)
                return True
        except InputError as error:
            task.state, task.result = "failed", str(error)
            self._heed(self._monitor.rule("stop", str(error)), "failed")
        return False

    async def _carry_on(self, run: TaskRun, last: Action | None) -> Intent | None:
        try:
            if intent := await run.next_call(last):
                return intent
            self._settle(await run.finish())
        except SetbackError as setback:
            self._settle(setback.outcome)
        return None

    def _settle(self, outcome: Outcome) -> None:
        """End the task that is under way, and do as the Monitor rules."""
        assert self._under_way
        task, self._under_way = self._under_way.task, None
        if outcome.kind != "done":
            task.state = "waiting" if outcome.kind == "declined" else "failed"
            task.result = outcome.detail
        ruling = self._monitor.on_step(outcome)
        if ruling.verdict == "ask the user":
            self._heed(ruling, "paused" if outcome.kind == "declined" else "asking")
        else:
            self._heed(ruling, "failed" if ruling.verdict == "stop" else "working")
        self._needs_plan = ruling.verdict == "replan"
        if not self._needs_plan:
            self._pause_if_asked()

    def _pause_if_asked(self) -> None:
        goal = self._goal
        if self.pausing and goal.state == "working" and goal.waiting:
            goal.state, goal.outcome = "paused", ""

    async def _plan(self) -> None:
        """One try. It goes on from the last side effect: what came after is cheap, and may be the fault."""
        goal, tools = self._goal, self._means.tools
        done = goal.finished
        while done and not (done[-1].tool in tools and tools[done[-1].tool].rules.changes):
            done.pop()
        attempt = (
            Attempt(len(goal.plans), goal.criticisms[-1]) if goal.plans and goal.criticisms else Attempt()
        )
        taught, self._taught_plan = self._taught_plan, ""
        draft = await self._draft(goal.text, done, attempt, plan=taught)
        if draft.question:
            self._ask_user(draft.question, "asking")
            return
        if draft.impossible:
            self._heed(self._monitor.rule("stop", draft.impossible), "failed")
            return
        ruling = self._monitor.on_plan(draft.plan, draft.objections, draft.risks)
        goal.tasks = [*done, *draft.tasks, *(task for task in goal.waiting if not task.tool)]
        self._heed(ruling, self._state_after(ruling, draft))
        if ruling.verdict == "replan":
            return
        if draft.objections:
            goal.doubt(_OVERRULED)
        self._needs_plan = goal.show_plan = False
        if goal.spent.steps:
            self._pause_if_asked()

    def _state_after(self, ruling: Ruling, draft: Draft) -> State:
        if ruling.verdict == "stop":
            return "failed"
        if ruling.verdict == "ask the user":
            return "proposed" if draft.tasks else "asking"
        return "proposed" if ruling.verdict == "go on" and self._goal.show_plan else "working"

    async def _plan_part(self, task: Task) -> None:
        """Turn a task in the user's own words into calls."""
        goal = self._goal
        draft = await self._draft(task.text, goal.finished, Attempt(), result=task.name)
        if task not in goal.tasks:  # The user changed it meanwhile.
            return
        doubts = " ".join([*draft.objections, *draft.risks])
        if draft.question or not draft.tasks:
            self._ask_user(f"“{task.text}”: {draft.question or draft.impossible or doubts}", "paused")
            return
        position = goal.tasks.index(task)
        goal.tasks[position : position + 1] = draft.tasks
        if draft.objections:
            goal.doubt(_OVERRULED)
        if doubts:
            self._ask_user(doubts, "proposed")
        else:
            self._heed(self._monitor.rule("go on", f"“{task.text}” is planned."), "working")

    async def _draft(
        self, text: str, done: Sequence[Task], attempt: Attempt, *, plan: str = "", result: str = ""
    ) -> Draft:
        started = time.perf_counter()
        self._turn.emit(Progress("Planning"))
        draft = await self._drafter.draft(text, done, attempt, plan=plan, result=result)
        self._turn.emit(Step("planned", plural(len(draft.tasks), "task"), time.perf_counter() - started))
        return draft

    def _ask_user(self, question: str, state: State) -> None:
        self._heed(self._monitor.rule("ask the user", question), state)

    def _heed(self, ruling: Ruling, state: State) -> None:
        self._goal.state, self._goal.outcome = state, ruling.reason
        self._turn.emit(Step("ruled", ruling.verdict, 0.0))

    async def _save(self) -> None:
        await self._means.goals.save(self._goal)
