"""Adding tables to what has been read, and PowerPoint files."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed
from mindloft.memory.readers.left_out import unread_members
from mindloft.memory.tables.grid import build_table
from mindloft.memory.tables.splitting import read_sheet


def add_grid(parsed: Parsed, name: str, grid: Sequence[Sequence[str]], *, maybe_pairs: bool = False) -> None:
    """Append a table, and its rows as text, to the last page.

    In prose, two columns are often labels and values.
    """
    table, lines = build_table(name, grid, len(parsed.pages))
    if maybe_pairs and all(len(row) == 2 for row in grid):
        lines = [": ".join(" ".join(cell.split()) for cell in row if cell.strip()) for row in grid]
    parsed.pages[-1] += "".join(f"{line}\n" for line in lines)
    parsed.tables += [table] if table else []


def add_sheet(parsed: Parsed, title: str, grid: Sequence[Sequence[str]]) -> None:
    """Append a page with each of the sheet's tables."""
    tables, lines = read_sheet(title, grid, len(parsed.pages) + 1)
    parsed.pages.append("\n".join([title, *lines]) if grid else "")
    parsed.tables += tables


def read_pptx(data: bytes, name: str) -> Parsed:
    import pptx

    def shapes(group: Any) -> Iterator[Any]:
        for shape in sorted(group.shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
            yield from shapes(shape) if hasattr(shape, "shapes") else [shape]

    parsed = Parsed([], left_out=unread_members(open_archive(data).namelist()))
    for slide in pptx.Presentation(io.BytesIO(data)).slides:
        parsed.pages.append("")
        for shape in shapes(slide):
            if shape.has_text_frame:
                parsed.pages[-1] += shape.text_frame.text.replace("\v", "\n") + "\n"
            elif getattr(shape, "has_table", False):
                add_grid(
                    parsed,
                    name,
                    [[cell.text for cell in row.cells] for row in shape.table.rows],
                    maybe_pairs=True,
                )
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            parsed.pages[-1] += slide.notes_slide.notes_text_frame.text
    return parsed
