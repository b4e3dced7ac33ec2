"""OpenDocument text, as LibreOffice writes it, with every tracked change accepted."""

from collections.abc import Iterator
from zipfile import ZipFile

from mindloft.core.limits import check_depth
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import MOST_ROWS, Parsed, UnreadableError, check_count
from mindloft.memory.readers.left_out import unread_members
from mindloft.memory.readers.odt_markup import OFFICE, STYLE, TABLE, TEXT, Element, find
from mindloft.memory.readers.odt_numbering import write_out_numbers
from mindloft.memory.readers.pages import MOST_COLUMNS, Pages, one_line

_PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_PAGE_BREAK = f"{TEXT}soft-page-break"
_NOTES = (f"{TEXT}note", f"{OFFICE}annotation")
_MARKS = {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}
_NOT_IN_LINE = {*_NOTES, f"{TEXT}number", f"{TEXT}ruby-text", f"{OFFICE}binary-data"}
_FORMATTING = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_MOST_CELLS = 1_000_000


def read_odt(data: bytes, name: str) -> Parsed:
    """Pages are those that the editor last recorded, and those that the author forced."""
    archive = open_archive(data)
    members = archive.namelist()
    if "META-INF/manifest.xml" in members and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError("it has a password; save a copy without one and add that")
    content = _parse(archive, "content.xml")
    roots = [_parse(archive, "styles.xml"), content] if "styles.xml" in members else [content]
    (body,) = content.iterfind(f"{OFFICE}body/{OFFICE}text")
    write_out_numbers(body, roots)
    pages, before, after = Pages(name), _breaking(roots, "before"), _breaking(roots, "after")
    for block in find(body, *_PARAGRAPHS, f"{TABLE}table", _PAGE_BREAK):
        style = block.get(f"{TEXT}style-name") or block.get(f"{TABLE}style-name")
        if style in before and block.find(_PAGE_BREAK) is None:
            pages.turn_unless_blank()
        _add_block(pages, block)
        if style in after:
            pages.turn()
    return pages.finish(_margins(roots[0], "header"), _margins(roots[0], "footer"), unread_members(members))


def _parse(archive: ZipFile, member: str) -> Element:
    from lxml import etree

    parser = etree.XMLPullParser(
        ("start", "end"), resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    depth = 0
    with archive.open(member) as file:
        while block := file.read(2048):  # Small, so that our limit is met before the parser's own.
            parser.feed(block)
            for event, _ in parser.read_events():
                depth += 1 if event == "start" else -1
                check_depth(depth)
    return parser.close()


def _breaking(roots: list[Element], side: str) -> set[str]:
    """The styles that force a new page on this side of their paragraph or table."""
    return {
        style.get(f"{STYLE}name")
        for root in roots
        for style in root.iter(f"{STYLE}style")
        if any(properties.get(f"{_FORMATTING}break-{side}") == "page" for properties in style)
    }


def _margins(root: Element, kind: str) -> list[str]:
    tags = (f"{STYLE}{kind}{side}" for side in ("", "-first", "-left"))
    return [_text(margin) for margin in root.iter(*tags) if margin.get(f"{STYLE}display") != "false"]


def _add_block(pages: Pages, block: Element) -> None:
    if block.tag == _PAGE_BREAK:
        pages.turn()
    elif block.tag in _PARAGRAPHS:
        for piece in _pieces(block):
            if piece is None:
                pages.turn()
            else:
                pages.write(piece)
        pages.write("\n")
    else:
        pages.add_table(_grid(block))
        for between in find(block, _PAGE_BREAK, f"{TABLE}table-row"):
            if between.tag == _PAGE_BREAK:
                pages.turn()
    for note in find(block, *_NOTES):
        pages.write(f"{note.get(f'{TEXT}note-class', 'comment').capitalize()}: {_text(note)}\n")


def _pieces(element: Element) -> Iterator[str | None]:
    """A paragraph's text, with None for a page break. A text box or a shape gets lines of its own."""
    yield _spaced(element.text)
    for inner in element:
        if inner.tag == _PAGE_BREAK:
            yield None
        elif inner.tag in _MARKS:
            yield _MARKS[inner.tag]
        elif str(inner.tag).startswith(_DRAWING):
            yield f"\n{text}\n" if (text := _text(inner)) else ""
        elif inner.tag not in _NOT_IN_LINE:
            yield from _pieces(inner)
        yield _spaced(inner.tail)


def _spaced(text: str | None) -> str:
    """A line break in the markup is only a space."""
    return (text or "").replace("\n", " ")


def _text(element: Element) -> str:
    """All its paragraphs on one line."""
    paragraphs = ("".join(filter(None, _pieces(paragraph))) for paragraph in find(element, *_PARAGRAPHS))
    return one_line(" ".join(paragraphs))


def _grid(table: Element) -> list[list[str]]:
    """A merged cell's text stands in every place that it covers."""
    grid: list[list[str]] = []
    covered: dict[tuple[int, int], str] = {}
    size = 0
    for row in find(table, f"{TABLE}table-row"):
        cells: list[str] = []
        for cell in find(row, f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            repeats = _count(cell, "columns-repeated")
            check_count(len(cells) + max(repeats, across), MOST_COLUMNS, "columns in a table")
            size += down * across - 1
            check_count(size, _MOST_CELLS, "cells in a table")
            text = _text(cell)
            if down * across > 1:
                covered |= {(len(grid) + y, len(cells) + x): text for y in range(down) for x in range(across)}
            cells += [covered.get((len(grid), len(cells) + x), text) for x in range(repeats)]
        repeats = _count(row, "rows-repeated") if any(cells) else 1
        size += len(cells) * repeats
        check_count(size, _MOST_CELLS, "cells in a table")
        check_count(len(grid) + repeats, MOST_ROWS, "rows in a table")
        grid += [cells] * repeats
    return grid


def _count(element: Element, what: str) -> int:
    return max(int(element.get(f"{TABLE}number-{what}", 1)), 1)
