"""Tools from a filled-in form: an HTTP call, a script, or an image server."""

import keyword
import re
import uuid
from dataclasses import dataclass
from urllib.parse import urlsplit

from msgspec.structs import replace

from mindloft.core.address_keys import split_address
from mindloft.core.calls import Schema
from mindloft.core.errors import InputError
from mindloft.specialists.added.openapi import tool_name
from mindloft.specialists.added.sources import KEY, Credential, Operation, Slot, Source
from mindloft.specialists.http import checked_url

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
IMAGE_TOOL = "generate_image"
_TYPES = {"text": "string", "number": "number", "integer": "integer", "yes/no": "boolean"}
_INPUT = re.compile(r"(?P<name>[^\W\d][\w-]*)(?P<optional>\?)?\s*(?::\s*(?P<type>\S+))?")


@dataclass(frozen=True)
class ToolForm:
    name: str
    description: str
    inputs: str = ""
    """Such as ``city, days?: integer``, where the question mark makes one optional."""
    url: str = ""
    method: str = "GET"
    key_place: str = ""
    """``bearer``, ``basic``, ``header:NAME`` or ``query:NAME``. Empty means bearer."""
    script: str = ""


def parse_inputs(text: str) -> Schema:
    named, needed = {}, []
    for part in filter(None, map(str.strip, text.split(","))):
        match = _INPUT.fullmatch(part)
        if not match or (kind := (match["type"] or "text").lower()) not in _TYPES:
            raise InputError(
                f"“{part}” is not an input. Write a name, and then perhaps a colon and one of: "
                f"{', '.join(_TYPES)}."
            )
        if match["name"] in named:
            raise InputError(f"There are two inputs called {match['name']}.")
        named[match["name"]] = {"type": _TYPES[kind]}
        needed += [match["name"]] * (not match["optional"])
    return {"type": "object", "properties": named, "required": needed, "additionalProperties": False}


def source_of(form: ToolForm) -> Source:
    if not re.search(r"[A-Za-z]", form.name) or not form.description.strip():
        raise InputError("Give the tool a name, and say what it does: that is how an agent finds it.")
    if bool(form.url.strip()) == bool(form.script.strip()):
        raise InputError("Give either a web address or a script.")
    name, schema = tool_name(form.name.strip()), parse_inputs(form.inputs)
    operation = Operation(name, " ".join(form.description.split()), schema)
    if form.url.strip():
        return Source(uuid.uuid4().hex, name, "http", (_as_request(operation, form),))
    if unusable := [
        each for each in schema["properties"] if not each.isidentifier() or keyword.iskeyword(each)
    ]:
        raise InputError(f"“{unusable[0]}” cannot be the name of a variable in a script.")
    return Source(uuid.uuid4().hex, name, "script", (operation,), script=form.script)


def form_of(source: Source) -> ToolForm:
    """The form that would make a saved call or script."""
    (operation,) = source.operations
    words = {kind: word for word, kind in _TYPES.items()}
    inputs = []
    for name, field in operation.parameters["properties"].items():
        mark = "" if name in operation.parameters["required"] else "?"
        inputs.append(
            f"{name}{mark}" if field["type"] == "string" else f"{name}{mark}: {words[field['type']]}"
        )
    places = [f"{key.place}:{key.name}".removesuffix(":") for way in operation.security for key in way]
    about = (operation.name, operation.description, ", ".join(inputs))
    return ToolForm(*about, operation.url, operation.method or "GET", "".join(places[:1]), source.script)


def _as_request(operation: Operation, form: ToolForm) -> Operation:
    """An input in braces goes there. The rest go in the query, or for a method with a body, in that."""
    url, method, schema = checked_url(form.url, with_login=True), form.method.upper(), operation.parameters
    bare, _ = split_address(url)
    if method not in METHODS or "{" in urlsplit(bare).netloc:
        raise InputError(f"The method must be one of {', '.join(METHODS)}, and the host cannot be an input.")
    in_url = re.findall(r"\{([^{}]+)\}", bare)
    for each in in_url:
        schema["properties"].setdefault(each, {"type": "string"})
    schema["required"] = list(dict.fromkeys([*in_url, *schema["required"]]))
    slots = tuple(
        Slot(each, each, "path" if each in in_url else "query" if method in ("GET", "DELETE") else "field")
        for each in schema["properties"]
    )
    security = ((_credential(form.key_place),),)
    return replace(
        operation, method=method, url=url, slots=slots, media_type="application/json", security=security
    )


def _credential(text: str) -> Credential:
    match [each.strip() for each in text.split(":", 1)]:
        case ["" | "bearer"]:
            return Credential(KEY, "bearer")
        case ["basic"]:
            return Credential(KEY, "basic")
        case ["header" | "query" as place, name] if re.fullmatch(r"[\w.-]+", name, re.ASCII):
            return Credential(KEY, "header" if place == "header" else "query", name)
    raise InputError("The key goes in one of: bearer, basic, header:NAME or query:NAME.")


def image_source(url: str, model: str) -> Source:
    """Any server with OpenAI's images API."""
    base = checked_url(url, with_login=True).rstrip("/").removesuffix("/images/generations")
    address = f"{base}{'/v1' * (not urlsplit(base).path)}/images/generations"
    operation = Operation(
        IMAGE_TOOL, "Draw a picture from a description.", parse_inputs("prompt"), "POST", address
    )
    return Source(
        uuid.uuid4().hex, "Image server", "images", (operation,), address=address, model=model.strip()
    )
