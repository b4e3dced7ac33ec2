"""A planned chain of calls. ``$1`` stands for the first one's result, and running it needs no model."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from mindloft.core.calls import Arguments, Invocation, Schema, as_text
from mindloft.core.schemas import kind_of, properties, resolved
from mindloft.core.tools import Result, Tool
from mindloft.workspace.calls import Action, Runner
from mindloft.workspace.verify.arguments import REFERENCE

Link = tuple[Tool, Invocation]

_VERBS = (
    "add|append|calculate|check|clone|compute|convert|copy|create|delete|describe|divide|draw|fetch|find|get|how|list|look|mark"
    "|multiply|open|post|put|read|remove|save|search|send|show|store|subtract|summari[sz]e|tell|transcribe|translate|what|work|write"
)
_BETWEEN_CLAUSES = re.compile(
    r"""(?P<quoted>"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w))|[,.;?]? (?:and )?(?:then|after that"""
    r"""|afterwards),? """
    rf"|(?:[,.;?]|[,.;?]? and|[,.;?] also) (?:also )?(?=(?:{_VERBS})\b)",
    re.IGNORECASE,
)
_THE_RESULT = re.compile(
    r"\b(?:(?:the|that|this|its|their) (?:result|answer|total|sum|product|output|contents?|text"
    r"|transcript|description|number|value)s?\b(?! of)"
    r"|(?<!to )(?<!in )(?<!delete )(?<!open )(?<!remove )(?:it|that|them)(?= (?:to|into|in|by|as|on"
    r"|at)\b|\W*$))",
    re.IGNORECASE,
)
_LONGEST_VALUE = 200


class UnfitError(Exception):
    """A result does not fit the argument that it was meant for, so a model must look at it."""


def clauses(message: str) -> list[str]:
    """A message cut where one request ends and another starts, but never within a quotation."""
    parts, start = [], 0
    for match in _BETWEEN_CLAUSES.finditer(message):
        if not match["quoted"]:
            parts.append(message[start : match.start()])
            start = match.end()
    return [each.strip() for each in [*parts, message[start:]] if each.strip()]


def with_reference(clause: str, count: int) -> str:
    """With "the result" or "it" spelled as the reference to the last of ``count`` calls, for a
    model to copy.
    """
    return _THE_RESULT.sub(f'"${count}"', clause, count=1) if count else clause


def admitting_references(schema: Schema, count: int) -> Schema:
    """The same arguments, any of which may instead be the result of one of ``count`` earlier calls."""
    reference = {"enum": [f"${number + 1}" for number in range(count)]}
    widened = {name: {"anyOf": [each, reference]} for name, each in properties(schema).items()}
    return schema | {"properties": widened} if count and widened else schema


def needs(value: Any, count: int) -> set[int]:
    """The positions of the earlier calls, of ``count``, that a value refers to."""
    return {int(each) - 1 for each in REFERENCE.findall(as_text(value)) if int(each) <= count}


def filled(tool: Tool, arguments: Arguments, results: dict[int, Result]) -> Arguments:
    def fill(value: Any, name: str, kind: str) -> Any:
        if isinstance(value, list):
            return [fill(each, name, "") for each in value]
        if isinstance(value, dict):
            return {key: fill(each, key, "") for key, each in value.items()}
        if not isinstance(value, str):
            return value
        if (whole := REFERENCE.fullmatch(value)) and int(whole[1]) - 1 in results:
            return _as(results[int(whole[1]) - 1], name, kind, name in tool.composed)
        return REFERENCE.sub(
            lambda m: _as(results[n], name, "string", True) if (n := int(m[1]) - 1) in results else m[0],
            value,
        )

    known = properties(tool.parameters)
    return {
        name: fill(value, name, kind_of(resolved(known.get(name), tool.parameters)))
        for name, value in arguments.items()
    }


def _as(result: Result, name: str, kind: str, free_text: bool) -> Any:
    """The result itself, or its field of the argument's name, as the type that is wanted."""
    data = result.text if result.data is None else result.data
    if isinstance(data, list) and len(data) == 1 and kind != "array":
        data = data[0]
    if isinstance(data, dict) and kind != "object":
        plain = {re.sub(r"\W|_", "", key).lower(): value for key, value in data.items()}
        wanted = re.sub(r"\W|_", "", name).lower()
        data = plain.get(wanted, plain.get("id", data) if wanted.endswith("id") else data)
    if kind in ("number", "integer"):
        if not re.fullmatch(r"-?\d{1,100}(\.\d+)?", text := as_text(data).strip()):
            raise UnfitError
        return float(text) if "." in text else int(text)
    if kind != "string":
        return data
    whole = isinstance(data, dict | list)
    if not free_text and (whole or len(as_text(data)) > _LONGEST_VALUE or "\n" in as_text(data)):
        raise UnfitError
    return result.text if whole else as_text(data)


async def run_chain(chain: Sequence[Link], actions: Runner, *, references: bool = True) -> bool:
    """Each call starts once those it needs have succeeded. Returns whether all of them did.

    Calls that change something keep their place in the order, since later ones may rely on the change.
    """
    tasks: list[asyncio.Task[Action | None]] = []

    async def run(position: int, tool: Tool, call: Invocation) -> Action | None:
        wanted = needs(call.arguments, position) if references else set()
        ordered = {n for n in range(position) if tool.rules.changes or chain[n][0].rules.changes}
        before = {number: await tasks[number] for number in sorted(wanted | ordered)}
        if not all(each and each.succeeded for each in before.values()):
            return None
        try:
            arguments = filled(
                tool, call.arguments, {n: each.result for n, each in before.items() if each and n in wanted}
            )
        except UnfitError:
            return None
        return await actions.take(tool, Invocation(tool.name, arguments))

    async with asyncio.TaskGroup() as group:
        tasks += [group.create_task(run(position, *link)) for position, link in enumerate(chain)]
    return all((action := each.result()) and action.succeeded for each in tasks)
