"""``mindloft models``."""

import re
from typing import Annotated, Literal

from mindloft.cli.command import Command, Options, Report, option
from mindloft.cli.commands.ask import Tuning
from mindloft.core.errors import InputError, ModelError
from mindloft.core.events import Emit, Notice
from mindloft.core.text import format_size
from mindloft.foundation.abilities import MEANINGS
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.hub.places import parse_address
from mindloft.foundation.library import ServerForm
from mindloft.foundation.options import REPLY_OPTIONS, Task
from mindloft.foundation.pool import FALLBACK, Pool
from mindloft.foundation.specs import LocalModel, ModelSpec
from mindloft.mind import Mind

_HOST_AND_PORT = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\]|[\w.-]+(?=:\d+/v1)):\d+(/.*)?")


class Named(Options):
    name: Annotated[str, option("a model's id, or a GGUF path", positional=True, path="if it exists")]


class Use(Named):
    task: Annotated[
        Literal["reply", "code", "act", "choose", "summarise", "fallback"], option("what to use it for")
    ] = "reply"


class ToolUse(Named):
    level: Annotated[
        Literal["auto", "guided", "native", "capable"], option("how it is to use tools", positional=True)
    ]


class Consent(Named):
    agent: Annotated[str | None, option("the agent; the default one without it")] = None


class Add(Options):
    source: Annotated[
        str,
        option(
            "a catalogue id, GGUF file, hub repository, found model or server URL",
            positional=True,
            path="if it exists",
        ),
    ]
    served_as: Annotated[str, option("which of a server's models")] = ""
    key: Annotated[str, option("- asks for the server's key, or reads it from standard input")] = ""
    key_variable: Annotated[
        str, option("read the server's key from this environment variable at each use")
    ] = ""
    context: Annotated[int, option("the server's context size, if it does not say")] = 0
    remote: Annotated[bool, option("this local address leads to another computer")] = False
    vision: Annotated[bool, option("the server's model takes pictures")] = False


def _describe(pool: Pool, model: ModelSpec) -> dict[str, object]:
    speed = pool.speed(model)
    listing = find_listing(model.id)
    common = {
        "id": model.id,
        "name": model.name,
        "installed": model.installed,
        "active": model == pool.chat_model,
        "remote": model.remote,
        "tasks": [role for role in (*Task, FALLBACK) if pool.assigned(role) == model],
        "speed": {"read": speed[0], "write": speed[1]} if speed else None,
        "tools": pool.abilities.of(model),
        "tools_setting": pool.abilities.chosen(model) or "auto",
    }
    if isinstance(model, LocalModel):
        facts = {"path": model.file, "size": model.size, "licence": listing.licence if listing else None}
        return common | {"origin": model.origin, **facts, "fits": model.fits(pool.budget)}
    return common | {"origin": "server", "url": model.url, "served_as": model.served_as}


def _line(pool: Pool, model: ModelSpec) -> str:
    if isinstance(model, LocalModel):
        state = (
            "installed"
            if model.installed
            else "not downloaded"
            if model.origin == "catalogue"
            else "file missing"
        )
        detail = f"{format_size(model.size):>7}  {state}" + (
            "" if model.fits(pool.budget) else ", too large to run here"
        )
    else:
        detail = f"{'':>7}  {model.place}"
    return f"{'*' if model == pool.chat_model else ' '} {model.id:<24} {detail}"


async def list_models(mind: Mind, options: Options, emit: Emit) -> Report:
    pool = mind.pool
    lines = [_line(pool, model) for model in pool.models()]
    data = [_describe(pool, model) for model in pool.models()]
    for found in await mind.library.find_elsewhere():
        if isinstance(found, LocalModel):
            where = f"{format_size(found.size):>7}  found in {found.origin}"
        else:
            where = f"{'':>7}  served at {found.host}"
        lines.append(f"  {found.name:<24} {where}; add it to use it")
        data.append(_describe(pool, found) | {"id": found.name, "installed": False, "found": True})
    return Report(data, "\n".join(lines))


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    model: ModelSpec
    source = options.source
    if ("://" in source and not parse_address(source)) or _HOST_AND_PORT.fullmatch(source):
        form = ServerForm(
            source,
            options.served_as,
            options.key,
            options.key_variable,
            options.context,
            options.remote,
            options.vision,
        )
        model, warning = await mind.library.add_server(form)
        if warning:
            emit(Notice(warning))
        try:
            await mind.foundation.prober.probe(model, emit)
        except ModelError as error:
            retry = f"To test it later: mindloft models probe {model.id}"
            emit(Notice(f"Its use of tools could not be tested. {error} {retry}"))
    else:
        model = await mind.library.add(source, emit)
    use = (
        "It is the chat model."
        if model == mind.pool.chat_model
        else f"To chat with it: mindloft models use {model.id}"
    )
    return Report(_describe(mind.pool, model), f"Added {model.name}. {use}")


async def use(mind: Mind, options: Use, emit: Emit) -> Report:
    if options.name == "automatic":
        await mind.pool.assign(options.task, None)
        return Report(
            {"task": options.task, "id": None}, f"The {options.task} model is now chosen automatically."
        )
    found = next((each for each in await mind.library.find_elsewhere() if each.name == options.name), None)
    model = found or await mind.pool.resolve(options.name)
    if model not in mind.pool.models():
        model = await mind.library.add_found(model)
    elif not model.installed and find_listing(model.id):
        await mind.library.add(model.id, emit)
    await mind.pool.assign(options.task, model)
    return Report(_describe(mind.pool, model), f"{model.name} is now the {options.task} model.")


async def remove(mind: Mind, options: Named, emit: Emit) -> Report:
    model = await mind.pool.resolve(options.name)
    if model not in mind.pool.models():
        raise InputError(f"{model.name} is not in the pool.")
    await mind.library.remove(model)
    left = " Its file was left where it is." if isinstance(model, LocalModel) and model.installed else ""
    return Report({"removed": model.id}, f"Removed {model.name}.{left}")


async def measure(mind: Mind, options: Named, emit: Emit) -> Report:
    model = await mind.pool.resolve(options.name)
    read, write = await mind.measure(model, emit)
    return Report(
        _describe(mind.pool, model), f"{model.name} reads {read:g} and writes {write:g} tokens a second."
    )


async def probe(mind: Mind, options: Named, emit: Emit) -> Report:
    model = await mind.pool.resolve(options.name)
    found = await mind.foundation.prober.probe(model, emit)
    text = f"{model.name} is “{found}”. {MEANINGS[found]}"
    if (chosen := mind.pool.abilities.chosen(model)) not in (None, found):
        text += f" Your choice, “{chosen}”, still holds. To undo it: mindloft models tools {model.id} auto"
    return Report(_describe(mind.pool, model) | {"probed": found}, text)


async def set_tool_use(mind: Mind, options: ToolUse, emit: Emit) -> Report:
    model = await mind.pool.resolve(options.name)
    if model not in mind.pool.models():
        raise InputError(f"{model.name} is not in the pool. Add it first.")
    await mind.pool.abilities.choose(model, None if options.level == "auto" else options.level)
    lead = mind.pool.abilities.of(model)
    return Report(_describe(mind.pool, model), f"{model.name} is now “{lead}”. {MEANINGS[lead]}")


async def set_options(mind: Mind, options: Tuning, emit: Emit) -> Report:
    changed = options.over(mind.settings.get(REPLY_OPTIONS))
    await mind.settings.put(REPLY_OPTIONS, changed)
    return Report(
        changed, "\n".join(f"{name}: {getattr(changed, name)}" for name in changed.__struct_fields__)
    )


async def _consent(mind: Mind, options: Consent, allowed: bool) -> Report:
    agent, model = await mind.agents.find(options.agent), await mind.pool.resolve(options.name)
    await mind.pool.set_consent(agent.id, model, allowed)
    text = f"{agent.name} may {'now' if allowed else 'no longer'} send chats to {model.name}."
    return Report({"agent": agent.name, "model": model.id, "allowed": allowed}, text)


COMMANDS = (
    Command(
        "models list", "list the catalogue, your models, and those that other apps hold", Options, list_models
    ),
    Command("models add", "download or add a model", Add, add),
    Command("models use", "choose the chat model, or the model for a task ('automatic' undoes it)", Use, use),
    Command(
        "models remove", "remove a model; only files that Mindloft downloaded are deleted", Named, remove
    ),
    Command("models measure", "measure a model's speed on this computer", Named, measure),
    Command("models probe", "test how well a model uses tools", Named, probe),
    Command("models tools", "choose how a model uses tools ('auto' undoes it)", ToolUse, set_tool_use),
    Command("models set", "show or change how replies are written", Tuning, set_options),
    Command("models allow", "let an agent use a remote model", Consent, lambda m, o, _: _consent(m, o, True)),
    Command("models deny", "take that consent back", Consent, lambda m, o, _: _consent(m, o, False)),
)
