"""The language of plans: a call on each line, as in Python, whose result later lines use by name.

A grammar holds a local model to it. Python's own parser reads it, and nothing in it is ever executed.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from mindloft.core.calls import Arguments, Schema, as_json
from mindloft.core.errors import InputError
from mindloft.core.schemas import kind_of, properties, required, resolved
from mindloft.core.text import clean, shorten
from mindloft.core.tools import Tool
from mindloft.drives.goals import REFERENCE, Task
from mindloft.foundation.notation import literally

MOST_LINES = 12

_NAME = r"[a-z][a-z0-9_]{0,24}"
_STRING = r'f?"([^"\\\n]|\\["n\\t])*"'
_NUMBER = r"-?[0-9]{1,12}(\.[0-9]{1,8})?"
_ATOM = f"({_STRING}|{_NAME}|{_NUMBER})"
_F_STRING = re.compile(r"""(?:\bf)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
SET_BY_CODE = ("header", "whole")
_MOST_PARAMETERS = 6

Functions = Mapping[str, Schema]


def _taking(*names: str) -> Schema:
    texts = {name: {"type": "string"} for name in names}
    return {"type": "object", "properties": texts, "required": [*names]}


ASK_MODEL, ANSWER, ASK_USER, CANNOT = "ask_model", "answer", "ask_user", "cannot"
OWN_FUNCTIONS = {
    ASK_MODEL: _taking("text", "request"),
    ANSWER: _taking("text"),
    ASK_USER: _taking("question"),
    CANNOT: _taking("reason"),
}
"""What a plan can call besides tools."""


def functions_of(tools: Iterable[Tool]) -> Functions:
    return {tool.name: tool.parameters for tool in tools} | OWN_FUNCTIONS


class PlanError(InputError):
    """A plan cannot be read. The message is fit to show to the model that wrote it."""


def parameters(schema: Schema) -> dict[str, Schema]:
    """In the order that a plan gives them: the required ones first."""
    own = {
        name: resolved(part, schema) for name, part in properties(schema).items() if name not in SET_BY_CODE
    }
    return dict(sorted(own.items(), key=lambda pair: pair[0] not in required(schema))[:_MOST_PARAMETERS])


def signature(name: str, schema: Schema) -> str:
    def spelled(parameter: str, own: Schema) -> str:
        return "|".join(map(as_json, own["enum"])) if isinstance(own.get("enum"), list) else parameter

    return f"{name}({', '.join(spelled(*pair) for pair in parameters(schema).items())})"


def grammar(functions: Functions, *, endings: Sequence[str]) -> str:
    """A regular expression for whole plans. A call of one of ``endings`` is the plan's last."""
    inner = rf"({'|'.join(map(literally, functions))})\({_ATOM}(, {_ATOM})*\)"
    calls = {name: _call_pattern(name, schema, f"({_ATOM}|{inner})") for name, schema in functions.items()}
    line = rf"({_NAME} = )?({'|'.join(call for name, call in calls.items() if name not in endings)})"
    last = "|".join([line, *(calls[name] for name in endings)])
    return rf"({line}\n){{0,{MOST_LINES - 1}}}({last})\n?"


def _call_pattern(name: str, schema: Schema, one: str) -> str:
    values = ""
    for number, (parameter, own) in reversed(list(enumerate(parameters(schema).items()))):
        values = (", " if number else "") + _value_pattern(own, one) + values
        values = values if parameter in required(schema) else f"({values})?"
    return rf"{literally(name)}\({values}\)"


def _value_pattern(schema: Schema, one: str) -> str:
    if isinstance(schema.get("enum"), list) and schema["enum"]:
        return f"({'|'.join(literally(as_json(choice)) for choice in schema['enum'])})"
    return {
        "array": rf"(\[{one}(, {one})*\]|{one})",
        "boolean": "(True|False)",
        "integer": f"({_NUMBER}|{_NAME})",
        "number": f"({_NUMBER}|{_NAME})",
    }.get(kind_of(schema), one)


def parse(text: str, functions: Functions, known: Sequence[str] = (), goal: str = "") -> list[Task]:
    """``known`` names the results of earlier tasks. Braces that the ``goal`` has too are text. Raises
    PlanError.
    """
    fenced = re.search(r"```\w*\n(.*?)(```|$)", text, re.DOTALL)
    lines = [line.strip() for line in (fenced[1] if fenced else text).splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not 0 < len(lines) <= MOST_LINES * 2:
        raise PlanError(f"A plan needs between 1 and {MOST_LINES} lines.")
    reader = _Reader(functions, set(known), goal)
    for line in lines:
        reader.read(line)
    return reader.tasks


@dataclass
class _Reader:
    functions: Functions
    names: set[str]
    goal: str
    tasks: list[Task] = field(default_factory=list)

    def read(self, line: str) -> None:
        match = re.fullmatch(r"(?:([A-Za-z_]\w*) ?= ?)?([\w.-]+)(\(.*\))", line)
        try:
            with warnings.catch_warnings(action="ignore"):
                # An f-string is read as a plain one, since its braces mean here what they mean there.
                source = _F_STRING.sub(r"\1", match[3] if match else "")
                call = ast.parse(f"f{source}", mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            call = None
        if not match or not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            raise PlanError(f"“{shorten(line, 80)}” is not one call of a function.")
        self._add(match[1] or "", match[2], call)

    def _add(self, name: str, tool: str, call: ast.Call) -> None:
        if tool not in self.functions:
            raise PlanError(f"There is no function {tool}.")
        schema = self.functions[tool]
        own = parameters(schema)
        given = dict(zip(own, call.args, strict=False))
        given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
        if len(call.args) > len(own) or not set(required(schema)) <= set(given) <= set(own):
            raise PlanError(f"It must be called as {signature(tool, schema)}.")
        arguments = {key: self._value(given[key], kind_of(own[key])) for key in own if key in given}
        for key, value in arguments.items():
            if value not in own[key].get("enum", [value]):
                raise PlanError(f"Its {key} is wrong. It must be called as {signature(tool, schema)}.")
        self.tasks.append(task := task_of(name, tool, arguments))
        task.uses = tuple(used for used in task.uses if used in self.names)
        self.names.add(name)

    def _value(self, node: ast.expr, kind: str) -> Any:
        if kind == "array":
            items = node.elts if isinstance(node, ast.List) else [node]
            return [self._value(item, "string") for item in items]
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):  # It gets a line of its own.
            name = next(f"part{n}" for n in count(1) if f"part{n}" not in self.names)
            self.names.add(name)
            self._add(name, node.func.id, node)
            return f"{{{name}}}"
        try:
            value = f"{{{node.id}}}" if isinstance(node, ast.Name) else ast.literal_eval(node)
        except (ValueError, TypeError):
            value = None
        if not isinstance(value, str | int | float):
            raise PlanError("An argument must be a name, a number or a text in quotes.")
        for used in REFERENCE.findall(str(value)):
            if used not in self.names and f"{{{used}}}" not in self.goal:
                raise PlanError(f"{used} is used before any line has made it.")
        return clean(str(value)) if kind == "string" or isinstance(value, str) else value


def task_of(name: str, tool: str, arguments: Arguments) -> Task:
    uses = tuple(dict.fromkeys(REFERENCE.findall(as_json(arguments))))
    return Task(tool, tool, arguments, name, uses)


def line_of(task: Task) -> str:
    """The line that ``parse`` would read as this task."""

    def spelled(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(spelled, value))}]"
        whole = REFERENCE.fullmatch(value) if isinstance(value, str) else None
        if whole and whole[1] in task.uses:
            return whole[1]
        return repr(value) if isinstance(value, bool) else as_json(value)

    given = (spelled(value) for name, value in task.arguments.items() if name not in SET_BY_CODE)
    call = f"{task.tool}({', '.join(given)})"
    return f"{task.name} = {call}" if task.name else call


def filled(template: Any, values: Mapping[str, str]) -> Any:
    """With each reference replaced. Within a longer text, a result loses its last line break."""
    if isinstance(template, list):
        return [filled(part, values) for part in template]
    if not isinstance(template, str):
        return template
    if (whole := REFERENCE.fullmatch(template)) and whole[1] in values:
        return values[whole[1]]
    return REFERENCE.sub(lambda match: values.get(match[1], match[0]).removesuffix("\n"), template)


def filled_arguments(task: Task, schema: Schema, values: Mapping[str, str]) -> Arguments:
    """Every result is a text, so one that is given for a number or a list is made into one."""
    arguments = {name: filled(given, values) for name, given in task.arguments.items()}
    for name, own in parameters(schema).items():
        value, kind = arguments.get(name), kind_of(own)
        if kind in ("number", "integer") and isinstance(value, str) and re.fullmatch(_NUMBER, value.strip()):
            arguments[name] = float(value) if "." in value else int(value)
        elif isinstance(value, list) and name == "items":
            arguments[name] = [line for item in value for line in str(item).splitlines() if line.strip()]
    return arguments
