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


def stray_figures(answer: str, known: str) -> list[str]:
    """The answer's numbers that are neither in what it was written from, nor rightly worked out in it."""
    worked = " ".join(match["value"] for match in _equations(answer) if not _slip(match))
    given = set(figures_in(f"{known} {worked}"))
    return list(
        dict.fromkeys(figure for figure in figures_in(_LIST_MARK.sub("", answer)) if figure not in given)
    )


def is_guessed(expression: str, known: str) -> bool:
    """Whether a sum has a word for a figure, an amount from nowhere, or one used twice."""
    try:
        evaluate(expression)
    except ToolError:
        return True
    amounts = [figure for figure in figures_in(expression) if len(figure) > 2 and figure not in _CONSTANTS]
    taken_from_itself = len(amounts) == 2 and amounts[0] == amounts[1] and "-" in expression
    return taken_from_itself or not set(amounts) <= set(figures_in(known))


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
