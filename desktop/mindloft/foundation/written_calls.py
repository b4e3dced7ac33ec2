"""Reading the calls that a server has passed on as text, in whichever form the model's family writes them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from mindloft.core.calls import Schema, as_json, as_text
from mindloft.core.schemas import kind_of
from mindloft.foundation.engine import RawCall

_CALL = re.compile(
    r"(?:<tool_call>\s*)?<function=(?P<qwen>[^>\n]{1,200})>(?P<parameters>.*?)(?:</function>|\Z)"
    r"|<tool_call>(?P<json>.*?)(?:</tool_call>|\Z)"
    r"|<\|tool_call>call:(?P<gemma>[^{\s]{1,200})(?P<fields>.*?)(?:<tool_call\|>|\Z)"
    r"|\[TOOL_CALLS\](?P<mistral>.*?)(?=\[TOOL_CALLS\]|\Z)",
    re.DOTALL,
)
_PARAMETER = re.compile(r"<parameter=([^>\n]{1,200})>\n?(.*?)\n?(?:</parameter>|\Z)", re.DOTALL)
_GEMMA_QUOTE = '<|"|>'
_BARE_KEY = re.compile(r"([{,])\s*([^\s{}\[\],:\"]+)\s*:")


def written_calls(text: str, schemas: Mapping[str, Schema]) -> list[RawCall]:
    """One that cannot be read comes back with its text for arguments, so that checking refuses it."""
    calls: list[RawCall] = []
    for found in _CALL.finditer(text):
        if found["qwen"]:
            calls.append(_tagged(found["qwen"], found["parameters"], schemas.get(found["qwen"], {})))
        elif found["gemma"]:
            calls.append(RawCall(found["gemma"], _gemma_as_json(found["fields"])))
        elif found["mistral"] is not None:
            calls += _mistral(found["mistral"].strip())
        else:
            calls.append(read_json_call(found["json"]))
    return calls or _bare(text.strip().removeprefix("<|python_tag|>"), schemas)


def read_json_call(text: str) -> RawCall:
    if call := _as_call(_parsed(text)):
        return call
    name = re.search(r'"name": ?"([^"]*)"', text)
    return RawCall(name[1] if name else "", text.strip() or "{")


def _parsed(text: str) -> Any:
    """The text itself, if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _as_call(value: Any) -> RawCall | None:
    for key in ("arguments", "parameters"):
        if isinstance(value, dict) and "name" in value and key in value:
            return RawCall(str(value["name"]), as_text(value[key]))
    return None


def _bare(text: str, schemas: Mapping[str, Schema]) -> list[RawCall]:
    """Llama 3 has no mark, so only a whole reply that names a tool on offer counts."""
    call = _as_call(_parsed(text))
    return [call] if call and call.name in schemas else []


def _mistral(text: str) -> list[RawCall]:
    if isinstance(listed := _parsed(text), list):
        return [_as_call(item) or RawCall("", text) for item in listed]
    name, _, arguments = text.partition("[ARGS]")
    return [RawCall(name.partition("[CALL_ID]")[0], arguments or "{")]


def _tagged(name: str, body: str, schema: Schema) -> RawCall:
    """Values have no quotes, so the schema says which are text. Llama 3.1 puts JSON in the same tag."""
    if not body.rstrip().endswith("</parameter>"):
        return RawCall(name, body.strip())
    arguments = {}
    for key, text in _PARAMETER.findall(body):
        kind = kind_of(schema.get("properties", {}).get(key, {}))
        arguments[key] = text if kind == "string" else _parsed(text.lower() if kind == "boolean" else text)
    return RawCall(name, as_json(arguments))


def _gemma_as_json(fields: str) -> str:
    pieces = fields.split(_GEMMA_QUOTE)
    return "".join(
        as_json(piece) if position % 2 else _BARE_KEY.sub(r'\1"\2":', piece)
        for position, piece in enumerate(pieces)
    )
