"""JSON Schemas from outside: checked in full, but simplified for grammars and for prompts."""

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mindloft.core.calls import Schema
from mindloft.core.text import shorten

if TYPE_CHECKING:
    from jsonschema import ValidationError

_STRUCTURE = ("type", "enum", "const", "required", "$ref")
_IN_PROMPTS = ("type", "enum", "const", "required", "format", "default", "minimum", "maximum")
_TYPES = {"string", "number", "integer", "boolean", "array", "object", "null"}
_PATTERN_S = 0.2
_MOST_DEPTH = 12
_PROMPT_DEPTH, _PROMPT_PROPERTIES, _PROMPT_VALUES, _PROMPT_WORDING = 3, 20, 20, 200


def properties(schema: Schema) -> dict[str, Schema]:
    found = schema.get("properties")
    return (
        {name: each if isinstance(each, dict) else {} for name, each in found.items()}
        if isinstance(found, dict)
        else {}
    )


def required(schema: Schema) -> list[str]:
    names = schema.get("required")
    return [each for each in names if isinstance(each, str)] if isinstance(names, list) else []


def resolved(schema: Any, root: Schema) -> Schema:
    """Follow references within ``root``, merge ``allOf``, and see through "this or null"."""
    for _ in range(_MOST_DEPTH):
        if not isinstance(schema, dict):
            return {}
        rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
        options = [each for each in _listed(schema, "anyOf") if each.get("type") != "null"]
        if isinstance(schema.get("$ref"), str):
            target = follow(root, schema["$ref"])
            schema = (target if isinstance(target, dict) else {}) | rest
        elif len(options) == 1:
            schema = options[0] | rest
        elif parts := _listed(schema, "allOf"):
            schema = _merged({key: value for key, value in schema.items() if key != "allOf"}, parts, root)
        else:
            return schema
    return {}


def follow(root: Any, reference: str) -> Any:
    """What a reference such as ``#/$defs/Pet`` points at, or None."""
    from urllib.parse import unquote

    if not reference.startswith("#"):
        return None
    for part in reference.split("/")[1:]:
        key = unquote(part).replace("~1", "/").replace("~0", "~")
        if isinstance(root, list) and key.isdecimal() and int(key) < len(root):
            root = root[int(key)]
        else:
            root = root.get(key) if isinstance(root, dict) else None
    return root


def kind_of(schema: Schema) -> str:
    """The first type that is not null; empty if it could be anything."""
    named = schema.get("type", "object" if "properties" in schema else "")
    return next((each for each in (named if isinstance(named, list) else [named]) if each != "null"), "")


def _listed(schema: Schema, key: str) -> list[Schema]:
    found = schema.get(key)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _merged(base: Schema, parts: list[Schema], root: Schema) -> Schema:
    for part in parts:
        target = follow(root, part["$ref"]) if isinstance(part.get("$ref"), str) else part
        other = target if isinstance(target, dict) else {}
        joined = {
            "properties": properties(base) | properties(other),
            "required": list(dict.fromkeys([*required(base), *required(other)])),
            "allOf": [*_listed(base, "allOf"), *_listed(other, "allOf")],
        }
        base = other | base | {key: value for key, value in joined.items() if value}
    return base


def _own_structure(node: Schema) -> Schema:
    loose = {key: node[key] for key in _STRUCTURE if key in node}
    if str(kind_of(node)) not in _TYPES:
        loose.pop("type", None)
    if "required" in loose:
        loose["required"] = required(node)
    if node.get("format") == "date":
        loose["format"] = "date"
    return loose


def for_grammar(schema: Schema) -> Schema:
    """Structure alone. Limits and patterns are left to validation, since forcing one would change a value
    that the user gave, and some cannot be compiled."""

    def loosen(node: Any, depth: int) -> Schema:
        if not isinstance(node, dict) or depth > _MOST_DEPTH:
            return {}
        node = resolved(node, schema) if "allOf" in node else node
        loose = _own_structure(node)
        if named := properties(node):
            named |= {name: {} for name in required(node) if name not in named}
            loose["properties"] = {name: loosen(each, depth + 1) for name, each in named.items()}
            loose["additionalProperties"] = False
        elif depth == 0 and "properties" in node:
            loose["additionalProperties"] = False
        elif options := _listed(node, "anyOf") or _listed(node, "oneOf"):
            loose["anyOf"] = [loosen(each, depth + 1) for each in options]
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                loose[key] = loosen(node[key], depth + 1)
        for key in ("$defs", "definitions"):
            if isinstance(node.get(key), dict):
                loose[key] = {name: loosen(each, 1) for name, each in node[key].items()}
        return loose

    return loosen(schema, 0)


def for_prompt(schema: Schema) -> Schema:
    """Short enough for a small model to read: shallow, without references, and with long lists cut."""

    def trim(node: Any, depth: int) -> Schema:
        node = resolved(node, schema)
        short = {key: node[key] for key in _IN_PROMPTS if node.get(key) not in (None, [], "")}
        if isinstance(short.get("enum"), list):
            short["enum"] = short["enum"][:_PROMPT_VALUES]
        if isinstance(node.get("description"), str):
            short["description"] = shorten(node["description"], _PROMPT_WORDING)
        if depth >= _PROMPT_DEPTH:
            return short
        if named := properties(node):
            kept = {*required(node), *list(named)[: _PROMPT_PROPERTIES >> depth]}
            short["properties"] = {
                name: trim(each, depth + 1) for name, each in named.items() if name in kept
            }
        elif options := _listed(node, "anyOf") or _listed(node, "oneOf"):
            short["anyOf"] = [trim(each, depth + 1) for each in options[:3]]
        if isinstance(node.get("items"), dict):
            short["items"] = trim(node["items"], depth + 1)
        return short | ({"required": short.pop("required")} if "required" in short else {})

    return trim(schema, 0)


def violation(schema: Schema, value: object) -> str:
    """The worst way in which a value breaks a schema, in words; empty if there is none."""
    from jsonschema.exceptions import best_match
    from referencing import Registry  # An empty one, or references to other hosts would be fetched.

    try:
        error = best_match(_validator()(schema, registry=Registry()).iter_errors(value))
    except Exception:  # noqa: BLE001 - a malformed schema fails in whichever way its keyword does
        return "its schema is malformed, so nothing can be checked against it"
    place = ".".join(map(str, error.absolute_path)) if error else ""
    return shorten(f"{place}: {error.message}" if place else error.message, 300) if error else ""


@functools.cache
def _validator() -> Any:
    import jsonschema
    import regex

    def pattern(_: object, source: str, value: object, __: object) -> Iterator["ValidationError"]:
        """Python's own engine lacks Unicode classes, and cannot be timed out."""
        try:
            matches = not isinstance(value, str) or bool(regex.search(source, value, timeout=_PATTERN_S))
        except TimeoutError:
            matches = False
        if not matches:
            yield jsonschema.ValidationError(f"{value!r} does not match {source!r}")

    def required_list(
        validator: Any, names: object, value: object, schema: Any
    ) -> Iterator["ValidationError"]:
        """Older drafts, and many authors, put ``required: true`` on the property itself."""
        if isinstance(names, list):
            yield from standard.VALIDATORS["required"](validator, names, value, schema)

    def items(validator: Any, wanted: object, value: object, schema: Any) -> Iterator["ValidationError"]:
        """Older drafts describe a tuple with a list here."""
        keyword = "prefixItems" if isinstance(wanted, list) else "items"
        yield from standard.VALIDATORS[keyword](validator, wanted, value, schema)

    standard = jsonschema.Draft202012Validator
    extend: Any = jsonschema.validators.extend
    return extend(standard, {"pattern": pattern, "required": required_list, "items": items})
