"""OpenAPI 2.0, 3.0 and 3.1 as operations: one flat set of arguments each, and where every argument goes."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

from mindloft.core.calls import Schema
from mindloft.core.errors import InputError
from mindloft.core.schemas import follow, properties, required, resolved
from mindloft.core.text import shorten
from mindloft.specialists.added.openapi_schemas import Definitions
from mindloft.specialists.added.sources import Credential, Operation, Place, Slot

MOST_OPERATIONS = 2000
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_PLACES: dict[str, Place] = {
    "path": "path",
    "query": "query",
    "header": "header",
    "cookie": "cookie",
    "formData": "field",
}
_COLLECTIONS = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}
_NOT_ARGUMENTS = ("accept", "content-type", "authorization")


def tool_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text, flags=re.ASCII).strip("_")[:64] or "tool"


@dataclass
class _Arguments:
    schemas: dict[str, Schema] = field(default_factory=dict)
    needed: list[str] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)

    def add(
        self, name: str, place: Place, schema: Schema, needed: bool, style: str = "form", explode: bool = True
    ) -> None:
        argument = f"{name}_in_{place}" if name in self.schemas else name
        self.schemas[argument] = schema
        self.needed += [argument] * needed
        self.slots.append(Slot(argument, name, place, style, explode))

    @property
    def schema(self) -> Schema:
        return {
            "type": "object",
            "properties": self.schemas,
            "required": self.needed,
            "additionalProperties": False,
        }


def _style(encoding: Schema | None) -> tuple[str, bool]:
    """How a field of a form is written, and whether it explodes."""
    given = encoding or {}
    if "json" in str(given.get("contentType")) and "style" not in given:
        return "json", True
    style = str(given.get("style") or "form")
    return style, bool(given.get("explode", style == "form"))


class Reader:
    def __init__(self, document: Schema, base_url: str = "", found_at: str = "") -> None:
        """``base_url`` replaces the document's servers. ``found_at`` completes relative ones."""
        self._document = document
        self._base_url = base_url
        self._found_at = found_at
        self.definitions = Definitions(document)
        self.warnings: list[str] = []

    @property
    def title(self) -> str:
        return shorten(str(self._get(self._document.get("info")).get("title") or ""), 80)

    def operations(self) -> list[Operation]:
        """One that is malformed is named in ``warnings``, and the rest go on."""
        paths = [(path, self._get(item)) for path, item in self._get(self._document.get("paths")).items()]
        wanted = [
            (path, item, method)
            for path, item in paths
            if path.startswith("/")
            for method in item
            if method in _METHODS
        ]
        if len(wanted) > MOST_OPERATIONS:
            raise InputError(f"It has {len(wanted):,} operations, and the limit is {MOST_OPERATIONS:,}.")
        operations = []
        for path, item, method in wanted:
            try:
                operations.append(self._operation(path, item, method))
            except (TypeError, AttributeError, LookupError, ValueError):
                self.warnings.append(f"{method.upper()} {path} is malformed, and was left out.")
        if unread := sorted(self.definitions.unread):
            self.warnings.append(f"These references were not followed: {shorten(', '.join(unread), 200)}.")
        return operations

    def _get(self, node: Any) -> Schema:
        for _ in range(20):
            if not isinstance(node, dict) or not isinstance(node.get("$ref"), str):
                return node if isinstance(node, dict) else {}
            reference, node = node["$ref"], follow(self._document, node["$ref"])
            if node is None:
                self.definitions.unread.add(reference)
        return {}

    def _operation(self, path: str, item: Schema, method: str) -> Operation:
        own, arguments = item[method], _Arguments()
        security = self._security(own.get("security", self._document.get("security")) or [])
        keyed = {(each.place, each.name.lower()) for way in security for each in way}
        listed = map(self._get, [*(item.get("parameters") or []), *(own.get("parameters") or [])])
        parameters = {(each["in"], str(each["name"])): each for each in listed if each}
        if any(place not in (*_PLACES, "body") for place, _ in parameters):
            raise ValueError("a parameter is in no known place")
        for name in re.findall(r"\{([^{}]+)\}", path):
            parameters.setdefault(("path", name), {"type": "string"})
        for (place, name), each in parameters.items():
            if (
                place in _PLACES
                and (place, name.lower()) not in keyed
                and (place != "header" or name.lower() not in _NOT_ARGUMENTS)
            ):
                self._add_parameter(arguments, name, _PLACES[place], each)
        media_type = self._add_body(arguments, own, parameters)
        words = " ".join(dict.fromkeys(str(own[key]) for key in ("summary", "description") if own.get(key)))
        name = tool_name(str(own.get("operationId") or f"{method} {path}"))
        url = self._server(own.get("servers") or item.get("servers")).rstrip("/") + path.partition("#")[0]
        description = shorten(words, 300) or f"{method.upper()} {path}"
        return Operation(
            name,
            description,
            arguments.schema,
            method.upper(),
            url,
            tuple(arguments.slots),
            media_type,
            security,
        )

    def _add_parameter(self, arguments: _Arguments, name: str, place: Place, given: Schema) -> None:
        content = next(iter(self._get(given.get("content")).values()), None)
        schema = self.definitions.convert((content or given).get("schema", given))
        if given.get("description"):
            schema["description"] = str(given["description"])
        if "swagger" in self._document:
            collection = given.get("collectionFormat", "csv")
            style, explode = _COLLECTIONS.get(collection, "form"), collection == "multi"
        else:
            style = (
                "json"
                if content
                else str(given.get("style") or ("form" if place in ("query", "cookie") else "simple"))
            )
            explode = bool(given.get("explode", style == "form"))
        arguments.add(name, place, schema, place == "path" or given.get("required") is True, style, explode)

    def _add_body(self, arguments: _Arguments, own: Schema, parameters: dict[tuple[str, str], Schema]) -> str:
        """Returns its media type. A plain object's fields become arguments, which small models fill best."""
        body = self._get(own.get("requestBody")) or next(
            (each for (place, _), each in parameters.items() if place == "body"), {}
        )
        offered = self._get(body.get("content")) or dict.fromkeys(
            own.get("consumes") or self._document.get("consumes") or [], body
        )
        if not body:
            fields = any(each.place == "field" for each in arguments.slots)
            return "" if not fields else MULTIPART if MULTIPART in offered and FORM not in offered else FORM
        ranked = sorted(
            offered,
            key=lambda each: (
                "json" not in each and "*" not in each,
                FORM not in each,
                MULTIPART not in each,
            ),
        )
        media_type = ranked[0] if ranked and "*" not in ranked[0] else "application/json"
        content = self._get(offered[ranked[0]]) if ranked else body
        schema, encodings = (
            self.definitions.convert(content.get("schema")),
            self._get(content.get("encoding")),
        )
        whole = resolved(schema, {"$defs": self.definitions.found})
        named = properties(whole)
        intricate = (
            {"oneOf", "anyOf", "not"} & set(whole)
            or whole.get("additionalProperties")
            or set(required(whole)) - set(named)
        )
        if named and not intricate and not set(named) & set(arguments.schemas):
            for name, each in named.items():
                arguments.add(name, "field", each, name in required(whole), *_style(encodings.get(name)))
        else:
            arguments.add("body", "body", schema, body.get("required") is True)
            arguments.slots += [Slot("", name, "field", *_style(given)) for name, given in encodings.items()]
        return str(media_type)

    def _server(self, own: Any) -> str:
        if self._base_url:
            return self._base_url
        document = self._document
        if "swagger" in document:
            schemes = document.get("schemes") or [urlsplit(self._found_at).scheme or "https"]
            origin = (
                f"{'https' if 'https' in schemes else schemes[0]}://{document['host']}"
                if document.get("host")
                else ""
            )
            return urljoin(self._found_at, origin + str(document.get("basePath") or "/"))
        server = (own or document.get("servers") or [{}])[0]
        url = str(server.get("url") or "/")
        for name, variable in (server.get("variables") or {}).items():
            url = url.replace(f"{{{name}}}", str(variable.get("default", "")))
        return urljoin(self._found_at, url)

    def _security(self, ways: list[Schema]) -> tuple[tuple[Credential, ...], ...]:
        known = self._get(
            self._document.get("securityDefinitions")
            or self._get(self._document.get("components")).get("securitySchemes")
        )

        def credential(name: str) -> Credential:
            scheme = self._get(known.get(name))
            if scheme.get("type") == "apiKey" and scheme.get("in") in ("header", "query", "cookie"):
                return Credential(name, scheme["in"], str(scheme["name"]))
            basic = "basic" in (scheme.get("type"), str(scheme.get("scheme")).lower())
            return Credential(name, "basic" if basic else "bearer")

        return tuple(tuple(map(credential, way)) for way in ways if way)
