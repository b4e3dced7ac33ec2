"""OpenDocument's automatic numbering, of lists and of headings."""

from dataclasses import dataclass, field

from mindloft.memory.readers.numerals import count_on, spell
from mindloft.memory.readers.odt_markup import STYLE, TEXT, Element, find

_LIST, _HEADING, _PARAGRAPH = f"{TEXT}list", f"{TEXT}h", f"{TEXT}p"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_LEVELS = 10
_LONGEST_LABEL = 200


@dataclass
class _Series:
    """A run of numbers, which several lists may share."""

    levels: dict[int, Element]
    counts: dict[int, int] = field(default_factory=dict)

    def next_label(self, item: Element, depth: int) -> str:
        count_on(self.counts, depth, lambda at: int(self._setting(at, f"{TEXT}start-value") or 1))
        if start := item.get(f"{TEXT}start-value"):
            self.counts[depth] = int(start)
        if not self._setting(depth, f"{STYLE}num-format"):
            return ""
        first = max(depth + 1 - int(self._setting(depth, f"{TEXT}display-levels") or 1), 0)
        forms = {at: self._setting(at, f"{STYLE}num-format") for at in range(first, depth + 1)}
        numbers = ".".join(spell(self.counts[at], form) for at, form in forms.items() if form)
        prefix, suffix = (self._setting(depth, f"{STYLE}num-{side}") for side in ("prefix", "suffix"))
        return f"{prefix}{numbers}{suffix}"[:_LONGEST_LABEL]

    def _setting(self, depth: int, name: str) -> str:
        return str(self.levels[depth].get(name, "")) if depth in self.levels else ""


def write_out_numbers(body: Element, roots: list[Element]) -> None:
    """Put each clause's number before its first words, as if it had been typed. ``roots`` hold the styles."""
    _Numbering(roots).number_within(body)


class _Numbering:
    def __init__(self, roots: list[Element]) -> None:
        styles = [style for root in roots for style in root.iter(f"{TEXT}list-style")]
        outlines = [style for root in roots for style in root.iter(f"{TEXT}outline-style")]
        self._styles = {style.get(f"{STYLE}name"): _levels(style) for style in (*outlines, *styles)}
        self._headings = _Series(_levels(outlines[0]) if outlines else {})
        self._by_id: dict[str, _Series] = {}
        self._last_of_style: dict[str, _Series] = {}

    def number_within(self, element: Element) -> None:
        for block in find(element, _LIST, _HEADING):
            if block.tag == _LIST:
                self._number_list(block, self._series_of(block), 0)
            elif block.get(f"{TEXT}is-list-header") != "true":
                depth = min(max(int(block.get(f"{TEXT}outline-level", 1)), 1), _LEVELS) - 1
                _put_before(block, self._headings.next_label(block, depth))

    def _series_of(self, outermost: Element) -> _Series:
        style = outermost.get(f"{TEXT}style-name", "")
        earlier = self._by_id.get(outermost.get(f"{TEXT}continue-list"))
        if not earlier and outermost.get(f"{TEXT}continue-numbering") == "true":
            earlier = self._last_of_style.get(style)
        series = _Series(self._styles.get(style, {}), earlier.counts if earlier else {})
        self._by_id[outermost.get(_ID, "")] = self._last_of_style[style] = series
        return series

    def _number_list(self, listed: Element, series: _Series, depth: int) -> None:
        """An item that holds only a deeper list has no number of its own."""
        for item in listed:
            blocks = list(find(item, _LIST, _HEADING, _PARAGRAPH))
            if item.tag == f"{TEXT}list-item" and blocks and blocks[0].tag != _LIST:
                _put_before(blocks[0], series.next_label(item, depth))
            for block in blocks:
                if block.tag == _LIST:
                    self._number_list(block, series, min(depth + 1, _LEVELS - 1))


def _levels(style: Element) -> dict[int, Element]:
    return {int(level.get(f"{TEXT}level", 1)) - 1: level for level in style}


def _put_before(paragraph: Element, label: str) -> None:
    if not label:
        return
    if not paragraph.text and len(paragraph) and paragraph[0].tag == f"{TEXT}soft-page-break":
        paragraph[0].tail = f"{label} {paragraph[0].tail or ''}"
    else:
        paragraph.text = f"{label} {paragraph.text or ''}"
