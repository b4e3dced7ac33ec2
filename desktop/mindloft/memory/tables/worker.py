"""The table engine's process. Each job gets a database of its own, which is locked before any query runs."""

from decimal import Decimal

import duckdb

from mindloft.core.errors import InputError
from mindloft.core.workers.child import Channel, memory_limited, serve
from mindloft.memory.tables.batches import as_arrow, connect
from mindloft.memory.tables.engine import MOST_MEMORY_BYTES, MOST_RESULT_ROWS, MOST_SECONDS, Rows, Select
from mindloft.memory.tables.sql import quoted, typed


def _open_sources(db: duckdb.DuckDBPyConnection, job: Select) -> None:
    files = [quoted(source) for source in job.sources.values() if isinstance(source, str)]
    for name, source in job.sources.items():
        if isinstance(source, str):
            db.execute(
                f"CREATE VIEW {name} AS FROM read_parquet({quoted(source)}, hive_partitioning = false)"
            )
        else:
            db.register(f"{name}_cells", as_arrow(len(source.columns), source.rows))
            db.execute(f"CREATE VIEW {name} AS {typed(source.columns, f'{name}_cells')}")
    db.execute(f"SET allowed_paths = [{', '.join(files)}]")
    db.execute("SET enable_external_access = false")
    db.execute(f"SET max_execution_time = {MOST_SECONDS * 1000}")
    db.execute("SET lock_configuration = true")


def _as_text(value: object) -> str | None:
    if isinstance(value, float):
        value = Decimal(f"{value:.15g}")
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return (digits.rstrip("0").rstrip(".") if "." in digits else digits) if value.is_finite() else None
    return None if value is None else str(value)


def _select(db: duckdb.DuckDBPyConnection, query: str) -> Rows:
    """The lock on the settings does not stop writes."""
    statements = db.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise InputError("Only one SELECT can be run.")
    rows = db.execute(statements[0]).fetchmany(MOST_RESULT_ROWS + 1)
    if len(rows) > MOST_RESULT_ROWS:
        raise InputError(f"The result has more than {MOST_RESULT_ROWS:,} rows, which is the limit.")
    return [[_as_text(value) for value in row] for row in rows]


def _handle(job: Select, channel: Channel) -> list[Rows]:
    """DuckDB's own limit on memory is not a hard one."""
    results = []
    with memory_limited(channel, MOST_MEMORY_BYTES), connect(memory_limit=f"{MOST_MEMORY_BYTES // 2}B") as db:
        try:
            _open_sources(db, job)
            for query in job.queries:
                results.append(_select(db, query))
                channel.pulse()
        except duckdb.Error as error:
            raise InputError(str(error).partition("\n")[0]) from None
    return results


if __name__ == "__main__":
    serve(Select, _handle)
