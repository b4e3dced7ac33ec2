"""The controls that float over a document's boxes: a heading on each block of code, a bar on a wide table."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QTextFrame, QTextLength, QTextTable
from PySide6.QtWidgets import QScrollBar, QTextEdit, QWidget

from mindloft.ui.kit.controls import discard
from mindloft.ui.kit.theme import GRID
from mindloft.ui.markdown.code import CodeHeading
from mindloft.ui.markdown.rendering import Code

_WIDEST_COLUMN, _SQUEEZED_COLUMN = GRID * 32, GRID * 17
_ROWS_MEASURED = 40
_BAR = 10


class Boxes:
    """A block of code is a table with no header row. Markdown's own tables always have one."""

    def __init__(self, view: QTextEdit) -> None:
        self._view = view
        self._headings: list[CodeHeading] = []
        self._bars: dict[int, QScrollBar] = {}
        """By the table's place among those with a header."""

    def arrange(self, codes: Sequence[Code]) -> None:
        tables = list(_tables_in(self._view.document().rootFrame()))
        grids = [table for table in tables if table.format().headerRowCount()]
        for number in range(len(grids), max(self._bars, default=-1) + 1):
            self._drop_bar(number)
        for number, table in enumerate(grids):
            self._fit(number, table)
        for number, bar in self._bars.items():
            bottom = self._rectangle(grids[number]).bottom()
            bar.setGeometry(0, int(bottom) - _BAR - GRID * 2, self._view.viewport().width(), _BAR)
        self._head([table for table in tables if not table.format().headerRowCount()], codes)

    def scroll_sideways(self, point: QPointF, pixels: int) -> None:
        """Scroll the wide table at this point, if there is one."""
        for number, bar in self._bars.items():
            if self._rectangle(self._grid(number)).top() <= point.y() <= bar.geometry().bottom():
                bar.setValue(bar.value() - pixels)

    def _head(self, tables: Sequence[QTextTable], codes: Sequence[Code]) -> None:
        while len(self._headings) > len(tables):
            discard(self._headings.pop())
        for number, (table, code) in enumerate(zip(tables, codes, strict=False)):
            if number == len(self._headings):
                self._headings.append(CodeHeading())
                self._float(self._headings[-1])
            heading, text = self._headings[number], self._rectangle(table)
            heading.present(code)
            left, height = int(text.left()), heading.sizeHint().height()
            width = self._view.viewport().width() - left - GRID // 2
            heading.setGeometry(left, int(text.top()) - height - 2, width, height)

    def _fit(self, number: int, table: QTextTable) -> None:
        """A table is squeezed while its columns stay readable. Past that it keeps its width, and scrolls."""
        room, widths = self._view.viewport().width(), self._natural_widths(table)
        is_wide = sum(min(width, _SQUEEZED_COLUMN) for width in widths) > room
        if not is_wide:
            self._drop_bar(number)
        elif number not in self._bars:
            self._bars[number] = bar = QScrollBar(Qt.Orientation.Horizontal)
            bar.setSingleStep(GRID * 4)
            bar.setAccessibleName("Scroll the table")
            bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            bar.valueChanged.connect(lambda: self._fit(number, self._grid(number)))
            self._float(bar)
        shape, fixed = table.format(), QTextLength.Type.FixedLength
        shape.setColumnWidthConstraints([QTextLength(fixed, width) for width in widths] if is_wide else [])
        shape.setWidth(QTextLength(fixed, sum(widths)) if is_wide else QTextLength())
        shape.setLeftMargin(-self._bars[number].value() if is_wide else 0)
        shape.setBottomMargin(GRID + _BAR + 2 if is_wide else GRID)
        if shape != table.format():
            table.setFormat(shape)
        if is_wide:
            self._bars[number].setPageStep(room)
            self._bars[number].setMaximum(int(sum(widths)) + len(widths) + 2 - room)

    def _natural_widths(self, table: QTextTable) -> list[float]:
        metrics, rows = self._view.fontMetrics(), range(min(table.rows(), _ROWS_MEASURED))
        widths = []
        for column in range(table.columns()):
            texts = [table.cellAt(row, column).firstCursorPosition().block().text()[:80] for row in rows]
            bold = 1.15 * max(map(metrics.horizontalAdvance, texts))
            widths.append(min(bold + GRID * 2, _WIDEST_COLUMN))
        return widths

    def _grid(self, number: int) -> QTextTable:
        tables = _tables_in(self._view.document().rootFrame())
        return [table for table in tables if table.format().headerRowCount()][number]

    def _rectangle(self, table: QTextTable) -> QRectF:
        """Qt gives it shifted, so that it starts where the first cell's text does."""
        return self._view.document().documentLayout().frameBoundingRect(table)

    def _float(self, control: QWidget) -> None:
        control.setParent(self._view.viewport())
        control.show()

    def _drop_bar(self, number: int) -> None:
        if bar := self._bars.pop(number, None):
            discard(bar)


def _tables_in(frame: QTextFrame) -> Iterator[QTextTable]:
    for child in frame.childFrames():
        if isinstance(child, QTextTable):
            yield child
        else:
            yield from _tables_in(child)
