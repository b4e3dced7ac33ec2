"""The rows of the chat list, and how they are drawn."""

import functools
from collections.abc import Collection
from datetime import date
from itertools import groupby

from msgspec import Struct
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mindloft.chats.projects import Project
from mindloft.chats.records import Chat
from mindloft.chats.search import matches_in
from mindloft.core.clock import local_time
from mindloft.ui.kit.controls import tooltip
from mindloft.ui.kit.icons import paint_glyph
from mindloft.ui.kit.theme import GRID, SIZES, theme

_LEAD = 8
Index = QModelIndex | QPersistentModelIndex


class Row(Struct, frozen=True):
    title: str
    chat: Chat | None = None
    """None for a heading or a project."""
    message_id: str | None = None
    snippet: str | None = None
    project: Project | None = None
    """For the row that heads a project's chats."""
    folded: bool = False

    @property
    def is_heading(self) -> bool:
        return not (self.chat or self.project)


def by_project(chats: list[Chat], projects: list[Project], folded: Collection[str]) -> list[Row]:
    rows = [Row("Projects")] if projects else []
    for project in projects:
        rows.append(Row(project.name, project=project, folded=project.id in folded))
        if project.id not in folded:
            rows += [Row(chat.title, chat) for chat in chats if chat.project_id == project.id]
    return rows


@functools.cache
def _period(day: date, today: date) -> str:
    age = (today - day).days
    return "Today" if age < 1 else "Yesterday" if age == 1 else "Last 7 days" if age <= 7 else f"{day:%B %Y}"


def by_date(chats: list[Chat], today: date) -> list[Row]:
    def heading(chat: Chat) -> str:
        return "Pinned" if chat.pinned else _period(local_time(chat.updated_at).date(), today)

    return [
        row
        for title, group in groupby(chats, heading)
        for row in (Row(title), *(Row(c.title, c) for c in group))
    ]


class RowModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.query = ""
        self.writing: set[str] = set()
        """The chats in which a reply is under way."""

    def mark_writing(self, chat_ids: set[str]) -> None:
        self.writing = chat_ids
        if self.rows:
            self.dataChanged.emit(self.index(0), self.index(len(self.rows) - 1))

    def is_writing(self, row: Row) -> bool:
        return row.chat is not None and row.chat.id in self.writing

    def replace(self, rows: list[Row], query: str) -> None:
        if (rows, query) != (self.rows, self.query):
            self.beginResetModel()
            self.rows, self.query = rows, query
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.isValid() and not self.rows[index.row()].is_heading:
            return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole and row.chat:
            return tooltip(row.snippet or row.title)
        if role == Qt.ItemDataRole.AccessibleDescriptionRole and self.is_writing(row):
            return "A reply is being written"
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
        if not row.is_heading and (selected or option.state & QStyle.StateFlag.State_MouseOver):
            focused = selected and option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(
                look.colour("accent") if focused else look.colour("accent_soft" if selected else "hover")
            )
            painter.setBrush(look.colour("accent_soft" if selected else "hover"))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), SIZES["radius"], SIZES["radius"])
        box = option.rect.adjusted(GRID, GRID * 3 // 2 if row.is_heading else GRID, -GRID, 0)
        self._paint_marks(painter, row, box, option.fontMetrics.height())
        small = QFont(option.font)
        small.setPointSizeF(small.pointSizeF() * 0.9)
        lines = [(row.title, small, "muted") if row.is_heading else (row.title, option.font, "text")]
        if row.snippet:
            lines.append((self._from_match(row.snippet), small, "muted"))
        for text, font, tint in lines:
            self._paint_line(painter, box, text, font, tint)
            box.setTop(box.top() + option.fontMetrics.height())
        painter.restore()

    def _paint_marks(self, painter: QPainter, row: Row, box: QRect, side: int) -> None:
        """``box`` is narrowed to the room that they leave."""
        colours, trailing = theme().colours, QRect(box.right() - side, box.top(), side, side)
        if row.project:
            paint_glyph(painter, QRect(box.left(), box.top(), side, side), "folder", colours["muted"])
            paint_glyph(painter, trailing, "caret-right" if row.folded else "caret-down", colours["muted"])
        if self._model.is_writing(row):
            paint_glyph(painter, trailing, "dots-three-circle-fill", colours["accent"])
        if row.project or (row.chat and row.chat.project_id and row.snippet is None):
            box.setLeft(box.left() + side + GRID // 2)
        if row.project or self._model.is_writing(row):
            box.setRight(trailing.left() - GRID // 2)

    def _from_match(self, snippet: str) -> str:
        """A row is narrower than a snippet, and would end before the word that was found."""
        start = next(iter(matches_in(snippet, self._model.query)), (0, 0))[0]
        return f"…{snippet[start - _LEAD :]}" if start > _LEAD else snippet

    def _paint_line(self, painter: QPainter, box: QRect, text: str, font: QFont, tint: str) -> None:
        metrics = QFontMetrics(font)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        for start, end in matches_in(text, self._model.query):
            left, width = metrics.horizontalAdvance(text[:start]), metrics.horizontalAdvance(text[start:end])
            painter.fillRect(box.left() + left, box.top(), width, metrics.height(), theme().colour("mark"))
        painter.setFont(font)
        painter.setPen(theme().colour(tint))
        painter.drawText(box, text)
