"""Asking before a memory is forgotten, and letting the user choose among the things that hold its words."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from mindloft.core.text import plural, shorten
from mindloft.memory.forgetting import Forgetting, Order, Outcome
from mindloft.memory.memories import Memories
from mindloft.store.sweep import Holder
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import ElidedLabel, column, frame, label, tooltip
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.theme import GRID

_MOST_MESSAGES_SHOWN = 4
_ROWS_IN_VIEW = 4


class _Choices(QListWidget):
    """Nothing is ticked to begin with."""

    def __init__(self, holders: Sequence[Holder]) -> None:
        super().__init__()
        self._holders = holders
        self.setAccessibleName("Other things that may hold it")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for holder in holders:
            item = QListWidgetItem(f"{holder.name}\n{shorten(holder.excerpt, 100)}", self)
            item.setToolTip(tooltip(holder.excerpt))
            item.setCheckState(Qt.CheckState.Unchecked)
        self.ensurePolished()
        rows = min(len(holders), _ROWS_IN_VIEW + 0.5)
        self.setFixedHeight(round(self.sizeHintForRow(0) * rows) + GRID)
        self.setMinimumWidth(GRID * 64)

    def chosen(self) -> list[str]:
        return [
            holder.key
            for row, holder in enumerate(self._holders)
            if self.item(row).checkState() == Qt.CheckState.Checked
        ]


@dataclass(frozen=True)
class Forgetter:
    memories: Memories
    forgetting: Forgetting
    forget: Callable[[Order], Awaitable[Outcome]]

    async def ask(self, parent: QWidget, memory_id: str) -> None:
        memory = await self.memories.get(memory_id)
        order = Order(memory)
        holders = await self.forgetting.preview(order)
        opening = [
            label(f"“{shorten(memory.text, 300)}”", "strong", wrap=True),
            label(
                "It will be erased from memory, summaries, backups and the records of how replies "
                "were made. This cannot be undone.",
                wrap=True,
            ),
        ]
        chosen = await _choose(parent, "Forget this?", "Forget", opening, order, holders)
        shown = {holder.key for holder in holders}
        while chosen:
            outcome = await self.forget(chosen)
            # Another memory that was ticked has holders of its own.
            unseen = [
                replace(holder, retells=False) for holder in outcome.remaining if holder.key not in shown
            ]
            if not unseen:
                return
            shown |= {holder.key for holder in unseen}
            chosen = await _choose(
                parent, "Forgotten. Erase these too?", "Erase", [], Order(texts=outcome.texts), unseen
            )


async def _choose(
    parent: QWidget,
    title: str,
    verb: str,
    opening: Sequence[QWidget],
    order: Order,
    holders: Sequence[Holder],
) -> Order | None:
    messages = [holder for holder in holders if holder.retells]
    others = [holder for holder in holders if not holder.retells]
    holds = "holds" if len(messages) == 1 else "hold"
    with_messages = check_box(f"Also erase the {plural(len(messages), 'message')} that still {holds} it")
    choices = _Choices(others)
    parts = list(opening)
    if messages:
        parts.append(with_messages)
        parts += [
            ElidedLabel(f"{shorten(holder.title, 24)}: {holder.excerpt}", "small")
            for holder in messages[:_MOST_MESSAGES_SHOWN]
        ]
    if others:
        parts += [label("These may mention it too. Tick any that you also want erased.", wrap=True), choices]
    dialog = dialogs.question(parent, title, frame("", column(*parts)), verb, "danger")
    return await dialogs.answer(
        dialog, lambda: replace(order, with_messages=with_messages.isChecked(), also=choices.chosen())
    )
