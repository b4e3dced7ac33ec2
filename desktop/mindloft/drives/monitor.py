"""The Monitor. It is given facts and gives rulings; no model has a say in them."""

from dataclasses import dataclass
from typing import Literal

from mindloft.core.text import format_wait, plural
from mindloft.drives.goals import Goal, Ruling, State, Verdict

MOST_SETBACKS = 2
"""New plans that may be tried, one after another, with no word from the user."""


@dataclass(frozen=True)
class Outcome:
    """How a step went."""

    kind: Literal["done", "surprise", "failed", "declined", "blocked"]
    """``blocked`` is a failure that no other plan could get round, such as a missing file that the goal
    names.
    """
    detail: str


class Monitor:
    def __init__(self, goal: Goal) -> None:
        self._goal = goal

    def rule(self, verdict: Verdict, reason: str) -> Ruling:
        self._goal.rulings.append(ruling := Ruling(verdict, reason, self._goal.spent.steps))
        return ruling

    def end(self, state: State, reason: str) -> None:
        """The work stops here: for good, or until the user answers."""
        self._goal.state = state
        self._goal.outcome = self.rule("stop" if self._goal.ended else "ask the user", reason).reason

    def confirm(self, *, done: bool) -> None:
        """The user's word on what no check could judge."""
        self.end(
            "done" if done else "failed", "You confirmed it." if done else "You found that it was not done."
        )

    def exceeded(self, *, to_step: bool = False) -> str:
        """The limit that has been reached, if any."""
        limits, spent = self._goal.limits, self._goal.spent
        if to_step and spent.steps >= limits.steps:
            return f"It reached its limit of {plural(limits.steps, 'step')}."
        if spent.seconds >= limits.seconds:
            return f"It reached its time limit of {format_wait(limits.seconds)}."
        return f"It reached its limit of {limits.tokens:,} tokens." if spent.tokens >= limits.tokens else ""

    def on_plan(self, plan: str, objections: list[str], risks: list[str]) -> Ruling:
        """Another plan may answer ``objections``. Only the user can accept ``risks``."""
        goal = self._goal
        repeated = plan in goal.plans
        goal.plans.append(plan)
        if objections and len(goal.plans) > MOST_SETBACKS:
            return self.rule("ask the user", f"No plan fits the goal. {' '.join(objections)}")
        if objections:
            return self._replan(" ".join(objections))
        if repeated:
            return self.rule("stop", f"The new plan repeats one that failed. {goal.criticisms[-1]}")
        if risks:
            return self.rule("ask the user", " ".join(risks))
        return self.rule("go on", "The plan covers what the goal names, and its checks are declared.")

    def on_step(self, outcome: Outcome) -> Ruling:
        if outcome.kind == "done":
            return self.rule("next sub-task" if self._goal.waiting else "go on", outcome.detail)
        if self._goal.fixed and outcome.kind != "declined":
            return self.rule("stop", outcome.detail)
        if outcome.kind in ("declined", "blocked"):
            return self.rule("ask the user", outcome.detail)
        if outcome.detail in self._goal.criticisms:
            return self.rule("stop", f"The same thing went wrong twice. {outcome.detail}")
        if len(self._goal.plans) > MOST_SETBACKS:
            return self.rule("stop", f"{len(self._goal.plans)} plans made no progress. {outcome.detail}")
        return self._replan(outcome.detail)

    def on_finish(self) -> Ruling:
        """Sets the goal's state. It is done only if something was checked, and nothing was left unchecked."""
        goal = self._goal
        checks = [check for task in goal.finished for check in task.checks]
        unchecked = [task.unchecked for task in goal.finished if task.unchecked]
        doubts = list(dict.fromkeys([*goal.doubts, *unchecked]))
        if failed := next((check for check in checks if not check.passed), None):
            goal.state = "failed"
            return self.rule("stop", f"A check no longer holds: {failed.words}.")
        if goal.fixed and not goal.doubts:
            goal.state = "done"
            return self.rule("stop", "The workflow ran to its end.")
        if doubts or not checks:
            goal.state = "confirming"
            return self.rule("ask the user", " ".join(doubts) or "No check applies to this goal.")
        goal.state = "done"
        return self.rule("stop", f"{plural(len(checks), 'check')} declared in the plan passed.")

    def _replan(self, criticism: str) -> Ruling:
        self._goal.criticisms.append(criticism)
        return self.rule("replan", criticism)
