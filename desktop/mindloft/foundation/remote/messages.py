"""A Thought as the messages of a request to an OpenAI-compatible server."""

import base64
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from mindloft.core.calls import Invocation, as_json
from mindloft.core.thought import Thought, alternate
from mindloft.foundation.calling import calls_in, result_in

Message = dict[str, Any]

_MARKER = re.compile(
    r"([<\[])(?=[|｜][^<>\s]{1,40}>|\w{1,40}\|>|/?(?:think|tool_call|tool_response|s|(?:start|end)_of_turn)>"
    r"|/?(?:INST|THINK|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|ARGS)\])"
)


def defuse(text: str) -> str:
    """Break role markers with an invisible character, or the server would make control tokens of them."""
    return _MARKER.sub("\\1\u2060", text)


def wire_name(name: str, number: int) -> str:
    """Strict servers take only these characters in a tool's name."""
    plain = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    return name if plain == name and len(name) <= 64 else f"{plain[:58]}_{number}"


def text_messages(thought: Thought) -> list[Message]:
    """Every entry as text, calls and results included."""
    return [{"role": entry.role, "content": defuse(entry.text)} for entry in alternate(thought)]


def tool_messages(thought: Thought, wire_names: Mapping[str, str]) -> list[Message]:
    """Calls as ``tool_calls`` and their results as ``tool`` messages.

    Servers refuse a call without its result, and a result without its call, so those stay text.
    Ids count from the start, so a longer conversation keeps the same beginning for the server's cache.
    """
    ids = (f"call{number:05}" for number in itertools.count(1))  # Mistral takes nine letters or digits.
    messages: list[Message] = []
    unsent = 0
    for position, entry in enumerate(thought):
        calls = calls_in(entry)
        end = position + 1 + len(calls)
        results = [text for text in map(result_in, thought[position + 1 : end]) if text is not None]
        if not calls or len(results) < len(calls):
            continue
        messages += text_messages(thought[unsent:position])
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": ""})
        sent = [_tool_call(call, next(ids), wire_names) for call in calls]
        messages[-1]["tool_calls"] = sent
        for call, result in zip(sent, results, strict=True):
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": defuse(result)})
        unsent = end
    return messages + text_messages(thought[unsent:])


def with_pictures(messages: list[Message], pictures: Sequence[bytes]) -> list[Message]:
    """The pictures open the user's last message, since a tool's result cannot hold any."""
    if not pictures:
        return messages
    urls = (f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}" for picture in pictures)
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    last = max(number for number, message in enumerate(messages) if message["role"] == "user")
    shown = {"role": "user", "content": [*parts, {"type": "text", "text": messages[last]["content"]}]}
    return [*messages[:last], shown, *messages[last + 1 :]]


def _tool_call(call: Invocation, call_id: str, wire_names: Mapping[str, str]) -> Message:
    name = wire_names.get(call.tool) or wire_name(call.tool, len(wire_names))
    function = {"name": name, "arguments": defuse(as_json(call.arguments))}
    return {"id": call_id, "type": "function", "function": function}
