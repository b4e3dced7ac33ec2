"""Several tables, PDFs or texts made into one new file."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from mindloft.core.declaring import Parameters
from mindloft.core.errors import ToolError
from mindloft.core.text import fold, format_size, plural, shorten
from mindloft.desk.creating import new_place, read_table
from mindloft.desk.finding import LIKE
from mindloft.desk.job import Job, Staged
from mindloft.desk.kinds import by_name, kind_of
from mindloft.desk.making.blocks import Block, Table, blocks_of
from mindloft.desk.making.formats import rendered
from mindloft.desk.selection import Selection
from mindloft.desk.stage import MOST_KEPT_BYTES, Stage
from mindloft.desk.values import with_points
from mindloft.memory.readers.formats import is_sheet
from mindloft.specialists.builtin.sheet import Sheet


class Merge(Parameters):
    """Make one new file of several tables, PDFs or texts. Columns are matched by their names."""

    path: Selection
    to: str
    order: Literal["as listed", "by name", "oldest first", "newest first"] = "as listed"
    rows: Literal["all rows", "no repeats"] = "all rows"


async def _merge(given: Merge, job: Job) -> None:
    stage, paths = job.stage, await job.select(given.path)
    if LIKE in given.path:
        paths = _that_fit(paths, Path(given.to), stage)
    if len(paths) < 2:
        raise ToolError(f"Only {paths[0].name} fits, so there is nothing to merge it with.")
    target, sources = new_place(stage, given.to, paths[0].suffix), list(map(stage.real, paths))
    if sum(path.stat().st_size for path in sources) > MOST_KEPT_BYTES:
        raise ToolError(f"Together those files are over the limit of {format_size(MOST_KEPT_BYTES)}.")
    if given.order == "by name":
        sources.sort(key=by_name)
    elif given.order != "as listed":
        days = {path: await job.contents.day(path) for path in sources}
        sources.sort(key=lambda path: days[path], reverse=given.order == "newest first")
    if {path.suffix.lower() for path in (*sources, target)} == {".pdf"}:
        data = await job.native.join_pdfs(sources)
    else:
        data = await asyncio.to_thread(rendered, target, await _blocks(sources, given, job))
    await asyncio.to_thread(stage.create, target, data)
    stage.told.append(f"I merged {plural(len(sources), 'file')} into {stage.name(target)}.")
    stage.notes[target] = [path.name for path in sources]


def _that_fit(paths: list[Path], target: Path, stage: Stage) -> list[Path]:
    """Words that find three bills may find a photo of one too. The target says which kind is meant."""
    kinds = Counter(map(kind_of, paths))
    kind = kind_of(target) if kinds[kind_of(target)] > 1 else kinds.most_common(1)[0][0]
    if others := [path.name for path in paths if kind_of(path) != kind]:
        stage.told.append(f"I left out {shorten(', '.join(others), 200)}, being of another kind.")
    return [path for path in paths if kind_of(path) == kind]


async def _blocks(sources: Sequence[Path], given: Merge, job: Job) -> list[Block]:
    are_tables = {is_sheet(path.name) for path in sources}
    if are_tables == {True}:
        table = _stacked({path: await read_table(path, job) for path in sources})
        if given.rows == "no repeats":
            firsts = {tuple(map(fold, row)): row for row in reversed(table.rows)}
            return [Table(table.columns, [row for row in table.rows if firsts[tuple(map(fold, row))] is row])]
        return [table]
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
