"""Word files, read as they stand with every tracked change accepted."""

import io
from collections.abc import Iterator
from typing import Any

from mindloft.core.limits import check_characters
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, check_count
from mindloft.memory.readers.office import add_grid

Element = Any

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr"}
"""Deleted text, the second copy of a text box that is kept for older programs, and formatting."""
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote", "comment")
_MOST_COLUMNS = 200


def read_docx(data: bytes, name: str) -> Parsed:
    """Word files have no fixed pages. We count the breaks that the author made or that Word last recorded.

    A note follows the paragraph or table that refers to it. Headers open the first page, and footers end it.
    """
    import docx

    open_archive(data)
    document = docx.Document(io.BytesIO(data))
    notes = {
        (f"{kind}Reference", note.get(f"{_W}id")): f"{kind.capitalize()}: {_text(note)}\n"
        for kind in _NOTES
        for part in _parts(document, f"{kind}s")
        for note in part
        if _text(note)
    }
    recorded = bool(document.element.xpath("//w:lastRenderedPageBreak"))
    pages, tables, characters = [[_margins(document, "header")]], [], 0
    for block in _find(document.element.body, "p", "tbl"):
        read = Parsed([""])  # Adding each block to one long string would take quadratic time.
        if _tag(block) == "tbl":
            add_grid(read, name, _grid(block), maybe_pairs=True)
            read.pages += ["" for row in _find(block, "tr") if list(_find(row, "lastRenderedPageBreak"))]
        else:
            _add_paragraph(read, block, recorded)
        for reference in _find(block, *(f"{kind}Reference" for kind in _NOTES)):
            read.pages[-1] += notes.pop((_tag(reference), reference.get(f"{_W}id")), "")
        characters += sum(map(len, read.pages))
        check_characters(characters)
        for table in read.tables:
            table.page = len(pages)
            tables.append(table)
        pages[-1].append(read.pages[0])
        pages += [[page] for page in read.pages[1:]]
    pages[0].append("\n" + _margins(document, "footer"))
    return Parsed(["".join(page) for page in pages], tables)


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _find(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, inside whatever wraps them, such as a content control."""
    for child in element:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _NOT_SHOWN:
            yield from _find(child, *tags)


def _pieces(paragraph: Element) -> Iterator[str | Element]:
    """A paragraph's text, with its page breaks as elements. A text box gets lines of its own."""
    for piece in _find(paragraph, "t", "txbxContent", "lastRenderedPageBreak", *_MARKS):
        tag = _tag(piece)
        if tag == "lastRenderedPageBreak" or piece.get(f"{_W}type") == "page":
            yield piece
        elif tag == "txbxContent":
            yield f"\n{_text(piece)}\n"
        else:
            yield _MARKS.get(tag, piece.text or "")


def _add_paragraph(parsed: Parsed, paragraph: Element, recorded: bool) -> None:
    pages: list[list[str]] = [[]]
    for piece in _pieces(paragraph):
        if isinstance(piece, str):
            pages[-1].append(piece)
        elif recorded and _tag(piece) == "br":
            pages[-1].append("\n")
        else:
            pages.append([])
    pages[-1].append("\n")
    parsed.pages[-1] += "".join(pages[0])
    parsed.pages += map("".join, pages[1:])


def _text(element: Element) -> str:
    """All its paragraphs on one line, with those of any table nested in it."""
    paragraphs = (
        "".join(piece for piece in _pieces(paragraph) if isinstance(piece, str))
        for paragraph in _find(element, "p")
    )
    return " ".join(" ".join(paragraphs).split())


def _grid(table: Element) -> list[list[str]]:
    """A merged cell's text stands in every place that it covers."""
    grid: list[list[str]] = []
    for row in _find(table, "tr"):
        if row.find(f"{_W}trPr/{_W}del") is not None:
            continue
        above = grid[-1] if grid else []
        cells = [""] * _count(row.find(f"{_W}trPr/{_W}gridBefore"), 0)
        for cell in _find(row, "tc"):
            merged = cell.find(f"{_W}tcPr/{_W}vMerge")
            continues = merged is not None and merged.get(f"{_W}val") != "restart"
            text = above[len(cells)] if continues and len(cells) < len(above) else _text(cell)
            cells += [text] * _count(cell.find(f"{_W}tcPr/{_W}gridSpan"), 1)
        grid.append(cells)
    return grid


def _count(setting: Element | None, default: int) -> int:
    count = default if setting is None else int(setting.get(f"{_W}val", default))
    check_count(count, _MOST_COLUMNS, "columns in a table")
    return count


def _parts(document: Any, kind: str) -> Iterator[Element]:
    from docx.oxml.parser import parse_xml

    for relation in document.part.rels.values():
        if not relation.is_external and relation.reltype.endswith(f"/{kind}"):
            yield parse_xml(relation.target_part.blob)


def _margins(document: Any, kind: str) -> str:
    """Each different header, or footer, once."""
    texts = dict.fromkeys(map(_text, _parts(document, kind)))
    return "".join(f"{text}\n" for text in texts if text)
