"""The "Remember this?" cards."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QWidget

from mindloft.core.text import shorten
from mindloft.memory.memories import Memories, Memory
from mindloft.ui.kit.controls import button, column, fill, frame, glyph, label, row
from mindloft.ui.kit.tasks import Refresher, ShowError, launch, watch

_MOST_SHOWN = 2


class ProposalCards(QWidget):
    def __init__(self, memories: Memories, belongs: Callable[[Memory], bool], show_error: ShowError) -> None:
        super().__init__()
        self._memories = memories
        self._belongs = belongs
        self._show_error = show_error
        self._shown: list[Memory] = []
        self._column = column()
        self.setLayout(self._column)
        self.hide()
        self.refresh = Refresher(self._reload, show_error)
        watch(self, memories.changed, self.refresh)
        self.refresh()

    async def _reload(self) -> None:
        proposals = list(filter(self._belongs, await self._memories.proposals()))[:_MOST_SHOWN]
        if proposals != self._shown:
            self._shown = proposals
            replaced = await self._memories.replaced_by_proposals()
            fill(self._column, [self._card(new, replaced.get(new.replaces or "")) for new in proposals])
            self.setVisible(bool(proposals))

    def _card(self, proposal: Memory, old: Memory | None) -> QFrame:
        keep = button(
            "Remember", lambda: launch(self._memories.settle(proposal, True), self._show_error), "primary"
        )
        drop = button("No", lambda: launch(self._memories.settle(proposal, False), self._show_error))
        text = column(label("Remember this?", "small"), label(proposal.text, wrap=True), gap=0)
        if old:
            text.addWidget(label(f"It replaces “{shorten(old.text, 160)}”", "small", wrap=True))
        return frame("card", row(glyph("bookmark-simple", "accent"), text, keep, drop, pad=(1.5, 1), grow=1))
