"""OpenAPI's dialects of JSON Schema, made standard. References stay references, so cycles are safe."""

import re
from collections.abc import Iterator
from typing import Any

from mindloft.core.calls import Schema
from mindloft.core.schemas import follow, properties, required

_PREFIX = "#/$defs/"
_KEPT = {
    *("type", "enum", "const", "format", "description", "default", "pattern", "multipleOf", "uniqueItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "minProperties", "maxProperties", "dependentRequired"),
}
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")


class Definitions:
    """Converts schemas, and collects whatever they refer to."""

    def __init__(self, document: Schema) -> None:
        self._document = document
        self._names: dict[str, str] = {}
        self._waiting: list[str] = []
        self.found: dict[str, Schema] = {}
        self.unread: set[str] = set()
        """References to other files, or to nothing. They accept any value."""

    def convert(self, schema: Any) -> Schema:
        converted, known = self._convert(schema), len(self.found)
        while self._waiting:
            reference = self._waiting.pop()
            self.found[self._names[reference]] = self._convert(follow(self._document, reference))
        self._break_loops(list(self.found)[known:])
        return converted

    def _convert(self, node: Any) -> Schema:
        if not isinstance(node, dict):
            return {}
        schema = {key: value for key, value in node.items() if key in _KEPT}
        if isinstance(node.get("$ref"), str):
            schema |= self._refer(node["$ref"])
        for key in _LISTS:
            if isinstance(node.get(key), list):
                # With a discriminator the alternatives may overlap, and only one of them need fit.
                loosened = "anyOf" if key == "oneOf" and "discriminator" in node else key
                schema[loosened] = [self._convert(each) for each in node[key]]
        for key in ("items", "not", "additionalProperties"):
            if key in node:
                schema[key] = node[key] if isinstance(node[key], bool) else self._convert(node[key])
        read_only = {name for name, each in properties(node).items() if each.get("readOnly")}
        if "properties" in node:
            named = properties(node).items()
            schema["properties"] = {
                name: self._convert(each) for name, each in named if name not in read_only
            }
        if needed := [name for name in required(node) if name not in read_only]:
            schema["required"] = needed
        return _modernised(schema, nullable=bool(node.get("nullable") or node.get("x-nullable")))

    def _refer(self, reference: str) -> Schema:
        if follow(self._document, reference) is None:
            self.unread.add(reference)
            return {}
        if reference not in self._names:
            name = re.sub(r"[^\w.-]", "_", reference.rpartition("/")[2], flags=re.ASCII)
            self._names[reference] = f"{name}_{len(self._names)}" if name in self._names.values() else name
            self._waiting.append(reference)
        return {"$ref": _PREFIX + self._names[reference]}

    def _break_loops(self, names: list[str]) -> None:
        """A parent that lists its children, each of which extends it, would be validated for ever."""
        for keys in (("oneOf", "anyOf"), ("allOf", "not", "$ref")):
            for name in names:
                if name in _reachable(self.found[name], self.found, in_place=True):
                    self.found[name] = {
                        key: value for key, value in self.found[name].items() if key not in keys
                    }


def _modernised(schema: Schema, *, nullable: bool) -> Schema:
    for key, value in schema.items():
        if (
            key.lower().startswith(("min", "max"))
            and isinstance(value, str)
            and re.fullmatch(r"-?\d{1,18}(\.\d+)?", value)
        ):
            schema[key] = float(value) if "." in value else int(value)
    if schema.get("type") == "file":
        schema["type"] = "string"
        schema["format"] = "binary"
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if nullable and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    return schema


def _references(schema: Any, in_place: bool) -> Iterator[str]:
    """``in_place`` keeps to the keywords that apply to the same value, rather than to a part of it."""
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        yield schema["$ref"].removeprefix(_PREFIX)
    inner = [schema.get("not"), *(each for key in _LISTS[:3] for each in schema.get(key, []))]
    if not in_place:
        inner += [schema.get("items"), schema.get("additionalProperties"), *schema.get("prefixItems", [])]
        inner += properties(schema).values()
    for each in inner:
        yield from _references(each, in_place)


def _reachable(schema: Schema, definitions: dict[str, Schema], *, in_place: bool) -> dict[str, Schema]:
    found: dict[str, Schema] = {}
    waiting = list(_references(schema, in_place))
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = definitions[name]
            waiting += _references(found[name], in_place)
    return found


def with_definitions(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """A schema that stands alone."""
    needed = _reachable(schema, definitions, in_place=False) if definitions else {}
    return schema | {"$defs": needed} if needed else schema
