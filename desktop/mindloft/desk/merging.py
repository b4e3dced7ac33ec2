"""Several tables, PDFs or texts made into one new file."""

import asyncio
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from mindloft.core.declaring import Parameters
from mindloft.core.errors import ToolError
from mindloft.core.text import fold, format_size, plural
from mindloft.desk.creating import new_place, read_table
from mindloft.desk.fields import first_date
from mindloft.desk.job import Job, Staged
from mindloft.desk.kinds import by_name, moment_of
from mindloft.desk.making.blocks import Block, Table, blocks_of
from mindloft.desk.making.formats import rendered
from mindloft.desk.selection import Selection
from mindloft.desk.stage import MOST_KEPT_BYTES
from mindloft.desk.values import with_points
from mindloft.memory.readers.formats import is_sheet
from mindloft.specialists.builtin.sheet import Sheet

_DATED_WITHIN = 2000
"""Characters of a file's start."""


class Merge(Parameters):
    """Make one new file of several tables, PDFs or texts. Columns are matched by their names."""

    path: Selection
    to: str
    order: Literal["as listed", "by name", "oldest first", "newest first"] = "as listed"


async def _merge(given: Merge, job: Job) -> None:
    stage, paths = job.stage, await job.select(given.path)
    if len(paths) < 2:
        raise ToolError(f"Only {paths[0].name} fits, so there is nothing to merge it with.")
    target, sources = new_place(stage, given.to, paths[0].suffix), list(map(stage.real, paths))
    if sum(path.stat().st_size for path in sources) > MOST_KEPT_BYTES:
        raise ToolError(f"Together those files are over the limit of {format_size(MOST_KEPT_BYTES)}.")
    if given.order == "by name":
        sources.sort(key=by_name)
    elif given.order != "as listed":
        days = {path: await _day(path, job) for path in sources}
        sources.sort(key=lambda path: days[path], reverse=given.order == "newest first")
    if {path.suffix.lower() for path in (*sources, target)} == {".pdf"}:
        data = await job.native.join_pdfs(sources)
    else:
        data = await asyncio.to_thread(rendered, target, await _blocks(sources, job))
    await asyncio.to_thread(stage.create, target, data)
    stage.told.append(f"I merged {plural(len(sources), 'file')} into {stage.name(target)}.")
    stage.notes[target] = [path.name for path in sources]


async def _day(path: Path, job: Job) -> date:
    """The first date in it, since old papers are often scanned or fetched on one day."""
    start = "\n".join(await job.contents.pages(path))[:_DATED_WITHIN]
    return first_date(start) or moment_of(path).date()


async def _blocks(sources: Sequence[Path], job: Job) -> list[Block]:
    are_tables = {is_sheet(path.name) for path in sources}
    if are_tables == {True}:
        return [_stacked({path: await read_table(path, job) for path in sources})]
    if True in are_tables or any(path.suffix.lower() == ".pdf" for path in sources):
        raise ToolError("Tables are merged only with tables, and PDFs only with PDFs, into a PDF.")
    parsed = [await job.contents.parse(path) for path in sources]
    return [block for document in parsed for block in blocks_of("\n\n".join(document.pages))]


def _stacked(sheets: dict[Path, Sheet]) -> Table:
    """A column that only some of them have is blank for the others. Their totals are left out."""
    names: dict[str, str] = {}
    for path, sheet in sheets.items():
        if names and not names.keys() & set(map(fold, sheet.names)):
            raise ToolError(f"{path.name} shares no column with the others, so it does not belong with them.")
        for name in sheet.names:
            names.setdefault(fold(name), name)
    rows = []
    for sheet in sheets.values():
        for row in with_points(map(sheet.exact, sheet.rows), sheet.separator):
            cells = dict(zip(map(fold, sheet.names), row, strict=True))
            rows.append([cells.get(key, "") for key in names])
    return Table(list(names.values()), rows)


TOOLS = [Staged("merge_files", Merge, _merge, "write_file")]
