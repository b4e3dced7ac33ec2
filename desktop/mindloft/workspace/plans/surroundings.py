"""What a goal has to work with: the files in its folders, and a first look at those that it names."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from mindloft.core.errors import MindloftError
from mindloft.core.text import clean, shorten
from mindloft.core.tools import RunContext
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.lines import filled_lines
from mindloft.specialists.builtin.places import Places, shown
from mindloft.specialists.builtin.reading_files import TABLES, read_text
from mindloft.specialists.builtin.sheet import Sheet

FILE_NAME = re.compile(
    r"(?<![\w.@/\\*-])(?:[\w*-]+/)*[\w*-]+(?:\.[\w-]+)*\.[A-Za-z][A-Za-z0-9]{0,4}(?![\w@]|\.\w)"
)

_MOST_LISTED, _MOST_OPENED, _MOST_PREVIEWED = 24, 12, 3
_SAMPLED_CHARACTERS = 200_000


def file_names(text: str) -> list[str]:
    return [
        each
        for each in FILE_NAME.findall(text)
        if not re.fullmatch(r"e\.g|i\.e|[ap]\.m|.*\.(com|org|net)", each)
    ]


def is_same(name: str, other: str) -> bool:
    """Whether one names the other, by glob or without its folders."""
    name, other = name.casefold().removeprefix("./"), other.casefold().removeprefix("./")
    return (
        any(fnmatchcase(each, name) for each in (other, PurePath(other).name)) or PurePath(name).name == other
    )


@dataclass
class Surroundings:
    files: list[str] = field(default_factory=list)
    """Those that bear most on the goal come first."""
    texts: dict[str, str] = field(default_factory=dict)
    sheets: dict[str, Sheet] = field(default_factory=dict)
    named: list[str] = field(default_factory=list)

    @classmethod
    def survey(cls, goal: str, places: Places, context: RunContext) -> "Surroundings":
        """Reads the disk, so call it in a thread."""
        folders = () if "files" in context.tools_off else context.folders
        paths = {clean(shown(path, context)): path for each in folders for path in places.walk(each, context)}
        mentions, asked = file_names(goal), content_words(goal)
        named = [
            name
            for name in paths
            if PurePath(name).name in goal or any(is_same(each, name) for each in mentions)
        ]
        first = set(named)
        files = sorted(paths, key=lambda name: (name not in first, -len(content_words(name) & asked)))
        surroundings = cls(files, named=named)
        for name in files[:_MOST_OPENED]:
            with suppress(MindloftError, OSError):
                surroundings._open(name, paths[name])
        return surroundings

    def matching(self, pattern: str) -> list[str]:
        inside = pattern.rstrip("/").casefold() + "/"
        return [each for each in self.files if is_same(pattern, each) or each.casefold().startswith(inside)]

    def listing(self) -> str:
        previewed = [each for each in self.named if each in self.texts][:_MOST_PREVIEWED]
        described = []
        for name in sorted(self.files[:_MOST_LISTED]):
            if sheet := self.sheets.get(name):
                example = (
                    f"; first row: {shorten(', '.join(sheet.rows[0].cells), 70)}" if name in previewed else ""
                )
                name += f" (columns: {shorten(', '.join(sheet.names), 150)}{example})"
            elif name in previewed and (lines := filled_lines(self.texts[name])):
                name += f" (first line: {shorten(lines[0], 60)})"
            described.append(name)
        more = len(self.files) - len(described)
        return ", ".join(described + [f"and {more:,} more"] * bool(more)) or "none"

    def _open(self, name: str, path: Path) -> None:
        if text := read_text(path):
            self.texts[name] = text[:_SAMPLED_CHARACTERS]
            if path.suffix.lower() in (*TABLES, ".json"):
                sample = text if path.suffix.lower() == ".json" else self.texts[name]
                if (path.suffix.lower() != ".json" or "[" in sample) and (sheet := Sheet.read(sample)).rows:
                    self.sheets[name] = sheet
