"""The process that holds LanceDB. A table that fails in any way is deleted, to be rebuilt from the record."""

import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mindloft.core.errors import StorageError
from mindloft.core.workers.child import Channel, serve
from mindloft.memory.index import jobs
from mindloft.memory.index.lance import FTS, col, connect
from mindloft.memory.terms import terms

_NAME = "entries"
_MOST_VERSIONS = 16
_MOST_UNINDEXED = 256
_MOST_QUERY_TERMS = 128
_LONGEST_TERM_BYTES = 120
"""Forty letters of an Indian script."""
_open: dict[str, Any] = {}


def _table(folder: str) -> Any:
    if not Path(folder).exists():
        _open.pop(folder, None)
    elif folder not in _open:
        _open[folder] = connect(folder).open_table(_NAME)
    return _open.get(folder)


def _delete(folder: str) -> None:
    _open.pop(folder, None)
    shutil.rmtree(folder, ignore_errors=True)


def _create(folder: str, rows: Any) -> None:
    words = FTS(base_tokenizer="whitespace", max_token_length=_LONGEST_TERM_BYTES)
    connect(folder).create_table(_NAME, rows).create_index("text", config=words)


def _append(job: jobs.Append) -> None:
    vectors = np.frombuffer(job.vectors, np.float32)
    rows = pa.table(
        {
            "key": pa.array([each.key for each in job.entries], pa.int64()),
            "scope": [each.scope for each in job.entries],
            "text": [" ".join(terms(entry.text)) for entry in job.entries],
            "vector": pa.FixedSizeListArray.from_arrays(vectors, len(vectors) // len(job.entries)),
        }
    )
    if (table := _table(job.folder)) is None:
        _create(job.folder, rows)
    else:
        table.add(rows)


def _tidy(table: Any) -> None:
    unindexed = table.index_stats(table.list_indices()[0].name).num_unindexed_rows
    if unindexed > _MOST_UNINDEXED or len(table.list_versions()) > _MOST_VERSIONS:
        table.optimize(cleanup_older_than=timedelta(0))


def _purge(job: jobs.Purge, table: Any) -> None:
    """Deleting rows leaves their text on disk. Only writing the table anew removes it."""
    rows = table.to_arrow()
    rows = rows.filter(pc.invert(pc.is_in(rows["key"], pa.array(job.keys, pa.int64()))))
    fresh = job.folder + jobs.UNFINISHED
    _delete(fresh)
    if len(rows):
        _create(fresh, rows)
    _delete(job.folder)
    if len(rows):
        Path(fresh).rename(job.folder)


def _search(job: jobs.Search, table: Any) -> jobs.Matches:
    def run(query: Any, score: str) -> dict[int, float]:
        if job.scopes is not None:
            query = query.where(col("scope").isin(job.scopes), prefilter=True)
        found = query.select(["key", score]).limit(job.limit).to_arrow()
        return dict(zip(found["key"].to_pylist(), found[score].to_pylist(), strict=True))

    distances = run(table.search(np.frombuffer(job.vector, np.float32)).distance_type("dot"), "_distance")
    words = " ".join(terms(job.text)[:_MOST_QUERY_TERMS])
    by_words = run(table.search(words, query_type="fts"), "_score") if words else {}
    return jobs.Matches({key: 1 - distance for key, distance in distances.items()}, by_words)


def _run(job: jobs.Job) -> object:
    if isinstance(job, jobs.Append):
        _append(job)
        return True
    table = _table(job.folder)
    match job:
        case jobs.Keys():
            return (
                []
                if table is None
                else table.search().select(["key"]).limit(None).to_arrow()["key"].to_pylist()
            )
        case jobs.Search():
            return _search(job, table)
        case jobs.Tidy():
            _tidy(table)
        case jobs.Purge():
            _purge(job, table)
    return True


def _handle(job: jobs.Job, channel: Channel) -> object:
    try:
        return _run(job)
    except Exception as error:
        _delete(job.folder)
        raise StorageError(
            f"The search index failed ({type(error).__name__}). Check that the disk has room."
        ) from error


if __name__ == "__main__":
    serve(jobs.Job, _handle)
