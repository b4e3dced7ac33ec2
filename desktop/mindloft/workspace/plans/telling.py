"""Where a goal stands, in words that code writes, with what the user can say next."""

from mindloft.core.text import literal, shorten
from mindloft.desk.desk import FIND_DUPLICATES, TOGETHER
from mindloft.drives.goals import Goal, Task
from mindloft.workspace.clerk.clerk import ASK_TABLE, READ_EVERY_FILE
from mindloft.workspace.plans.flow import CHANGING_FILES
from mindloft.workspace.plans.language import ANSWER

RUN, STEP, STOP = "Run the plan", "Do one step", "Stop the goal"
YES, NO, LEARN = "Yes, it is done", "No, it failed", "Keep as a workflow"
SKIP, REDO = "It was done", "Do it again"

OPENINGS = {
    "done": "**Done.**",
    "failed": "**This goal failed.**",
    "stopped": "**Stopped.**",
    "paused": "**Paused.**",
    "asking": "**I need your help.**",
    "confirming": "**Please check this.**",
}
_LONGEST_GIST = 200
_SAYING_WHAT_THEY_DID = (TOGETHER, FIND_DUPLICATES, READ_EVERY_FILE, ASK_TABLE)
_MARKS = {"done": "✓ ", "failed": "✗ ", "skipped": "Skipped: "}


def cut_off(goal: Goal) -> Task | None:
    """The side effect that may or may not have happened, because the work was cut short during it."""
    return next((task for task in goal.tasks if task.state == "started"), None)


def is_told(goal: Goal, task: Task) -> bool:
    """Whether its result is shown whole. A workflow with no step that tells the user ends with its last."""
    if task.tool in _SAYING_WHAT_THEY_DID and not task.name:
        return True
    if not goal.fixed or any(other.tool == ANSWER for other in goal.tasks):
        return task.tool == ANSWER
    return task is goal.tasks[-1] and task.tool not in CHANGING_FILES


def tell(goal: Goal) -> str:
    tasks = "\n".join(f"{number}. {_task(task)}" for number, task in enumerate(goal.tasks, 1))
    if goal.state == "proposed":
        doubt = "" if goal.rulings[-1].verdict == "go on" else literal(goal.outcome)
        parts = ["**Here is my plan.**", tasks, _checks(goal), doubt, "Run it, or tell me what to change."]
    else:
        outcome = literal(goal.outcome)
        if not goal.ended and (unsure := cut_off(goal)):
            outcome = f"I was cut off during “{literal(unsure.text)}”, and cannot tell if it happened."
        answers = [_answer(task) for task in goal.finished if is_told(goal, task)]
        parts = [f"{OPENINGS[goal.state]} {outcome}".strip(), *answers, _changes(goal), tasks]
    return "\n\n".join(filter(None, parts))


def choices(goal: Goal) -> tuple[str, ...]:
    if goal.state == "done":
        return () if goal.learn or goal.workflow else (LEARN,)
    if goal.state in ("proposed", "paused"):
        return (SKIP, REDO, STOP) if cut_off(goal) else (RUN, STEP, STOP)
    return {"confirming": (YES, NO), "asking": (STOP,)}.get(goal.state, ())


def _answer(task: Task) -> str:
    lines = task.result.splitlines()
    return "\n".join(f"- {literal(line)}" for line in lines) if len(lines) > 1 else literal(task.result)


def _changes(goal: Goal) -> str:
    """What was really written, so that a goal that was misread can be seen to have been."""
    made = [task.result for task in goal.finished if task.tool in CHANGING_FILES and task.result]
    return "\n".join(f"- {literal(change)}" for change in made)


def _task(task: Task) -> str:
    mark = _MARKS.get(task.state, "")
    if task.name and task.state == "done":
        return f"{mark}{literal(task.text.rstrip('.'))}: {literal(shorten(task.result, _LONGEST_GIST))}"
    return mark + literal(task.text)


def _checks(goal: Goal) -> str:
    declared = list(dict.fromkeys(check.words for task in goal.waiting for check in task.checks))
    said = [f"I will check that {literal('; '.join(declared))}."] if declared else []
    if not declared or any(task.unchecked for task in goal.waiting):
        said.append("No check covers all of it, so I will ask you to confirm.")
    return " ".join(said)
