"""Keeping a function that the agent wrote, and that passed its tests, as a tool of the user's own."""

import ast
from dataclasses import dataclass

from mindloft.chats.records import new_id
from mindloft.core.calls import Schema
from mindloft.core.errors import InputError
from mindloft.core.text import literal
from mindloft.specialists.added.sources import Operation, Source
from mindloft.specialists.installing import Installer, Keys
from mindloft.specialists.sandbox.python import RUN_PYTHON
from mindloft.workspace.routing.programs import parsed
from mindloft.workspace.situation import Situation

KEEP = "Keep it as a tool"
_KINDS = {
    "str": "string",
    "int": "number",  # A test on 212 does not rule out 98.6.
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "dict": "object",
}


def script_tool(code: str) -> Source | None:
    """Of the function that the code's own asserts call. Its examples and tests are left out."""
    body = tree.body if (tree := parsed(code)) else []
    functions = {each.name: each for each in body if isinstance(each, ast.FunctionDef)}
    calls = (
        (functions[node.func.id], node)
        for test in body
        if isinstance(test, ast.Assert)
        for node in ast.walk(test)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in functions
    )
    if not (tested := next(calls, None)):
        return None
    function, call = tested
    names = [each.arg for each in function.args.args[: len(call.args)]]
    schema = {
        "type": "object",
        "properties": dict(zip(names, map(_schema, call.args), strict=False)),
        "required": names,
    }
    kept = [
        each
        for each in body
        if isinstance(each, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
        or (
            isinstance(each, ast.Assign)
            and each.lineno < function.lineno
            and ast.unparse(each.targets[0]) not in names
        )
    ]
    script = "\n\n".join([*map(ast.unparse, kept), f"print({function.name}({', '.join(names)}))"])
    about = (ast.get_docstring(function) or function.name.replace("_", " ").capitalize()).splitlines()[0]
    return Source(
        new_id(), function.name, "script", (Operation(function.name, about, schema),), script=script
    )


def _schema(example: ast.expr) -> Schema:
    if isinstance(example, ast.List | ast.Tuple):
        return {"type": "array", "items": _schema(example.elts[0]) if example.elts else {}}
    value = example.operand if isinstance(example, ast.UnaryOp) else example
    kind = (
        type(value.value).__name__
        if isinstance(value, ast.Constant)
        else "dict" * isinstance(value, ast.Dict)
    )
    return {"type": _KINDS[kind]} if kind in _KINDS else {}


@dataclass(frozen=True)
class Keeping:
    installer: Installer

    async def take(self, situation: Situation) -> bool:
        """Only the user's own word keeps one."""
        previous, request = situation.previous, situation.request
        if situation.text.strip(" .!").casefold() != KEEP.casefold() or request.superior or request.trigger:
            return False
        runs = [each for each in (previous.calls[-1:] if previous else ()) if each.tool == RUN_PYTHON]
        if not runs or runs[0].status != "done" or not (source := script_tool(runs[0].arguments["code"])):
            return situation.answer(
                "code", "Only a function that has just passed your asserts can be kept as a tool."
            )
        if situation.caller.private:
            raise InputError("This chat is incognito, and a tool would stay on disk.")
        if any(
            each.name.casefold() == source.name.casefold() for each in await self.installer.toolbox.sources()
        ):
            raise InputError(
                f"You already have a tool called {source.name}. Remove it first in Automations, under Tools."
            )
        name = (await self.installer.install(source, Keys())).source.operations[0].tool_name
        told = (
            f"Kept as the tool {literal(name)}. It runs in the sandbox, "
            f"and you can remove it in Automations, under Tools."
        )
        return situation.answer("code", told)
