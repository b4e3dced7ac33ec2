"""What a model is shown of a folder, a table or a document: little, and what bears on the request."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mindloft.core.errors import MindloftError
from mindloft.core.text import shorten
from mindloft.core.tools import RunContext
from mindloft.desk.creating import read_table
from mindloft.desk.job import Job
from mindloft.desk.kinds import by_name, kind_of
from mindloft.desk.sheets.editing import EDITABLE, Editing
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.places import Places, has_usable_name, shown
from mindloft.specialists.builtin.sheet import Sheet

_MOST_FILES, _MOST_FOLDERS = 24, 8
_MOST_OPENED, _OPENED_BYTES = 8, 300_000
_FIRST_ROWS, _FITTING_ROWS, _MOST_PARAGRAPHS = 3, 5, 14


def _nearest(texts: Sequence[str], request: str, most: int) -> list[int]:
    """The positions, in order, of those that share most words with the request; then of the first."""
    asked = content_words(request)
    shared = [len(content_words(text.replace("_", " ")) & asked) for text in texts]
    return sorted(sorted(range(len(texts)), key=lambda position: -shared[position])[:most])


@dataclass(frozen=True)
class Listing:
    paths: dict[str, Path]
    names: list[str]
    """Those that are shown."""
    folders: list[str]

    @classmethod
    def of(cls, request: str, places: Places, context: RunContext) -> "Listing":
        """Reads the disk, so call it in a thread."""
        found = [
            path
            for folder in context.folders
            for path in places.walk(folder, context)
            if has_usable_name(path)
        ]
        found.sort(key=lambda path: (len(path.parts), by_name(path)))
        paths = {Path(shown(path, context)).as_posix(): path for path in found}
        names, folders = list(paths), sorted({name.rpartition("/")[0] for name in paths} - {""})
        return cls(
            paths,
            [names[position] for position in _nearest(names, request, _MOST_FILES)],
            [f"{folders[position]}/" for position in _nearest(folders, request, _MOST_FOLDERS)],
        )

    @property
    def editable(self) -> list[str]:
        return [name for name in self.names if Path(name).suffix.lower() in (*EDITABLE, ".docx")]

    def text(self, columns: Mapping[str, Sequence[str]]) -> str:
        parts = [
            f"{name} ({shorten(', '.join(columns[name]), 70)})" if name in columns else name
            for name in self.names
        ]
        parts += [
            folder for folder in self.folders if not any(name.startswith(folder) for name in self.names)
        ]
        others = Counter(kind_of(path).lower() for name, path in self.paths.items() if name not in self.names)
        if others:
            parts.append(
                f"and {others.total():,} more ({', '.join(kind for kind, _ in others.most_common(4))})"
            )
        return f"Files: {', '.join(parts) or 'none'}"


def table_view(name: str, sheet: Sheet, request: str) -> str:
    lines = [" | ".join(shorten(cell, 30) for cell in row.cells) for row in sheet.rows]
    asked = content_words(request)
    fitting = [n for n in _nearest(lines, request, _FITTING_ROWS) if content_words(lines[n]) & asked]
    chosen = sorted({*range(min(len(lines), _FIRST_ROWS)), *fitting})
    return "\n".join([name, " | ".join(sheet.names), *(shorten(lines[position], 200) for position in chosen)])


def document_view(name: str, paragraphs: Sequence[str], request: str) -> str:
    chosen = sorted({*_nearest(paragraphs, request, _MOST_PARAGRAPHS), *range(len(paragraphs))[-1:]})
    fullest = _nearest(paragraphs, request, 2)
    lines = (f"{n + 1}. {shorten(paragraphs[n], 600 if n in fullest else 90)}" for n in chosen)
    return "\n".join([name, *lines])


async def columns_of(job: Job, listing: Listing, tables: Sequence[str]) -> dict[str, list[str]]:
    columns = {}
    for name in tables[:_MOST_OPENED]:
        with suppress(MindloftError, OSError):
            if listing.paths[name].stat().st_size <= _OPENED_BYTES:
                columns[name] = (await read_table(listing.paths[name], job)).names
    return columns


async def likeliest_sheet(job: Job, name: str, request: str) -> tuple[dict[str, str], Sheet]:
    """The one whose title and cells share most words with the request. The first needs no naming."""
    first = await Editing.open(job, name)
    titles, asked = first.worksheet.book.in_view, content_words(request)

    def fit(title: str, grid: list[list[str]]) -> int:
        cells = content_words(" ".join(cell for row in grid[:500] for cell in row))
        return 2 * len(content_words(title) & asked) + len(cells & asked)

    scores = list(map(fit, titles, await first.grids_in_view())) if titles[1:] else [0]
    title = titles[scores.index(max(scores))]
    editing = first if title == titles[0] else await Editing.open(job, name, title)
    return {} if editing is first else {"sheet": title}, await asyncio.to_thread(lambda: editing.table.sheet)
