"""Help: the manual's own pages, which ship with the app."""

import re

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from mindloft.core.folders import MANUAL
from mindloft.ui.kit.controls import button, centred, column, frame, label, line_edit, row
from mindloft.ui.kit.panels import scrolling
from mindloft.ui.kit.theme import GRID
from mindloft.ui.markdown.view import MarkdownView

_FIRST = (
    "chats",
    "window",
    "agents",
    "day",
    "triggers",
    "goals",
    "memory",
    "documents",
    "tables",
    "tools",
    "senses",
    "chess",
    "settings",
    "models",
    "data",
)
_WRAPPED = re.compile(r"(?<=[^\n|])\n(?![\n|#]|- |\d+\. |    |$) *")


class Manual(QDialog):
    def __init__(self, parent: QWidget, page: str = "chats") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Mindloft Help")
        self.resize(GRID * 124, GRID * 76)
        found = {each.stem: each.read_text("utf-8") for each in sorted(MANUAL.glob("*.md"))}
        self._pages = {name: found[name] for name in (*_FIRST, *found)}
        self._list = QListWidget()
        self._list.setAccessibleName("Help pages")
        self._list.setUniformItemSizes(True)
        self._list.setGridSize(QSize(GRID * 22, self.fontMetrics().height() + GRID * 2))
        for text in self._pages.values():
            QListWidgetItem(text.partition("\n")[0].lstrip("# "), self._list)
        self._query, self._nothing = (
            line_edit("Search help", "Search"),
            label("No page has those words.", "muted"),
        )
        self._nothing.hide()
        self._area = scrolling(QWidget())
        side = frame(
            "list", column(self._query, self._nothing, self._list, button("Close", self.reject), pad=(1, 1))
        )
        side.setFixedWidth(GRID * 26)
        self.setLayout(row(side, self._area, gap=0))
        self._query.textChanged.connect(self._filter)
        self._list.currentRowChanged.connect(self._show)
        self._list.setCurrentRow(list(self._pages).index(page))

    def _show(self, position: int) -> None:
        view = MarkdownView(maths=False)
        view.show_text(_unwrapped(list(self._pages.values())[position]))
        view.anchorClicked.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        self._area.setWidget(centred(column(view, None), pad=(3, 3)))

    def _follow(self, url: QUrl) -> None:
        if (name := url.path().removesuffix(".md")) in self._pages:
            self._query.clear()
            self._list.setCurrentRow(list(self._pages).index(name))

    def _filter(self, query: str) -> None:
        words = query.casefold().split()
        counts = [
            min((text.casefold().count(each) for each in words), default=1) for text in self._pages.values()
        ]
        for position, count in enumerate(counts):
            self._list.setRowHidden(position, not count)
        self._nothing.setVisible(not any(counts))
        if words and any(counts):
            self._list.setCurrentRow(counts.index(max(counts)))


def _unwrapped(markdown: str) -> str:
    """In a chat a new line is a line break, which the pages do not mean."""
    parts = markdown.split("```")
    return "```".join(each if number % 2 else _WRAPPED.sub(" ", each) for number, each in enumerate(parts))
