"""OpenAI's newer API, ``/v1/responses``. Nothing is stored, so each request holds its whole conversation."""

import itertools
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from mindloft.core.calls import Schema
from mindloft.core.errors import InputError
from mindloft.server.replies import Json, Reply
from mindloft.server.requests import (
    ChatMessage,
    ChatRequest,
    Function,
    Limit,
    NamedSchema,
    Part,
    ResponseFormat,
    Wrapped,
)


class _Item(Struct):
    """A message, a call or its result. Any other kind, such as past reasoning, is passed over."""

    type: str = "message"
    role: Literal["system", "developer", "user", "assistant"] = "user"
    content: str | list[Part] | None = None
    call_id: str | None = None
    name: str = ""
    arguments: str = "{}"
    output: str | list[Part] | None = None


class _Tool(Struct):
    type: str
    name: Annotated[str, Meta(max_length=200)] = ""
    description: str | None = None
    parameters: Schema | None = None

    def wrapped(self) -> Wrapped:
        if self.type != "function" or not self.name:
            raise InputError(f"Only functions with a name can be tools, not {self.type}.")
        return Wrapped(Function(self.name, self.description, self.parameters))


class _Format(Struct):
    type: Literal["text", "json_object", "json_schema"] = "text"
    schema: Schema = {}


class _Text(Struct):
    format: _Format | None = None


class ResponseRequest(Struct):
    input: str | Annotated[list[_Item], Meta(min_length=1)]
    instructions: str | None = None
    model: str = "default"
    stream: bool | None = False
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_output_tokens: Limit | None = None
    tools: list[_Tool] | None = None
    tool_choice: Literal["none", "auto", "required"] | _Tool | None = None
    parallel_tool_calls: bool | None = True
    text: _Text | None = None
    previous_response_id: str | None = None
    conversation: Any = None

    def as_chat(self) -> ChatRequest:
        if self.previous_response_id or self.conversation:
            raise InputError("Nothing is stored here. Send the whole conversation as the input.")
        shape = self.text.format if self.text else None
        return ChatRequest(
            self._messages(),
            self.model,
            self.stream,
            temperature=self.temperature,
            max_tokens=self.max_output_tokens,
            tools=[tool.wrapped() for tool in self.tools or []],
            tool_choice=self.tool_choice.wrapped()
            if isinstance(self.tool_choice, _Tool)
            else self.tool_choice,
            parallel_tool_calls=self.parallel_tool_calls,
            response_format=ResponseFormat(shape.type, NamedSchema(shape.schema)) if shape else None,
        )

    def _messages(self) -> list[ChatMessage]:
        messages = [ChatMessage("system", self.instructions or "")]
        for item in [_Item(content=self.input)] if isinstance(self.input, str) else self.input:
            if item.type == "message":
                messages.append(ChatMessage(item.role, item.content))
            elif item.type == "function_call_output":
                messages.append(ChatMessage("tool", item.output, tool_call_id=item.call_id))
            elif item.type == "function_call":
                if messages[-1].role != "assistant":
                    messages.append(ChatMessage("assistant"))
                call = Wrapped(Function(item.name, arguments=item.arguments), item.call_id)
                messages[-1].tool_calls = [*(messages[-1].tool_calls or []), call]
        return messages


class ResponseReply(Reply):
    """Text is streamed as it comes, as the first item. Calls follow it whole."""

    ends_with_done = False

    def __init__(self, request: ChatRequest) -> None:
        super().__init__(request)
        self._id = self.head["id"].removeprefix("chatcmpl-")
        self._numbers = itertools.count()
        self._place = {"item_id": f"msg_{self._id}", "output_index": 0, "content_index": 0}
        self._has_begun = self._has_text = False

    def piece(self, delta: Json) -> list[Json]:
        events = self._beginning()
        if "content" in delta:
            if not self._has_text:
                self._has_text = True
                item = self._message() | {"status": "in_progress", "content": []}
                events.append(self._event("output_item.added", output_index=0, item=item))
                events.append(self._event("content_part.added", **self._place, part=_text_part("")))
            events.append(
                self._event("output_text.delta", **self._place, delta=delta["content"], logprobs=[])
            )
        return events

    def closing(self) -> list[Json]:
        events, whole = self._beginning(), self.whole()
        for index, item in enumerate(whole["output"]):
            if item["type"] == "message":
                events.append(self._event("output_text.done", **self._place, text=self.text, logprobs=[]))
                events.append(self._event("content_part.done", **self._place, part=_text_part(self.text)))
            else:
                place, arguments = {"item_id": item["id"], "output_index": index}, item["arguments"]
                events.append(
                    self._event("output_item.added", output_index=index, item=item | {"arguments": ""})
                )
                events.append(self._event("function_call_arguments.delta", **place, delta=arguments))
                events.append(self._event("function_call_arguments.done", **place, arguments=arguments))
            events.append(self._event("output_item.done", output_index=index, item=item))
        # Clients take the final response from this event alone, so its status tells of a reply cut short.
        return [*events, self._event("completed", response=whole)]

    def whole(self) -> Json:
        output = [self._message()] if self.text else []
        for call in self.calls:
            ids = {"id": call["id"].replace("call_", "fc_"), "call_id": call["id"]}
            output.append({"type": "function_call", "status": "completed", **ids, **call["function"]})
        counted, is_cut = self.figures()["usage"], self.ending == "length"
        return self._response("incomplete" if is_cut else "completed", output) | {
            "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
            "usage": {
                "input_tokens": counted["prompt_tokens"],
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": counted["completion_tokens"],
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": counted["total_tokens"],
            },
        }

    def _beginning(self) -> list[Json]:
        had_begun, self._has_begun = self._has_begun, True
        return [] if had_begun else [self._event("created", response=self._response("in_progress", []))]

    def _response(self, status: str, output: list[Json]) -> Json:
        facts = {"id": f"resp_{self._id}", "created_at": self.head["created"], "model": self.head["model"]}
        return facts | {"object": "response", "status": status, "output": output, "error": None}

    def _message(self) -> Json:
        facts = {"type": "message", "id": self._place["item_id"], "role": "assistant", "status": "completed"}
        return facts | {"content": [_text_part(self.text)]}

    def _event(self, kind: str, **fields: object) -> Json:
        return {"type": f"response.{kind}", "sequence_number": next(self._numbers), **fields}


def _text_part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}
