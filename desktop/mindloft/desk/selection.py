"""Which files a job is for: names, patterns and folders, and terms that narrow those, one to a line."""

import asyncio
import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated

from dateutil.relativedelta import relativedelta

from mindloft.core.declaring import about
from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.desk.contents import Contents
from mindloft.desk.finding import LIKE, Finder
from mindloft.desk.kinds import moment_of
from mindloft.desk.stage import Stage
from mindloft.specialists.builtin.places import skipping_unusable

Selection = Annotated[
    str,
    about("A line each: names, patterns such as *.pdf, kind:pictures, before:2025, about:tax, not:a.pdf"),
]
PERIOD = r"[12][0-9]{3}(-[01][0-9](-[0-3][0-9])?)?|[1-9][0-9]{0,3} (day|week|month|year)s? ago"
_TERM = re.compile(r"(before|until|since|during|about|not): ?(.+)")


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
                if term[1] in ("since", "during"):
                    terms.first = max(terms.first, first)
                if term[1] != "since":
                    terms.end = min(terms.end, first if term[1] == "before" else end)
        return terms


async def select(
    stage: Stage, contents: Contents, text: str, everything: str = "*", *, may_guess: bool = True
) -> list[Path]:
    """In the order given. With no names, ``everything`` is narrowed. Raises ToolError if none is left."""
    finder, terms = Finder(stage, contents, everything, may_guess), Terms.read(text, date.today())
    found = dict.fromkeys([path for name in terms.names or ["*"] for path in await finder.find(name)])
    paths = await asyncio.to_thread(
        _within, stage, terms, [path for path in found if not stage.has_lost(path)]
    )
    paths, skipped = skipping_unusable(paths, stage.context)
    if terms.subjects:
        paths = await finder.about(" or ".join(terms.subjects), paths)
    for name in terms.left_out:
        spared = set(await finder.spare(name, paths))
        if paths and not spared and not may_guess and name.startswith(LIKE):
            raise ToolError(f"I cannot tell which files “{name.removeprefix(LIKE)}” are, which are to stay.")
        paths = [path for path in paths if path not in spared]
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
