"""The user's own tables, such as contacts or expenses."""

from PySide6.QtWidgets import QLineEdit, QTableView, QWidget

from mindloft.core.errors import InputError
from mindloft.core.text import plural
from mindloft.memory.scopes import SHARED
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.removing import erase_records
from mindloft.memory.tables.store import Tables, parse_fields
from mindloft.store.erasure import Erasure
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, icon_button, label, line_edit, row
from mindloft.ui.kit.panels import Banner, card
from mindloft.ui.kit.table import table_view
from mindloft.ui.kit.tasks import Refresher, watch


class Records(QWidget):
    def __init__(self, tables: Tables, erasure: Erasure) -> None:
        super().__init__()
        self._tables = tables
        self._erasure = erasure
        self._banner = Banner()
        self._cards = column()
        self._name = line_edit("Table name", "Name, such as Expenses")
        self._fields = line_edit("Table columns", "Columns, such as Item, Day: date, Amount: number")
        create = button("New table", lambda: self._banner.attempt(self._create()))
        self._fields.returnPressed.connect(create.click)
        self.setLayout(column(self._cards, self._banner, row(self._name, self._fields, create, grow=1)))
        refresh = Refresher(self._reload, self._banner.show_error)
        watch(self, tables.changed, refresh)
        refresh()

    async def _create(self) -> None:
        await self._tables.create(self._name.text(), parse_fields(self._fields.text()), SHARED)
        self._name.clear()
        self._fields.clear()

    async def _reload(self) -> None:
        fill(self._cards, [self._card(each.table) for each in await self._tables.records()])

    def _card(self, table: Table) -> QWidget:
        view = table_view(f"Rows of {table.name}", [each.name for each in table.columns], table.rows)
        edits = {
            each.name: line_edit(f"New {each.name}", f"{each.name} ({each.type})") for each in table.columns
        }
        add = button("Add row", lambda: self._banner.attempt(self._add(table, edits)))
        for edit in edits.values():
            edit.returnPressed.connect(add.click)
        drop_row = button(
            "Erase selected row", lambda: self._banner.attempt(self._erase(table, view)), "quiet"
        )
        drop = icon_button(
            "trash", f"Erase {table.name}", lambda: self._banner.attempt(self._erase(table, None))
        )
        heading = row(
            ElidedLabel(table.name, "strong"),
            label(plural(len(table.rows), "row"), "small"),
            None,
            drop_row,
            drop,
        )
        return card(heading, view, row(*edits.values(), add))

    async def _add(self, table: Table, edits: dict[str, QLineEdit]) -> None:
        await self._tables.add_row(table.name, {name: edit.text() for name, edit in edits.items()})

    async def _erase(self, table: Table, view: QTableView | None) -> None:
        number = view.currentIndex().row() + 1 if view else None
        if number == 0:
            raise InputError("Select a row first.")
        what = f"row {number} of {table.name}" if number else table.name
        if await dialogs.confirm(self, f"Erase {what}?", "This cannot be undone.", "Erase"):
            await erase_records(self._tables, self._erasure, table.name, number)
