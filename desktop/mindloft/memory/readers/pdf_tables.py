"""Finding tables on a PDF page, which stores only text and where it stands."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from mindloft.memory.readers.layout import PROSE_WORDS, Box, level_lines
from mindloft.memory.tables.grid import build_table, is_value
from mindloft.memory.tables.model import Table

Span = tuple[float, float]

_FEWEST_ROWS = 3
_MOST_PHRASES = 5000
_MOST_COLUMNS = 40
_WIDEST_GAP = 2.0
"""Between two rows, in heights of a line."""
_WRAPPED_GAP = 0.75
"""The lines of one cell are closer than this share of the usual gap between rows."""


@dataclass(frozen=True)
class Grid:
    boxes: set[Box]
    rows: list[list[str]]

    def read(self, name: str) -> tuple[Table | None, list[str]]:
        """As ``build_table``. It is a table only if its first row is plainly a header."""
        names, body = self.rows[0], self.rows[1:]
        columns = [list(filter(None, column)) for column in zip(*body, strict=True)]
        has_figures = any(sum(map(is_value, column)) > len(column) / 2 for column in columns)
        is_table = has_figures and all(columns) and all(names[1:]) and not any(map(is_value, names))
        table, lines = build_table(name, self.rows) if is_table else (None, [])
        if len(names) == 2:
            lines = [": ".join(filter(None, (label.removesuffix(":"), value))) for label, value in self.rows]
        return table, lines or ["; ".join(filter(None, row)) for row in self.rows]


def join_continued(name: str, pages: list[list[Grid]]) -> list[Table]:
    """A table goes on where the next page's first has the same header, or as many columns and none."""
    joined: list[tuple[int, list[list[str]]]] = []
    last_page = 0
    for number, grids in enumerate(pages, 1):
        for grid in grids:
            earlier = joined[-1][1] if joined and last_page == number - 1 else [[]]
            first = grid.rows[0]
            if first == earlier[0] or (len(first) == len(earlier[0]) and any(map(is_value, first))):
                earlier += grid.rows
            elif grid.read(name)[0]:
                joined.append((number, list(grid.rows)))
            else:
                continue
            last_page = number
    return [table for number, rows in joined if (table := build_table(name, rows, number)[0])]


def find_grids(phrases: list[Box]) -> list[Grid]:
    """Runs of lines whose phrases stand in the same columns. ``phrases`` are in the order of the file."""
    if len(phrases) > _MOST_PHRASES:
        return []
    order = {box: position for position, box in enumerate(phrases)}
    lines = level_lines(
        [box for box in phrases if len(box.text) < 4 or box.right - box.left > box.height / 2]
    )
    grids, start = [], 0
    while start < len(lines):
        run, columns = _aligned(lines, start)
        if len(run) >= _FEWEST_ROWS and _is_table(run, columns, order):
            rows = _rows(run, columns)
            grids.append(Grid({box for line in run for box in line}, rows))
        start += len(run) if len(run) >= _FEWEST_ROWS else 1
    return grids


def _aligned(lines: list[list[Box]], start: int) -> tuple[list[list[Box]], list[Span]]:
    """As many lines from ``start`` as keep clear of the gaps between each other's phrases."""
    run = [lines[start]]
    columns = _spans([(box.left, box.right) for box in run[0]])
    if not 1 < len(columns) <= _MOST_COLUMNS:
        return run, columns
    for line in lines[start + 1 :]:
        bridges = any(sum(_overlaps(box, column) for column in columns) > 1 for box in line)
        if bridges or _gap(run[-1], line) > _WIDEST_GAP * line[0].height:
            break
        run.append(line)
        columns = _spans([*columns, *((box.left, box.right) for box in line)])
    while len(run) > 1 and len(run[-1]) == 1 and _overlaps(run[-1][0], columns[0]):
        run.pop()  # A heading or a short line of the text that follows.
    return run, _under_headers(run)


def _under_headers(run: list[list[Box]]) -> list[Span]:
    """The columns. A name set left and its figures set right are one, even if they never meet."""
    spans = _spans([(box.left, box.right) for line in run for box in line])
    body = [box for line in run[1:] for box in line]
    columns = spans[:1]
    for before, span in pairwise(spans):
        only_a_name = not any(_overlaps(box, before) for box in body)
        if only_a_name and not any(_overlaps(box, span) for box in run[0]):
            columns[-1] = (columns[-1][0], span[1])
        else:
            columns.append(span)
    return columns


def _is_table(run: list[list[Box]], columns: list[Span], order: dict[Box, int]) -> bool:
    """Not so for a list with its bullets or numbers, nor for a column of prose with something beside it."""
    if not 1 < len(columns) <= _MOST_COLUMNS or sum(len(line) > 1 for line in run) < _FEWEST_ROWS:
        return False
    cells = [[box for line in run for box in line if _overlaps(box, column)] for column in columns]
    if not all(cells) or (
        len(columns) == 2 and median(sum(map(str.isalpha, box.text)) for box in cells[0]) < 3
    ):
        return False
    prose = [column for column in cells if median(len(box.text.split()) for box in column) >= PROSE_WORDS]
    short = [order[box] for column in cells if column not in prose for box in column]
    stored = [sorted(order[box] for box in column) for column in prose if len(column) > 1]
    return bool(short) and all(any(places[0] < at < places[-1] for at in short) for places in stored)


def _rows(run: list[list[Box]], columns: list[Span]) -> list[list[str]]:
    """A cell that wraps has further lines close by, which hold no figure and leave other columns empty."""
    gaps = [_gap(above, line) for above, line in pairwise(run)]
    usual = median(gap for gap, line in zip(gaps, run[1:], strict=True) if len(line) > 1)
    rows: list[list[str]] = []
    for gap, line in zip([usual, *gaps], run, strict=True):
        cells = [" ".join(box.text for box in line if _overlaps(box, column)) for column in columns]
        partial = not all(cells) and not any(map(is_value, cells))
        close = gap < _WRAPPED_GAP * usual - 0.5 or (len(line) == 1 and not cells[0] and gap < usual + 0.5)
        if rows and partial and close:
            rows[-1] = [f"{above} {cell}".strip() for above, cell in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return rows


def _gap(above: list[Box], below: list[Box]) -> float:
    return min(box.top for box in below) - max(box.bottom for box in above)


def _overlaps(box: Box, span: Span) -> bool:
    return box.left <= span[1] and span[0] <= box.right


def _spans(pieces: list[Span]) -> list[Span]:
    """What they cover together, from left to right."""
    joined: list[Span] = []
    for left, right in sorted(pieces):
        if joined and left <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(right, joined[-1][1]))
        else:
            joined.append((left, right))
    return joined
