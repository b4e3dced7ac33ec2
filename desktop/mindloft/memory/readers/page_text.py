"""The text of an HTML page, gathered in one pass as the parser goes, however deep its tags are nested."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lxml import etree

from mindloft.core.limits import check_characters
from mindloft.memory.tables.grid import build_table

_NOT_CONTENT = {"script", "style", "template", "noscript", "nav", "svg", "rt", "rp"}
_BLOCKS = {
    *("p", "div", "br", "li", "h1", "h2", "h3", "h4", "h5", "h6", "tr", "title", "section", "article"),
    *("blockquote", "pre", "dd", "dt", "caption", "figcaption", "table"),
}
_BREAK = "\ue000"


def page_text(markup: str) -> str:
    """A line for each block. A table with a header gives a line for each row, with its values named."""
    recaller = _Recaller()
    parser = etree.HTMLParser(target=recaller, encoding="utf-8", huge_tree=True)
    etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    lines = (" ".join(line.split()) for line in "".join(recaller.pieces).split(_BREAK))
    return "\n".join(filter(None, lines))


@dataclass
class _Cell:
    tag: str
    pieces: list[str] = field(default_factory=list)


@dataclass
class _Table:
    start: int
    """Where its text begins among the page's pieces."""
    rows: list[list[_Cell]] = field(default_factory=list)
    captions: list[_Cell] = field(default_factory=list)
    open_cell: _Cell | None = None
    holds_a_table: bool = False

    def lines(self) -> list[str] | None:
        """None unless it is a table of data: one with a header, and no other inside it."""
        header = next((row for row in self.rows if len(row) > 1), None)
        if self.holds_a_table or not header or any(cell.tag == "td" for cell in header):
            return None
        grid = [["".join(cell.pieces) for cell in row] for row in self.rows]
        return [*("".join(caption.pieces) for caption in self.captions), *build_table("", grid)[1]]


class _Recaller:
    """A parser target: lxml calls ``start``, ``data``, ``end`` and ``close``."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._open: list[str] = []
        self._skipped = 0
        """How deep we are within an element that is not content."""
        self._tables: list[_Table] = []
        self._labels: list[int] = []
        """Where this row's header cells end. They are labels if a value follows."""
        self._characters = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._skipped or not self._is_content(tag, attributes):
            self._skipped += 1
            return
        self._open.append(tag)
        if tag == "table":
            if self._tables:
                self._tables[-1].holds_a_table = True
            self._tables.append(_Table(len(self.pieces)))
        elif self._tables:
            _start_in_table(self._tables[-1], tag)
        if tag == "td":
            for position in self._labels:
                self.pieces[position] = ": "
        if tag in ("td", "tr", "table"):
            self._labels.clear()
        if tag in _BLOCKS:
            self.pieces.append(_BREAK)

    def data(self, text: str) -> None:
        if self._skipped:
            return
        self._characters += len(text.strip())
        check_characters(self._characters)
        self.pieces.append(text)
        if self._tables and (cell := self._tables[-1].open_cell):
            cell.pieces.append(text)

    def end(self, _: str) -> None:
        if self._skipped:
            self._skipped -= 1
            return
        tag = self._open.pop()
        if tag == "table":
            self._end_table(self._tables.pop())
        elif self._tables and tag in ("td", "th", "caption"):
            self._tables[-1].open_cell = None
        elif self._tables:
            _part_words(self._tables[-1])
        if tag == "th":
            self._labels.append(len(self.pieces))
        if tag in ("td", "th"):
            self.pieces.append(" ")
        elif tag in _BLOCKS:
            self.pieces.append(_BREAK)

    def close(self) -> None:
        pass

    def _is_content(self, tag: str, attributes: Mapping[str, str]) -> bool:
        in_head = self._open[-1:] == ["head"] and tag != "title"
        footnote_mark = tag == "sup" and "reference" in attributes.get("class", "").split()
        hidden = "hidden" in attributes or attributes.get("role") == "navigation"
        return not (tag in _NOT_CONTENT or in_head or footnote_mark or hidden)

    def _end_table(self, table: _Table) -> None:
        self._labels.clear()
        if (lines := table.lines()) is not None:
            self.pieces[table.start :] = [_BREAK, _BREAK.join(lines)]


def _start_in_table(table: _Table, tag: str) -> None:
    if tag == "tr":
        table.rows.append([])
    elif tag == "caption":
        table.open_cell = _Cell(tag)
        table.captions.append(table.open_cell)
    elif tag in ("td", "th") and table.rows:
        table.open_cell = _Cell(tag)
        table.rows[-1].append(table.open_cell)
    else:
        _part_words(table)


def _part_words(table: _Table) -> None:
    """Within a cell, a tag often stands between two values."""
    if table.open_cell and table.open_cell.tag != "caption":
        table.open_cell.pieces.append(" ")
