"""How a document's tables were understood, and the form in which the user corrects that."""

from collections.abc import Sequence

from msgspec import structs
from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from mindloft.core.text import plural, shorten
from mindloft.memory.tables.roles import Roles
from mindloft.memory.tables.store import StoredTable, Tables
from mindloft.memory.tables.views import Runner, marks_of
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, caption, column, form, frame, label, row
from mindloft.ui.kit.table import table_view
from mindloft.ui.kit.theme import GRID

_MOST_TABLES = 30
_COLUMNS = {
    "date": ("Date", "date"),
    "payee": ("Paid to or by", "text"),
    "category": ("Category", "text"),
    "amount": ("Amount", "number"),
    "paid_out": ("Money out, if separate", "number"),
    "paid_in": ("Money in, if separate", "number"),
    "fee": ("Fee", "number"),
    "balance": ("Balance", "number"),
    "currency": ("Currency", "text"),
    "status": ("Status", "text"),
}
"""Each role's label, and the type of column that can have it."""

Direction = tuple[bool, int | None, tuple[str, ...]]
"""Whether spending is positive, or else the column that marks it, and how."""


class ReadingForm(QWidget):
    def __init__(self, stored: StoredTable, marks: dict[int, list[str]]) -> None:
        super().__init__()
        self.stored = stored
        table, roles = stored.table, stored.roles
        self._choices = {role: self._column_choice(role) for role in _COLUMNS}
        self._directions = _directions(stored, marks)
        self._direction = Choice("Spending shows as", lambda _: None)
        chosen = (roles.spending_is_positive, roles.direction, roles.outgoing)
        self._direction.offer(
            [(words, number) for number, words in enumerate(self._directions.values())],
            list(self._directions).index(chosen),
        )
        self._swap = QCheckBox("Day and month are the other way round")
        self._swap.setChecked(roles.swap_day_and_month)
        self._swap.setHidden(not any(own.type == "date" and own.caveat for own in table.columns))
        fields: list[tuple[str, QWidget]] = [(_COLUMNS[role][0], own) for role, own in self._choices.items()]
        fields.insert(6, ("Spending shows as", self._direction))
        preview = table_view(
            f"First rows of {table.name}", [own.name for own in table.columns], table.rows[:3]
        )
        forms = row(form(dict(fields[:3] + fields[9:])), form(dict(fields[3:9])), gap=3)
        self.setLayout(
            column(
                label(_summary(stored), "muted", wrap=True), preview, forms, self._swap, gap=1.5, pad=(0, 1)
            )
        )

    def _column_choice(self, role: str) -> Choice:
        name, kind = _COLUMNS[role]
        current = getattr(self.stored.roles, role)
        columns = enumerate(self.stored.table.columns)
        fitting = [
            (own.name, position) for position, own in columns if own.type == kind or position == current
        ]
        choice = Choice(name, lambda _: None)
        choice.offer([("None", -1), *fitting], -1 if current is None else current)
        return choice

    def roles(self) -> Roles:
        columns = {
            role: own.currentData() if own.currentData() >= 0 else None for role, own in self._choices.items()
        }
        is_positive, direction, outgoing = list(self._directions)[self._direction.currentIndex()]
        return structs.replace(
            self.stored.roles,
            **columns,
            spending_is_positive=is_positive,
            direction=direction,
            outgoing=outgoing,
            swap_day_and_month=self._swap.isChecked(),
            guess="",
        )


def _directions(stored: StoredTable, marks: dict[int, list[str]]) -> dict[Direction, str]:
    roles, columns = stored.roles, stored.table.columns
    options: dict[Direction, str] = {
        (False, None, ()): "Negative amounts",
        (True, None, ()): "Positive amounts",
    }
    marked: list[tuple[int, tuple[str, ...]]] = [
        (position, (mark,)) for position, own in marks.items() for mark in own
    ]
    marked += [
        (position, tuple(other for other in own if other != mark))
        for position, own in marks.items()
        for mark in own
    ]
    if roles.direction is not None:
        marked.insert(0, (roles.direction, roles.outgoing))
    for position, cells in marked:
        options[False, position, cells] = (
            f"{columns[position].name}: {shorten(', '.join(cells), 50) or 'nothing'}"
        )
    return options


def _summary(stored: StoredTable) -> str:
    kind = (
        "payments"
        if stored.roles.is_statement
        else "a plain table. If it lists payments, choose its date and amount columns below"
    )
    notes = [f"{plural(stored.count, 'row')} on page {stored.table.page}, read as {kind}."]
    if stored.is_corrected:
        return f"{notes[0]} You chose the settings below."
    return " ".join(filter(None, [*notes, stored.roles.guess, *(own.caveat for own in stored.table.columns)]))


async def show_reading(parent: QWidget, tables: Tables, runner: Runner, found: Sequence[StoredTable]) -> None:
    """Saving also confirms the guesses of the table in view, which replies then no longer mention."""
    forms = [ReadingForm(stored, await marks_of(runner, stored)) for stored in found[:_MOST_TABLES]]
    tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
    tabs.setAccessibleName("Tables")
    for own in forms:
        tabs.addTab(own, caption(shorten(own.stored.table.name, 24) or "Table"))
    alike = QCheckBox("Also for other files with the same columns")
    dialog = dialogs.question(
        parent, f"How {found[0].file} is read", frame("", column(tabs, alike)), "Save", "primary"
    )
    dialog.setMinimumWidth(GRID * 96)

    def read() -> tuple[bool, list[tuple[StoredTable, Roles]]]:
        changed = [own for own in forms if own.roles() != structs.replace(own.stored.roles, guess="")]
        in_view = forms[tabs.currentIndex()]
        return alike.isChecked(), [(own.stored, own.roles()) for own in dict.fromkeys([in_view, *changed])]

    for_all, corrections = await dialogs.answer(dialog, read) or (False, [])
    for stored, roles in corrections:
        await tables.correct(stored, roles, alike=for_all)
