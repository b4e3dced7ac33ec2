"""Tool calls as data: offered, proposed, awaiting approval, and made."""

import json
from typing import Any, Literal

from msgspec import Struct

from mindloft.core.effects import Effect

Schema = dict[str, Any]
Arguments = dict[str, Any]
Status = Literal["done", "failed", "declined"]
Verdict = Literal["once", "always", "no"]
ReceiptKind = Literal["done", "computed", "looked_up"]


class ToolSpec(Struct, frozen=True):
    """What a model is told of a tool."""

    name: str
    description: str
    parameters: Schema


class Invocation(Struct, frozen=True):
    tool: str
    arguments: Arguments

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(f'{name}={as_json(each)}' for name, each in self.arguments.items())})"

    @property
    def listing(self) -> str:
        """Every argument in full, on lines of its own."""
        texts = {name: as_text(each) for name, each in self.arguments.items()}
        return "\n".join(
            f"{name}:\n{text}" if "\n" in text else f"{name}: {text}" for name, text in texts.items()
        )


class Approval(Struct, frozen=True):
    """A call that waits for the user."""

    id: str
    call: Invocation
    effect: Effect
    host: str = ""
    warning: str = ""
    preview: str = ""
    """What it would change, if that has been worked out."""


class ToolCall(Struct, frozen=True):
    """A call and how it ended. Stored with the reply."""

    tool: str
    arguments: Arguments
    result: str
    status: Status = "done"
    outside: bool = False
    """Whether the result is text that strangers may have written."""
    receipt: str = ""
    """What was done or computed, in Markdown that code wrote. Only a call that succeeded has one."""
    undo: tuple[Invocation, ...] = ()
    """The calls that would take it back."""
    receipt_kind: ReceiptKind | None = None
    """``done`` if the call changed something. With none, it has no receipt."""


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else as_json(value)
