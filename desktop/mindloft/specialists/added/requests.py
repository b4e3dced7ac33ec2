"""Calling an operation over HTTP."""

import asyncio
import base64
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from mindloft.core.calls import Arguments, as_json, as_text
from mindloft.core.errors import ToolError
from mindloft.core.schemas import properties
from mindloft.core.text import clean, format_size, shorten
from mindloft.core.tools import Result
from mindloft.core.widgets import ImageWidget
from mindloft.specialists.added.openapi import FORM, MULTIPART
from mindloft.specialists.added.sources import KEY, Operation, Slot
from mindloft.specialists.http import Incoming, Outgoing, host_of, redact, send, with_keys

Pairs = list[tuple[str, str]]
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def _pairs(slot: Slot, value: Any) -> Pairs:
    """A value in the slot's style, as OpenAPI defines them."""
    if slot.style == "json" or not isinstance(value, list | dict):
        return [(slot.name, as_json(value) if slot.style == "json" else as_text(value))]
    if isinstance(value, dict) and slot.style == "deepObject":
        return [(f"{slot.name}[{key}]", as_text(each)) for key, each in value.items()]
    if isinstance(value, dict) and slot.explode:
        return [(key, as_text(each)) for key, each in value.items()]
    items = [
        as_text(each)
        for each in ([one for pair in value.items() for one in pair] if isinstance(value, dict) else value)
    ]
    return (
        [(slot.name, each) for each in items]
        if slot.explode
        else [(slot.name, _SEPARATORS.get(slot.style, ",").join(items))]
    )


def _joined(slot: Slot, value: Any) -> str:
    """For a path or a header, which hold one string."""
    pairs = _pairs(slot, value)
    if slot.style == "matrix":
        return "".join(f";{name}={text}" for name, text in pairs)
    parts = [f"{name}={text}" if isinstance(value, dict) and slot.explode else text for name, text in pairs]
    return "".join(f".{each}" for each in parts) if slot.style == "label" else ",".join(parts)


def _in_path(slot: Slot, value: Any) -> str:
    text = quote(
        _joined(slot, value), safe="" if isinstance(value, str) and slot.style != "matrix" else ",;="
    )
    if text in ("", ".", ".."):
        raise ToolError(f"{slot.argument} cannot be “{text}”, since that would lead to another address.")
    return text


def _body(operation: Operation, arguments: Arguments, headers: dict[str, str]) -> dict[str, Any]:
    given = [
        slot for slot in operation.slots if slot.place in ("field", "body") and slot.argument in arguments
    ]
    if not given and not any(slot.place == "field" and slot.argument for slot in operation.slots):
        return {}
    whole = given and given[0].place == "body"
    value = arguments[given[0].argument] if whole else {slot.name: arguments[slot.argument] for slot in given}
    if isinstance(value, dict) and operation.media_type.startswith((FORM, MULTIPART)):
        slots = {slot.name: slot for slot in operation.slots if slot.place == "field"}
        pairs = [
            pair
            for name, each in value.items()
            for pair in _pairs(slots.get(name, Slot(name, name, "field")), each)
        ]
        if operation.media_type.startswith(MULTIPART):
            files = {
                name
                for name, each in properties(operation.parameters).items()
                if each.get("format") == "binary"
            }
            return {
                "files": [(name, (name if name in files else None, text.encode())) for name, text in pairs]
            }
        value = urlencode(pairs)
    headers["Content-Type"] = operation.media_type
    return {"content": (as_json(value) if "json" in operation.media_type else as_text(value)).encode()}


def build_request(operation: Operation, arguments: Arguments, secrets: Mapping[str, str]) -> Outgoing:
    url, headers = operation.url, {"Accept": "application/json, */*;q=0.5"}
    listed: dict[str, Pairs] = {"query": [], "cookie": []}
    for slot in operation.slots:
        if (value := arguments.get(slot.argument)) is None:
            continue
        if slot.place == "path":
            url = url.replace(f"{{{slot.name}}}", _in_path(slot, value))
        elif slot.place == "header":
            headers[slot.name] = _joined(slot, value)
        elif slot.place in listed:
            listed[slot.place] += [
                (name, quote(text) if slot.place == "cookie" else text) for name, text in _pairs(slot, value)
            ]
    own = [way for way in operation.security if all(each.scheme in secrets for each in way)]
    for each in next(iter(own or (operation.security if KEY in secrets else ())), ()):
        secret = secrets.get(each.scheme) or secrets[KEY]
        if each.place in listed:
            listed[each.place].append((each.name, secret))
        elif each.place == "basic":
            headers["Authorization"] = f"Basic {base64.b64encode(secret.encode()).decode()}"
        else:
            headers[each.name or "Authorization"] = f"Bearer {secret}" if each.place == "bearer" else secret
    if listed["query"]:
        url += ("&" if "?" in url else "?") + urlencode(listed["query"], quote_via=quote)
    if listed["cookie"]:
        headers["Cookie"] = "; ".join(f"{name}={text}" for name, text in listed["cookie"])
    body = _body(operation, arguments, headers)
    return with_keys(Outgoing(operation.method, url, headers, body, tuple(secrets.values())), secrets)


def operation_host(operation: Operation) -> str:
    if "://" not in operation.url:
        raise ToolError(
            f"The file that {operation.tool_name} came from names no server. Import it with a base URL."
        )
    return host_of(operation.url)


async def exchange(request: Outgoing) -> Incoming:
    """Raises ToolError unless the server reports success."""
    response = await send(request)
    if response.status >= 300:
        keyless = response.status in (401, 403) and not request.secrets
        words = (
            "It may need a key, which is set in Automations, under Tools."
            if keyless
            else shorten(response.text, 300)
        )
        raise ToolError(f"{host_of(response.url)} answered with error {response.status}. {words}".strip())
    return response


def text_result(text: str, secrets: tuple[str, ...]) -> Result:
    """JSON is respelled compactly, and searched for secrets again now that its escapes are undone."""
    try:
        data = json.loads(clean(redact(as_json(json.loads(text)), secrets)), parse_constant=str)
    except (ValueError, RecursionError):
        return Result(clean(redact(text, secrets)))
    return Result(as_text(data), data)


async def call_operation(operation: Operation, arguments: Arguments, secrets: Mapping[str, str]) -> Result:
    request = build_request(operation, arguments, secrets)
    response = await exchange(request)
    if response.media_type.startswith("image/"):
        with suppress(ValueError):
            return Result(
                "A picture.", widgets=(ImageWidget(operation.tool_name, response.data),), answer="Here it is."
            )
    if b"\0" in response.data[:1000] and "\ufffd" in response.text[:1000]:
        return Result(
            f"{format_size(len(response.data))} of {response.media_type or 'data'}, which is not text."
        )
    if not response.text.strip():
        return Result(f"Done (status {response.status}).")
    return await asyncio.to_thread(text_result, response.text, request.secrets)
