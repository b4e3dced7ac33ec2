"""Finding files by a name, a pattern, a kind, or a few everyday words."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mindloft.core.errors import ToolError
from mindloft.core.text import fold
from mindloft.desk.contents import Contents
from mindloft.desk.kinds import KINDS, by_name, kind_of
from mindloft.desk.stage import Stage
from mindloft.memory.words import content_words, stem
from mindloft.specialists.builtin.places import is_pattern

LIKE = "like:"
_MOST_OPENED = 100
_OF_A_SORT, _OF_A_SUBJECT = 2.2, 3.5
"""How far below the likeliest a file may be judged. Invoices are more alike than things for a trip."""
_PART = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True)
class Finder:
    stage: Stage
    contents: Contents
    everything: str
    """The pattern that a star stands for."""
    may_guess: bool
    """Whether a model may pick files, or only some of the words may."""

    async def find(self, name: str) -> list[Path]:
        if name.startswith(LIKE):
            return await self._like(name.removeprefix(LIKE).strip())
        return await asyncio.to_thread(_named, self.stage, name, self.everything)

    async def spare(self, name: str, chosen: Sequence[Path]) -> list[Path]:
        """The files that an exception stands for. A wrong guess here only leaves a file alone."""
        if not name.startswith(LIKE):
            return await self.find(name)
        words = name.removeprefix(LIKE).strip()
        _, every = await asyncio.to_thread(lambda: self._files)
        named = self._called(words) or [path for path in every if is_in_name(words, path)]
        return named or self._in_folder(words) or await self._judged(words, chosen) or _partly(words, chosen)

    async def about(self, subject: str, among: Sequence[Path], margin: float = _OF_A_SUBJECT) -> list[Path]:
        real = await self.contents.about(list(map(self.stage.real, among)), subject, margin)
        return [path for path in among if self.stage.real(path) in real or is_in_name(subject, path)]

    @cached_property
    def _files(self) -> list[list[Path]]:
        """The loose ones, and then all. Those in subfolders are in order already, and so come second."""
        scopes = (_named(self.stage, "*", scope) for scope in (self.everything, "**"))
        return [[path for path in paths if not self.stage.has_lost(path)] for paths in scopes]

    async def _like(self, words: str) -> list[Path]:
        """The surest reading that finds any."""
        loose, every = await asyncio.to_thread(lambda: self._files)
        if found := self._called(words):
            return found
        if found := await self._worded(words, loose) or await self._worded(words, every):
            return found
        if (found := self._in_folder(words)) or not self.may_guess:
            return found
        return await self._judged(words, loose) or _partly(words, loose)

    def _called(self, words: str) -> list[Path]:
        """By a whole name, or else by an ending."""
        wanted = words.casefold().rstrip("/")
        for is_meant in (
            lambda path: wanted in (path.name.casefold(), self.stage.name(path).casefold()),
            lambda path: path.suffix.casefold() in (f".{wanted}", f".{stem(wanted)}", wanted),
        ):
            for paths in self._files:
                if found := list(filter(is_meant, paths)):
                    return found
        return []

    async def _worded(self, words: str, paths: Sequence[Path]) -> list[Path]:
        """If some have the words only in their text, then names do not tell these files apart."""
        named = [path for path in paths if is_in_name(words, path)]
        if len(paths) > _MOST_OPENED or (named and not self.may_guess):
            return named
        worded = [
            path
            for path in paths
            if path not in named and _is_in_text(words, await self.contents.glimpse(self.stage.real(path)))
        ]
        if worded and self.may_guess:
            worded = await self._judged(words, paths) or worded
        return [path for path in paths if path in named or path in worded]

    def _in_folder(self, words: str) -> list[Path]:
        inner = (path for path in self._files[1] if path.parent not in self.stage.context.folders)
        return [path for path in inner if is_in_name(words, path.parent)]

    async def _judged(self, words: str, paths: Sequence[Path]) -> list[Path]:
        return await self.about(words, paths, _OF_A_SORT) if len(paths) <= _MOST_OPENED else []


def _partly(words: str, paths: Sequence[Path]) -> list[Path]:
    """Those whose names have all of the words that any name has."""
    known = [
        word
        for word in content_words(words) or words.split()
        if word.isalpha() and any(is_in_name(word, path) for path in paths)
    ]
    return [path for path in paths if known and all(is_in_name(word, path) for word in known)]


def is_in_name(words: str, path: Path) -> bool:
    """Each starts a word of the name, or together they do: "screenshots" is in "Screen Shot 3".

    A long word may have its letters in the wrong order.
    """
    parts = _PART.findall(fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", path.stem)))
    rests = ["".join(parts[start:]) for start in range(len(parts))]
    wanted = [stem(part) for part in _PART.findall(fold(words)) if stem(part) != "file"]

    def is_there(word: str) -> bool:
        is_misspelt = (
            word.isalpha() and len(word) > 5 and any(sorted(word) == sorted(stem(part)) for part in parts)
        )
        return is_misspelt or any(rest.startswith(word) for rest in rests)

    return bool(wanted) and (all(map(is_there, wanted)) or is_there("".join(wanted)))


def _is_in_text(words: str, text: str) -> bool:
    return bool(content_words(words)) and content_words(words) <= content_words(text)


def _named(stage: Stage, name: str, everything: str) -> list[Path]:
    places, context = stage.places, stage.context
    if name.startswith("kind:"):
        kind = name.removeprefix("kind:").strip().casefold()
        if kind not in map(str.casefold, KINDS):
            raise ToolError(f"There is no kind “{kind}”. The kinds are: {', '.join(KINDS).lower()}.")
        return [path for path in _named(stage, "*", everything) if kind_of(path).casefold() == kind]
    places.refuse_link(name, context)
    path = stage.locate(name.replace("*", "_"))
    if name == "*":
        found = places.matching(everything, context)
        # With no loose files, the pattern would reach into folders that are already in order.
        found = [path for path in found if everything != "*" or path.parent in context.folders]
    elif path.is_dir() and "*" not in name:
        found = places.matching(f"{name.rstrip('/')}/{everything}", context)
    elif is_pattern(name) and not path.is_file():
        found = places.matching(name, context)
    else:
        return [stage.file(name)]
    return sorted(found, key=by_name)
