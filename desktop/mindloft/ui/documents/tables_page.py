"""The Tables page: the tables that were found in documents, and the user's own."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.core.text import plural
from mindloft.memory.documents.store import Document
from mindloft.memory.long_term import LongTerm
from mindloft.memory.scopes import TRIAL
from mindloft.ui.documents.reading import show_reading
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, frame, glyph, label, row
from mindloft.ui.kit.panels import Banner, page, section
from mindloft.ui.kit.tasks import Refresher, watch

_MOST_SHOWN = 60
_PURPOSE = (
    "Ask about any of these in a chat, such as “how much did I spend in March?”. The answer is calculated."
)
_NONE_YET = "None yet. Add a spreadsheet or a bank statement under Documents, and it appears here."


class TablesPage(QWidget):
    def __init__(self, long_term: LongTerm, records: QWidget) -> None:
        super().__init__()
        self._long_term, self._banner, self._files = long_term, Banner(), column()
        own = section("Your own", records, about="Lists that you keep here, such as contacts or expenses.")
        self.setLayout(page("Tables", _PURPOSE, self._banner, section("In your documents", self._files), own))
        self._refresh = Refresher(self._reload, self._banner.show_error, pause_s=0.5)
        watch(self, long_term.documents.changed, lambda _: self._refresh() if self.isVisible() else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    async def _reload(self) -> None:
        counts, documents = await self._long_term.tables.counts(), await self._long_term.documents.all()
        found = [document for document in documents if document.id in counts and document.scope != TRIAL]
        cards = [self._card(document, counts[document.id]) for document in found[:_MOST_SHOWN]]
        if len(found) > _MOST_SHOWN:
            cards.append(label(f"And {len(found) - _MOST_SHOWN:,} more, under Documents.", "muted"))
        fill(self._files, cards or [label(_NONE_YET, "muted", wrap=True)])

    def _card(self, document: Document, count: int) -> QWidget:
        words = column(ElidedLabel(document.name, "strong"), label(plural(count, "table"), "small"), gap=0)
        check = button("See how it is read…", partial(self._start_showing, document))
        return frame("card", row(glyph("table"), words, check, gap=1.5, pad=(2, 1), grow=1))

    def _start_showing(self, document: Document) -> None:
        async def show() -> None:
            if found := await self._long_term.tables.of_document(document.id):
                await show_reading(self, self._long_term.tables, self._long_term.runner, found)

        self._banner.attempt(show())
