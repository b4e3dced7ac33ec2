"""Calls as a small model writes them: one to a line, as in ``set_reminder("Tea", "in 5 minutes")``.

Values are JSON. The required arguments stand in order, and the others follow by name.
"""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from mindloft.core.calls import Invocation, Schema, as_json
from mindloft.core.schemas import kind_of, properties, required, resolved

RESULT = "\0result"
"""The value of the bare word ``result``, which stands for what the call before gave."""
MOST_LINES = 5
_SHOWN_OPTIONS = 6
_STRING = r'/"([^"\\\x00-\x1f]|\\["\\nt])*"/'
_START = re.compile(r"^[ \t]*([\w.-]+)\(\s*", re.MULTILINE)
_KEYWORD = re.compile(r"([\w.$\[\]-]+)\s*=\s*")
_BETWEEN = re.compile(r"\s*,?\s*")

Functions = Mapping[str, Schema]


class NotationError(ValueError):
    """The text starts a call that cannot be read."""


def literally(text: str) -> str:
    """For a grammar's regular expression, which takes fewer escapes than Python's."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text.replace("\n", " "))


def positional(schema: Schema) -> list[str]:
    """The required arguments; or, where there are none, the first."""
    names = list(properties(schema))
    return [name for name in names if name in required(schema)] or names[:1]


def signature(name: str, schema: Schema) -> str:
    def described(argument: str) -> str:
        options = resolved(properties(schema)[argument], schema).get("enum")
        if not isinstance(options, list):
            return argument
        return f"{argument}: {'|'.join(map(as_json, options[:_SHOWN_OPTIONS]))}"

    first = positional(schema)
    others = [f"{described(argument)}=…" for argument in properties(schema) if argument not in first]
    return f"{name}({', '.join([*map(described, first), *others[:_SHOWN_OPTIONS]])})"


def write(call: Invocation, schema: Schema) -> str:
    """A required argument that is missing is written as an empty text."""

    def value(given: Any) -> str:
        return "result" if given == RESULT else as_json(given)

    first = [name for name in positional(schema) if name in call.arguments or name in required(schema)]
    parts = [value(call.arguments.get(name, "")) for name in first]
    parts += [f"{name}={value(given)}" for name, given in call.arguments.items() if name not in first]
    return f"{call.tool}({', '.join(parts)})"


def grammar(functions: Functions, alone: tuple[str, ...], json_rule: Callable[[Schema], str]) -> str:
    """In Lark. Each of ``alone`` is a text that may be written in place of any calls."""
    rules = {"STRING": _STRING}

    def value(name: str, schema: Schema) -> str:
        own = properties(schema)[name]
        plain = resolved(own, schema)
        if kind_of(plain) == "string" and "enum" not in plain:
            return '(STRING | "result")'
        rule = f"value_{len(rules)}"
        rules[rule] = json_rule(own | {key: schema[key] for key in ("$defs", "definitions") if key in schema})
        return f'({rule} | "result")'

    def call(name: str, schema: Schema) -> str:
        first = positional(schema)
        parts = [' ", " '.join(value(argument, schema) for argument in first)]
        parts += [
            f"({json.dumps(f', {argument}=')} {value(argument, schema)})?"
            for argument in properties(schema)
            if argument not in first
        ]
        inside = " ".join(parts)
        if first and not required(schema):
            inside = f"({inside})?"
        return f'{json.dumps(f"{name}(")} {inside} ")"'

    calls = " | ".join(call(name, schema) for name, schema in functions.items())
    starts = [f'call ("\\n" call){{0,{MOST_LINES - 1}}} "\\n"?', *map(json.dumps, alone)]
    lines = [f"start: {' | '.join(starts)}", f"call: {calls}"]
    return "\n".join([*lines, *(f"{name}: {rule}" for name, rule in rules.items())])


def parse(text: str, functions: Functions) -> list[Invocation]:
    """The calls of known functions that start a line. A server is held to no grammar, and may add prose."""
    calls, position = [], 0
    while start := _START.search(text, position):
        position = start.end()
        if start[1] in functions:
            arguments, position = _arguments(text, position, list(_in_order(functions[start[1]])))
            calls.append(Invocation(start[1], arguments))
    return calls


def _in_order(schema: Schema) -> dict[str, None]:
    return dict.fromkeys([*positional(schema), *properties(schema)])


def _arguments(text: str, position: int, names: list[str]) -> tuple[dict[str, Any], int]:
    arguments: dict[str, Any] = {}
    while not text.startswith(")", position):
        if keyword := _KEYWORD.match(text, position):
            name, position = keyword[1], keyword.end()
        elif len(arguments) < len(names):
            name = names[len(arguments)]
        else:
            raise NotationError("a call has too many arguments, or is cut short")
        arguments[name], position = _value(text, position)
        between = _BETWEEN.match(text, position)
        assert between
        position = between.end()
    return arguments, position + 1


def _value(text: str, position: int) -> tuple[Any, int]:
    if text.startswith("result", position):
        return RESULT, position + len("result")
    try:
        return json.JSONDecoder().raw_decode(text, position)
    except (ValueError, RecursionError):
        raise NotationError("an argument is not a JSON value") from None
