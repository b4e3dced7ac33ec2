"""Putting the rows of a document's tables in files. A long CSV is streamed there, and never held as cells."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from mindloft.memory.readers.jobs import MOST_ROWS, MOST_STREAMED_ROWS, Parsed, UnreadableError, check_count
from mindloft.memory.readers.plain import csv_rows, likely_mark
from mindloft.memory.tables.batches import write_rows
from mindloft.memory.tables.grid import RowReader, build_table, outline
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.roles import find_roles
from mindloft.memory.tables.store import Filed
from mindloft.memory.tables.summaries import is_summary

_SAMPLE_ROWS = 5
_SEARCHABLE_ROWS = 1000
_JUDGED_ROWS = 20_000


def file_tables(parsed: Parsed, folder: Path) -> Parsed:
    """The tables keep only their first rows, as samples."""
    for table in parsed.tables:
        parsed.filed.append(Filed(*write_rows(folder, table.columns, table.rows), find_roles(table)))
        del table.rows[_SAMPLE_ROWS:]
    return parsed


def file_long_csv(text: str, name: str, folder: Path, pulse: Callable[[], object]) -> Parsed:
    """Its columns are judged by its first rows. A later cell that does not fit stays as it was written."""
    rows, separator = csv_rows(text)
    head = list(islice(rows, _JUDGED_ROWS))
    found = outline(head)
    data = [row for row in found.body.values() if not is_summary(row)]
    if not data:
        raise UnreadableError(
            f"it has more than {MOST_ROWS:,} rows, and no table starts in the first of them"
        )
    reader = RowReader(found.names, data, likely_mark(separator))
    table = Table(name, reader.columns, list(map(reader.read, data)))
    header = None if found.header is None else head[found.header]

    def rest() -> Iterator[list[str]]:
        for number, row in enumerate(rows, _JUDGED_ROWS + 1):
            check_count(number, MOST_STREAMED_ROWS, "rows")
            pulse()
            cells = [" ".join(row[n].split()) if n < len(row) else "" for n in found.positions]
            if row != header and not is_summary(cells):
                yield reader.read(cells)

    filed = Filed(*write_rows(folder, table.columns, chain(table.rows, rest())), find_roles(table))
    del table.rows[_SAMPLE_ROWS:]
    _, lines = build_table(name, head[: _SEARCHABLE_ROWS + 1])
    left_out = f"rows after the first {_SEARCHABLE_ROWS:,} from search, though all are used in calculations"
    return Parsed(["\n".join(lines)], [table], left_out=[left_out], filed=[filed])
