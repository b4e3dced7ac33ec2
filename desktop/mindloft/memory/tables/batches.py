"""Rows as Arrow and Parquet. Only workers import this."""

import uuid
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow
import pyarrow.parquet

from mindloft.core.folders import make_private_folder, replacing
from mindloft.memory.tables.model import Column
from mindloft.memory.tables.sql import typed

_BATCH_ROWS = 100_000


def connect(**settings: str) -> duckdb.DuckDBPyConnection:
    """In memory, with nothing spilled to disk and no extension fetched."""
    closed = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
    return duckdb.connect(config={**closed, "temp_directory": "", **settings})


def as_arrow(width: int, rows: Sequence[Sequence[str]], first: int = 1) -> Any:
    cells = {f"c{n}": pyarrow.array([row[n] for row in rows], pyarrow.string()) for n in range(width)}
    return pyarrow.table({"row": pyarrow.array(range(first, first + len(rows)), pyarrow.int64()), **cells})


def write_rows(folder: Path, columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> tuple[str, int]:
    """Returns the new file's name, and the number of rows."""
    make_private_folder(folder.parent)
    path = make_private_folder(folder) / f"{uuid.uuid4().hex}.parquet"
    count, remaining = 0, iter(rows)
    with connect(threads="1") as db, replacing(path) as partial:

        def with_types(batch: Sequence[Sequence[str]]) -> Any:
            db.register("batch", as_arrow(len(columns), batch, count + 1))
            return db.sql(typed(columns, "batch")).to_arrow_table()

        with pyarrow.parquet.ParquetWriter(partial, with_types([]).schema) as writer:
            while batch := list(islice(remaining, _BATCH_ROWS)):
                writer.write_table(with_types(batch))
                count += len(batch)
    return path.name, count
