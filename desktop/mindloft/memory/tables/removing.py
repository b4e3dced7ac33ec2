"""Erasing the user's own records."""

import sqlite3
from contextlib import suppress

from mindloft.core.errors import InputError
from mindloft.memory.tables.store import Tables, own_table, save_table
from mindloft.store.erasure import Erasure


async def erase_records(tables: Tables, erasure: Erasure, name: str, row_number: int | None = None) -> None:
    """Erase one row, counted from 1, or with None the whole table."""
    current = await tables.get(name)
    if row_number is not None and not 1 <= row_number <= len(current.table.rows):
        raise InputError(f"{current.table.name} has no row {row_number}.")

    def remove(db: sqlite3.Connection) -> None:
        if row_number is None:
            db.execute("DELETE FROM tables WHERE id = ?", (current.id,))
            return
        with suppress(InputError, ValueError):  # A backup may be older than the table or the row.
            stored = own_table(db, name)
            stored.table.rows.remove(current.table.rows[row_number - 1])
            save_table(db, stored)

    await erasure.erase(remove, derived=False)
    tables.changed.notify(None)
