"""``mindloft team`` and ``world``."""

from typing import Annotated, Any

import msgspec

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.cli.commands.ask import TurnOptions, follow
from mindloft.cli.commands.goals import describe_goal
from mindloft.core.events import Emit, Notice
from mindloft.core.text import shorten
from mindloft.mind import Mind
from mindloft.teams.records import Expedition, Form, Part, Policy, Run, Team, WorldTask
from mindloft.workspace.turn import Turn

RunId = Annotated[str, option("a run's id", positional=True)]
_SIZES = {"pair": 2, "hierarchy": 4, "society": 5}


class Budgeted(TurnOptions, kw_only=True):
    member: Annotated[list[str] | str, option("an agent to take part; may be repeated")] = msgspec.field(
        default_factory=list
    )
    max_minutes: Annotated[int, option("the run's limit on time")] = 30
    max_tokens: Annotated[int, option("and on tokens")] = 200_000

    async def team(self, mind: Mind, form: Form, size: int, **more: Any) -> Team:
        agents = tuple(
            [(await mind.agents.find(each)).id for each in listed(self.member) or [self.agent or ""]]
        )
        return Team(
            form.capitalize(), form, agents, size, minutes=self.max_minutes, tokens=self.max_tokens, **more
        )


class Start(Budgeted):
    text: Annotated[str, option("the task, or a society's news; - reads standard input", positional=True)]
    form: Annotated[Form, option("how the team is organised")] = "hierarchy"
    agents: Annotated[int | None, option("how many members, besides a manager")] = None
    hours: Annotated[int, option("how long a society lives, on its own clock")] = 8
    place: Annotated[list[str] | str, option("one of a society's places; may be repeated")] = msgspec.field(
        default_factory=list
    )


class SetOut(Budgeted):
    task: Annotated[WorldTask, option("what to do there")] = "explore"
    agents: Annotated[int, option("1 to 8")] = 4
    seed: Annotated[int, option("the world, and with it one of six terrains")] = 0
    policy: Annotated[Policy, option("who plans")] = "rule"
    iterations: Annotated[int, option("up to 100; by default 5 to explore, and otherwise 100")] = 0
    trial: Annotated[int, option("another start and goal in the same world")] = 0
    without: Annotated[Part | None, option("leave out a part of the architecture")] = None


class Named(Options):
    id: RunId


class Resume(TurnOptions):
    id: RunId


class Say(Options):
    id: RunId
    text: Annotated[str, option("what to tell the team", positional=True)]


class Interview(TurnOptions):
    id: RunId
    member: Annotated[str, option("a member's name", positional=True)]
    text: Annotated[str, option("the question", positional=True)]


def _described(run: Run) -> dict[str, Any]:
    return (
        describe_goal(run.goal) | {"run": run.id, "form": run.team.form, "members": run.members} | run.figures
    )


async def _report(run: Run, turn: Turn, emit: Emit) -> Report:
    report = await follow(turn, emit)
    hint = f"\nTo go on: mindloft team resume {run.id}" * (run.goal.state == "paused")
    return report if report.error else Report(report.data | _described(run), hint)


async def start(mind: Mind, options: Start, emit: Emit) -> Report:
    size = (
        options.agents
        if options.agents is not None
        else max(_SIZES[options.form], len(listed(options.member)) * (options.form == "society"))
    )
    places = {"places": tuple(listed(options.place))} if options.place else {}
    team = await options.team(mind, options.form, size, hours=options.hours, **places)
    if team.form == "society":
        team.check()
        emit(Notice(mind.director.estimate(team)))
    return await _report(
        *await mind.director.start(team, options.text, await options.turn_request(mind)), emit
    )


async def set_out(mind: Mind, options: SetOut, emit: Emit) -> Report:
    plan = Expedition(
        options.task, options.seed, options.policy, options.iterations, options.trial, options.without
    )
    team = await options.team(mind, "hierarchy", options.agents, world=plan)
    report = await _report(*await mind.director.start(team, "", await options.turn_request(mind)), emit)
    return msgspec.structs.replace(
        report, data=report.data and {"policy": plan.policy, "seed": plan.seed} | report.data
    )


async def list_runs(mind: Mind, options: Options, emit: Emit) -> Report:
    runs = await mind.director.teams.runs()
    lines = [
        f"{each.id}  {each.team.form:<10}{each.goal.state:<11}{shorten(each.goal.text, 60)}" for each in runs
    ]
    return Report(
        [_described(each) | {"text": each.goal.text} for each in runs],
        "\n".join(lines) or "There are no runs yet.",
    )


async def show(mind: Mind, options: Named, emit: Emit) -> Report:
    said = await mind.director.teams.messages(run := await mind.director.teams.run(options.id))
    lines = [f"{each.sender} → {each.receiver}: {each.text}" for each in said]
    return Report(
        _described(run) | {"messages": said, "progress": run.progress}, "\n".join([*lines, run.goal.outcome])
    )


async def resume(mind: Mind, options: Resume, emit: Emit) -> Report:
    run = await mind.director.teams.run(options.id)
    return await _report(run, await mind.director.resume(run, await options.turn_request(mind)), emit)


async def say(mind: Mind, options: Say, emit: Emit) -> Report:
    await mind.director.speak(await mind.director.teams.run(options.id), options.text)
    return Report({"told": options.id}, "The team will take it up at its next step.")


async def pause(mind: Mind, options: Named, emit: Emit) -> Report:
    mind.director.pause(run := await mind.director.teams.run(options.id))
    return Report(_described(run), "It pauses after the step that is under way.")


async def stop(mind: Mind, options: Named, emit: Emit) -> Report:
    await mind.director.stop(run := await mind.director.teams.run(options.id))
    return Report(_described(run), "Stopped.")


async def interview(mind: Mind, options: Interview, emit: Emit) -> Report:
    run = await mind.director.teams.run(options.id)
    return await follow(
        await mind.director.interview(run, options.member, options.text, await options.turn_request(mind)),
        emit,
    )


COMMANDS = (
    Command("team run", "give a task to a pair, a hierarchy or a society", Start, start),
    Command("team list", "list runs, newest first", Options, list_runs),
    Command("team show", "show a run's messages", Named, show),
    Command("team say", "speak to a team", Say, say),
    Command("team pause", "pause a run", Named, pause),
    Command("team resume", "go on with a paused run", Resume, resume),
    Command("team stop", "end a run", Named, stop),
    Command("team interview", "ask a member of a society a question", Interview, interview),
    Command("world run", "send a hierarchy into the voxel world", SetOut, set_out),
)
