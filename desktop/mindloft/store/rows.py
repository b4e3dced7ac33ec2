"""Structs as table rows, a field to a column. Tuples are stored as JSON."""

import functools
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, get_origin

import msgspec

S = TypeVar("S", bound=msgspec.Struct)

_ROWS_AT_ONCE = 200
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes one parameter, made by ``as_list``, however long the list."""


def as_list(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


def columns(table: str, kind: type[msgspec.Struct]) -> str:
    return ", ".join(f"{table}.{name}" for name in kind.__struct_fields__)


def to_row(record: msgspec.Struct) -> list[object]:
    return [as_list(each) if isinstance(each, tuple) else each for each in msgspec.structs.astuple(record)]


def from_row(kind: type[S], row: Sequence[Any]) -> S:
    values = list(row)
    for position, stored_as in _converted(kind):
        values[position] = (
            bool(values[position])
            if stored_as is bool
            else msgspec.json.decode(values[position], type=stored_as)
        )
    return kind(*values)


def insert(db: sqlite3.Connection, table: str, *records: msgspec.Struct) -> None:
    """Many go in one statement, since a full-text index is flushed, and then merged, after each."""
    for start in range(0, len(records), _ROWS_AT_ONCE):
        some, names = records[start : start + _ROWS_AT_ONCE], records[0].__struct_fields__
        places = ", ".join([f"({', '.join('?' * len(names))})"] * len(some))
        db.execute(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES {places}",
            [value for each in some for value in to_row(each)],
        )


def update(db: sqlite3.Connection, table: str, record: msgspec.Struct) -> None:
    """The record's first field is its id."""
    assignments = ", ".join(f"{name} = ?" for name in record.__struct_fields__[1:])
    record_id, *values = to_row(record)
    db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", [*values, record_id])


def select(db: sqlite3.Connection, table: str, kind: type[S], rest: str, *parameters: object) -> list[S]:
    return [
        from_row(kind, row)
        for row in db.execute(f"SELECT {columns(table, kind)} FROM {table} {rest}", parameters)
    ]


@functools.cache
def _converted(kind: type[msgspec.Struct]) -> list[tuple[int, Any]]:
    fields = enumerate(msgspec.structs.fields(kind))
    return [
        (position, field.type)
        for position, field in fields
        if field.type is bool or get_origin(field.type) is tuple
    ]
