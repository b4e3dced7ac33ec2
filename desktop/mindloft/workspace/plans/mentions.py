"""What a goal spells out, in any language: names of files and folders, quotations and numbers."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePath

from mindloft.memory.words import stems

FILE_NAME = re.compile(
    r"(?<![\w.@/\\*-])(?:[\w*-]+/)*[\w*-]+(?:\.[\w-]+)*\.[A-Za-z][A-Za-z0-9]{0,4}(?![\w@]|\.\w)"
)
QUOTED = re.compile(
    r'"([^"\n]+)"|„([^“”\n]+)[“”]|“([^”\n]+)”|« ?([^»\n]+?) ?»|(?<!\w)[\'‘]([^\'’\n]+)[\'’](?!\w)|`([^`\n]+)`'
)
LIST_NUMERAL = re.compile(r"^[ \t]*\d{1,2}[.)] |(?<!\w)\(?\d\) ", re.MULTILINE)

_ABBREVIATION_OR_HOST = re.compile(r"[^\W\d]\.\w|.*\.(com|org|net)")
_FOLDER = re.compile(r"\b(\w+)/(?![\w/])")
_NUMBER = re.compile(r"(?<![\w.-])\d+(?:,\d{3})*(?:\.\d+)?(?![\w-])")


def file_names(text: str) -> list[str]:
    return [name for name in FILE_NAME.findall(text) if not _ABBREVIATION_OR_HOST.fullmatch(name)]


def quotations(text: str) -> list[str]:
    return ["".join(groups) for groups in QUOTED.findall(text)]


def is_same(name: str, other: str) -> bool:
    """Whether one names the other, by glob or without its folders."""
    name, other = name.casefold().removeprefix("./"), other.casefold().removeprefix("./")
    return fnmatchcase(other, name) or fnmatchcase(PurePath(other).name, name) or PurePath(name).name == other


class Mentions:
    def __init__(self, goal: str) -> None:
        self.text = goal
        self.files = list(dict.fromkeys(file_names(goal)))
        self.quotes = [
            quote
            for quote in quotations(goal)
            if not FILE_NAME.fullmatch(quote) and not quote.startswith("assert ")
        ]
        prose = FILE_NAME.sub(" ", QUOTED.sub(" ", goal))
        self.folders: list[str] = _FOLDER.findall(prose)
        self.numbers: list[str] = _NUMBER.findall(LIST_NUMERAL.sub(" ", prose))
        self._stems = " ".join(stems(" ".join([prose, *self.quotes])))

    def spells(self, words: str) -> bool:
        """Outside the names of files, and in the singular or the plural."""
        wanted = " ".join(stems(words))
        return bool(wanted) and f" {wanted} " in f" {self._stems} "


def gist(goal: str) -> str:
    """With only the kind of each file, so that goals are compared by the work that they ask for."""
    return FILE_NAME.sub(lambda match: f"a {match[0].rpartition('.')[2]} file", goal)
