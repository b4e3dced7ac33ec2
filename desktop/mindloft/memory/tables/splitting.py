"""Finding the tables on a sheet that holds several, one below or beside another."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from mindloft.memory.tables.grid import build_table, check_size, is_value, outline
from mindloft.memory.tables.model import Table

Grid = Sequence[Sequence[str]]
_LOOKED_AT = 40


def read_sheet(name: str, grid: Grid, page: int = 1, likely_mark: str = ".") -> tuple[list[Table], list[str]]:
    """As ``build_table``. Where there are several tables, each is named by its title or its first column."""
    check_size(grid)
    parts = [part for band in _stacked(grid) for block in _side_by_side(band) for part in _stacked(block)]
    tables, lines = [], []
    for part in parts:
        table, own = build_table(_title_of(part) if len(parts) > 1 else name, part, page, likely_mark)
        tables += [table] if table else []
        lines += own
    return tables, lines


def _title_of(grid: Grid) -> str:
    found = outline(grid[:_LOOKED_AT])
    titles = _filled(found.above[-1]) if found.above else []
    return titles[0] if len(titles) == 1 else "".join(found.names[:1])


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _stacked(grid: Grid) -> Iterator[Grid]:
    """A header that is only repeated after a gap, as at the top of a printed page, starts no table."""
    start, names = 0, _names_of_table(grid[:_LOOKED_AT])
    for number in range(2, len(grid) - 1):
        row, before = grid[number], _filled(grid[number - 1])
        is_set_off = len(before) < 2
        if not (is_set_off or set(names).intersection(row)) or not _is_header(row, grid[number + 1]):
            continue
        has_title = len(before) == 1
        cut = number - 1 if has_title else number
        above = _names_of_table(grid[start : min(cut, start + _LOOKED_AT)])
        if above and (has_title or above != _filled(row)):
            yield grid[start:cut]
            start, names = cut, _filled(row)
    yield grid[start:]


def _is_header(row: Sequence[str], below: Sequence[str]) -> bool:
    """Names, with a number or a date under one of them."""
    if len(_filled(row)) < 2 or any(map(is_value, _filled(row))):
        return False
    return any(name.strip() and is_value(cell.strip()) for name, cell in zip(row, below, strict=False))


def _names_of_table(grid: Grid) -> list[str]:
    """Empty for what is only a preamble, such as the account's holder and number."""
    found = outline(grid)
    if found.header is None or not found.body:
        return []
    return found.names if _is_header(found.names, next(iter(found.body.values()))) else []


def _side_by_side(grid: Grid) -> list[Grid]:
    """An empty column within one table is only a spacer: both sides then have the same rows."""
    top = grid[:_LOOKED_AT]
    width = max(map(len, top), default=0)
    used = {position for row in top for position, cell in enumerate(row) if cell.strip()}
    runs = [list(run) for is_used, run in groupby(range(width), used.__contains__) if is_used]
    if len(runs) < 2:
        return [grid]
    starts = [0, *(run[0] for run in runs[1:])]
    ends: list[int | None] = [*starts[1:], None]
    blocks: list[Grid] = [[row[start:end] for row in grid] for start, end in zip(starts, ends, strict=True)]
    names = [_names_of_table(block[:_LOOKED_AT]) for block in blocks]
    if not all(names):
        return [grid]
    extents = {tuple(bool(_filled(row)) for row in block) for block in blocks}
    repeats_a_name = len({name for own in names for name in own}) < sum(map(len, names))
    return blocks if len(extents) > 1 or repeats_a_name else [grid]
