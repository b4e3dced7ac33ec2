"""Word files, read as they stand with every tracked change accepted."""

import io
from collections.abc import Iterator
from typing import Any

from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, check_count
from mindloft.memory.readers.left_out import unread_members
from mindloft.memory.readers.pages import MOST_COLUMNS, Pages, one_line
from mindloft.memory.readers.word_markup import Element, attribute, child, find, is_on, setting, tag_of
from mindloft.memory.readers.word_numbering import Numbering

_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote", "comment")


def read_docx(data: bytes, name: str) -> Parsed:
    """Word files have no fixed pages. We count the breaks that the author made or that Word last recorded.

    A note follows the paragraph or table that refers to it.
    """
    from docx.package import Package

    archive = open_archive(data)
    main = next(_related(Package.open(io.BytesIO(data)), "officeDocument"))
    body = child(main.element, "body")
    _write_out_numbers(body, main)
    notes = {
        (f"{kind}Reference", attribute(note, "id")): f"{kind.capitalize()}: {text}\n"
        for kind in _NOTES
        for part in _markup(main, f"{kind}s")
        for note in part
        if (text := _text(note))
    }
    recorded = next(find(body, "lastRenderedPageBreak"), None) is not None
    pages = Pages(name)
    for block in find(body, "p", "tbl"):
        if tag_of(block) == "tbl":
            _add_table(pages, block)
        else:
            _add_paragraph(pages, block, recorded)
        for reference in find(block, *(f"{kind}Reference" for kind in _NOTES)):
            pages.write(notes.pop((tag_of(reference), attribute(reference, "id")), ""))
    headers, footers = ([_text(part) for part in _markup(main, kind)] for kind in ("header", "footer"))
    return pages.finish(headers, footers, unread_members(archive.namelist()))


def _related(owner: Any, kind: str) -> Iterator[Any]:
    """By the last word of the relation's type, which is all that Strict files share with the others."""
    for relation in owner.rels.values():
        if not relation.is_external and relation.reltype.endswith(f"/{kind}"):
            yield relation.target_part


def _markup(main: Any, kind: str) -> Iterator[Element]:
    from docx.oxml.parser import parse_xml

    return (parse_xml(part.blob) for part in _related(main, kind))


def _write_out_numbers(body: Element, main: Any) -> None:
    """Put each clause's number before its first words, as if it had been typed."""
    for rules in _markup(main, "numbering"):
        numbering = Numbering(
            rules, [style for part in _markup(main, "styles") for style in find(part, "style")]
        )
        for paragraph in _paragraphs(body):
            if not (label := numbering.next_label(paragraph)):
                continue
            own_words = (piece for piece in find(paragraph, "t", "txbxContent") if tag_of(piece) == "t")
            if (first := next(own_words, None)) is not None:
                first.text = f"{label} {first.text or ''}"


def _paragraphs(element: Element) -> Iterator[Element]:
    """With those in text boxes."""
    for paragraph in find(element, "p"):
        yield paragraph
        yield from _paragraphs(paragraph)


def _pieces(paragraph: Element) -> Iterator[str | Element]:
    """A paragraph's text, with its page breaks as elements. A text box gets lines of its own."""
    for piece in find(paragraph, "t", "txbxContent", "lastRenderedPageBreak", "checkBox", "ddList", *_MARKS):
        tag = tag_of(piece)
        if tag == "lastRenderedPageBreak" or attribute(piece, "type") == "page":
            yield piece
        elif tag == "txbxContent":
            yield f"\n{_text(piece)}\n"
        elif tag in ("checkBox", "ddList"):
            yield _form_answer(piece)
        else:
            yield _MARKS.get(tag, piece.text or "")


def _form_answer(field: Element) -> str:
    """The older kind of form keeps a tick or a choice among the field's settings, and not as text."""
    if tag_of(field) == "checkBox":
        return "☒" if is_on(field, "default" if child(field, "checked") is None else "checked") else "☐"
    choices = dict(enumerate(attribute(entry, "val") for entry in find(field, "listEntry")))
    return choices.get(int(setting(field, "result") or setting(field, "default") or 0), "")


def _add_paragraph(pages: Pages, paragraph: Element, recorded: bool) -> None:
    for piece in _pieces(paragraph):
        if isinstance(piece, str):
            pages.write(piece)
        elif recorded and tag_of(piece) == "br":
            pages.write("\n")
        else:
            pages.turn()
    pages.write("\n")


def _add_table(pages: Pages, table: Element) -> None:
    pages.add_table(_grid(table))
    for row in find(table, "tr"):
        if next(find(row, "lastRenderedPageBreak"), None) is not None:
            pages.turn()


def _text(element: Element) -> str:
    """All its paragraphs on one line, with those of any table nested in it."""
    paragraphs = (
        "".join(piece for piece in _pieces(paragraph) if isinstance(piece, str))
        for paragraph in find(element, "p")
    )
    return one_line(" ".join(paragraphs))


def _grid(table: Element) -> list[list[str]]:
    """A merged cell's text stands in every place that it covers."""
    grid: list[list[str]] = []
    for row in find(table, "tr"):
        above = grid[-1] if grid else []
        cells = [""] * _columns(setting(row, "trPr", "gridBefore") or "0")
        for cell in find(row, "tc"):
            merged = child(cell, "tcPr", "vMerge")
            continues = merged is not None and attribute(merged, "val") != "restart"
            text = above[len(cells)] if continues and len(cells) < len(above) else _text(cell)
            cells += [text] * _columns(setting(cell, "tcPr", "gridSpan") or "1")
        grid.append(cells)
    return grid


def _columns(stated: str) -> int:
    check_count(int(stated), MOST_COLUMNS, "columns in a table")
    return int(stated)
