"""Word's automatic numbering. A file holds only the rules, so "2.1" has to be counted out."""

import re
from dataclasses import dataclass, replace

from mindloft.memory.readers.numerals import count_on, spell
from mindloft.memory.readers.word_markup import Element, attribute, child, find, is_on, setting

_NUMERALS = {
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}
_PLACEHOLDER = re.compile("%([1-9])")
_LEVELS = 9
_LONGEST_TEMPLATE = 200
_MOST_ANCESTORS = 20


@dataclass(frozen=True)
class _Level:
    template: str = ""
    """Such as "%1.%2". A bullet has none."""
    form: str = "decimal"
    start: int = 1
    style: str = ""
    in_digits: bool = False
    """Legal numbering, in which section II has the clause 2.1."""
    runs_on: bool = False
    """It does not begin again under a new parent."""


@dataclass
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]
    """Shared by the lists of one definition, which continue one another."""
    restarts: set[int]
    """The levels that begin again when this list first uses them."""

    def level(self, depth: int) -> _Level:
        return self.levels.get(depth, _Level())

    def next_label(self, depth: int) -> str:
        if depth in self.restarts:
            self.restarts.remove(depth)
            self.counts.pop(depth, None)
        running = {at: count for at, count in self.counts.items() if at > depth and self.level(at).runs_on}
        count_on(self.counts, depth, lambda at: self.level(at).start)
        self.counts.update(running)

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            level = self.level(at)
            numerals = "1" if self.level(depth).in_digits else _NUMERALS.get(level.form, "1")
            return "" if level.form == "none" else spell(self.counts.get(at, level.start), numerals)

        return _PLACEHOLDER.sub(number, self.level(depth).template)


class Numbering:
    def __init__(self, numbering: Element, styles: list[Element]) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles}
        definitions = {attribute(found, "abstractNumId"): found for found in find(numbering, "abstractNum")}
        of_style = {setting(found, "styleLink"): key for key, found in definitions.items()}
        levels = {key: _levels(found) for key, found in definitions.items()}
        counts: dict[str, dict[int, int]] = {}
        self._lists: dict[str, _List] = {}
        for instance in find(numbering, "num"):
            key = setting(instance, "abstractNumId")
            if key in definitions and (linked := setting(definitions[key], "numStyleLink")):
                key = of_style.get(linked, key)
            made = _List(levels.get(key, {}) | _levels(instance), counts.setdefault(key, {}), set())
            for override in find(instance, "lvlOverride"):
                if start := setting(override, "startOverride"):
                    depth = _depth(attribute(override, "ilvl"))
                    made.levels[depth] = replace(made.level(depth), start=int(start))
                    made.restarts.add(depth)
            self._lists[attribute(instance, "numId")] = made

    def next_label(self, paragraph: Element) -> str:
        """Call it once for each paragraph, in order. One that is not numbered gives nothing."""
        if any(child(paragraph, "pPr", "rPr", change) is not None for change in ("del", "moveFrom")):
            return ""
        styles = self._ancestry(setting(paragraph, "pPr", "pStyle"))
        holders = [paragraph, *(self._styles[name] for name in styles)]
        numbered = self._lists.get(_inherited(holders, "numId"))
        if numbered is None:
            return ""
        by_style = (
            depth for name in styles for depth, level in numbered.levels.items() if level.style == name
        )
        stated = _inherited(holders, "ilvl")
        return numbered.next_label(_depth(stated) if stated else next(by_style, 0))

    def _ancestry(self, style: str) -> list[str]:
        names: list[str] = []
        while style in self._styles and len(names) < _MOST_ANCESTORS:
            names.append(style)
            style = setting(self._styles[style], "basedOn")
        return names


def _inherited(holders: list[Element], name: str) -> str:
    return next(filter(None, (setting(holder, "pPr", "numPr", name) for holder in holders)), "")


def _depth(stated: str) -> int:
    return min(max(int(stated or 0), 0), _LEVELS - 1)


def _levels(definition: Element) -> dict[int, _Level]:
    return {_depth(attribute(level, "ilvl")): _level(level) for level in find(definition, "lvl")}


def _level(level: Element) -> _Level:
    form = setting(level, "numFmt")
    return _Level(
        template="" if form == "bullet" else setting(level, "lvlText")[:_LONGEST_TEMPLATE],
        form=form,
        start=int(setting(level, "start") or 0),
        style=setting(level, "pStyle"),
        in_digits=is_on(level, "isLgl"),
        runs_on=setting(level, "lvlRestart") == "0",
    )
