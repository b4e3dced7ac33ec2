"""The scheduler: the model and prompt for each kind of task, with fall-backs."""

import math
import os
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec.structs import replace

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import CallStarted, Emit, Event, Notice, Output, Progress, Prompted, Step, ignore
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.foundation import catalogue
from mindloft.foundation.adapters import Adapters
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.engine import Completion, Engine, Request, Shape
from mindloft.foundation.llama.rehearsed import is_repeatable
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.residents import Lease, Residents
from mindloft.foundation.specs import ModelSpec, ServerModel
from mindloft.store.secrets import KeyringError, Secrets

T = TypeVar("T")

_CHOICE_TOKENS = 24
_YES_OR_NO = ("yes", "no")
_SUREST = 12.0
"""Log-odds."""
DOWNLOADED = "downloaded"
"""The name of the step that reports a download."""


@dataclass(frozen=True)
class Question:
    """A choice among words.

    Small models pick far better by word than by letter, and better still with examples.
    """

    text: str
    options: Sequence[str]
    examples: Sequence[tuple[str, str]] = ()


class RehearsalOverError(Exception):
    """All has been done for a draft that can be done before it is sent."""


@dataclass(frozen=True)
class Rehearsal:
    """A turn's first steps, taken for a message that is still being typed. Only its own local model serves.

    While the draft grows, the first prompt is read. At a pause, what a grammar holds is written too.
    """

    state: Literal["growing", "paused"]
    is_sent: Callable[[], bool]


@dataclass(frozen=True)
class Caller:
    """On whose behalf a model is used, and who hears about it."""

    agent_id: str
    options: ReplyOptions
    emit: Emit
    model: ModelSpec | None = None
    """Chosen for this one turn, in place of the chat model."""
    private: bool = False
    """Incognito: nothing of this may be written to disk."""
    adapter: str | None = None
    """The file of one to reply with, in place of the agent's own. Empty for none at all."""
    rehearsal: Rehearsal | None = None


@dataclass(frozen=True)
class Assignment:
    """A model that is ready for a task."""

    task: Task
    model: ModelSpec
    engine: Engine
    _caller: Caller
    _pool: Pool
    _adapter: str = ""

    @property
    def embedded(self) -> bool:
        """Whether llama.cpp runs it for us, so that it can read ahead, give odds and be constrained."""
        return isinstance(self.engine, Lease)

    @property
    def capable(self) -> bool:
        """Whether it needs none of the narrowing that keeps a small model on course."""
        return self._pool.abilities.of(self.model) == "capable"

    async def generate(self, request: Request, show: Emit | None = None) -> Completion:
        """``show`` gets every event of a call that the user sees. Any other call is only traced."""
        caller = self._caller
        self._pool.require_consent(caller.agent_id, self.model)

        def trace_only(event: Event) -> None:
            if isinstance(event, Prompted | Output | Progress):
                caller.emit(event)

        started = CallStarted(self.task, self.model.name, self.model.remote)
        if caller.rehearsal:
            return await self._rehearse(request, caller.rehearsal)
        request = replace(
            request, cache_key="" if caller.private else request.cache_key, adapter=self._adapter
        )
        if request.primer and isinstance(self.engine, Lease) and not await self.engine.has_rehearsed(request):
            await self.engine.prime(
                request.thought[: request.primer], lambda: caller.emit(started), trace_only
            )
        caller.emit(replace(started, thought=request.thought))
        return await self.engine.generate(request, show or trace_only)

    async def _rehearse(self, request: Request, rehearsal: Rehearsal) -> Completion:
        """Raises RehearsalOverError, unless the model's answer can be had now."""
        engine, request = self.engine, replace(request, draft=rehearsal.state, cache_key="")
        if rehearsal.is_sent() or not request.primer or not isinstance(engine, Lease):
            raise RehearsalOverError
        if not await engine.has_rehearsed(request):
            await engine.prime(request.thought[: request.primer], lambda: None, ignore)
        if rehearsal.is_sent():
            raise RehearsalOverError
        if rehearsal.state == "paused" and is_repeatable(request):
            return await engine.generate(request, ignore)
        await engine.generate(replace(request, max_tokens=0, shape=None, options=()), ignore)
        raise RehearsalOverError

    def carrying_on(self, request: Request, start: str, source: str = "") -> Request:
        """A local model goes on from ``start``. A server cannot be made to, and is asked to."""
        if not start:
            return request
        opener = (Segment(Section.DIALOG, start, source),)
        if self.embedded:
            return replace(request, opener=opener)
        go_on = Entry.of("user", Section.TASK, self.engine.profile.prompt("carry_on"), "prompt:carry_on")
        return replace(request, thought=(*request.thought, Entry("assistant", opener), go_on))

    async def pick(self, request: Request, options: Sequence[str]) -> str:
        """The option with which its answer starts. A server that names none is asked once more.

        After that it has failed, so that another model may stand in, and no answer is taken for a "no".
        """
        for _ in range(2):
            said = (await self.generate(request)).text
            named = [option for option in options if re.match(rf"(?i)\W*{re.escape(option)}(?!\w)", said)]
            if named:
                return max(named, key=len)
            rule = f"{self.engine.profile.prompt('choose')} {', '.join(options)}."
            again = (
                Entry.of("assistant", Section.TASK, said),
                Entry.of("user", Section.TASK, rule, "prompt:choose"),
            )
            request = replace(request, thought=(*request.thought, *again))
        raise ModelUnavailableError(f"{self.model.name} gave no clear answer when it was asked to choose.")

    async def complete(self, opening: Thought, text: str, shape: Shape, tokens: int) -> str:
        """Answer ``text`` after a fixed opening, which a local model reads only once."""
        thought = (*opening, Entry.of("user", Section.TASK, text, "message:"))
        return (await self.generate(Request(thought, tokens, shape=shape, primer=len(opening)))).text.strip()


class Scheduler:
    def __init__(
        self, pool: Pool, residents: Residents, downloads: Downloads, secrets: Secrets, adapters: Adapters
    ) -> None:
        self._pool = pool
        self._residents = residents
        self._downloads = downloads
        self._secrets = secrets
        self._adapters = adapters

    async def run(self, task: Task, caller: Caller, work: Callable[[Assignment], Awaitable[T]]) -> T:
        """Do ``work`` with the first model that is allowed and available. A fall-back is announced."""
        candidates = self._pool.candidates(task, caller.model)
        if caller.rehearsal and candidates[0] != caller.model:
            raise RehearsalOverError
        allowed = [model for model in candidates if self._pool.is_allowed(caller.agent_id, model)]
        if not allowed:
            self._pool.require_consent(caller.agent_id, candidates[0])
        failure: ModelUnavailableError | None = None
        for model in allowed[:1] if caller.rehearsal else allowed:
            try:
                engine = await self.prepare(model, caller)
                if failure:
                    caller.emit(Notice(f"{failure} {model.name} ({model.place}) stood in."))
                adapter = await self.adapter_for(model, caller) if task is Task.REPLY else ""
                return await work(Assignment(task, model, engine, caller, self._pool, adapter))
            except ModelUnavailableError as error:
                failure = failure or error
        assert failure
        raise failure

    async def adapter_for(self, model: ModelSpec, caller: Caller) -> str:
        """Only replies get one. Side prompts were made for the model as it came."""
        return (
            await self._adapters.worn(caller.agent_id, model.id) if caller.adapter is None else caller.adapter
        )

    async def choose(self, caller: Caller, question: Question, text: str) -> str:
        """Have a model pick an option for ``text`` in a short side prompt.

        A local model cannot name anything else, and where the options start differently, one pass decides.
        """

        async def ask(assignment: Assignment) -> str:
            rule = (
                f"{question.text} {assignment.engine.profile.prompt('choose')} {', '.join(question.options)}."
            )
            thought = [Entry.of("system", Section.INSTRUCTIONS, rule, "prompt:choose")]
            for given, answer in question.examples:
                thought.append(Entry.of("user", Section.TASK, given, "prompt:choose"))
                thought.append(Entry.of("assistant", Section.TASK, answer, "prompt:choose"))
            thought.append(Entry.of("user", Section.TASK, text, "message:"))
            request = Request(tuple(thought), _CHOICE_TOKENS, shape=Shape(words=tuple(question.options)))
            return await assignment.pick(request, question.options)

        return await self.run(Task.CHOOSE, caller, ask)

    async def weigh(self, caller: Caller, opening: Thought, question: str) -> float:
        """The log-odds that the answer is yes. A server gives only its answer, which counts as sure."""

        async def ask(assignment: Assignment) -> float:
            thought = (*opening, Entry.of("user", Section.TASK, question, "message:"))
            if not assignment.embedded:
                said = await assignment.pick(Request(thought, _CHOICE_TOKENS), _YES_OR_NO)
                return _SUREST if said == "yes" else -_SUREST
            weighed = await assignment.generate(Request(thought, 1, options=_YES_OR_NO, primer=len(opening)))
            yes, no = (math.log(odds + math.exp(-_SUREST)) for odds in weighed.odds)
            return yes - no

        return await self.run(Task.CHOOSE, caller, ask)

    async def write(
        self, caller: Caller, text: str, tokens: int, pattern: str = "", task: Task = Task.SUMMARISE
    ) -> str:
        """Have a model answer a short side prompt. A local one is held to ``pattern``."""

        async def ask(assignment: Assignment) -> str:
            thought = (Entry.of("user", Section.TASK, text, "message:"),)
            request = Request(thought, tokens, shape=Shape(pattern=pattern) if pattern else None)
            return (await assignment.generate(request)).text.strip()

        return await self.run(task, caller, ask)

    async def prepare(self, model: ModelSpec, caller: Caller) -> Engine:
        """Download and load a local model, or fetch a server's key."""
        context = model.context(caller.options.context, self._pool.budget)
        if isinstance(model, ServerModel):
            from mindloft.foundation.remote.engine import ServerEngine

            return ServerEngine(model, context, await self._key(model), self._pool.abilities)
        if not model.installed and (listing := catalogue.find_listing(model.id)):
            started = time.perf_counter()
            await self._downloads.fetch(model.name, listing.sources, model.path, caller.emit)
            caller.emit(Step(DOWNLOADED, model.name, time.perf_counter() - started))
        return await Lease(self._residents, model, context, caller.emit).load()

    async def _key(self, model: ServerModel) -> str | None:
        if model.key_variable:
            return os.environ.get(model.key_variable, "").strip() or None
        try:
            return await self._secrets.get(model.secret) if model.secret else None
        except KeyringError as error:
            raise ModelUnavailableError(f"The key for {model.name} cannot be read. {error}") from None
