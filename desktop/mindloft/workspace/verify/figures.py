"""Checking a model's numbers: against what it was shown, and against its own arithmetic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from mindloft.core.errors import ToolError
from mindloft.specialists.builtin.arithmetic import evaluate

_NUMBER = r"\d{1,15}(?:,\d{3})*(?:\.\d{1,12})?"
_OPERAND = rf"\(*(?:\\?[$€£])?{_NUMBER}\)*"
_OPERATOR = r"(?:[-+*/×÷−]|\\times|\\div|\\cdot)"
_EQUATION = re.compile(
    rf"(?P<sum>{_OPERAND}(?: ?{_OPERATOR} ?{_OPERAND}){{1,12}}) ?= ?(?:\\?[$€£])?(?P<value>{_NUMBER})"
)
_CONTINUED_BEFORE = re.compile(rf"(?:[\w)}}.,^%√]|(?:{_OPERATOR}|\d|\bx|\bof|%) ?)$")
_CONTINUED_AFTER = re.compile(rf"[a-zA-Z(^!:]|\.\.|…| ?(?:{_OPERATOR} ?[\d($\\]|%|\\%|x |\\frac|\d)")
_WRITTEN = re.compile(r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?:,\d+)?(?!\d)|\d+(?:[.,]\d+)*")
_LIST_MARK = re.compile(r"(?m)^[ \t]*(?:\d+[.)]|[-*]) ")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_SIGNS = {r"\times": "*", r"\cdot": "*", r"\div": "/", "\\": "", "$": "", "€": "", "£": "", ",": ""}
_CONSTANTS = ("100", "365", "1000")
_SCANNED = 20_000


@dataclass(frozen=True)
class Slip:
    """A sum whose result is written wrongly."""

    start: int
    """Where the result starts in the text."""
    sum: str
    written: str
    right: str


def figures_in(text: str) -> list[str]:
    return [
        re.sub(r"\.0+$|(?<=\.\d)0$", "", figure.replace(",", "")).lstrip("0") or "0"
        for figure in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)
    ]


def written_figures(text: str) -> list[str]:
    return _WRITTEN.findall(text)


def readings_of(written: str) -> list[Decimal]:
    """As English has it, and as the other languages do. 1.450 reads both ways."""
    plain, found = "".join(written.split()), []
    for thousands, point in (",.", ".,"):
        if re.fullmatch(rf"(\d+|[1-9]\d{{0,2}}(\{thousands}\d{{3}})+)(\{point}\d+)?", plain):
            value = Decimal(plain.replace(thousands, "").replace(point, "."))
            found.append(Decimal(f"{value.normalize():f}"))
    return list(dict.fromkeys(found))


def _values(text: str) -> set[Decimal]:
    """With the parts of a date such as 17.02.2027, and of neighbours that only look like one figure."""
    whole = {value for written in written_figures(text) for value in readings_of(written)}
    dates = [written for written in written_figures(text) if not readings_of(written)]
    return whole | set(map(Decimal, [*figures_in(text), *re.findall(r"\d+", " ".join(dates))]))


def _is_among(written: str, values: set[Decimal]) -> bool:
    parts = written.split() if readings_of(written) else re.findall(r"\d+", written)
    in_parts = len(parts) > 1 and all(_is_among(part, values) for part in parts)
    return in_parts or not values.isdisjoint(readings_of(written))


def holds_figure(text: str, written: str) -> bool:
    return _is_among(written, _values(text))


def stray_figures(answer: str, known: str) -> list[str]:
    """The answer's numbers that are neither in what it was written from, nor rightly worked out in it."""
    worked = "; ".join(worked_figures(answer))
    given = _values(f"{known}; {worked}")
    stray = [
        written for written in written_figures(_LIST_MARK.sub("", answer)) if not _is_among(written, given)
    ]
    return list(dict.fromkeys(figures_in("; ".join(stray))))


def is_guessed(expression: str, known: str) -> bool:
    """Whether a sum has a word for a figure, an amount from nowhere, or one used twice."""
    try:
        evaluate(expression)
    except ToolError:
        return True
    amounts = [figure for figure in figures_in(expression) if len(figure) > 2 and figure not in _CONSTANTS]
    taken_from_itself = len(amounts) == 2 and amounts[0] == amounts[1] and "-" in expression
    return taken_from_itself or not set(amounts) <= set(figures_in(known))


def worked_figures(text: str) -> list[str]:
    """The results of its sums that are written out, and right."""
    return [match["value"] for match in _equations(text) if not _slip(match)]


def first_slip(text: str) -> Slip | None:
    return next(filter(None, map(_slip, _equations(text))), None)


def _equations(text: str) -> Iterator[re.Match[str]]:
    """Those that are numbers alone on both sides, outside code. Positions are those of ``text``."""
    text = text[:_SCANNED]
    for pattern in (_CODE, _LIST_MARK):
        text = pattern.sub(lambda match: "\n" * len(match[0]), text)
    for match in _EQUATION.finditer(text):
        before = text[max(match.start() - 8, 0) : match.start()]
        if not _CONTINUED_BEFORE.search(before) and not _CONTINUED_AFTER.match(text, match.end()):
            yield match


def _slip(match: re.Match[str]) -> Slip | None:
    """A result may be rounded either way at its last digit. Ones and noughts alone may be binary."""
    expression, written = match["sum"], Decimal(match["value"].replace(",", ""))
    for sign, plain in _SIGNS.items():
        expression = expression.replace(sign, plain)
    if set(re.findall(r"\d", match[0])) <= {"0", "1"}:
        return None
    try:
        right = Decimal(repr(float(evaluate(expression))))
    except (ToolError, OverflowError):
        return None
    last_place = Decimal(1).scaleb(int(written.as_tuple().exponent))
    if abs(abs(right) - written) < last_place or right * 100 == written or abs(right) > 10**15:
        return None
    return Slip(match.start("value"), match["sum"], match["value"], f"{round(right, 4).normalize():f}")
