"""Finding out how well a model uses tools, with at most three short requests.

The text is all our own, so a remote model needs no consent. No tool is run.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from mindloft.core.calls import Invocation, ToolSpec
from mindloft.core.errors import InputError, ModelUnavailableError, ToolsRefusedError
from mindloft.core.events import Emit, Progress, ignore
from mindloft.core.text import format_wait
from mindloft.core.thought import Entry, Section, Thought
from mindloft.foundation.abilities import Lead
from mindloft.foundation.calling import Proposal, called_entry, check_calls, propose, raw_calls, result_entry
from mindloft.foundation.engine import Engine, Request
from mindloft.foundation.idle import Idle
from mindloft.foundation.network import is_forbidden
from mindloft.foundation.options import REPLY_OPTIONS, Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.profiles import named_profile
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.foundation.specs import ModelSpec, ServerModel
from mindloft.store.settings import Settings

SERVER_WAIT_S = 120.0
"""For all the requests together. A server may first have to load its model."""
_SERVER_TOKENS = 1024
"""Room for a model that always thinks first."""
_LOCAL_TOKENS = 80

INSTRUCTIONS = "You are a travel assistant. Call a tool when you need one, and otherwise answer in words."
_TOOLS = (
    ToolSpec(
        "find_hotels",
        "List the hotels in a city.",
        {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    ),
    ToolSpec(
        "get_forecast",
        "Get the weather forecast for a city, for a number of days.",
        {
            "type": "object",
            "properties": {"city": {"type": "string"}, "days": {"type": "integer"}},
            "required": ["city", "days"],
        },
    ),
)
_SCHEMAS = {tool.name: tool.parameters for tool in _TOOLS}
_FIRST_CALL = Invocation("get_forecast", {"city": "Lisbon", "days": 3})
_ASKED = (
    Entry.of("system", Section.INSTRUCTIONS, INSTRUCTIONS),
    Entry.of("user", Section.TASK, "What will the weather be in Lisbon over the next 3 days?"),
)
_ANSWERED = (
    *_ASKED,
    called_entry([_FIRST_CALL]),
    result_entry("Sunny, 21 °C."),
    Entry.of("assistant", Section.TASK, "It will be sunny, at about 21 °C."),
)
_TRIALS = (
    (_ASKED, _FIRST_CALL),
    (
        (*_ANSWERED, Entry.of("user", Section.TASK, "and in Oslo?")),
        Invocation("get_forecast", {"city": "Oslo", "days": 3}),
    ),
    ((*_ANSWERED, Entry.of("user", Section.TASK, "Thanks, I do love a bit of sun!")), None),
)
"""Each Thought, and the one call that is right for it."""


class Prober:
    def __init__(self, pool: Pool, scheduler: Scheduler, settings: Settings) -> None:
        self._pool = pool
        self._scheduler = scheduler
        self._settings = settings
        self._under_way: list[ModelSpec] = []

    async def probe(self, model: ModelSpec, emit: Emit) -> Lead:
        """Try a model, and store what was found. If it cannot be tried, raise and store nothing."""
        if model not in self._pool.models():
            raise InputError(f"{model.name} is not in the pool. Add it first.")
        if named_profile(model.name).guided:
            return "guided"
        if not model.installed:
            raise InputError(f"{model.name} is not on this computer. Add it first.")
        self._under_way.append(model)
        try:
            lead = await self._try(model, Caller("", self._settings.get(REPLY_OPTIONS), emit))
        finally:
            self._under_way.remove(model)
        if model in self._pool.models():  # It may have been removed meanwhile.
            await self._pool.abilities.record(model, lead)
        return lead

    def probe_later(self, idle: Idle) -> None:
        """Try the chat model at idle, if nothing is known of it. Nothing is downloaded."""

        async def probe_if_due() -> None:
            if self._is_due(self._pool.chat_model):
                await self.probe(self._pool.chat_model, ignore)

        if self._is_due(self._pool.chat_model):
            idle.add("", "probe", probe_if_due)

    async def _try(self, model: ModelSpec, caller: Caller) -> Lead:
        await self._pool.abilities.keep_quirks(model, set())
        engine = await self._scheduler.prepare(model, caller)
        caller.emit(Progress(f"Testing how {model.name} uses tools"))
        if isinstance(model, ServerModel):
            return await _try_server(model, engine)
        if engine.profile.guided:
            return "guided"
        return await try_local(Assignment(Task.ACT, model, engine, caller, self._pool))

    def _is_due(self, model: ModelSpec) -> bool:
        if (
            self._pool.abilities.chosen(model)
            or self._pool.abilities.known(model)
            or model in self._under_way
        ):
            return False
        return model in self._pool.models() and model.installed and not (model.remote and is_forbidden())


async def try_local(assignment: Assignment) -> Lead:
    """A model that we run is asked as it would be in a turn, under the grammar."""
    ask = partial(propose, assignment, specs=_TOOLS, most_tokens=_LOCAL_TOKENS)
    return "capable" if await _passes(ask) else "guided"


async def _try_server(model: ServerModel, engine: Engine) -> Lead:
    async def ask(thought: Thought) -> Proposal:
        words = await engine.generate(Request(thought, _SERVER_TOKENS, tools=_TOOLS), ignore)
        calls, problem = check_calls(raw_calls(words, _SCHEMAS), _SCHEMAS)
        return Proposal(calls, problem=problem)

    try:
        async with asyncio.timeout(SERVER_WAIT_S):
            return "capable" if await _passes(ask) else "native"
    except ToolsRefusedError:
        return "guided"
    except TimeoutError:
        raise ModelUnavailableError(
            f"The server at {model.host} did not finish in {format_wait(SERVER_WAIT_S)}. Try again."
        ) from None


async def _passes(ask: Callable[[Thought], Awaitable[Proposal]]) -> bool:
    for thought, wanted in _TRIALS:
        if not _is_right(await ask(thought), wanted):
            return False
    return True


def _is_right(proposal: Proposal, wanted: Invocation | None) -> bool:
    if proposal.problem:
        return False
    if wanted is None:
        return not proposal.calls
    if [call.tool for call in proposal.calls] != [wanted.tool]:
        return False
    given = proposal.calls[0].arguments
    names_city = wanted.arguments["city"].casefold() in given["city"].casefold()  # "Oslo, Norway" will do.
    return names_city and given["days"] == wanted.arguments["days"]
