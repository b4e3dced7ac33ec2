"""The cards that say what a reply did, computed or left undone. They are drawn from its calls alone."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.chats.records import Message
from mindloft.core.calls import ReceiptKind, ToolCall
from mindloft.core.receipts import Receipt, left_undone, receipt_of, receipts
from mindloft.core.text import shorten
from mindloft.core.widgets import FileWidget
from mindloft.lui import perception
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, frame, glyph, label, row
from mindloft.ui.kit.panels import Fold
from mindloft.ui.markdown.view import MarkdownView
from mindloft.ui.widgets.acting import Perceive

_CARDS_IN_VIEW = 6
_HEADINGS: dict[ReceiptKind, tuple[str, str]] = {
    "done": ("Done", "check-circle-fill"),
    "computed": ("Computed", "calculator-fill"),
    "looked_up": ("Looked up", "magnifying-glass-bold"),
}


def undoable(reply: Message) -> Receipt | None:
    """The receipt whose card is to carry Undo. A changed file has a button of its own."""
    if reply.status == "writing":
        return None
    if any(isinstance(widget, FileWidget) and widget.change for widget in reply.widgets):
        return None
    return next((receipt_of(call) for call in reversed(reply.calls) if call.undo and receipt_of(call)), None)


def receipt_cards(calls: Sequence[ToolCall], undo: Receipt | None, perceive: Perceive) -> list[QWidget]:
    def card(receipt: Receipt) -> QWidget:
        if receipt != undo:
            return _card(receipt)
        # It takes back all that the reply changed, whichever card it stands on.
        words = "Undo all" if sum(bool(call.undo) for call in calls) > 1 else "Undo"
        take_back = partial(perceive, perception.TAKEN_BACK)
        return _card(receipt, button(words, take_back, icon="arrow-counter-clockwise"))

    distinct = list(dict.fromkeys(receipts(calls)))
    earlier, latest = distinct[:-_CARDS_IN_VIEW], distinct[-_CARDS_IN_VIEW:]
    cards = [card(receipt) for receipt in latest]
    if earlier:
        inside = column(gap=0.5)
        fold = Fold(f"{len(earlier):,} more, before these", frame("", inside))
        # A goal can make hundreds of calls, so these are drawn only when they are asked for.
        fold.toggle.clicked.connect(lambda: fill(inside, map(card, earlier if fold.opened else ())))
        cards.insert(0, fold)
    if undone := left_undone(calls):
        cards.append(_not_done(undone))
    return cards


def _card(receipt: Receipt, *buttons: QWidget) -> QWidget:
    heading, icon = _HEADINGS[receipt.kind]
    words = MarkdownView(maths=False)
    words.show_text(receipt.text)
    top = row(glyph(icon, "accent"), label(heading, "accent"), None, gap=0.75)
    card = frame("receipt", row(column(top, words, gap=0.5), *buttons, pad=(1.5, 1.25), grow=0))
    card.setAccessibleName(heading)
    return card


def _not_done(calls: Sequence[ToolCall]) -> QWidget:
    outcomes = dict.fromkeys(
        f"“{tool_title(call.tool)}” {'failed' if call.status == 'failed' else 'was not approved'}"
        for call in calls
    )
    details = ElidedLabel(shorten("; ".join(outcomes), 200))
    line = row(
        glyph("x-circle", "danger"), label("Not done", "strong"), details, gap=0.75, pad=(1.5, 1), grow=2
    )
    card = frame("error", line)
    card.setAccessibleName("Not done")
    return card
