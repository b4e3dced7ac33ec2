"""What a goal has to work with: the files in its folders, and a first look at those that it names."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath

from mindloft.core.errors import MindloftError
from mindloft.core.text import clean, shorten
from mindloft.core.tools import RunContext
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.lines import filled_lines
from mindloft.specialists.builtin.places import Places, shown
from mindloft.specialists.builtin.reading_files import TABLES, read_text
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.plans.mentions import file_names, is_same

_MOST_LISTED, _MOST_OPENED, _MOST_PREVIEWED = 24, 12, 3
_SAMPLED_CHARACTERS = 200_000


def _filled_file(places: Places, context: RunContext, name: str) -> str:
    with suppress(MindloftError, OSError):
        path = places.locate(name, context)
        if path.is_file() and path.stat().st_size:
            return shown(path, context)
    return ""


@dataclass
class Surroundings:
    files: list[str] = field(default_factory=list)
    """Those that bear most on the goal come first."""
    texts: dict[str, str] = field(default_factory=dict)
    sheets: dict[str, Sheet] = field(default_factory=dict)
    named: list[str] = field(default_factory=list)
    filled_file: Callable[[str], str] = field(default=lambda _: "")
    """The file that writing to a path would change, if there is one and it holds anything."""

    @classmethod
    def survey(cls, goal: str, places: Places, context: RunContext) -> "Surroundings":
        """Reads the disk, so call it in a thread."""
        folders = () if "files" in context.tools_off else context.folders
        paths = {
            clean(shown(path, context)): path for folder in folders for path in places.walk(folder, context)
        }
        mentioned, asked = file_names(goal), content_words(goal)
        named = [
            name
            for name in paths
            if PurePath(name).name in goal or any(is_same(mention, name) for mention in mentioned)
        ]
        first = set(named)
        files = sorted(paths, key=lambda name: (name not in first, -len(content_words(name) & asked)))
        surroundings = cls(files, named=named, filled_file=partial(_filled_file, places, context))
        for name in files[:_MOST_OPENED]:
            with suppress(MindloftError, OSError):
                surroundings.hold(name, read_text(paths[name]) or "")
        return surroundings

    def matching(self, pattern: str) -> list[str]:
        inside = pattern.rstrip("/").casefold() + "/"
        return [name for name in self.files if is_same(pattern, name) or name.casefold().startswith(inside)]

    def listing(self) -> str:
        previewed = [name for name in self.named if name in self.texts][:_MOST_PREVIEWED]
        described = [self._described(name, name in previewed) for name in sorted(self.files[:_MOST_LISTED])]
        if more := len(self.files) - len(described):
            described.append(f"and {more:,} more")
        return ", ".join(described) or "none"

    def _described(self, name: str, previewed: bool) -> str:
        if sheet := self.sheets.get(name):
            example = f"; first row: {shorten(', '.join(sheet.rows[0].cells), 70)}" if previewed else ""
            return f"{name} (columns: {shorten(', '.join(sheet.names), 150)}{example})"
        if previewed and (lines := filled_lines(self.texts[name])):
            return f"{name} (first line: {shorten(lines[0], 60)})"
        return name

    def hold(self, name: str, text: str) -> None:
        if not text:
            return
        self.texts[name] = text[:_SAMPLED_CHARACTERS]
        suffix = PurePath(name).suffix.lower()
        if suffix in TABLES or (suffix == ".json" and "[" in text):
            sheet = Sheet.read(text if suffix == ".json" else self.texts[name])
            if sheet.rows:
                self.sheets[name] = sheet
