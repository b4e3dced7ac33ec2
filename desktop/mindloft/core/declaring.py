"""Built-in tools declare their arguments as a struct, from which the schema comes."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec

from mindloft.core.calls import Arguments
from mindloft.core.effects import Effect
from mindloft.core.tools import Result, RunContext, Tool

P = TypeVar("P", bound="Parameters")


class Parameters(msgspec.Struct, forbid_unknown_fields=True):
    """The struct's docstring is the tool's description."""


def about(description: str) -> msgspec.Meta:
    """In a class with a field called ``about``, use an alias: Python 3.14 would find the field, not this."""
    return msgspec.Meta(description=description)


def declare(
    name: str,
    parameters: type[P],
    run: Callable[[P, RunContext], Awaitable[Result]],
    group: str,
    effect: Effect,
    **traits: Any,
) -> Tool:
    """``traits`` are the remaining fields of ``Tool``."""
    definitions = msgspec.json.schema(parameters)["$defs"]
    schema = definitions.pop(parameters.__name__)
    del schema["title"]
    if definitions:
        schema["$defs"] = definitions

    async def run_typed(arguments: Arguments, context: RunContext) -> Result:
        return await run(msgspec.convert(arguments, parameters, strict=False), context)

    description = " ".join(schema.pop("description").split())
    return Tool(name, description, schema, run_typed, group, effect, **traits)
