"""``mindloft suggestions``."""

from typing import Annotated

from msgspec.structs import replace

from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.events import Emit
from mindloft.mind import Mind

Agent = Annotated[str, option("the agent; the first by default")]


class Allow(Options):
    agent: Agent = ""
    no: Annotated[bool, option("take the consent back")] = False


class Look(Options):
    agent: Agent = ""


class One(Options):
    id: Annotated[str, option("the suggestion's id", positional=True)]


async def show(mind: Mind, options: Options, emit: Emit) -> Report:
    shown = await mind.initiative.suggestions.shown()
    fields = ("id", "kind", "text", "quote", "source", "action", "calls")
    lines = [f"{one.id}  {one.text}\n    “{one.quote}” ({one.source})" for one in shown]
    data = [{name: getattr(one, name) for name in fields} for one in shown]
    return Report(data, "\n".join(lines) or "There are no suggestions.")


async def allow(mind: Mind, options: Allow, emit: Emit) -> Report:
    await mind.agents.save(agent := replace(await mind.agents.find(options.agent), notices=not options.no))
    words = "may look at what is new, and leave suggestions" if agent.notices else "leaves no suggestions"
    return Report({"agent": agent.name, "allowed": agent.notices}, f"{agent.name} {words}.")


async def look(mind: Mind, options: Look, emit: Emit) -> Report:
    await mind.initiative.look_now(await mind.agents.find(options.agent), emit)
    return await show(mind, options, emit)


async def accept(mind: Mind, options: One, emit: Emit) -> Report:
    result = await mind.initiative.accept(await mind.initiative.suggestions.find(options.id))
    return Report({"result": result.text, "undo": result.undo}, result.text)


async def dismiss(mind: Mind, options: One, emit: Emit) -> Report:
    await mind.initiative.dismiss(await mind.initiative.suggestions.find(options.id))
    return Report({"dismissed": options.id}, "Dismissed. Nothing much like it will be suggested.")


COMMANDS = (
    Command("suggestions list", "print the open suggestions", Options, show),
    Command("suggestions allow", "let an agent look at what is new", Allow, allow),
    Command("suggestions look", "have it look now", Look, look),
    Command("suggestions accept", "carry one out", One, accept),
    Command("suggestions dismiss", "say that one is not useful", One, dismiss),
)
