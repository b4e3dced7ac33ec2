"""Which files a job is for: names, patterns and folders, and terms that narrow those, one to a line."""

import asyncio
import re
from dataclasses import dataclass, field
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Annotated

from dateutil.relativedelta import relativedelta

from mindloft.core.declaring import about
from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import fold
from mindloft.desk.contents import Contents
from mindloft.desk.kinds import KINDS, by_name, kind_of, moment_of
from mindloft.desk.stage import Stage
from mindloft.memory.words import content_words, stem
from mindloft.specialists.builtin.places import is_pattern, skipping_unusable

Selection = Annotated[
    str,
    about("A line each: names, patterns such as *.pdf, kind:pictures, before:2025, about:tax, not:a.pdf"),
]
PERIOD = r"[12][0-9]{3}(-[01][0-9](-[0-3][0-9])?)?|[1-9][0-9]{0,3} (day|week|month|year)s? ago"
_MOST_OPENED = 100
_PART = re.compile(r"[^\W\d_]+|\d+")
_TERM = re.compile(r"(before|since|during|about|not): ?(.+)")


def period(text: str, today: date) -> tuple[date, date]:
    """Its first day, and the day after its last."""
    problem = ToolError(f"“{text}” is not a year, month or day such as 2025-06, nor an age: 3 months ago.")
    if not re.fullmatch(PERIOD, text):
        raise problem
    try:
        if text.endswith("ago"):
            number, unit, _ = text.split()
            step = relativedelta(**{f"{unit.removesuffix('s')}s": 1})  # type: ignore[arg-type]
            first = today - step * int(number)
        else:
            parts = list(map(int, text.split("-")))
            step = (relativedelta(years=1), relativedelta(months=1), relativedelta(days=1))[len(parts) - 1]
            first = date(*[*parts, 1, 1][:3])
    except ValueError:
        raise problem from None
    return first, first + step


@dataclass
class Terms:
    names: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    first: date = date.min
    end: date = date.max

    @classmethod
    def read(cls, text: str, today: date) -> "Terms":
        terms = cls()
        for line in filter(None, map(str.strip, text.splitlines())):
            if not (term := _TERM.fullmatch(line)):
                terms.names.append(line)
            elif term[1] in ("about", "not"):
                (terms.subjects if term[1] == "about" else terms.left_out).append(term[2])
            else:
                first, end = period(term[2], today)
                if term[1] != "before":
                    terms.first = max(terms.first, first)
                if term[1] != "since":
                    terms.end = min(terms.end, first if term[1] == "before" else end)
        return terms


async def select(
    stage: Stage, contents: Contents, text: str, everything: str = "*", *, may_guess: bool = True
) -> list[Path]:
    """In the order given. With no names, ``everything`` is narrowed. Raises ToolError if none is left."""

    async def named(name: str) -> list[Path]:
        if name.startswith("like:"):
            return await _like(
                stage, contents, name.removeprefix("like:").strip(), everything, may_guess=may_guess
            )
        return await asyncio.to_thread(_named, stage, name, everything)

    terms = Terms.read(text, date.today())
    left_out = {path for name in terms.left_out for path in await named(name)}
    found = dict.fromkeys([path for name in terms.names or ["*"] for path in await named(name)])
    paths = [path for path in found if path not in left_out and not stage.has_lost(path)]
    paths, skipped = skipping_unusable(await asyncio.to_thread(_within, stage, terms, paths), stage.context)
    if terms.subjects:
        paths = list(
            compress(paths, await contents.about(list(map(stage.real, paths)), " or ".join(terms.subjects)))
        )
    if not paths:
        raise ToolError(
            skipped or Phrase("There is no file “{name}”.", name=", ".join(text.strip().splitlines()))
        )
    if skipped:
        stage.told.append(skipped)
    return paths


def _within(stage: Stage, terms: Terms, paths: list[Path]) -> list[Path]:
    if (terms.first, terms.end) == (date.min, date.max):
        return paths
    return [path for path in paths if terms.first <= moment_of(stage.real(path)).date() < terms.end]


async def _like(
    stage: Stage, contents: Contents, words: str, everything: str, *, may_guess: bool
) -> list[Path]:
    """The surest reading that finds any: a name, an ending, words in names or openings, a model's view.

    Loose files come before those in subfolders, which are in order already.
    """
    loose, every = await asyncio.to_thread(
        lambda: [_named(stage, "*", scope) for scope in (everything, "**")]
    )
    loose, every = ([path for path in paths if not stage.has_lost(path)] for paths in (loose, every))
    wanted = words.casefold().rstrip("/")
    for is_meant in (
        lambda path: wanted in (path.name.casefold(), stage.name(path).casefold()),
        lambda path: path.suffix.casefold() in (f".{wanted}", f".{stem(wanted)}", wanted),
    ):
        if found := list(filter(is_meant, loose)) or list(filter(is_meant, every)):
            return found
    for paths in (loose, every):
        are_read = len(paths) <= _MOST_OPENED
        found = [
            path
            for path in paths
            if is_in_name(words, path)
            or (are_read and is_in_text(words, await contents.glimpse(stage.real(path))))
        ]
        if found:
            return found
    if inside := [
        path for path in every if is_in_name(words, path.parent) and path.parent not in stage.context.folders
    ]:
        return inside
    if len(loose) > _MOST_OPENED or not may_guess:
        return []
    return list(compress(loose, await contents.about(list(map(stage.real, loose)), words)))


def is_in_name(words: str, path: Path) -> bool:
    """Each starts a word of the name, or together they do: "screenshots" is in "Screen Shot 3".

    A long word may have its letters in the wrong order.
    """
    parts = _PART.findall(fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", path.stem)))
    rests = ["".join(parts[start:]) for start in range(len(parts))]
    wanted = [stem(part) for part in _PART.findall(fold(words))]

    def is_there(word: str) -> bool:
        is_misspelt = (
            word.isalpha() and len(word) > 5 and any(sorted(word) == sorted(stem(part)) for part in parts)
        )
        return is_misspelt or any(rest.startswith(word) for rest in rests)

    return bool(wanted) and (all(map(is_there, wanted)) or is_there("".join(wanted)))


def is_in_text(words: str, text: str) -> bool:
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
