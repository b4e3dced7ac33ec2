"""Exact work on text, a line at a time. A goal's plan passes one tool's result to the next."""

import asyncio
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import MindloftError, ToolError
from mindloft.core.text import fold
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.memory.tables.values import parse_number
from mindloft.specialists.builtin.records import CsvRecords, rearranged
from mindloft.specialists.builtin.sheet import Sheet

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


class OnTable(Parameters, kw_only=True):
    whole: Annotated[
        bool, about("True to keep a table's title, totals and blank lines, to write it back")
    ] = False


class OnLines(OnTable, kw_only=True):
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


class DropBlank(OnLines):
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


def all_lines(text: str) -> list[str]:
    """Unlike ``str.splitlines``, this leaves a form feed or a line separator within its line."""
    lines = re.split(r"\r\n|\r|\n", text)
    return lines if lines[-1] else lines[:-1]


def filled_lines(text: str) -> list[str]:
    return [line for line in all_lines(text) if line.strip()]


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


@dataclass(frozen=True)
class Lines:
    """A text's lines, which are worked on by number. A table's row is one line, whatever its cells hold."""

    parts: list[str]
    header: int | None
    body: list[int]
    """Those that are neither blank, nor a header, nor a table's title or total."""

    @classmethod
    def read(cls, text: str, *, header: bool) -> "Lines":
        if header:
            with suppress(MindloftError):
                return cls._of_table(Sheet.read(text))
        parts = all_lines(text)
        filled = [number for number, line in enumerate(parts) if line.strip()]
        return cls(parts, filled[0], filled[1:]) if header and filled else cls(parts, None, filled)

    @classmethod
    def _of_table(cls, sheet: Sheet) -> "Lines":
        if not isinstance(sheet.records, CsvRecords):
            raise ToolError("Records in JSON are not lines.")
        opening = all_lines(sheet.records.opening)
        start, shift = sheet.outline.start, len(opening)
        body = [row.number + shift for row in sheet.rows if row.number != start]
        return cls([*opening, *sheet.records.spelled()], start + shift, body)

    @property
    def filled(self) -> list[int]:
        """All but the header and the blank ones."""
        return [number for number, part in enumerate(self.parts) if part.strip() and number != self.header]

    def without(self, unwanted: Iterable[int]) -> str:
        return as_text(rearranged(self.parts, list(unwanted), []))

    def in_order(self, order: list[int]) -> str:
        """Whatever is not in ``order`` stays in its place."""
        return as_text(rearranged(self.parts, order, order))

    def only(self, wanted: list[int], *, whole: bool) -> str:
        if self.header is None:
            return as_text([self.parts[number] for number in wanted])
        if whole:
            return self.without(set(self.body) - set(wanted))
        return as_text([self.parts[number] for number in (self.header, *wanted)])


def _by_lines(change: Callable[[Any, Lines], object]) -> Callable[[Any], object]:
    return lambda given: change(given, Lines.read(given.text, header=given.header))


def _holding(given: Keep, lines: Lines) -> list[int]:
    """Words in capitals, such as TODO or ERROR, are a marker, and are matched as they are written."""
    spelled = str if given.containing.isupper() and given.containing in given.text else fold
    holds = {"anywhere": str.__contains__, "start": str.startswith, "end": str.endswith}[given.where]
    return [n for n in lines.filled if holds(spelled(lines.parts[n].strip()), spelled(given.containing))]


def _keep(given: Keep, lines: Lines) -> str:
    return lines.only(_holding(given, lines), whole=given.whole)


def _drop_blank(given: DropBlank, lines: Lines) -> str:
    return as_text([part for part in lines.parts if part.strip()])


def _sort(given: Sort, lines: Lines) -> str:
    numeric = all(parse_number(lines.parts[n]) is not None for n in lines.body)
    key: Callable[[str], Any] = parse_number if numeric else lambda line: fold(line.strip())
    order = sorted(lines.body, key=lambda n: key(lines.parts[n]), reverse=given.order == "descending")
    return lines.in_order(order)


def _reverse(given: Reverse, lines: Lines) -> str:
    return as_text(lines.parts[::-1]) if lines.header is None else lines.in_order(lines.body[::-1])


def _unique(given: Unique, lines: Lines) -> str:
    firsts = {lines.parts[n].rstrip(): n for n in reversed(lines.body)}
    return lines.without(set(lines.body) - set(firsts.values()))


def _ends(given: First, lines: Lines) -> str:
    """Blank lines are not counted, but those within the stretch stay."""
    wanted = lines.body[-given.count :] if isinstance(given, Last) else lines.body[: given.count]
    if wanted and lines.header is None:
        wanted = list(range(wanted[0], wanted[-1] + 1))
    return lines.only(wanted, whole=given.whole)


def _shared(given: Common, lines: Lines) -> list[int]:
    other = [*filled_lines(given.other), *Lines.read(given.other, header=given.header).parts]
    others = {fold(line.strip()) for line in other}
    return [n for n in lines.body if fold(lines.parts[n].strip()) in others]


def _common(given: Common, lines: Lines) -> str:
    return lines.only(_shared(given, lines), whole=given.whole)


def _matches(given: CountMatches) -> int:
    return len(re.findall(rf"(?<!\w){re.escape(fold(given.word))}(?!\w)", fold(given.text)))


def _cased(given: Case) -> str:
    if given.case == "title":
        return re.sub(r"[^\W\d_][\w'’]*", lambda word: word[0].capitalize(), given.text)
    return given.text.upper() if given.case == "upper" else given.text.lower()


TOOLS = (
    computing("count_lines", CountLines, _by_lines(lambda _, lines: len(lines.body))),
    computing("count_words", CountWords, lambda given: len(given.text.split())),
    computing("count_matches", CountMatches, _matches),
    computing("keep_lines", Keep, _by_lines(_keep)),
    computing("drop_lines", Drop, _by_lines(lambda given, lines: lines.without(_holding(given, lines)))),
    computing("drop_blank_lines", DropBlank, _by_lines(_drop_blank)),
    computing("sort_lines", Sort, _by_lines(_sort)),
    computing("unique_lines", Unique, _by_lines(_unique)),
    computing("reverse_lines", Reverse, _by_lines(_reverse)),
    computing("first_lines", First, _by_lines(_ends)),
    computing("last_lines", Last, _by_lines(_ends)),
    computing("common_lines", Common, _by_lines(_common)),
    computing("missing_lines", Missing, _by_lines(lambda given, lines: lines.without(_shared(given, lines)))),
    computing("replace_text", Replace, lambda given: given.text.replace(given.old, given.new)),
    computing("change_case", Case, _cased),
    computing("extract", Extract, lambda given: as_text(re.findall(_KINDS[given.kind], given.text))),
    computing("join", Join, lambda given: joined(given.texts, header=given.header)),
)
