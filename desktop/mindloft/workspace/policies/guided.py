"""The policy for small models: a fixed opening of examples, the transcript, and a grammar."""

import time
from collections.abc import Sequence

from mindloft.core.calls import Invocation, Schema
from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Notice, Progress, Step
from mindloft.core.language import NAMES
from mindloft.core.text import shorten
from mindloft.core.thought import Section, Segment, Thought
from mindloft.core.tools import Tool
from mindloft.foundation import notation
from mindloft.foundation.engine import Engine, Request, Shape
from mindloft.foundation.options import Task
from mindloft.foundation.residents import Lease
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.words import content_words
from mindloft.workspace.answers.research import LOOK_UP, Findings
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.policies.choosing import CANNOT, NO_ARGUMENTS, Choices, taking
from mindloft.workspace.policies.meaning import with_its_ending, without_stand_ins
from mindloft.workspace.policies.narrowing import CALCULATOR, allowed
from mindloft.workspace.policies.opening import is_example, opening
from mindloft.workspace.policies.plain import Plain
from mindloft.workspace.policies.transcript import REPLY, THEN, Transcript
from mindloft.workspace.policies.undoing import UNDO
from mindloft.workspace.working_memory.layout import drive_segments
from mindloft.workspace.working_memory.state import CALENDARS, Note

_OWN_FUNCTIONS = {UNDO: NO_ARGUMENTS, THEN: NO_ARGUMENTS, REPLY: NO_ARGUMENTS, CANNOT: taking("what")}
_CALL_TOKENS, _LEAST_ROOM = 1024, 200
_LONGEST_FACT = 200
_WORKING_ON_RESULTS = ("calculator", "convert_units", "days_between", "write_file", "append_file")


async def read_opening(assignment: Assignment, tools: Sequence[Tool]) -> None:
    """Make the opening's snapshot ahead of the first request, which would otherwise wait for it."""
    functions = {tool.name: tool.parameters for tool in tools} | {LOOK_UP: taking("question")}
    engine = assignment.engine
    if isinstance(engine, Lease) and (fixed := await _opening_that_fits(functions | _OWN_FUNCTIONS, engine)):
        await engine.prime_once(fixed)


async def _opening_that_fits(functions: notation.Functions, engine: Engine, after: Thought = ()) -> Thought:
    """Empty if even the shortest leaves no room for calls."""
    for examples in (None, 4, 1):
        fixed = opening(functions, examples)
        if await engine.measure((*fixed, *after), False) < engine.context - _LEAST_ROOM:
            return fixed
    return ()


class Guided:
    def __init__(self, choices: Choices, notes: Sequence[Note], scheduler: Scheduler) -> None:
        self._choices = choices
        self._situation = situation = choices.situation
        self._notes = notes
        self._scheduler = scheduler
        self._functions = {name: tool.parameters for name, tool in choices.tools.items()} | _OWN_FUNCTIONS
        self._transcript = Transcript(self._functions)
        self._transcript.add_past(situation.recent)
        before, after = [*self._more_functions(), *self._drives()], [note.segment for note in notes]
        after += self._own_language()
        self._transcript.add_message(situation.text, situation.turn.question.id, before, after)
        self._seen = 0
        """How many of the turn's results the transcript holds."""
        self._goes_on = False

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        choices, situation = self._choices, self._situation
        if taken and not self._should_go_on(taken):
            return ()
        for action in taken[self._seen :]:
            self._transcript.add_result(action.call, situation.asked, situation.turn.reply.id)
        self._seen = len(taken)
        calls = await self._choose(taken)
        sound = [call for call in calls if not choices.guesses_figures(call, taken)]
        if sound != calls and not taken:  # It has to look the figure up first.
            sound = [*await self._choose(taken, without=CALCULATOR), Invocation(THEN, {})]
        calls = sound if taken else await without_stand_ins(sound, choices, self._scheduler)
        calls = [await with_its_ending(call, situation, self._scheduler) for call in calls]
        self._goes_on = any(call.tool == THEN for call in calls)
        lines = (notation.write(call, self._functions[call.tool]) for call in calls)
        self._transcript.add_calls("\n".join(lines), situation.turn.reply.id)
        wanted = [self._uncopied(call) for call in calls if call.tool not in (THEN, REPLY)]
        if not wanted:
            return await Plain(choices.reporter).next_calls(taken)
        return await choices.intents(wanted, taken, " ".join(note.segment.text for note in self._notes))

    async def rehearse(self) -> list[Invocation]:
        """The calls that the turn would start with. None is made."""
        return [call for call in await self._choose([]) if call.tool not in (THEN, REPLY)]

    async def conclude(self, taken: Sequence[Action]) -> None:
        await self._choices.reporter.report(taken, self._choices.unmet)

    def _should_go_on(self, taken: Sequence[Action]) -> bool:
        """Given a table's loose rows, or its own sum's result, a small model adds up whatever it sees."""
        choices, last = self._choices, taken[-1]
        found = (action.result.data for action in taken)
        if choices.must_stop(taken) or any(
            isinstance(data, Findings) and data.has_loose_rows for data in found
        ):
            return False
        has_its_sum = last.call.tool == CALCULATOR and last.succeeded and last.round > 1
        return (self._goes_on and not has_its_sum) or choices.seems_unfinished(taken)

    async def _choose(self, taken: Sequence[Action], without: str = "") -> list[Invocation]:
        turn, started = self._situation.turn, time.perf_counter()
        turn.emit(Progress("Choosing a tool"))

        async def write(assignment: Assignment) -> str:
            turn.credit(assignment.model)
            entries = self._transcript.entries
            if not (fixed := await _opening_that_fits(self._functions, assignment.engine, entries)):
                raise ModelUnavailableError("the message is too long to be read together with the tools.")
            request = Request(
                (*fixed, *entries), _CALL_TOKENS, shape=self._shape(taken, without), primer=len(fixed)
            )
            return (await assignment.generate(request)).text.strip()

        try:
            written = await self._scheduler.run(Task.ACT, self._situation.caller, write)
            calls = notation.parse(written, self._functions)
        except (ModelUnavailableError, notation.NotationError) as error:
            turn.emit(Notice(f"No tool could be chosen: {error}"))
            return []
        if (blind := self._first_blind(calls)) is not None:
            calls = [*calls[:blind], Invocation(THEN, {})]
        names = ", ".join(call.tool for call in calls if call.tool != REPLY)
        turn.emit(Step("chose", names or "no tool", time.perf_counter() - started))
        return calls

    def _uncopied(self, call: Invocation) -> Invocation:
        """It may give an example's reason for declining, about something that the user never mentioned."""
        what = str(call.arguments.get("what", ""))
        unrelated = not content_words(what) & content_words(self._situation.asked)
        if call.tool == CANNOT and unrelated and is_example(notation.write(call, self._functions[CANNOT])):
            return Invocation(CANNOT, {"what": "do that"})
        return call

    def _first_blind(self, calls: Sequence[Invocation]) -> int | None:
        """A sum or a text that is written before what it needs has been read can only be a guess."""
        tools, has_read = self._choices.tools, False
        for position, call in enumerate(calls):
            handed_on = notation.RESULT in call.arguments.values()
            if has_read and call.tool in _WORKING_ON_RESULTS and not handed_on:
                return position
            has_read = has_read or (call.tool in tools and tools[call.tool].rules.outside)
        return None

    def _shape(self, taken: Sequence[Action], without: str) -> Shape:
        names = allowed(self._choices, self._notes, taken) - {without}
        functions = {name: schema for name, schema in self._functions.items() if name in names - {REPLY}}
        if "correct_memory" in functions and (facts := self._facts_in_view()):
            # Left free, a small model swaps the old fact and the new.
            schema = functions["correct_memory"]
            old = {"type": "string", "enum": facts}
            functions["correct_memory"] = schema | {"properties": schema["properties"] | {"old": old}}
        if "add_event" in functions and not any(note.group == CALENDARS for note in self._notes):
            schema = functions["add_event"]  # Left free, it names a calendar that nobody spoke of.
            others = {name: own for name, own in schema["properties"].items() if name != "calendar"}
            functions["add_event"] = schema | {"properties": others}
        return Shape(words=(f"{REPLY}()",) if REPLY in names else (), functions=functions)

    def _facts_in_view(self) -> list[str]:
        """Those that were recalled for this message, or kept in the last turns."""
        situation = self._situation
        facts = [hit.memory.text for hit in situation.recalled if hit.memory.kind != "episode"]
        for call in (call for message in situation.recent for call in message.calls):
            if call.tool in ("remember", "correct_memory"):
                facts.append(str(call.arguments.get("fact") or call.arguments.get("new")))
        return [fact for fact in dict.fromkeys(facts) if len(fact) <= _LONGEST_FACT]

    def _more_functions(self) -> list[Segment]:
        def line(name: str, schema: Schema, description: str) -> str:
            return f"(Another function: {notation.signature(name, schema)}  # {shorten(description, 140)})\n"

        others = self._choices.offer.others
        lines = "".join(line(tool.name, tool.parameters, tool.description) for tool in others)
        return [Segment(Section.TOOLS, lines, "tools:")] if lines else []

    def _own_language(self) -> list[Segment]:
        """After English examples, it would translate a fact that the user wants kept."""
        situation = self._situation
        if situation.language == "en" or situation.reading.label != "remember":
            return []
        return [
            Segment(Section.TASK, f"\n(Write the fact in {NAMES[situation.language]}.)", "prompt:language")
        ]

    def _drives(self) -> list[Segment]:
        cares = drive_segments(self._situation.agent)
        return [Segment(part.section, f"({part.text.strip()})\n", part.source) for part in cares]
