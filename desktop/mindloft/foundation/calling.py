"""Having a model call tools. No call leaves here unless it fits its tool's own schema.

A model that we run is asked in one pass whether it wants a tool, and then held to a grammar. A server is
given the tools in OpenAI's form, and its answer is only checked.
"""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from mindloft.core.calls import Invocation, Schema, ToolSpec, as_json
from mindloft.core.events import Emit
from mindloft.core.schemas import for_grammar, for_prompt, violation
from mindloft.core.text import clean, shorten
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.foundation.engine import Completion, RawCall, Request, Shape
from mindloft.foundation.scheduler import Assignment
from mindloft.foundation.written_calls import read_json_call, written_calls

OPEN, CLOSE = "<tool_call>", "</tool_call>"
OPEN_RESULT = "<tool_response>"
_SURE_ODDS, _LEAST_ODDS = 0.3, 0.02
"""Of a reply starting with a call. Between the two, the call is written and then given a second look."""
_CONFIRMED = 0.88
_CALL_TOKENS = 1024
_MOST_AT_ONCE = 8
_ATTEMPTS = {True: 2, False: 3}
"""For a model that we run, and for a server."""
_SEVERAL = re.compile(r"\b(also|both|each|respectively|then)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Proposal:
    calls: list[Invocation] = field(default_factory=list)
    words: Completion | None = None
    """A server's answer, which comes in the same request as its calls."""
    problem: str = ""
    """Why the last attempt was no use. Then there are no calls."""
    unfit: list[Invocation] = field(default_factory=list)
    """That attempt, if it named a real tool and only its values were wrong."""
    confirmed: bool = False
    """Whether it has had its second look."""


def _markup(text: str) -> Segment:
    return Segment(Section.TEMPLATE, text)


_CALL_START, _CALL_END = _markup(f"{OPEN}\n"), _markup(f"\n{CLOSE}")
_NEXT_CALL = _markup(f"\n{OPEN}\n")
_RESULT_START, _RESULT_END = _markup("<tool_response>\n"), _markup("\n</tool_response>")


def called_entry(calls: Sequence[Invocation], source: str = "") -> Entry:
    """Follow it with one ``result_entry`` for each call, in order."""
    segments: list[Segment] = []
    for call in calls:
        written = Segment(Section.ACTIONS, as_json({"name": call.tool, "arguments": call.arguments}), source)
        segments += [_NEXT_CALL if segments else _CALL_START, written, _CALL_END]
    return Entry("assistant", tuple(segments))


def result_entry(text: str, source: str = "") -> Entry:
    return Entry("user", (_RESULT_START, Segment(Section.ACTIONS, text, source), _RESULT_END))


def outcomes_entry(outcomes: Sequence[str], source: str) -> Entry:
    """Calls and their results as one turn of the model's own, for a model that never calls in this format."""
    text = Segment(Section.ACTIONS, "\n".join(outcomes), source)
    return Entry("assistant", (_markup(OPEN_RESULT), text, _markup("</tool_response>")))


def calls_in(entry: Entry) -> list[Invocation]:
    """The calls of a ``called_entry``, and none for any other. It is known by markup that nobody can type."""
    if entry.segments[:1] != (_CALL_START,) or entry.segments[-1] != _CALL_END:
        return []
    try:
        written = [json.loads(segment.text) for segment in entry.segments[1::3]]
        return [Invocation(call["name"], call["arguments"]) for call in written]
    except (ValueError, LookupError, TypeError):  # Its text has been edited.
        return []


def result_in(entry: Entry) -> str | None:
    """The text of a ``result_entry``, and None for any other."""
    if entry.segments[::2] != (_RESULT_START, _RESULT_END) or len(entry.segments) != 3:
        return None
    return entry.segments[1].text


def offering(assignment: Assignment, thought: Thought, specs: Sequence[ToolSpec]) -> Thought:
    """The Thought with the tools in its system turn, where a server would put them itself."""
    if not assignment.embedded:
        return thought
    before, _, after = assignment.engine.profile.prompt("tools").partition("{tools}")
    described = (
        {"name": each.name, "description": each.description, "parameters": for_prompt(each.parameters)}
        for each in specs
    )
    listing = (
        _markup(before),
        Segment(Section.TOOLS, "\n".join(map(as_json, described)), "tools:"),
        _markup(after),
    )
    if thought[0].role == "system":
        return (Entry("system", (*thought[0].segments, _markup("\n\n"), *listing)), *thought[1:])
    return (Entry("system", listing), *thought)


async def propose(
    assignment: Assignment,
    thought: Thought,
    specs: Sequence[ToolSpec],
    *,
    insist: bool = False,
    several: bool = False,
    schemas: Mapping[str, Schema] | None = None,
    most_tokens: int = _CALL_TOKENS,
    show: Emit | None = None,
    sampling: Request | None = None,
) -> Proposal:
    """``schemas`` take the place of the tools' own, except in the prompt.

    ``show`` gets a server's words, which it writes with the length, temperature and thinking of ``sampling``.
    """
    schemas = schemas or {each.name: each.parameters for each in specs}
    thought, odds, words = offering(assignment, thought, specs), 1.0, None
    if assignment.embedded and not insist:
        openers = (OPEN, *assignment.engine.profile.call_openers)
        odds = max((await assignment.generate(Request(thought, 0, options=openers))).odds)
        if odds < _LEAST_ODDS:
            return Proposal()
    for _ in range(_ATTEMPTS[assignment.embedded]):
        if assignment.embedded:
            raw = await _write_calls(assignment, thought, schemas, several, most_tokens)
        else:
            wanted = sampling or Request((), most_tokens)
            request = replace(wanted, thought=thought, tools=tuple(specs), must_call=insist)
            words = await assignment.generate(request, show)
            raw = raw_calls(words, schemas)
        calls, problem = await asyncio.to_thread(check_calls, raw, schemas)
        if odds < _SURE_ODDS and (problem or not await confirm(assignment, thought, calls)):
            return Proposal()
        if not problem:
            return Proposal(calls, words, confirmed=odds < _SURE_ODDS)
        if assignment.embedded and not calls:
            break
        attempt = (
            called_entry(calls)
            if calls
            else Entry.of("assistant", Section.ACTIONS, shorten(f"{raw[0].name} {raw[0].arguments}", 300))
        )
        error = result_entry(f"Error: {problem}. Nothing was run. Correct the call.")
        thought = (*thought, attempt, *[error] * max(len(calls), 1))
    return Proposal(problem=problem, unfit=calls if assignment.embedded else [])


async def confirm(assignment: Assignment, offered: Thought, calls: Sequence[Invocation]) -> bool:
    """Have a model that we run say, in one pass, whether the calls that it has just written are what was
    asked for.
    """
    question = Entry.of("user", Section.TASK, assignment.engine.profile.prompt("confirm"), "prompt:confirm")
    request = Request((*offered, called_entry(calls, "message:"), question), 0, options=("Yes", "No"))
    yes, no = (await assignment.generate(request)).odds
    return yes > (yes + no) * _CONFIRMED


def _leaves_something_out(request: str, calls: Sequence[RawCall]) -> bool:
    """Whether it is worth a pass to ask for another call: the request lists things that no call holds yet."""
    written = " ".join(each.arguments for each in calls).casefold()
    listed = re.findall(r"\b(?:and|also|then|plus),? (?:\w+ ){0,4}?([A-Z]\w+|\d+)", request)
    return bool(_SEVERAL.search(request)) or any(each.casefold() not in written for each in listed)


async def _write_calls(
    assignment: Assignment, thought: Thought, schemas: Mapping[str, Schema], several: bool, most_tokens: int
) -> list[RawCall]:
    shape = Shape(calls={name: for_grammar(schema) | {"type": "object"} for name, schema in schemas.items()})
    written: tuple[Segment, ...] = ()
    calls: list[RawCall] = []
    while len(calls) < _MOST_AT_ONCE:
        written += (_CALL_START,)
        text = (await assignment.generate(Request(thought, most_tokens, opener=written, shape=shape))).text
        if (call := read_json_call(text)) in calls:
            break
        calls.append(call)
        if not several or not _leaves_something_out(thought[-1].text, calls):
            break
        written += (Segment(Section.ACTIONS, text.rstrip(), "message:"), _CALL_END)
        line_break, at_once = (
            await assignment.generate(Request(thought, 0, opener=written, options=("\n", OPEN)))
        ).odds
        if line_break + at_once < _SURE_ODDS:
            break
        written += (_markup("\n"),)
    return calls


def raw_calls(words: Completion, schemas: Mapping[str, Schema]) -> list[RawCall]:
    """The calls in a server's answer, with any that it left in the text."""
    return [*words.calls, *written_calls(words.text, schemas)]


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


def check_calls(raw: Sequence[RawCall], schemas: Mapping[str, Schema]) -> tuple[list[Invocation], str]:
    """The calls, and the first thing wrong with them. A call that cannot even be read gives no calls."""
    calls = []
    for each in raw:
        if each.name not in schemas:
            return [], f"there is no tool called “{shorten(each.name, 60)}”"
        try:
            arguments = json.loads(
                clean(as_json(json.loads(each.arguments or "{}"))), parse_constant=_refuse_constant
            )
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            return [], f"the arguments for {each.name} are not a whole JSON object"
        calls.append(Invocation(each.name, arguments))
    return calls, next(filter(None, (violation(schemas[each.tool], each.arguments) for each in calls)), "")
