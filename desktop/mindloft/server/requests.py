"""What clients send, and how it becomes a Thought. Fields that we do not know are ignored."""

from itertools import groupby, takewhile
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from mindloft.core.calls import Invocation, Schema, ToolSpec
from mindloft.core.errors import InputError
from mindloft.core.schema_faults import MOST_NESTING, check_schema, nesting
from mindloft.core.schemas import kind_of
from mindloft.core.text import clean
from mindloft.core.thought import Entry, Section, Thought
from mindloft.foundation.calling import called_entry, result_entry

_NO_ARGUMENTS: Schema = {"type": "object", "properties": {}}
_NOT_SHOWN = "[An attachment, which is not shown here.]"


class Part(Struct):
    type: str
    text: str = ""

    @property
    def is_text(self) -> bool:
        return self.type in ("text", "input_text", "output_text")


class Function(Struct):
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    description: str | None = None
    parameters: Schema | None = None
    arguments: str | dict[str, Any] = "{}"


class Wrapped(Struct):
    """A tool, a call of one, or the choice of one."""

    function: Function
    id: str | None = None


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None
    tool_calls: list[Wrapped] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return clean(self.content or "")
        return clean("\n".join(part.text if part.is_text else _NOT_SHOWN for part in self.content))

    @property
    def is_instruction(self) -> bool:
        return self.role in ("system", "developer")


class NamedSchema(Struct):
    schema: Schema = {}


class ResponseFormat(Struct):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: NamedSchema | None = None


class StreamOptions(Struct):
    include_usage: bool = False


Limit = Annotated[int, Meta(ge=-1, le=1_000_000)]
"""As for llama.cpp's server, 0 and -1 set none."""


class ChatRequest(Struct):
    messages: Annotated[list[ChatMessage], Meta(min_length=1)]
    model: str = "default"
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: Limit | None = None
    max_completion_tokens: Limit | None = None
    n: Literal[1] | None = 1
    stop: str | list[str] | None = None
    tools: list[Wrapped] | None = None
    tool_choice: Literal["none", "auto", "required"] | Wrapped | None = None
    parallel_tool_calls: bool | None = True
    response_format: ResponseFormat | None = None

    def check(self) -> None:
        """Raise an InputError for a picture to be answered, or a schema that cannot be used."""
        asked = next((message.content for message in reversed(self.messages) if message.role == "user"), None)
        if other := [part.type for part in (asked if isinstance(asked, list) else []) if not part.is_text]:
            raise InputError(f"Only text can be sent, not {other[0]}.")
        for number, tool in enumerate(self.tools or []):
            place, parameters = f"tools[{number}].function.parameters", tool.function.parameters or {}
            check_schema(parameters, place)
            if kind_of(parameters) not in ("", "object"):
                raise InputError(f"{place} must describe an object.")
        shape = self.response_format
        if shape and shape.type == "json_schema" and shape.json_schema is None:
            raise InputError("response_format has the type json_schema, but no json_schema.")
        check_schema(self.schema or {}, "response_format.json_schema.schema")

    @property
    def instructions(self) -> str:
        return "\n\n".join(each.text for each in self.messages if each.is_instruction)

    @property
    def length(self) -> int | None:
        return max(self.max_completion_tokens or self.max_tokens or 0, 0) or None

    @property
    def start(self) -> str | None:
        """A last message of the assistant's, which the reply carries on from."""
        last = self.messages[-1]
        return last.text if last.role == "assistant" and not last.tool_calls else None

    @property
    def stops(self) -> list[str]:
        return [each for each in ([self.stop] if isinstance(self.stop, str) else self.stop or []) if each]

    @property
    def must_call(self) -> bool:
        return self.tool_choice == "required" or isinstance(self.tool_choice, Wrapped)

    @property
    def schema(self) -> Schema | None:
        """What the reply must fit, if it is to be JSON."""
        if not self.response_format or self.response_format.type == "text":
            return None
        return (self.response_format.json_schema or NamedSchema()).schema or {"type": "object"}

    @property
    def answered_calls(self) -> list[Invocation]:
        """Those made since the user last spoke."""
        since = takewhile(lambda each: each.role != "user", reversed(self.messages))
        return [_invocation(call.function) for each in since for call in each.tool_calls or []]

    def specs(self) -> list[ToolSpec]:
        """The tools that may be called."""
        functions = [each.function for each in self.tools or [] if self.tool_choice != "none"]
        if isinstance(self.tool_choice, Wrapped):
            functions = [each for each in functions if each.name == self.tool_choice.function.name]
        if self.must_call and not functions:
            raise InputError("tool_choice asks for a tool that is not in tools.")
        return [
            ToolSpec(each.name, each.description or "", each.parameters or _NO_ARGUMENTS)
            for each in functions
        ]

    def thought(self, persona: str = "") -> Thought:
        system = "\n\n".join(filter(None, [persona, self.instructions]))
        entries = [Entry.of("system", Section.INSTRUCTIONS, system)]
        for each in _results_in_order(self.messages if self.start is None else self.messages[:-1]):
            if each.role in ("tool", "function"):
                entries.append(result_entry(each.text))
            elif each.role == "user":
                entries.append(Entry.of("user", Section.MESSAGE, each.text))
            elif each.role == "assistant":
                entries += [Entry.of("user", Section.DIALOG, "…")] * (len(entries) == 1)
                entries += [Entry.of("assistant", Section.DIALOG, each.text)] * bool(each.text)
                entries += (
                    [called_entry([_invocation(one.function) for one in each.tool_calls])]
                    if each.tool_calls
                    else []
                )
        if self.start is not None and len(entries) == 1:
            entries.append(Entry.of("user", Section.DIALOG, "…"))
        if entries[-1].role != "user":
            raise InputError(
                "Nothing asks for a reply: a message of the user's, or a call's result, is missing."
            )
        return tuple(entries)


def _results_in_order(messages: list[ChatMessage]) -> list[ChatMessage]:
    """A client may answer calls in any order, but a Thought pairs them with their results by position."""
    ordered: list[ChatMessage] = []
    for role, group in groupby(messages, lambda message: message.role):
        run = list(group)
        if role == "tool" and ordered:
            places = {call.id: place for place, call in enumerate(ordered[-1].tool_calls or [])}
            run.sort(key=lambda result: places.get(result.tool_call_id, len(places)))
        ordered += run
    return ordered


def _invocation(function: Function) -> Invocation:
    arguments = function.arguments
    if isinstance(arguments, str):
        try:
            arguments = msgspec.json.decode(arguments.strip() or "{}", type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError):
            raise InputError(f"The arguments of a call to {function.name} are not a JSON object.") from None
    if nesting(arguments) > MOST_NESTING:
        raise InputError(f"A call to {function.name} is nested more than {MOST_NESTING} levels deep.")
    return Invocation(function.name, arguments)
