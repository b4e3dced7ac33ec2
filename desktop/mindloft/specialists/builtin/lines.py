"""Exact work on text, a line at a time. A goal's plan passes one tool's result to the next."""

import asyncio
import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import fold

P = TypeVar("P", bound=Parameters)
GROUP = "data"

Words = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=1)]
Order = Literal["ascending", "descending"]

_KINDS = {
    "emails": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+",
    "links": r"https?://[^\s<>\"')\]]*[^\s<>\"')\].,;:!?]",
    "dates": r"\b\d{4}-\d\d-\d\d\b|\b\d\d?[./]\d\d?[./]\d{4}\b|\b\d\d? [A-Z][a-z]{2,8} \d{4}\b"
    r"|\b[A-Z][a-z]{2,8} \d\d?, \d{4}\b",
    "phones": r"(?<![\w-])(?!\d{4}-\d\d-\d\d)(?=(?:[ ()+-]{0,2}\d){7})\+?\(?\d[\d ()-]{5,18}\d",
    "numbers": r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?",
}


class OnLines(Parameters, kw_only=True):
    header: Annotated[bool, about("True if the first line names columns, and is to be left as it is")] = False


class CountLines(OnLines):
    """Count the lines of a text that are not blank."""

    text: str


class CountWords(Parameters):
    """Count the words in a text."""

    text: str


class CountMatches(Parameters):
    """Count how often a word appears in a text."""

    text: str
    word: Words


class Keep(OnLines):
    """Keep only the lines that contain some words."""

    text: str
    containing: Words
    where: Literal["anywhere", "start", "end"] = "anywhere"


class Drop(Keep):
    """Remove the lines that contain some words."""


class DropBlank(Parameters):
    """Remove the blank lines."""

    text: str


class Sort(OnLines):
    """Sort lines, alphabetically or as numbers."""

    text: str
    order: Order = "ascending"


class Unique(CountLines):
    """Remove repeated lines."""


class Reverse(CountLines):
    """Put lines in the opposite order."""


class First(OnLines):
    """Keep the first few lines."""

    text: str
    count: Count


class Last(First):
    """Keep the last few lines."""


class Replace(Parameters):
    """Replace some words wherever they appear."""

    text: str
    old: Words
    new: str


class Case(Parameters):
    """Change the case of a text."""

    text: str
    case: Literal["upper", "lower", "title"]


class Extract(Parameters):
    """List every email address, link, date, phone number or number in a text."""

    text: str
    kind: Literal["emails", "links", "dates", "phones", "numbers"]


class Join(OnLines):
    """Put texts one after another."""

    texts: list[str]


class Common(OnLines):
    """Keep the lines that are in both texts."""

    text: str
    other: str


class Missing(Common):
    """Keep the lines of a text that the other lacks."""


def computing(name: str, parameters: type[P], compute: Callable[[P], object]) -> Tool:
    """A tool that only turns its arguments into a text, off the window's thread."""

    async def run(given: P, context: RunContext) -> Result:
        return Result(str(await asyncio.to_thread(compute, given)))

    return declare(name, parameters, run, GROUP, effect="none")


def filled_lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def as_text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def joined(texts: list[str], *, header: bool) -> str:
    """With ``header``, a first line that only repeats the first text's is left out."""
    first = texts[0].partition("\n")[0] if texts else ""
    parts = [
        each.partition("\n")[2] if header and number and each.partition("\n")[0] == first else each
        for number, each in enumerate(texts)
    ]
    return "".join(each.removesuffix("\n") + "\n" for each in parts if each)


def _by_lines(change: Callable[[Any, list[str]], list[str]]) -> Callable[[Any], str]:
    def compute(given: Any) -> str:
        lines, kept = filled_lines(given.text), int(given.header)
        return as_text(lines[:kept] + change(given, lines[kept:]))

    return compute


def _holding(given: Keep, lines: list[str], wanted: bool) -> list[str]:
    """Words in capitals, such as TODO or ERROR, are a marker, and are matched as they are written."""
    spelled = str if given.containing.isupper() and given.containing in given.text else fold
    holds = {"anywhere": str.__contains__, "start": str.startswith, "end": str.endswith}[given.where]
    return [line for line in lines if holds(spelled(line.strip()), spelled(given.containing)) == wanted]


def _sorted(given: Sort, lines: list[str]) -> list[str]:
    numeric = all(parse_number(line) is not None for line in lines)
    key: Callable[[str], Any] = parse_number if numeric else lambda line: fold(line.strip())
    return sorted(lines, key=key, reverse=given.order == "descending")


def _unique(given: Unique, lines: list[str]) -> list[str]:
    return list(dict.fromkeys(line.rstrip() for line in lines))


def _compared(given: Common, lines: list[str], wanted: bool) -> list[str]:
    others = {fold(line.strip()) for line in filled_lines(given.other)}
    return [line for line in lines if (fold(line.strip()) in others) == wanted]


def _matches(given: CountMatches) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(fold(given.word))}(?!\w)", fold(given.text)))


def _cased(given: Case) -> str:
    if given.case == "title":
        return re.sub(r"[^\W\d_][\w'’]*", lambda word: word[0].capitalize(), given.text)
    return given.text.upper() if given.case == "upper" else given.text.lower()


TOOLS = (
    computing("count_lines", CountLines, lambda given: len(filled_lines(given.text)[given.header :])),
    computing("count_words", CountWords, lambda given: len(given.text.split())),
    computing("count_matches", CountMatches, _matches),
    computing("keep_lines", Keep, _by_lines(lambda given, lines: _holding(given, lines, True))),
    computing("drop_lines", Drop, _by_lines(lambda given, lines: _holding(given, lines, False))),
    computing("drop_blank_lines", DropBlank, lambda given: as_text(filled_lines(given.text))),
    computing("sort_lines", Sort, _by_lines(_sorted)),
    computing("unique_lines", Unique, _by_lines(_unique)),
    computing("reverse_lines", Reverse, _by_lines(lambda _, lines: lines[::-1])),
    computing("first_lines", First, _by_lines(lambda given, lines: lines[: given.count])),
    computing("last_lines", Last, _by_lines(lambda given, lines: lines[-given.count :])),
    computing("common_lines", Common, _by_lines(lambda given, lines: _compared(given, lines, True))),
    computing("missing_lines", Missing, _by_lines(lambda given, lines: _compared(given, lines, False))),
    computing("replace_text", Replace, lambda given: given.text.replace(given.old, given.new)),
    computing("change_case", Case, _cased),
    computing("extract", Extract, lambda given: as_text(re.findall(_KINDS[given.kind], given.text))),
    computing("join", Join, lambda given: joined(given.texts, header=given.header)),
)
