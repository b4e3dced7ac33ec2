"""Paging through a document, from its start or from the passage that an answer cites."""

import asyncio

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QPixmap, QShortcut, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QWidget

from mindloft.core.media import PICTURES, RECORDINGS, spell_place
from mindloft.core.widgets import Source
from mindloft.memory.documents.intake import render_page
from mindloft.memory.documents.pastes import is_paste
from mindloft.memory.documents.store import Document
from mindloft.memory.long_term import LongTerm
from mindloft.memory.readers.formats import RICH, TABULAR
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, icon_button, label, row
from mindloft.ui.kit.fields import check_box, number_box
from mindloft.ui.kit.panels import scrolling
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID, SIZES, theme
from mindloft.ui.kit.wrapping import wrap_quickly

_PART = 40_000
"""Characters. A longer page, such as a whole text file, is shown in parts."""
_SAFE_TO_OPEN = (*RICH, *TABULAR, *PICTURES, *RECORDINGS, ".txt", ".md")


def _marked_text(page: str, quote: str) -> QPlainTextEdit:
    before, found, after = page.partition(quote) if quote and quote in page else ("", "", page)
    view = QPlainTextEdit(readOnly=True)
    wrap_quickly(view)
    view.setAccessibleName("Page")
    view.setFont(theme().reading_font())
    mark = QTextCharFormat()
    mark.setBackground(theme().colour("mark"))
    cursor = QTextCursor(view.document())
    cursor.insertText(before)
    start = cursor.position()
    cursor.insertText(found, mark)
    cursor.insertText(after, QTextCharFormat())
    cursor.setPosition(start)
    view.setTextCursor(cursor)
    QTimer.singleShot(0, view, view.centerCursor)
    return view


def _picture(png: bytes, mark_at: float, scale: float) -> QWidget:
    pixmap = QPixmap()
    pixmap.loadFromData(png)
    pixmap = pixmap.scaledToWidth(
        int((SIZES["line_width"] - GRID * 2) * scale), Qt.TransformationMode.SmoothTransformation
    )
    pixmap.setDevicePixelRatio(scale)
    image = QLabel(alignment=Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
    image.setAccessibleName("Picture of the page")
    image.setPixmap(pixmap)
    area = scrolling(image)
    QTimer.singleShot(
        50, area, lambda: area.ensureVisible(0, int(mark_at * pixmap.height() / scale), 0, area.height() // 2)
    )
    return area


def _parts(page: str) -> list[str]:
    """Cut at the ends of lines, where there are any."""
    parts, start = [], 0
    while len(page) - start > _PART:
        end = page.rfind("\n", start + _PART // 2, start + _PART) + 1 or start + _PART
        parts.append(page[start:end])
        start = end
    return [*parts, page[start:]]


class _Viewer(dialogs.Dialog):
    """The stored text appears at once. For a PDF, a picture of the page takes its place when it is ready."""

    def __init__(
        self,
        parent: QWidget,
        long_term: LongTerm,
        document: Document | None,
        name: str,
        pages: list[tuple[int, str]],
    ) -> None:
        """``pages`` holds each part with the number of its page."""
        super().__init__(parent)
        self.setWindowTitle(name)
        self.resize(SIZES["line_width"] + GRID * 6, min(GRID * 90, parent.window().height() - GRID * 4))
        self._long_term, self._document, self._name, self._pages = long_term, document, name, pages
        self.quote = ""
        self.remark = label(kind="muted", wrap=True)
        self._heading, self._body = ElidedLabel(kind="heading"), column()
        self._rendering: asyncio.Task[None] | None = None
        self.number = number_box("Page number", 1)
        self.number.setRange(1, len(pages))
        self.number.setKeyboardTracking(False)
        self.number.valueChanged.connect(self.show_page)
        self._back = icon_button("caret-left", "Previous page", self.number.stepDown)
        self._on = icon_button("caret-right", "Next page", self.number.stepUp)
        paging = [self._back, self.number, label(f"of {len(pages):,}", "muted"), self._on]
        self._as_text = check_box("Show as text")
        self._as_text.clicked.connect(self.show_page)
        self._as_text.hide()
        buttons = [self._as_text, button("Close", self.reject)]
        if document and document.available and document.name.lower().endswith(_SAFE_TO_OPEN):
            buttons.insert(
                1, button("Open file", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(document.path)))
            )
        layout = column(
            row(self._heading, *paging, gap=0.5, grow=0),
            self._body,
            row(self.remark, *buttons, grow=0),
            pad=(2, 2),
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for control in paging:
            control.setVisible(len(pages) > 1)
        for keys, turn in (
            (("PgUp", self.number.stepDown), ("PgDown", self.number.stepUp)) if len(pages) > 1 else ()
        ):
            QShortcut(QKeySequence(keys), self).activated.connect(turn)

    def show_page(self) -> None:
        position = self.number.value()
        number, text = self._pages[position - 1]
        self._heading.setText(spell_place(self._name, number, "page"))
        self._back.setEnabled(position > 1)
        self._on.setEnabled(position < len(self._pages))
        fill(self._body, [view := _marked_text(text, self.quote)])
        view.setFocus()
        self.stop_rendering()
        self._rendering = launch(
            self._add_picture(number, self.quote if self.quote in text else ""), lambda _: None
        )

    def stop_rendering(self) -> None:
        if self._rendering:
            self._rendering.cancel()

    async def _add_picture(self, number: int, quote: str) -> None:
        if not (document := self._document) or self._as_text.isChecked():
            return
        if picture := await self._long_term.pictures.get(document.id):
            self._body.insertWidget(0, _picture(picture.jpeg, 0, self.devicePixelRatioF()), 2)
        elif not self.remark.text() and (rendered := await render_page(document, number, quote)):
            fill(self._body, [view := _picture(rendered.png, rendered.mark_at, self.devicePixelRatioF())])
            view.setFocus()
            self._as_text.show()


async def show_document(parent: QWidget, long_term: LongTerm, document: Document) -> None:
    pages = await _pages_of(long_term, document.id) or [(1, document.error or "It has not been read yet.")]
    await _run(_Viewer(parent, long_term, document, document.name, pages))


async def show_source(parent: QWidget, long_term: LongTerm, source: Source) -> None:
    document, pages = (
        await long_term.documents.get(source.document),
        await _pages_of(long_term, source.document),
    )
    cited = [position for position, (number, _) in enumerate(pages, 1) if number == source.page]
    is_there = source.quote in "".join(pages[position - 1][1] for position in cited) and bool(cited)
    viewer = _Viewer(
        parent, long_term, document, source.file, pages if is_there else [(source.page, source.quote)]
    )
    viewer.quote = source.quote
    if is_paste(source.document):
        viewer.remark.setText("Quoted from a long message of yours in this chat.")
    elif not is_there:
        viewer.remark.setText("The file has changed or been removed since; this is what was quoted.")
    else:
        viewer.number.setValue(max(cited, key=lambda position: source.quote in pages[position - 1][1]))
    await _run(viewer)


async def _pages_of(long_term: LongTerm, document_id: str) -> list[tuple[int, str]]:
    pages = await long_term.documents.pages(document_id)
    return [(number, part) for number, page in enumerate(pages, 1) for part in _parts(page)]


async def _run(viewer: _Viewer) -> None:
    viewer.show_page()
    try:
        await dialogs.answer(viewer, lambda: None)
    finally:
        viewer.stop_rendering()
