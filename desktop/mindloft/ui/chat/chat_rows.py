"""The rows of the chat list, and how they are drawn."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mindloft.chats.records import Chat
from mindloft.ui.kit.controls import tooltip
from mindloft.ui.kit.theme import GRID, SIZES, theme

Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Row:
    title: str
    chat: Chat | None = None
    """None for a heading."""
    message_id: str | None = None
    snippet: str | None = None


def by_date(chats: list[Chat], today: date) -> list[Row]:
    def heading(chat: Chat) -> str:
        day = date.fromtimestamp(chat.updated_at)
        age = (today - day).days
        if chat.pinned:
            return "Pinned"
        return (
            "Today" if age < 1 else "Yesterday" if age == 1 else "Last 7 days" if age <= 7 else f"{day:%B %Y}"
        )

    return [
        row
        for title, group in groupby(chats, heading)
        for row in (Row(title), *(Row(c.title, c) for c in group))
    ]


class RowModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []

    def replace(self, rows: list[Row]) -> None:
        if rows != self.rows:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and self.rows[index.row()].chat:
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole and row.chat:
            return tooltip(row.snippet or row.title)
        return (
            row.title if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole) else None
        )


class RowPainter(QStyledItemDelegate):
    def __init__(self, model: RowModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 1 if self._model.rows[index.row()].snippet is None else 2
        return QSize(0, option.fontMetrics.height() * lines + GRID * 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, look = self._model.rows[index.row()], theme()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if row.chat and (selected or option.state & QStyle.StateFlag.State_MouseOver):
            focused = selected and option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(
                look.colour("accent") if focused else look.colour("accent_soft" if selected else "hover")
            )
            painter.setBrush(look.colour("accent_soft" if selected else "hover"))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), SIZES["radius"], SIZES["radius"])
        box = option.rect.adjusted(GRID, GRID if row.chat else GRID * 3 // 2, -GRID, 0)
        small = QFont(option.font)
        small.setPointSizeF(small.pointSizeF() * 0.9)
        lines = [(row.title, option.font, "text") if row.chat else (row.title, small, "muted")]
        for text, font, tint in lines + ([(row.snippet, small, "muted")] if row.snippet else []):
            painter.setFont(font)
            painter.setPen(look.colour(tint))
            painter.drawText(
                box, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            )
            box.setTop(box.top() + option.fontMetrics.height())
        painter.restore()
