"""``mindloft learn``: examples, lessons and reflection."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.text import plural, shorten
from mindloft.learning.consent import MOST_MINUTES, REFLECTING, Reflecting
from mindloft.mind import Mind


class OfAgent(Options, kw_only=True):
    agent: Annotated[str | None, option("the agent that learns")] = None


class Rate(Options):
    message: Annotated[str, option("a reply's id", positional=True)]
    thumb: Annotated[Literal["up", "down"], option("up or down", positional=True)]
    correction: Annotated[str, option("what it should have said")] = ""
    route: Annotated[str, option("what the message asked for, to teach the router")] = ""


class Import(OfAgent):
    file: Annotated[
        str, option("a CSV, XLSX or JSON file of messages and replies", positional=True, path="always")
    ]


class Ids(Options):
    id: Annotated[list[str] | str, option("the examples' ids", positional=True)]


class Id(Options):
    id: Annotated[str, option("a lesson's or a reflection's id", positional=True)]


class Reflect(OfAgent):
    allow: Annotated[bool | None, option("give or take back consent, in place of reflecting now")] = None
    minutes: Annotated[int | None, option("set the daily budget, in place of reflecting now")] = None


async def rate(mind: Mind, options: Rate, emit: Emit) -> Report:
    reply = await mind.messages.get(options.message)
    question = await mind.messages.get(reply.parent_id or reply.id)
    example = await mind.school.examples.rate(
        question, reply, good=options.thumb == "up", correction=options.correction, route=options.route
    )
    return Report(example, "Kept as an example.")


async def import_examples(mind: Mind, options: Import, emit: Emit) -> Report:
    from mindloft.learning.example_files import read_examples

    agent = await mind.agents.find(options.agent)
    added = await mind.school.examples.add(
        agent.id, await asyncio.to_thread(read_examples, Path(options.file))
    )
    return Report({"added": added}, f"Added {plural(added, 'example')}.")


async def examples(mind: Mind, options: OfAgent, emit: Emit) -> Report:
    found = await mind.school.examples.of((await mind.agents.find(options.agent)).id)
    lines = [f"{each.id}  {shorten(each.asked, 40)}  →  {shorten(each.wanted, 40)}" for each in found]
    return Report(found, "\n".join(lines) or "There are no examples yet.")


async def remove(mind: Mind, options: Ids, emit: Emit) -> Report:
    await mind.school.examples.remove(listed(options.id))
    return Report({"removed": listed(options.id)}, "Removed.")


async def improve(mind: Mind, options: OfAgent, emit: Emit) -> Report:
    agent = await mind.agents.find(options.agent)
    lesson = await mind.school.tutor.improve(agent, mind.school.caller(agent, emit))
    lines = [
        f"On {lesson.held_out} held-out examples:",
        *(f"{score:>6.0%}  {name}" for name, score in lesson.scores),
    ]
    won = [lesson.diff(agent).diff, f"To adopt it: mindloft learn adopt {lesson.id}"]
    return Report(lesson, "\n".join([*lines, *(won if lesson.state == "proposed" else ["No change won."])]))


async def adopt(mind: Mind, options: Id, emit: Emit) -> Report:
    await mind.school.lessons.adopt(await mind.school.lessons.get(options.id))
    return Report({"adopted": options.id}, "Adopted.")


async def undo(mind: Mind, options: Id, emit: Emit) -> Report:
    reflections = mind.school.reflector.reflections
    if found := next((each for each in await reflections.all() if each.id == options.id), None):
        await reflections.undo(found)
    else:
        await mind.school.lessons.undo(await mind.school.lessons.get(options.id))
    return Report({"undone": options.id}, "Undone.")


async def reflect(mind: Mind, options: Reflect, emit: Emit) -> Report:
    if options.allow is None and options.minutes is None:
        agent = await mind.agents.find(options.agent)
        await mind.school.reflector.reflect(agent, mind.school.caller(agent, emit))
        return await history(mind, options, emit)
    old = mind.settings.get(REFLECTING)
    new = Reflecting(
        old.allowed if options.allow is None else options.allow,
        old.minutes if options.minutes is None else options.minutes,
    )
    if not 0 < new.minutes <= MOST_MINUTES:
        raise InputError(f"Reflection can have 1 to {MOST_MINUTES} minutes a day.")
    await mind.settings.put(REFLECTING, new)
    return Report(
        new,
        f"Agents may reflect for {plural(new.minutes, 'minute')} a day."
        if new.allowed
        else "Reflection is off.",
    )


async def history(mind: Mind, options: OfAgent, emit: Emit) -> Report:
    lessons = await mind.school.lessons.of((await mind.agents.find(options.agent)).id)
    told = await mind.school.reflector.reflections.told()
    drawn = [
        {"id": e.reflection.id, "kind": e.reflection.kind, "text": e.text, "cites": e.reflection.cites}
        for e in told
    ]
    lines = [f"{each.id}  {each.state} lesson  {shorten(each.instructions, 60)}" for each in lessons]
    lines += [f"{each['id']}  {each['kind']}  {each['text']}" for each in drawn]
    return Report(
        {"lessons": lessons, "reflections": drawn}, "\n".join(lines) or "Nothing has been learned yet."
    )


COMMANDS = (
    Command("learn rate", "give a reply a thumb, and perhaps a correction", Rate, rate),
    Command("learn import", "add examples from a file", Import, import_examples),
    Command("learn examples", "list an agent's examples", OfAgent, examples),
    Command("learn remove", "remove examples", Ids, remove),
    Command("learn improve", "try changed prompts on held-out examples", OfAgent, improve),
    Command("learn adopt", "adopt a lesson that won", Id, adopt),
    Command("learn reflect", "reflect now, or set consent and budget", Reflect, reflect, indexes=True),
    Command("learn history", "list lessons and reflections", OfAgent, history),
    Command("learn undo", "undo a lesson or a reflection", Id, undo, indexes=True),
)
