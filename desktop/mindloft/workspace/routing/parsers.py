"""Messages that are nothing but a sum, a conversion or a question of the clock or calendar."""

import re
from contextlib import suppress

from mindloft.core.calls import Invocation
from mindloft.core.errors import ToolError
from mindloft.specialists.builtin.calculating import can_convert
from mindloft.specialists.builtin.dates import read_day
from mindloft.times.zones import find_zone

_LONGEST = 400
_LEAD = re.compile(
    r"(?:(?:hey|hi|ok|so|and|please)[,!]? )*(?:(?:can|could) you (?:please )?)?(?:tell me )?"
    r"(?P<asks>what(?:'s|’s|s| is| does)|how much is|calculate|compute|evaluate|work out"
    r"|convert)?:? ?(?:the value of |exactly )?",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?:,? (?:please|exactly|equals?|equal to))?[ =?.]*(?:(?:give|answer|reply|just)\b[^\d]{0,50})?$",
    re.IGNORECASE,
)
_SPOKEN = {
    r"\b(times|multiplied by)\b": "*",
    r"\b(divided by|over)\b": "/",
    r"\bplus\b": "+",
    r"\bminus\b": "-",
    r"\b(raised )?to the power of\b": "^",
    r" squared\b": "^2",
    r" cubed\b": "^3",
    r" ?\bper ?cent\b": "%",
    r"\b(the )?square root of ([\d.,]+)": r"sqrt(\2)",
}
_SUM = re.compile(r"(?:[\d\s.,()+*/^%×÷−√!x$€£-]|sqrt|pi|mod|(?<=% )of)+")
_OPERATION = re.compile(r"[\d)] ?(?:[-+*/^×÷−x%]|mod|% of)+ ?[-$€£(]*(?:[\d.]|sqrt|pi)|sqrt|√|\d!")
_NOT_A_SUM = re.compile(
    r"\d+([-/.])\d+\1\d+|\d{4}-\d{2,4}|\d{3}-\d{4}|24/7|9/11|50/50|20/20|4x4"
    r"|.*\d,(?!\d{3}\b).*|.*[\d)] \d.*|\+\d.*"
)
"""Dates, phone numbers, idioms and decimal commas."""
_AMOUNT = r"(?P<value>-?\d+(?:,\d{3})*(?:\.\d+)?|an?|one) ?"
_CONVERSIONS = (
    re.compile(rf"{_AMOUNT}(?P<source>\D{{1,30}}?) (?:to|in|into) (?P<target>\D{{1,30}})", re.IGNORECASE),
    re.compile(
        rf"how many (?P<target>\D{{1,30}}?) (?:are there in|are in|is|are|in|make) "
        rf"{_AMOUNT}(?P<source>\D{{1,30}})",
        re.IGNORECASE,
    ),
)
_TIME = re.compile(
    r"(?:what (?:time|day|date) is it|(?:the|today['’]s) (?:current )?(?:time|date))(?: today| now| "
    r"right now)?"
    r"(?: in (?P<place>[^\d,]{2,30}?))?(?: now| right now)?",
    re.IGNORECASE,
)
_COUNTING = re.compile(
    r"how many days (?:are |is it |are there |are left |have passed |has it been )?"
    r"(?:(?:until|till|to) (?P<until>.+)|since (?P<since>.+)|(?:between|from) (?P<start>.+?) (?:and"
    r"|to|until) (?P<end>.+))"
)
_SHIFTING = re.compile(
    r"(?:(?:(?:what|the) (?:date|day)|when) (?:is it |is |was it |was |will it be )?)(?:in "
    r")?(?P<amount>\d{1,6}) "
    r"(?P<unit>day|week|month|year)s?(?: (?P<ago>ago)| (?P<side>from|after|before) (?P<day>.+))?"
)
_WEEKDAY = re.compile(r"(?:what|which) (?:day of the week|weekday|day) (?:is|was) (?P<day>.*\d{4}.*)")


def find_shortcut(message: str) -> Invocation | None:
    """May load the table of units, so call it in a thread."""
    if len(message) > _LONGEST:
        return None
    lead = _LEAD.match(text := " ".join(message.split()))
    assert lead
    text = _TAIL.sub("", text[lead.end() :], count=1)
    return _sum(text, bool(lead["asks"])) or _conversion(text) or _time(text) or _calendar(text)


def _sum(text: str, asked: bool) -> Invocation | None:
    text = text.lower()
    for words, sign in _SPOKEN.items():
        text = re.sub(words, sign, text)
    if not _SUM.fullmatch(text) or not _OPERATION.search(text) or _NOT_A_SUM.fullmatch(text):
        return None
    # A bare "3-4" or "8/10" may be the answer to a question.
    return (
        Invocation("calculator", {"expression": text})
        if asked or not re.fullmatch(r"\d+[-/]\d+|\d+!", text)
        else None
    )


def _conversion(text: str) -> Invocation | None:
    for match in filter(None, (each.fullmatch(text) for each in _CONVERSIONS)):
        value = 1.0 if match["value"].isalpha() else float(match["value"].replace(",", ""))
        if (
            not match["value"].isalpha() or " " in text[match.end("value") : match.start("source")]
        ) and can_convert(match["source"], match["target"]):
            return Invocation(
                "convert_units", {"value": value, "from_unit": match["source"], "to_unit": match["target"]}
            )
    return None


def _time(text: str) -> Invocation | None:
    if not (match := _TIME.fullmatch(text)):
        return None
    zone = find_zone(match["place"]) if match["place"] else ""
    return None if zone is None else Invocation("current_time", {"timezone": zone} if zone else {})


def _calendar(text: str) -> Invocation | None:
    text = text.lower()
    with suppress(ToolError):
        if match := _COUNTING.fullmatch(text):
            start = (
                read_day(match["since"], backwards=True)
                if match["since"]
                else read_day(match["start"] or "today")
            )
            end = read_day(match["until"] or match["end"] or "today")
            return Invocation("days_between", {"start": str(start), "end": str(end)})
        if match := _SHIFTING.fullmatch(text):
            amount = int(match["amount"]) * (-1 if match["ago"] or match["side"] == "before" else 1)
            return Invocation(
                "shift_date",
                {
                    "date": str(read_day(match["day"] or "today")),
                    "amount": amount,
                    "unit": f"{match['unit']}s",
                },
            )
        if match := _WEEKDAY.fullmatch(text):
            return Invocation("weekday", {"date": str(read_day(match["day"]))})
    return None
