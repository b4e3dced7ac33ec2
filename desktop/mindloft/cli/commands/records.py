"""``mindloft records``. To query them, ask in a chat."""

from typing import Annotated

from mindloft.cli.command import Command, Options, Report, option
from mindloft.cli.commands.memory import Owned
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.memory.tables.removing import erase_records
from mindloft.memory.tables.store import parse_fields
from mindloft.mind import Mind

Name = Annotated[str, option("the table's name", positional=True)]


class Create(Owned):
    name: Name
    fields: Annotated[str, option("such as 'Item, Day: date, Amount: number'", positional=True)]


class Add(Options):
    name: Name
    cells: Annotated[list[str], option("each as FIELD=VALUE", positional=True)]


class Remove(Options):
    name: Name
    row: Annotated[int | None, option("only this row, counted from 1")] = None


async def create(mind: Mind, options: Create, emit: Emit) -> Report:
    await mind.long_term.tables.create(options.name, parse_fields(options.fields), await options.scope(mind))
    return Report((await mind.long_term.tables.get(options.name)).table, "Created.")


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    if bare := [cell for cell in options.cells if "=" not in cell]:
        raise InputError(f"“{bare[0]}” should look like FIELD=VALUE.")
    await mind.long_term.tables.add_row(options.name, dict(cell.split("=", 1) for cell in options.cells))
    return Report({"rows": len((await mind.long_term.tables.get(options.name)).table.rows)}, "Added.")


async def list_records(mind: Mind, options: Options, emit: Emit) -> Report:
    tables = [each.table for each in await mind.long_term.tables.records()]
    blocks = [
        "\n".join([each.name, *("\t".join(row) for row in ([c.name for c in each.columns], *each.rows))])
        for each in tables
    ]
    return Report(tables, "\n\n".join(blocks) or "There are no tables yet.")


async def remove(mind: Mind, options: Remove, emit: Emit) -> Report:
    await erase_records(mind.long_term.tables, mind.erasure, options.name, options.row)
    return Report({"removed": options.name, "row": options.row}, "Erased.")


COMMANDS = (
    Command("records create", "start a table with typed fields", Create, create),
    Command("records add", "add a row", Add, add),
    Command("records list", "print every table", Options, list_records),
    Command("records remove", "erase a table, or one row of it", Remove, remove),
)
