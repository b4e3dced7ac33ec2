"""``mindloft tools``."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Notice
from mindloft.core.text import clean, plural, shorten
from mindloft.core.text_forms import below_reply
from mindloft.core.tools import Tool
from mindloft.lui.planner import lay_out
from mindloft.mind import Mind
from mindloft.specialists.added.forms import ToolForm, image_source, source_of
from mindloft.specialists.added.sources import KEY
from mindloft.specialists.builtin.web import WEB, WebOptions
from mindloft.specialists.http import checked_url
from mindloft.specialists.installing import Installed, Keys
from mindloft.specialists.toolbox import run_tool

Name = Annotated[str, option("a tool's name", positional=True)]
_LONGEST_SCRIPT = 200_000


class ForAgent(Options, kw_only=True):
    agent: Annotated[str | None, option("the agent; the first by default")] = None


class Keyed(Options, kw_only=True):
    key: Annotated[str, option("an API key, a token or USER:PASSWORD, for the keyring; - asks for it")] = ""
    key_variable: Annotated[str, option("read the key from this environment variable instead")] = ""
    secret: Annotated[
        list[str], option("SCHEME=KEY, or VARIABLE=VALUE for an MCP command; may be repeated")
    ] = field(default_factory=list)

    @property
    def keys(self) -> Keys:
        if not all("=" in each for each in self.secret):
            raise InputError("Each --secret should look like NAME=VALUE.")
        named = dict(each.split("=", 1) for each in self.secret)
        return Keys(named | ({KEY: self.key} if self.key else {}), self.key_variable)


class Import(Keyed):
    spec: Annotated[str, option("an OpenAPI file, or its address", positional=True, path="if it exists")]
    base_url: Annotated[str, option("takes the place of the file's servers")] = ""
    name: Annotated[str, option("what to call it, in place of its title")] = ""


class Add(Keyed):
    name: Name
    description: Annotated[str, option("what it does", positional=True)]
    inputs: Annotated[str, option("such as 'city, days?: integer'")] = ""
    url: Annotated[str, option("the address to call, with inputs in braces")] = ""
    method: Annotated[str, option("GET, POST, PUT, PATCH or DELETE")] = "GET"
    key_place: Annotated[str, option("bearer, basic, header:NAME or query:NAME")] = ""
    script: Annotated[str, option("a Python file to run in the sandbox instead", path="always")] = ""


class AddMcp(Keyed):
    name: Annotated[str, option("what to call the server", positional=True)]
    address: Annotated[
        str, option("its URL, its command line in quotes, or its JSON settings", positional=True)
    ]


class AddImages(Keyed):
    url: Annotated[str, option("a server with OpenAI's images API", positional=True)]
    served_as: Annotated[str, option("the model to ask it for")] = ""


class Named(Options):
    name: Annotated[str, option("what was added, or one of its tools", positional=True)]


class SetKey(Keyed):
    name: Annotated[str, option("what was added, or one of its tools", positional=True)]


class Call(ForAgent):
    name: Name
    arguments: Annotated[str | dict[str, Any], option("a JSON object", positional=True)] = "{}"
    folder: Annotated[list[str] | str, option("grant a folder for this call", path="always")] = field(
        default_factory=list
    )


class Search(Options):
    text: Annotated[str, option("a request", positional=True)]
    k: Annotated[int, Meta(ge=1), option("how many tools to list", flag="-k")] = 3


class Allow(ForAgent):
    name: Name
    off: Annotated[bool, option("go back to asking")] = False


class Folder(ForAgent):
    path: Annotated[
        str | None, option("a folder to grant; with none, they are listed", positional=True, path="always")
    ] = None
    off: Annotated[bool, option("take it back")] = False


class Web(Options):
    state: Annotated[Literal["on", "off"] | None, option("with neither, it is shown", positional=True)] = None
    engine: Annotated[
        str, option("the search address of a SearXNG instance; default goes back to DuckDuckGo")
    ] = ""


def _describe(tool: Tool) -> dict[str, object]:
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "effect": tool.rules.kind,
    }


async def list_tools(mind: Mind, options: ForAgent, emit: Emit) -> Report:
    workshop, agent = mind.workshop, await mind.agents.find(options.agent)
    grants, context = await workshop.permissions.grants(agent.id), await workshop.context(agent)
    sources = {
        one.tool_name: each.name for each in await workshop.toolbox.sources() for one in each.operations
    }
    tools = await workshop.toolbox.all()
    described = [
        _describe(each)
        | {
            "source": sources.get(each.name),
            "asks": each.rules.asks and each.name not in grants,
            "lacks": each.lacks(context) or None,
        }
        for each in tools
    ]
    return Report(described, "\n".join(f"{each.name:<28} {shorten(each.description, 80)}" for each in tools))


async def _report(mind: Mind, installed: Installed, emit: Emit) -> Report:
    names = [each.tool_name for each in installed.source.operations]
    for warning in [*installed.warnings, *await mind.workshop.prepare_search(emit)]:
        emit(Notice(warning))
    tools = [each for each in await mind.workshop.toolbox.added() if each.name in set(names)]
    return Report(
        list(map(_describe, tools)),
        "\n".join([f"{installed.source.name}: {plural(len(names), 'tool')}.", *names]),
    )


async def import_spec(mind: Mind, options: Import, emit: Emit) -> Report:
    installer = mind.workshop.installer
    return await _report(
        mind, await installer.import_openapi(options.spec, options.base_url, options.keys, options.name), emit
    )


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    if options.script and Path(options.script).stat().st_size > _LONGEST_SCRIPT:
        raise InputError(f"A script can have at most {_LONGEST_SCRIPT:,} bytes.")
    script = clean(decode(Path(options.script).read_bytes())) if options.script else ""
    form = ToolForm(
        options.name,
        options.description,
        options.inputs,
        options.url,
        options.method,
        options.key_place,
        script,
    )
    return await _report(mind, await mind.workshop.installer.install(source_of(form), options.keys), emit)


async def add_mcp(mind: Mind, options: AddMcp, emit: Emit) -> Report:
    return await _report(
        mind, await mind.workshop.installer.add_mcp(options.name, options.address, options.keys), emit
    )


async def add_images(mind: Mind, options: AddImages, emit: Emit) -> Report:
    source = image_source(options.url, options.served_as)
    return await _report(mind, await mind.workshop.installer.install(source, options.keys), emit)


async def set_key(mind: Mind, options: SetKey, emit: Emit) -> Report:
    installer = mind.workshop.installer
    if options.keys == Keys():
        raise InputError("Give --key, --key-variable or --secret.")
    installed = await installer.set_keys(await installer.find(options.name), options.keys)
    for warning in installed.warnings:
        emit(Notice(warning))
    return Report({"source": installed.source.name, "secrets": installed.source.secrets}, "Saved.")


async def remove(mind: Mind, options: Named, emit: Emit) -> Report:
    source = await mind.workshop.installer.find(options.name)
    await mind.workshop.installer.remove(source)
    return Report({"removed": [each.tool_name for each in source.operations]}, f"Removed {source.name}.")


async def call(mind: Mind, options: Call, emit: Emit) -> Report:
    """Typing the exact call is its approval."""
    try:
        arguments = json.loads(options.arguments) if isinstance(options.arguments, str) else options.arguments
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise InputError("""The arguments must be a JSON object, such as '{"path": "notes.txt"}'.""")
    tool, agent = await mind.workshop.toolbox.get(options.name), await mind.agents.find(options.agent)
    context = await mind.workshop.context(agent, folders=list(map(Path, listed(options.folder))), emit=emit)
    result = await run_tool(tool, arguments, context)
    widgets = lay_out(result, tool.name)
    data = {
        "tool": tool.name,
        "arguments": arguments,
        "result": result.text,
        "data": result.data,
        "widgets": widgets,
    }
    return Report(data, result.text + below_reply((), result.widgets))


async def search(mind: Mind, options: Search, emit: Emit) -> Report:
    for warning in await mind.workshop.prepare_search(emit):
        emit(Notice(warning))
    tools = await mind.workshop.toolbox.all()
    best = (await mind.workshop.finder.rank(options.text, tools, emit))[: options.k]
    return Report(
        {"hits": [{"name": each.name, "score": round(each.score, 3)} for each in best]},
        "\n".join(each.name for each in best),
    )


async def allow(mind: Mind, options: Allow, emit: Emit) -> Report:
    tool, agent = await mind.workshop.toolbox.get(options.name), await mind.agents.find(options.agent)
    await (mind.workshop.permissions.revoke if options.off else mind.workshop.permissions.grant)(
        agent.id, tool.name
    )
    words = f"{agent.name} {'asks before using' if options.off else 'may always use'} {tool.name}."
    return Report({"agent": agent.name, "tool": tool.name, "always": not options.off}, words)


async def folder(mind: Mind, options: Folder, emit: Emit) -> Report:
    permissions, agent = mind.workshop.permissions, await mind.agents.find(options.agent)
    if options.path:
        await (permissions.revoke_folder if options.off else permissions.grant_folder)(
            agent.id, Path(options.path)
        )
    folders = list(map(str, await permissions.folders(agent.id)))
    return Report({"agent": agent.name, "folders": folders}, "\n".join(folders) or "No folder is granted.")


async def web(mind: Mind, options: Web, emit: Emit) -> Report:
    old = mind.settings.get(WEB)
    engine = WebOptions().engine if options.engine == "default" else checked_url(options.engine or old.engine)
    await mind.settings.put(
        WEB, new := WebOptions(options.state == "on" if options.state else old.enabled, engine)
    )
    return Report(new, f"The web is {'on' if new.enabled else 'off'}. Searches go to {new.engine}.")


COMMANDS = (
    Command("tools list", "list every tool", ForAgent, list_tools),
    Command("tools call", "run a tool with these arguments", Call, call),
    Command("tools search", "list the tools that fit a request best", Search, search),
    Command("tools import", "add a tool for each operation in an OpenAPI file", Import, import_spec),
    Command("tools add", "add an HTTP call or a script", Add, add),
    Command("tools add-mcp", "add an MCP server's tools", AddMcp, add_mcp),
    Command("tools add-images", "add a server that generates pictures", AddImages, add_images),
    Command("tools key", "set the key of something that was added", SetKey, set_key),
    Command("tools remove", "remove something that was added, with all its tools", Named, remove),
    Command("tools allow", "let an agent use a tool without asking", Allow, allow),
    Command("tools folder", "grant a folder to an agent's file tools", Folder, folder),
    Command("tools web", "switch web search and page reading on or off", Web, web),
)
