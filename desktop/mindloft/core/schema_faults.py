"""Finding what makes a JSON Schema unusable, before any model is asked to follow it.

The official metaschemas would not do: they pass references that lead nowhere, and refuse the mixtures of
drafts that clients commonly send and that ``schemas.violation`` can check.
"""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

import msgspec
import regex
from msgspec import Meta

from mindloft.core.calls import Schema
from mindloft.core.errors import InputError
from mindloft.core.schemas import follow
from mindloft.core.text import shorten

MOST_NESTING = 100

_Type = Literal["string", "number", "integer", "boolean", "array", "object", "null"]
_Filled = Annotated[list[Any], Meta(min_length=1)]
_Count = Annotated[int, Meta(ge=0)]
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_SINGLES = (
    "items",
    "contains",
    "additionalProperties",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
    "not",
    "if",
    "then",
    "else",
)
_OF_THE_SAME_VALUE = ("$ref", "allOf", "anyOf", "oneOf", "dependentSchemas", "not", "if", "then", "else")
_KEYWORDS: dict[str, Any] = {
    "type": _Type | Annotated[list[_Type], Meta(min_length=1)],
    "enum": _Filled,
    "required": list[str] | bool | None,
    "dependentRequired": dict[str, list[str]],
    "uniqueItems": bool,
    "multipleOf": Annotated[float, Meta(gt=0)],
    **dict.fromkeys(("$ref", "$id", "$schema", "pattern"), str),
    **dict.fromkeys(("minimum", "maximum"), float),
    **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), float | bool),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), _Count),
    **dict.fromkeys(("minProperties", "maxProperties", "minContains", "maxContains"), _Count),
    **dict.fromkeys(_LISTS, _Filled),
    **dict.fromkeys(_MAPS, dict[str, Any]),
}


def check_schema(root: Schema, name: str) -> None:
    """Raise an InputError that names the first fault and its place, which starts with ``name``."""
    if nesting(root) > MOST_NESTING:
        raise InputError(f"{name} is nested more than {MOST_NESTING} levels deep.")
    waiting: list[tuple[str, Any]] = [(name, root)]
    defers_to: dict[int, list[int]] = {}
    while waiting:
        place, node = waiting.pop()
        if isinstance(node, bool) or id(node) in defers_to:
            continue
        if fault := _own_fault(node, root):
            raise InputError(f"{shorten(place, 200)} is not a valid schema: {shorten(fault, 200)}.")
        defers_to[id(node)] = []
        for keyword, step, child in _children(node, root):
            waiting.append((f"{place[:200]}.{keyword}{step}", child))
            if keyword in _OF_THE_SAME_VALUE:
                defers_to[id(node)].append(id(child))
    try:
        TopologicalSorter(defers_to).prepare()
    except CycleError:
        raise InputError(f"{name} is not a valid schema: its references go round in a circle.") from None


def nesting(value: object) -> int:
    """How many lists and objects deep a JSON value goes."""
    depth, level = 0, [value]
    while containers := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    return depth


def _own_fault(node: object, root: Schema) -> str:
    if not isinstance(node, dict):
        return "it must be an object"
    for keyword in sorted(node.keys() & _KEYWORDS.keys()):
        try:
            msgspec.convert(node[keyword], _KEYWORDS[keyword])
        except msgspec.ValidationError as error:
            return f"“{keyword}” is wrong ({error})"
    if "$ref" in node and not isinstance(follow(root, node["$ref"]), dict | bool):
        return f"“{node['$ref']}” refers to nothing in this schema"
    try:
        regex.compile(node.get("pattern", ""))
        for pattern in node.get("patternProperties", ()):
            re.compile(pattern)
    except (regex.error, re.error, RecursionError, OverflowError) as error:
        return f"a pattern cannot be read ({error})"
    return ""


def _children(node: Schema, root: Schema) -> Iterator[tuple[str, str, Any]]:
    """Each schema directly under this one, with its keyword and its place under that."""
    for keyword, value in node.items():
        if keyword == "$ref":
            yield keyword, "", follow(root, value)
        elif keyword in _MAPS:
            yield from ((keyword, f".{name}", child) for name, child in value.items())
        elif keyword in _LISTS or (keyword == "items" and isinstance(value, list)):
            yield from ((keyword, f"[{number}]", child) for number, child in enumerate(value))
        elif keyword in _SINGLES:
            yield keyword, "", value
