"""The page that an answer cites, with the passage marked."""

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QPixmap, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QWidget

from mindloft.core.media import PICTURES, RECORDINGS, spell_place
from mindloft.core.widgets import Source
from mindloft.memory.documents.intake import render_page
from mindloft.memory.documents.pastes import is_paste
from mindloft.memory.documents.pictures import Pictures
from mindloft.memory.documents.store import Documents
from mindloft.memory.readers.formats import RICH, TABULAR
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import ElidedLabel, button, column, frame, label, row
from mindloft.ui.kit.panels import scrolling
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID, SIZES, theme

_AROUND = 20_000


def _marked_text(page: str, quote: str) -> QPlainTextEdit:
    position = max(page.find(quote), 0)
    before, after = (
        page[max(position - _AROUND, 0) : position],
        page[position : position + len(quote) + _AROUND],
    )
    view = QPlainTextEdit(readOnly=True)
    view.setAccessibleName("Cited page")
    view.setFont(theme().reading_font())
    mark = QTextCharFormat()
    mark.setBackground(theme().colour("mark"))
    cursor = QTextCursor(view.document())
    cursor.insertText(before)
    start = cursor.position()
    if after.startswith(quote):
        cursor.insertText(quote, mark)
    cursor.insertText(after.removeprefix(quote), QTextCharFormat())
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
    image.setAccessibleName("Picture of the cited page")
    image.setPixmap(pixmap)
    area = scrolling(image)
    QTimer.singleShot(
        50, area, lambda: area.ensureVisible(0, int(mark_at * pixmap.height() / scale), 0, area.height() // 2)
    )
    return area


async def show_source(parent: QWidget, documents: Documents, pictures: Pictures, source: Source) -> None:
    """The stored text appears at once. For a PDF, a picture of the page takes its place when it is ready."""
    document = await documents.get(source.document)
    page = "".join(await documents.pages(source.document, source.page))
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(source.file)
    dialog.resize(SIZES["line_width"] + GRID * 6, min(GRID * 90, parent.window().height() - GRID * 4))
    text = _marked_text(page if source.quote in page else source.quote, source.quote)
    remark = (
        "" if source.quote in page else "The file has changed or been removed since; this is what was quoted."
    )
    if is_paste(source.document):
        remark = "Quoted from a long message of yours in this chat."
    buttons = [button("Close", dialog.reject)]
    if (
        document
        and document.available
        and document.name.lower().endswith((*RICH, *TABULAR, *PICTURES, *RECORDINGS, ".txt", ".md"))
    ):
        buttons.insert(
            0, button("Open file", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(document.path)))
        )
    body = frame("", column(text))
    layout = column(
        ElidedLabel(spell_place(source.file, source.page, "page"), "heading"),
        body,
        row(label(remark, "muted", wrap=True), *buttons, grow=0),
        pad=(2, 2),
    )
    layout.setStretch(1, 1)
    dialog.setLayout(layout)

    async def add_picture() -> None:
        if picture := await pictures.get(source.document):
            layout.insertWidget(1, _picture(picture.jpeg, 0, dialog.devicePixelRatioF()), 2)
        elif document and not remark and (rendered := await render_page(document, source.page, source.quote)):
            text.hide()
            layout.insertWidget(1, _picture(rendered.png, rendered.mark_at, dialog.devicePixelRatioF()), 1)
            body.hide()

    rendering = launch(add_picture(), lambda _: None)
    try:
        await dialogs.answer(dialog, lambda: None)
    finally:
        rendering.cancel()
