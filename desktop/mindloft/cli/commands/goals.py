"""``mindloft goal`` and ``goals``."""

from dataclasses import replace
from typing import Annotated, Any

from msgspec import field

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.cli.commands.ask import TurnOptions, follow
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.text import shorten
from mindloft.drives.goals import Goal
from mindloft.mind import Mind
from mindloft.workspace.plans import telling
from mindloft.workspace.request import Order
from mindloft.workspace.turn import Turn

GoalId = Annotated[str, option("a goal's id", positional=True)]


class Start(TurnOptions):
    text: Annotated[str, option("the goal; - reads it from standard input", positional=True)]
    constraint: Annotated[list[str] | str, option("a rule to keep to; may be repeated")] = field(
        default_factory=list
    )
    max_steps: Annotated[int | None, option("in place of the agent's limit")] = None
    learn: Annotated[bool, option("keep a success as a workflow")] = False
    plan_only: Annotated[bool, option("show the plan, and wait for `goals resume`")] = False
    chat: Annotated[str | None, option("a chat's title or id; a new title starts a chat")] = None


class Resume(TurnOptions):
    id: GoalId
    text: Annotated[str, option("an answer, feedback on the plan, or step, yes or no", positional=True)] = (
        "run"
    )


class Stop(Options):
    id: GoalId


def describe_goal(goal: Goal) -> dict[str, Any]:
    return {
        "goal": goal.id,
        "status": "done" if goal.state == "done" else "stopped" if goal.ended else "needs_user",
        "state": goal.state,
        "reason": goal.outcome,
        "steps": goal.spent.steps,
        "tasks": [
            {
                "text": each.text,
                "state": each.state,
                "reason": each.reason,
                "result": each.result,
                "checks": each.checks,
            }
            for each in goal.tasks
        ],
        "rulings": goal.rulings,
        "spent": goal.spent,
        "limits": goal.limits,
    }


async def report_goal(mind: Mind, turn: Turn, emit: Emit) -> Report:
    report = await follow(turn, emit)
    if report.error or not (goal := await mind.workspace.goals.latest(turn.reply.chat_id)):
        return report
    hint = f'\nTo go on: mindloft goals resume {goal.id} ["your answer"]' * (not goal.ended)
    return Report(report.data | describe_goal(goal), hint)


async def _find(mind: Mind, goal_id: str) -> Goal:
    goal = next((each for each in await mind.workspace.goals.all(open_only=True) if each.id == goal_id), None)
    if not goal:
        raise InputError(f"No open goal has the id “{goal_id}”. See: mindloft goals list")
    return goal


async def start(mind: Mind, options: Start, emit: Emit) -> Report:
    if options.max_steps is not None and options.max_steps < 1:
        raise InputError("--max-steps must be 1 or more.")
    turn_request = replace(
        await options.turn_request(mind), order=Order(options.plan_only, options.max_steps, options.learn)
    )
    text = "\n".join([options.text, *listed(options.constraint)])
    return await report_goal(mind, await mind.stream.send(text, turn_request, options.chat), emit)


async def resume(mind: Mind, options: Resume, emit: Emit) -> Report:
    goal = await _find(mind, options.id)
    offered = telling.choices(goal)
    if options.text == "run" and telling.RUN not in offered:
        raise InputError(f"It needs an answer: {goal.outcome} You can say: {' / '.join(offered)}")
    return await report_goal(
        mind, await mind.stream.send(options.text, await options.turn_request(mind), goal.chat_id), emit
    )


async def stop(mind: Mind, options: Stop, emit: Emit) -> Report:
    return Report(
        describe_goal(await mind.workspace.stop_goal((await _find(mind, options.id)).chat_id)), "Stopped."
    )


async def list_goals(mind: Mind, options: Options, emit: Emit) -> Report:
    goals = await mind.workspace.goals.all()
    lines = [f"{each.id}  {each.state:<10}  {shorten(each.text, 70)}" for each in goals]
    data = [describe_goal(each) | {"text": each.text, "chat": each.chat_id} for each in goals]
    return Report(data, "\n".join(lines) or "There are no goals yet.")


COMMANDS = (
    Command("goal", "plan a goal and carry it out, under the Monitor", Start, start),
    Command("goals list", "list goals, newest first", Options, list_goals),
    Command("goals resume", "go on with a goal that is waiting for you", Resume, resume),
    Command("goals stop", "end a goal", Stop, stop),
)
