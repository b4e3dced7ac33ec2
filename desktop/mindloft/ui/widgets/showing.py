"""Widgets that show something: tables, cards, progress, code, diffs and pictures."""

from html import escape

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImageReader, QPixmap
from PySide6.QtWidgets import QLabel, QProgressBar, QTextEdit, QWidget

from mindloft.core import widgets as w
from mindloft.core.folders import writing
from mindloft.core.text import shorten
from mindloft.core.text_forms import as_csv
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import ElidedLabel, button, column, form, frame, label, row, tooltip
from mindloft.ui.kit.panels import Banner, Fold
from mindloft.ui.kit.table import shown_rows, table_view
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import GRID, theme
from mindloft.ui.markdown.code import CodeView
from mindloft.ui.markdown.rendering import Code
from mindloft.ui.widgets.chart import ChartView

_PICTURE = QSize(GRID * 42, GRID * 42)
_LINES_IN_VIEW = 14
DIFF_TINTS = {"+": "code_string", "-": "danger"}


def boxed(title: str, *parts: QWidget) -> QWidget:
    return frame("card", column(ElidedLabel(title, "strong"), *parts, pad=(1.5, 1.5)))


def table(widget: w.TableWidget) -> QWidget:
    view, problem = table_view(widget.title, widget.columns, widget.rows, sortable=True), Banner()

    async def export() -> None:
        if path := await dialogs.choose_file(view, "Export the table", "CSV (*.csv)", "table.csv"):
            with writing(path) as file:
                file.write(as_csv(w.TableWidget(widget.title, widget.columns, shown_rows(view))))

    save = button("Export CSV…", lambda: launch(export(), problem.show_error), "quiet", "download-simple")
    return Fold(
        shorten(widget.title, 50),
        frame("", column(view, row(None, save), problem, gap=0.5)),
        opened=widget.opened,
    )


def chart(widget: w.ChartWidget) -> QWidget:
    return boxed(widget.title, ChartView(widget))


def card(widget: w.CardWidget) -> QWidget:
    parts: list[QWidget] = [label(widget.text, "muted", wrap=True)] if widget.text else []
    if widget.fields:
        parts.append(frame("", form({name: label(value, wrap=True) for name, value in widget.fields})))
    if (url := QUrl(widget.link)).scheme() in ("http", "https") and url.isValid():
        link = button(shorten(url.host(), 40), lambda: QDesktopServices.openUrl(url), "source")
        link.setToolTip(tooltip(widget.link))
        parts.append(frame("", row(link, None)))
    return boxed(widget.title, *parts)


def progress(widget: w.ProgressWidget) -> QWidget:
    bar = QProgressBar(maximum=1000, textVisible=False)
    bar.setValue(widget.done * 1000 // widget.total)
    bar.setAccessibleName(widget.title)
    return frame(
        "",
        row(label(f"{shorten(widget.title, 30)}: {widget.done:,} of {widget.total:,}", "small"), bar, grow=1),
    )


def _listing(name: str, lines: list[str], tints: dict[str, str]) -> QWidget:
    """Fixed-width text, coloured by each line's first character. A long one starts folded."""
    view = TextView(name)
    view.setFont(theme().code_font())
    view.setLineWrapMode(QTextEdit.LineWrapMode.NoWrap)

    def draw() -> None:
        colours = theme().colours
        spans = (
            f'<span style="color:{colours[tints.get(each[:1], "text")]}">{escape(each)}</span>'
            for each in lines
        )
        view.setHtml(f'<div style="white-space:pre">{"<br>".join(spans)}</div>')

    draw()
    theme().changed.connect(draw)
    view.destroyed.connect(lambda: theme().changed.disconnect(draw))
    return Fold(
        shorten(name, 50), frame("code", column(view, pad=(1.5, 1))), opened=len(lines) <= _LINES_IN_VIEW
    )


def code(widget: w.CodeWidget) -> QWidget:
    source = CodeView(Code(widget.code, widget.language))
    lines = (widget.output or "(nothing was printed)").split("\n")
    parts = [
        Fold("The code that ran", source),
        _listing("Output" if widget.ok else "Error", lines[-500:], {}),
    ]
    return frame("", column(*parts[: 2 if widget.output else 1], gap=0))


def diff(widget: w.DiffWidget) -> QWidget:
    return _listing(widget.title, widget.diff.split("\n"), DIFF_TINTS)


def image(widget: w.ImageWidget) -> QWidget:
    buffer = QBuffer()
    buffer.setData(QByteArray(widget.data))
    reader = QImageReader(buffer)
    suffix = bytes(reader.format().data()).decode()
    if max(reader.size().width(), reader.size().height()) > _PICTURE.width() * 2:
        reader.setScaledSize(reader.size().scaled(_PICTURE * 2, Qt.AspectRatioMode.KeepAspectRatio))
    pixmap = QPixmap.fromImage(reader.read())
    if pixmap.isNull():
        return label(f"A picture that cannot be shown: {widget.title}", "muted", wrap=True)
    pixmap.setDevicePixelRatio(max(1.0, max(pixmap.width(), pixmap.height()) / _PICTURE.width()))
    picture, problem = QLabel(), Banner()
    picture.setPixmap(pixmap)
    picture.setAccessibleName(widget.title)

    async def save() -> None:
        if path := await dialogs.choose_file(picture, "Save the picture", f"*.{suffix}", f"picture.{suffix}"):
            path.write_bytes(widget.data)

    keep = button("Save…", lambda: launch(save(), problem.show_error), "quiet", "download-simple")
    return frame("", column(picture, row(keep, None), problem, gap=0.5))
