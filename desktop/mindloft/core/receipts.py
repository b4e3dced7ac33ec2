"""What code vouches for in a reply: the calls that succeeded, in their own words, and those that did not."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from mindloft.core.calls import ReceiptKind, ToolCall
from mindloft.core.tools import Result, Tool

_COMPUTING_GROUPS = ("calculator", "units", "dates", "data", "library", "code")
_BREAK = "\n\n"


class Receipt(Struct, frozen=True):
    tool: str
    kind: ReceiptKind
    text: str


def with_receipt(call: ToolCall, tool: Tool, result: Result) -> ToolCall:
    """A helper's answer and a model's words read aloud pass through a tool, but code did not write them."""
    if call.status != "done" or tool.effect == "delegate" or tool.group == "senses":
        return call
    return replace(call, receipt=result.answer, receipt_kind=_kind(tool))


def _kind(tool: Tool) -> ReceiptKind:
    if tool.rules.changes:
        return "done"
    return "computed" if tool.group in _COMPUTING_GROUPS else "looked_up"


def receipt_of(call: ToolCall) -> Receipt | None:
    if call.status != "done" or not call.receipt_kind or not call.receipt.strip():
        return None
    return Receipt(call.tool, call.receipt_kind, call.receipt.strip())


def receipts(calls: Sequence[ToolCall]) -> list[Receipt]:
    return [receipt for receipt in map(receipt_of, calls) if receipt]


def without_receipts(text: str, shown: Sequence[Receipt]) -> str:
    """The rest of a reply. Only whole paragraphs go, so that no sentence of a model's is cut in two."""
    if not shown:
        return text
    rest = f"{_BREAK}{text.strip()}{_BREAK}"
    for receipt in sorted(shown, key=lambda receipt: len(receipt.text), reverse=True):
        paragraphs = f"{_BREAK}{receipt.text}{_BREAK}"
        while paragraphs in rest:
            rest = rest.replace(paragraphs, _BREAK)
    return rest.strip("\n")


def left_undone(calls: Sequence[ToolCall]) -> list[ToolCall]:
    """The calls that did not succeed, less those that a later call made up for.

    A failure is made up for by its tool's next success, and a refusal only by that very call.
    """
    undone = []
    for position, call in enumerate(calls):
        if call.status == "done":
            continue
        retries = [later for later in calls[position:] if later.tool == call.tool and later.status == "done"]
        if call.status == "declined":
            retries = [later for later in retries if later.arguments == call.arguments]
        if not retries:
            undone.append(call)
    return undone
