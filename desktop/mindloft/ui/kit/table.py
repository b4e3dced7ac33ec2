"""Rows of text as a read-only table."""

from collections.abc import Sequence
from decimal import Decimal

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from mindloft.core.errors import InputError
from mindloft.memory.tables.values import parse_number
from mindloft.ui.kit.theme import GRID

Index = QModelIndex | QPersistentModelIndex
_ROWS_IN_VIEW = 8
_WIDEST_COLUMN = GRID * 40


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        super().__init__(parent)
        self._columns = columns
        self._given = self.rows = rows
        filled = [[row[n] for row in rows[:20] if row[n : n + 1] and row[n]] for n in range(len(columns))]
        self._numeric = [
            bool(cells) and all(parse_number(cell) is not None for cell in cells) for cells in filled
        ]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        return self._cell(self.rows[index.row()], index.column(), role)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        return self._cell(self._columns, section, role) if orientation == Qt.Orientation.Horizontal else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Numbers by their value, and ahead of any text."""

        def key(row: Sequence[str]) -> tuple[bool, Decimal, str]:
            cell = "".join(row[column : column + 1])
            number = parse_number(cell) if self._numeric[column] else None
            return number is None, number or Decimal(0), cell.casefold()

        self.beginResetModel()
        self.rows = (
            sorted(self._given, key=key, reverse=order == Qt.SortOrder.DescendingOrder)
            if column >= 0
            else self._given
        )
        self.endResetModel()

    def _cell(self, row: Sequence[str], column: int, role: int) -> object:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if self._numeric[column] else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        return "".join(row[column : column + 1]) if role == Qt.ItemDataRole.DisplayRole else None


def shown_rows(view: QTableView) -> tuple[tuple[str, ...], ...]:
    """In the order that the user has sorted them."""
    model = view.model()
    assert isinstance(model, _Rows)
    return tuple(map(tuple, model.rows))


def chosen_row(view: QTableView) -> int:
    if not (chosen := view.selectionModel().selectedRows()):
        raise InputError("Select a row of the table first.")
    return chosen[0].row()


def table_view(
    name: str, columns: Sequence[str], rows: Sequence[Sequence[str]], *, sortable: bool = False
) -> QTableView:
    view = QTableView()
    view.setAccessibleName(name)
    view.setModel(_Rows(view, columns, rows))
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    view.setSortingEnabled(sortable)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setAlternatingRowColors(True)
    view.verticalHeader().hide()
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setResizeContentsPrecision(50)
    for column in range(len(columns)):
        view.resizeColumnToContents(column)
        view.setColumnWidth(column, min(view.columnWidth(column) + GRID * 2, _WIDEST_COLUMN))
    view.horizontalHeader().setStretchLastSection(True)  # Any sooner, and its stretched width would stick.
    line = view.verticalHeader().defaultSectionSize()
    view.setFixedHeight(line * (min(len(rows), _ROWS_IN_VIEW) + 1) + GRID * 2)
    return view
