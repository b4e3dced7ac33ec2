"""``mindloft workflows``."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.cli.commands.ask import TurnOptions
from mindloft.cli.commands.goals import report_goal
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.drives.workflows import Workflow
from mindloft.mind import Mind
from mindloft.workspace.request import Order

Name = Annotated[str, option("the workflow's name", positional=True)]


class Named(Options):
    name: Name


class Add(Options):
    file: Annotated[
        str, option("a workflow as `workflows show --json` prints it", positional=True, path="always")
    ]
    replace: Annotated[bool, option("replace one of the same name")] = False


class Run(TurnOptions):
    name: Name
    input: Annotated[list[str] | str, option("NAME=VALUE; may be repeated")] = msgspec.field(
        default_factory=list
    )


async def list_workflows(mind: Mind, options: Options, emit: Emit) -> Report:
    found = await mind.workspace.workflows.all()
    return Report(found, "\n".join(each.name for each in found) or "There are none yet. See: goal --learn")


async def show(mind: Mind, options: Named, emit: Emit) -> Report:
    from mindloft.workspace.plans.wording import describe_steps

    workflow = await mind.workspace.workflows.get(options.name)
    inputs = [
        f"Input {each.name}" + f", such as {each.example}" * bool(each.example) for each in workflow.inputs
    ]
    steps = [f"{number}. {each}" for number, each in enumerate(describe_steps(workflow, {}), 1)]
    return Report(workflow, "\n".join([workflow.name, *inputs, *steps]))


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    from mindloft.specialists.builtin.reading_files import read_text
    from mindloft.workspace.plans.workflow_steps import check_steps

    path = Path(options.file)
    text = await asyncio.to_thread(read_text, path)
    try:
        workflow = msgspec.json.decode(text or "", type=Workflow)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not a workflow in JSON: {error}.") from None
    check_steps(workflow, await mind.workshop.toolbox.all())
    await mind.workspace.workflows.save(workflow, workflow.name * options.replace)
    return Report(workflow, f"Added “{workflow.name}”.")


async def run(mind: Mind, options: Run, emit: Emit) -> Report:
    workflow, pairs = (
        await mind.workspace.workflows.get(options.name),
        [each.partition("=") for each in listed(options.input)],
    )
    if not all(sign for _, sign, _ in pairs):
        raise InputError("Give each input as NAME=VALUE.")
    values = {name: value for name, _, value in pairs}
    turn_request = replace(
        await options.turn_request(mind), order=Order(workflow=workflow.name, inputs=values)
    )
    return await report_goal(
        mind, await mind.stream.send(workflow.request(workflow.examples | values), turn_request), emit
    )


async def remove(mind: Mind, options: Named, emit: Emit) -> Report:
    await mind.workspace.workflows.remove(options.name)
    return Report({"removed": options.name}, "Removed.")


COMMANDS = (
    Command("workflows list", "list workflows", Options, list_workflows),
    Command("workflows show", "show one's inputs and steps", Named, show),
    Command("workflows add", "add one from a JSON file", Add, add),
    Command("workflows run", "follow one", Run, run),
    Command("workflows remove", "remove one", Named, remove),
)
