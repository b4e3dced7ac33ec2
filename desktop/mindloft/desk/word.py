"""A Word document, edited in its own markup so that each run of text keeps its formatting."""

import copy
import re
from collections.abc import Callable, Iterator

from mindloft.core.errors import ToolError
from mindloft.core.text import fold, shorten
from mindloft.desk.making.blocks import Block, Paragraph, Table
from mindloft.desk.package import Element, Package, child
from mindloft.desk.values import fit_for_xml
from mindloft.memory.readers.word_markup import attribute, find, setting, tag_of

_HEADING = re.compile(r"heading ([1-6])|title", re.IGNORECASE)
_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n"}
_NOT_INHERITED = ("{*}sectPr", "{*}ins", "{*}del", "{*}pPrChange", "{*}rPrChange")
_DEEP = ("drawing", "pict", "AlternateContent", "p")
"""A text box has paragraphs of its own, whose words are not those of the one that it hangs on."""


def _pieces(paragraph: Element) -> list[tuple[Element, str]]:
    found = (piece for piece in find(paragraph, "t", *_BREAKS, *_DEEP) if tag_of(piece) not in _DEEP)
    return [(piece, _BREAKS.get(tag_of(piece)) or piece.text or "") for piece in found]


def text_of(paragraph: Element) -> str:
    return "".join(text for _, text in _pieces(paragraph))


def _write(piece: Element, text: str) -> None:
    piece.tag = piece.tag.rpartition("}")[0] + "}t"
    piece.attrib.clear()
    piece.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    piece.text = fit_for_xml(text)


def _splice(paragraph: Element, start: int, end: int, new: str) -> None:
    """The new words take the formatting of the first that they replace."""
    position = 0
    for piece, text in _pieces(paragraph):
        if position < end and position + len(text) > start:
            _write(piece, text[: max(start - position, 0)] + new + text[end - position :])
            new = ""
        position += len(text)


class Document:
    def __init__(self, name: str, data: bytes) -> None:
        self.package = package = Package(name, data)
        self._part = next(iter(package.linked("", "officeDocument")), "")
        self.body = package.tree(self._part).find("{*}body")
        if self.body is None:
            raise package.damaged()
        roots = map(package.tree, package.linked(self._part, "styles"))
        styles = (style for root in roots for style in root.iterfind("{*}style"))
        self._styles = {attribute(style, "styleId"): setting(style, "name") for style in styles}
        """Their names, which are English in every language, by their ids, which are not."""

    def paragraphs(self) -> list[Element]:
        """Those with words, in the body and its tables."""
        return [paragraph for paragraph in find(self.body, "p") if text_of(paragraph).strip()]

    def everywhere(self) -> Iterator[Element]:
        """Also in text boxes, headers, footers and notes."""
        others = self.package.linked(self._part, "header", "footer", "footnotes", "endnotes")
        for root in (self.body, *map(self.package.tree, others)):
            yield from list(root.iterfind(".//" + self.body.tag.replace("}body", "}p")))

    def paragraph(self, which: str) -> Element:
        """By its number, as first or last, or by some of its words."""
        paragraphs, wanted = self.paragraphs(), fold(which.strip())
        places = {"first": 0, "last": len(paragraphs) - 1} | {str(n + 1): n for n in range(len(paragraphs))}
        if wanted in places and paragraphs:
            return paragraphs[places[wanted]]
        found = [paragraph for paragraph in paragraphs if wanted in fold(text_of(paragraph))]
        if len(found) != 1:
            raise ToolError(
                f"{len(found) or 'No'} paragraphs of {self.package.name} hold “{shorten(which, 60)}”."
            )
        return found[0]

    def replace(self, old: re.Pattern[str], new: Callable[[str], str]) -> int:
        count = 0
        for paragraph in self.everywhere():
            for match in reversed(list(old.finditer(text_of(paragraph)))):
                _splice(paragraph, *match.span(), new(match[0]))
                count += 1
                if (
                    not text_of(paragraph).strip()
                    and paragraph.getparent() is self.body
                    and _is_plain(paragraph)
                ):
                    self.body.remove(paragraph)
        return count

    def add(self, text: str, after: str, *, as_heading: bool) -> None:
        """It looks like the paragraph that it follows, unless that is a heading."""
        neighbour = None if after in ("start", "end") else self.paragraph(after)
        ordinary = [p for p in self.paragraphs() if p.getparent() is self.body and not self.level(p)]
        model = neighbour if neighbour is not None and not self.level(neighbour) else None
        if model is None and ordinary and not as_heading:
            model = ordinary[0 if after == "start" else -1]
        for line in reversed(text.split("\n")) if after != "end" else text.split("\n"):
            paragraph = self._heading(line) if as_heading else self._like(model, line)
            if neighbour is not None:
                neighbour.addnext(paragraph)
            elif after == "start":
                self.body.insert(0, paragraph)
            elif (section := self.body.find("{*}sectPr")) is not None:
                section.addprevious(paragraph)

    def _like(self, model: Element | None, text: str) -> Element:
        paragraph = child(self.body, "p")
        run = child(paragraph, "r")
        if model is not None:
            longest = max(_pieces(model), key=lambda piece: len(piece[1]))[0]
            for holder, formatting in (
                (paragraph, model.find("{*}pPr")),
                (run, longest.getparent().find("{*}rPr")),
            ):
                if formatting is not None:
                    holder.insert(0, copy.deepcopy(formatting))
        for own in list(paragraph.iter(*_NOT_INHERITED)):
            own.getparent().remove(own)
        _write(child(run, "t"), text)
        return paragraph

    def _heading(self, text: str) -> Element:
        """In bold, where the document has no style for headings."""
        paragraph = self._like(None, text)
        namespace = paragraph.tag.rpartition("}")[0]
        if style := next((key for key, name in self._styles.items() if name.lower() == "heading 1"), ""):
            paragraph.insert(0, formatting := child(paragraph, "pPr"))
            child(formatting, "pStyle").set(f"{namespace}}}val", style)
        else:
            paragraph[0].insert(0, formatting := child(paragraph[0], "rPr"))
            child(formatting, "b")
        return paragraph

    def delete(self, paragraph: Element) -> None:
        """A table's cell must keep one, and a section keeps its layout in one."""
        parent = paragraph.getparent()
        if len(parent.findall("{*}p")) > 1 and paragraph.find("{*}pPr/{*}sectPr") is None:
            parent.remove(paragraph)
        else:
            paragraph[:] = paragraph.findall("{*}pPr")

    def level(self, paragraph: Element) -> int:
        """For a heading, from 1."""
        style = setting(paragraph, "pPr", "pStyle")
        heading = _HEADING.fullmatch(self._styles.get(style, "")) if style else None
        return int(heading[1] or 1) if heading else 0


def _is_plain(paragraph: Element) -> bool:
    """Whether it holds nothing but runs of text."""
    return paragraph.find(".//{*}sectPr") is None and all(
        tag_of(part) in ("pPr", "proofErr") or (tag_of(part) == "r" and {*map(tag_of, part)} <= {"rPr", "t"})
        for part in paragraph
    )


def blocks_in(name: str, data: bytes) -> list[Block]:
    document = Document(name, data)
    blocks: list[Block] = []
    for part in find(document.body, "p", "tbl"):
        if tag_of(part) == "tbl":
            rows = [
                [" ".join(map(text_of, find(cell, "p"))) for cell in find(row, "tc")]
                for row in find(part, "tr")
            ]
            rows = [[*row, *[""] * (max(map(len, rows)) - len(row))] for row in rows]
            blocks += [Table(rows[0], rows[1:])] if rows else []
        elif text := text_of(part).strip():
            mark = "" if part.find("{*}pPr/{*}numPr") is None else "•"
            blocks += [Paragraph(line, document.level(part), mark) for line in text.split("\n")]
    return blocks
