"""``mindloft agents``."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from mindloft.agents.agent import Agent
from mindloft.agents.sharing import exported
from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.calls import as_json
from mindloft.core.events import Emit, Notice
from mindloft.core.folders import writing
from mindloft.core.text import shorten
from mindloft.mind import Mind
from mindloft.studio.studio import Reach

Name = Annotated[str, option("an agent's name", positional=True)]


class Named(Options):
    name: Name


class Import(Options):
    file: Annotated[
        str, option("an exported agent, or a Character Card as JSON or PNG", positional=True, path="always")
    ]


class Export(Options):
    name: Name
    output: Annotated[str | None, option("a file to write", path="always", flag="-o")] = None


def _described(agent: Agent) -> dict[str, Any]:
    return {
        name: value for name, value in msgspec.to_builtins(agent).items() if name not in ("picture", "feeds")
    }


async def list_agents(mind: Mind, options: Options, emit: Emit) -> Report:
    agents = await mind.agents.all()
    return Report(
        list(map(_described, agents)),
        "\n".join(f"{each.name:<18} {shorten(each.persona, 80)}" for each in agents),
    )


async def import_agent(mind: Mind, options: Import, emit: Emit) -> Report:
    found = await mind.studio.read(Path(options.file))
    await mind.studio.save(found.agent, Reach(), Reach(), found.lore)
    for warning in found.warnings:
        emit(Notice(warning))
    return Report(_described(found.agent), f"Imported {found.agent.name}, with no permissions.")


async def export(mind: Mind, options: Export, emit: Emit) -> Report:
    data = exported(await mind.agents.find(options.name))
    if not options.output:
        return Report(data, as_json(data, 2))
    with writing(Path(options.output)) as file:
        print(as_json(data, 2), file=file)
    return Report({"file": options.output}, f"Written to {options.output}.")


async def duplicate(mind: Mind, options: Named, emit: Emit) -> Report:
    await mind.agents.save(copy := await mind.studio.copy(await mind.agents.find(options.name)))
    return Report(_described(copy), f"Made {copy.name}.")


async def remove(mind: Mind, options: Named, emit: Emit) -> Report:
    agent = await mind.agents.find(options.name or "?")
    heir = await mind.studio.remove(agent)
    return Report({"removed": agent.name}, f"Removed. {heir.name} takes over its chats.")


COMMANDS = (
    Command("agents list", "list the agents", Options, list_agents),
    Command(
        "agents import", "add an agent from a file, with no permissions", Import, import_agent, indexes=True
    ),
    Command("agents export", "print an agent as one file, without anything private", Export, export),
    Command("agents duplicate", "copy an agent, without its permissions", Named, duplicate),
    Command("agents remove", "remove an agent, and erase its private memories and documents", Named, remove),
)
