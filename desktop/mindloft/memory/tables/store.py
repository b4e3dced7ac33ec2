"""Stored tables: those found in documents, and the user's own records, such as contacts or expenses."""

import hashlib
import sqlite3
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.memory.tables import values
from mindloft.memory.tables.model import Column, Table
from mindloft.memory.tables.roles import Roles, find_roles
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list


@dataclass(frozen=True)
class Filed:
    """What is noted of a table when its rows go into a file."""

    rows_file: str
    count: int
    roles: Roles


@dataclass(frozen=True)
class StoredTable:
    id: str
    table: Table
    """With only its first rows, if the rest are in a file."""
    scope: str
    document_id: str | None
    file: str
    """The document's name, or for the user's own records the table's."""
    rows_file: str
    count: int
    roles: Roles
    is_corrected: bool = False

    @property
    def shape(self) -> str:
        return shape_of(self.table)


def shape_of(table: Table) -> str:
    """The same for tables with the same columns."""
    columns = [(column.name.casefold(), column.type) for column in table.columns]
    return hashlib.sha256(msgspec.json.encode(columns)).hexdigest()


def _named_shape(table: Table) -> str:
    """A workbook's sheets for expenses and for income can have the same columns, and opposite readings."""
    return shape_of(table) + hashlib.sha256(_json(table.name).encode()).hexdigest()


def insert_table(
    db: sqlite3.Connection, table: Table, document_id: str | None, scope: str, filed: Filed | None = None
) -> None:
    row = (uuid.uuid4().hex, document_id, scope, table.name, _json(table), _json(filed))
    db.execute("INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?)", row)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def parse_fields(text: str) -> list[Column]:
    """Read ``Name, Born: date, Owes: number``. A field with no type is text."""
    columns = []
    for part in filter(str.strip, clean(text).split(",")):
        name, _, kind = (each.strip() for each in part.partition(":"))
        if not name or kind.lower() not in ("", "text", "number", "date"):
            raise InputError(
                f"“{part.strip()}” is not a field. Write a name, and then :text, :number or :date."
            )
        columns.append(msgspec.convert({"name": name, "type": kind.lower() or "text"}, Column))
    if not columns or len({column.name.casefold() for column in columns}) < len(columns):
        raise InputError("A table needs at least one field, and each field its own name.")
    return columns


def _typed_cell(column: Column, text: str) -> str:
    text = " ".join(clean(text).split())
    if not text or column.type == "text":
        return text
    if column.type == "number":
        readings = {number for mark in ".," if (number := values.parse_number(text, mark)) is not None}
        if (number := values.parse_number(text)) is None and not readings:
            raise InputError(f"{column.name} takes a number, and “{text}” is not one.")
        return f"{readings.pop() if number is None else number:f}"
    day_first, guessed = values.day_order([text], True)
    if guessed or not (day := values.parse_date(text, day_first)):
        raise InputError(
            f"{column.name} takes a date, and “{text}” is not clearly one. Write it as 2026-03-31."
        )
    return day.isoformat()


class Tables(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def visible(self, db: sqlite3.Connection, scopes: Sequence[str]) -> list[StoredTable]:
        return _select(db, f"tables.scope {IN_LIST}", as_list(scopes))

    @transaction
    def exist(self, db: sqlite3.Connection, scopes: Sequence[str] | None = None) -> bool:
        query = f"SELECT 1 FROM tables WHERE ? OR scope {IN_LIST}"
        return bool(db.execute(query, (scopes is None, as_list(scopes or []))).fetchone())

    @transaction
    def of_document(self, db: sqlite3.Connection, document_id: str) -> list[StoredTable]:
        return _select(db, "document_id = ?", document_id)

    @transaction
    def counts(self, db: sqlite3.Connection) -> dict[str, int]:
        """How many tables each document has, for every document."""
        query = "SELECT id, (SELECT count(*) FROM tables WHERE document_id = documents.id) FROM documents"
        return dict(db.execute(query).fetchall())

    @transaction
    def correct(self, db: sqlite3.Connection, stored: StoredTable, roles: Roles, *, alike: bool) -> None:
        """``alike`` makes it hold for all tables with these columns."""
        key = stored.shape if alike else _named_shape(stored.table)
        db.execute(
            "DELETE FROM table_corrections WHERE instr(shape, ?) = 1 AND (document_id = ? OR ?)",
            (key, stored.document_id, alike),
        )
        row = (key, None if alike else stored.document_id, _json(roles))
        db.execute("INSERT INTO table_corrections VALUES (?, ?, ?)", row)

    @transaction
    def records(self, db: sqlite3.Connection) -> list[StoredTable]:
        return _select(db, "document_id IS NULL")

    @transaction
    def create(self, db: sqlite3.Connection, name: str, columns: list[Column], scope: str) -> None:
        if not (name := " ".join(clean(name).split())):
            raise InputError("A table needs a name.")
        if _select(db, "document_id IS NULL AND tables.name = ? COLLATE NOCASE", name):
            raise InputError(f"There is already a table called “{name}”.")
        insert_table(db, Table(name, columns, []), None, scope)
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def add_row(self, db: sqlite3.Connection, name: str, cells: dict[str, str]) -> None:
        stored = own_table(db, name)
        columns = stored.table.columns
        given = {key.strip().casefold(): text for key, text in cells.items()}
        if unknown := set(given) - {column.name.casefold() for column in columns}:
            raise InputError(
                f"{name} has no field “{min(unknown)}”. It has: {', '.join(c.name for c in columns)}."
            )
        row = [_typed_cell(column, given.get(column.name.casefold(), "")) for column in columns]
        if not any(row):
            raise InputError("The row is empty.")
        for position, column in enumerate(columns):
            if column.type == "number" and not column.unit:
                unit = values.currency(given.get(column.name.casefold(), ""))
                columns[position] = msgspec.structs.replace(column, unit=unit)
        stored.table.rows.append(row)
        save_table(db, stored)
        self._database.notify_after_commit(self.changed, None)

    @transaction
    def get(self, db: sqlite3.Connection, name: str) -> StoredTable:
        return own_table(db, name)


def own_table(db: sqlite3.Connection, name: str) -> StoredTable:
    if found := _select(db, "document_id IS NULL AND tables.name = ? COLLATE NOCASE", name.strip()):
        return found[0]
    raise InputError(f"There is no table called “{name}”.")


def save_table(db: sqlite3.Connection, stored: StoredTable) -> None:
    db.execute("UPDATE tables SET body = ? WHERE id = ?", (_json(stored.table), stored.id))


def _select(db: sqlite3.Connection, condition: str, *parameters: str) -> list[StoredTable]:
    corrections = {
        (shape, document_id): msgspec.json.decode(roles, type=Roles)
        for shape, document_id, roles in db.execute("SELECT shape, document_id, roles FROM table_corrections")
    }
    rows = db.execute(
        "SELECT tables.id, body, filed, tables.scope, document_id, coalesce(documents.name, tables.name) "
        f"FROM tables LEFT JOIN documents ON documents.id = document_id "
        f"WHERE {condition} ORDER BY tables.rowid",
        parameters,
    )
    found = []
    for key, body, noted, scope, document_id, file in rows:
        table = msgspec.json.decode(body, type=Table)
        filed = msgspec.json.decode(noted, type=Filed | None) or Filed("", len(table.rows), find_roles(table))
        own = corrections.get((_named_shape(table), document_id))
        corrected = own or corrections.get((shape_of(table), None))
        roles = filed.roles
        if corrected:
            roles = msgspec.structs.replace(corrected, newest_first=roles.newest_first)
        found.append(
            StoredTable(
                key, table, scope, document_id, file, filed.rows_file, filed.count, roles, bool(corrected)
            )
        )
    return found
