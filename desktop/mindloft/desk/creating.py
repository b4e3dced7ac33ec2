"""The tools that make a new file: from text, from another file, or as a report on a table."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from msgspec import field

from mindloft.core.declaring import Parameters, about
from mindloft.core.errors import ToolError
from mindloft.desk.fields import Cell, Reading
from mindloft.desk.job import Job, Staged
from mindloft.desk.making.blocks import Block, Paragraph, Table, blocks_of, plain_blocks
from mindloft.desk.making.formats import ENDINGS, as_lines, rendered
from mindloft.desk.sheets.conditions import Conditions, rows_where
from mindloft.desk.sheets.editing import EDITABLE, Editing
from mindloft.desk.stage import Stage
from mindloft.desk.values import with_points
from mindloft.desk.word import blocks_in
from mindloft.memory.readers.formats import TABULAR, is_sheet
from mindloft.memory.tables.values import parse_number
from mindloft.specialists.builtin.reading_files import read_text
from mindloft.specialists.builtin.records import CsvRecords
from mindloft.specialists.builtin.sheet import Sheet, as_csv

_PERIODS = {"month": 7, "year": 4}
"""How much of an ISO date names each."""


class Create(Parameters):
    """Make a new workbook, Word document or PDF."""

    path: str
    content: Annotated[str, about("CSV for a workbook, and otherwise Markdown")]


class Convert(Parameters):
    """Save a file's text and tables in another format."""

    path: str
    to: str


class Report(Parameters):
    """Write a report on a table: a figure for each value of one column, with a chart."""

    path: str
    to: Annotated[str, about("A new DOCX, PDF or XLSX file")]
    per: Annotated[str, about("A column, or month or year")]
    figure: Literal["total", "average", "maximum", "minimum", "count"]
    column: str = ""
    rows: Conditions = field(default_factory=list)


class SaveReadings(Parameters):
    """Make a workbook of what was read in files, in which each cell links to its file."""

    path: str
    columns: list[str]
    readings: list[Reading]


def new_place(stage: Stage, name: str, ending: str) -> Path:
    """``ending`` is for a name that has none."""
    return stage.locate(name if Path(name.strip()).suffix.lower() in ENDINGS else f"{name.strip()}{ending}")


async def read_table(path: Path, job: Job) -> Sheet:
    """Of a workbook, the first sheet's."""
    if path.suffix.lower() in EDITABLE:
        editing = await Editing.open(job, str(path))
        return await asyncio.to_thread(lambda: editing.table.sheet)
    if path.suffix.lower() in TABULAR:
        return await asyncio.to_thread(lambda: Sheet.read(read_text(job.stage.real(path)) or ""))
    if not (tables := (await job.contents.parse(job.stage.real(path))).tables):
        raise ToolError(f"{path.name} holds no table.")
    return Sheet.read(as_csv([[column.name for column in tables[0].columns], *tables[0].rows]))


async def _save(job: Job, path: Path, blocks: Sequence[Block], remark: str = "") -> None:
    stage = job.stage
    await asyncio.to_thread(lambda: stage.create(path, rendered(path, blocks)))
    stage.notes[path] = [line for block in blocks for line in as_lines(block)]
    stage.told.append(f"I made {stage.name(path)}{remark}.")


def _as_tables(grid: Sequence[Sequence[str]]) -> list[Block]:
    rows = [row for row in grid if any(row)]
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    return [Table(rows[0], rows[1:])] if rows else []


async def _create(given: Create, job: Job) -> None:
    path, blocks = new_place(job.stage, given.path, ".docx"), blocks_of(given.content)
    if is_sheet(path.name) and not any(isinstance(block, Table) for block in blocks):
        blocks = _as_tables([[cell.strip() for cell in row] for row in CsvRecords.read(given.content).grid])
    await _save(job, path, blocks)


async def _convert(given: Convert, job: Job) -> None:
    stage = job.stage
    source, target = await asyncio.to_thread(stage.file, given.path), new_place(stage, given.to, ".pdf")
    ending = source.suffix.lower()
    if ending == target.suffix.lower():
        await asyncio.to_thread(stage.copy, source, target)
        stage.told.append(f"I copied {stage.name(source)} to {stage.name(target)}.")
        return
    if ending in EDITABLE:
        grids = await (await Editing.open(job, given.path)).grids_in_view()
        blocks = [block for grid in grids for block in _as_tables(grid)]
    elif ending in TABULAR:
        records = await asyncio.to_thread(lambda: CsvRecords.read(read_text(stage.real(source)) or ""))
        is_typed = target.suffix.lower() == ".xlsx"
        blocks = _as_tables(with_points(records.grid, records.separator) if is_typed else records.grid)
    elif ending == ".docx":
        blocks = await asyncio.to_thread(lambda: blocks_in(source.name, stage.read(source)))
    else:
        text = "\n\n".join((await job.contents.parse(stage.real(source))).pages)
        blocks = blocks_of(text) if ending == ".md" else plain_blocks(text)
    await _save(
        job, target, blocks, f", with the text and tables of {source.name} but not its layout or pictures"
    )


async def _report(given: Report, job: Job) -> None:
    source = await asyncio.to_thread(job.stage.file, given.path)
    sheet = await read_table(source, job)
    sheet = replace(sheet, rows=await rows_where(job.queries, sheet, given.rows))
    dates = [n for n, column in enumerate(sheet.columns) if column.type == "date"]
    length = _PERIODS.get(given.per) if dates and given.per not in sheet.names else None
    position = dates[0] if length else sheet.find(given.per)
    groups = [row.typed[position][:length] or "(blank)" for row in sheet.rows]
    if given.figure == "count":
        heading, overall = "Count", str(len(groups))
        rows = await job.queries.counts(groups)
    else:
        heading, numbers = (
            f"{given.figure.capitalize()} {given.column}",
            sheet.numbers(sheet.find(given.column)),
        )
        figures = await job.queries.figures(given.figure, list(zip(groups, numbers, strict=True)))
        overall = (await job.queries.figures(given.figure, [("", number) for number in numbers]))[""]
        rows = [list(pair) for pair in figures.items()]
    rows.sort(key=lambda row: row[0] if length else -(parse_number(row[1]) or 0))
    narrowed = f" where {' and '.join(given.rows)}" if given.rows else ""
    blocks: list[Block] = [
        Paragraph(f"{heading} per {given.per}", level=1),
        Paragraph(f"From {len(groups):,} rows of {source.name}{narrowed}. Over all of them: {overall}."),
        Table([given.per, heading], rows, has_chart=True),
    ]
    await _save(job, new_place(job.stage, given.to, ".docx"), blocks)


async def _save_readings(given: SaveReadings, job: Job) -> None:
    stage = job.stage
    path = await asyncio.to_thread(stage.free, new_place(stage, given.path, ".xlsx"))
    rows, links, doubts, texts = [], {}, {}, set()
    for number, reading in enumerate(given.readings):
        source = stage.locate(reading.file)
        is_near = any(
            source.is_relative_to(top) and path.is_relative_to(top) for top in stage.context.folders
        )
        link = quote(Path(os.path.relpath(source, path.parent)).as_posix()) if is_near else source.as_uri()
        cells = [*reading.cells, Cell(reading.file)]
        rows.append([cell.text for cell in cells])
        for column, cell in enumerate(cells):
            links[number, column] = f"{link}#page={cell.page}" if cell.page > 1 else link
            if cell.doubt:
                doubts[number, column] = cell.doubt
            if cell.kind == "text":
                texts.add((number, column))
    await _save(job, path, [Table([*given.columns, "File"], rows, links, doubts, frozenset(texts))])


TOOLS = [
    Staged("create_file", Create, _create, "write_file"),
    Staged("convert_file", Convert, _convert, "write_file"),
    Staged("write_report", Report, _report, "write_file"),
    Staged("save_readings", SaveReadings, _save_readings, "write_file"),
]
