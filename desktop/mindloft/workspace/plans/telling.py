"""Where a goal stands, in words that code writes, with what the user can say next."""

from mindloft.core.text import literal
from mindloft.drives.goals import Goal, Task
from mindloft.workspace.plans.planning import ANSWER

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


def cut_off(goal: Goal) -> Task | None:
    """The side effect that may or may not have happened, because the work was cut short during it."""
    return next((each for each in goal.tasks if each.state == "started"), None)


def tell(goal: Goal) -> str:
    answers = [
        "\n".join(f"- {literal(line)}" for line in lines) if lines[1:] else literal(each.result)
        for each in goal.finished
        if each.tool == ANSWER and (lines := each.result.splitlines())
    ]
    tasks = "\n".join(f"{number}. {_task(each)}" for number, each in enumerate(goal.tasks, 1))
    if goal.state == "proposed":
        doubt = literal(goal.outcome) * (goal.rulings[-1].verdict != "go on")
        parts = ["**Here is my plan.**", tasks, _checks(goal), doubt, "Run it, or tell me what to change."]
    else:
        unsure = cut_off(goal) if not goal.ended else None
        question = (
            f"I was cut off during “{literal(unsure.text)}”, and cannot tell if it happened."
            if unsure
            else ""
        )
        parts = [f"{OPENINGS[goal.state]} {question or literal(goal.outcome)}".strip(), *answers, tasks]
    return "\n\n".join(filter(None, parts))


def choices(goal: Goal) -> tuple[str, ...]:
    if goal.state == "done":
        return (LEARN,) * (not goal.learn and not goal.workflow)
    if goal.state in ("proposed", "paused"):
        return (SKIP, REDO, STOP) if cut_off(goal) else (RUN, STEP, STOP)
    return {"confirming": (YES, NO), "asking": (STOP,)}.get(goal.state, ())


def _task(task: Task) -> str:
    result = f": {literal(task.result)}" * bool(task.name and task.state == "done")
    return (
        {"done": "✓ ", "failed": "✗ ", "skipped": "Skipped: "}.get(task.state, "")
        + literal(task.text.rstrip(".") if result else task.text)
        + result
    )


def _checks(goal: Goal) -> str:
    declared = list(dict.fromkeys(check.words for task in goal.waiting for check in task.checks))
    unchecked = not declared or any(each.unchecked for each in goal.waiting)
    checked = f"I will check that {literal('; '.join(declared))}." * bool(declared)
    return f"{checked} {'No check covers all of it, so I will ask you to confirm.' * unchecked}".strip()
