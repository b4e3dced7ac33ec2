"""Telling an argument that came from the conversation from one that a model made up."""

import math
import re
from collections.abc import Collection, Sequence
from typing import Any

from mindloft.core.calls import Arguments, Schema
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase, spell_list
from mindloft.core.schemas import properties, required, resolved
from mindloft.core.text import SPELLED_NUMBERS
from mindloft.memory.words import STOP_WORDS, words

_NUMBER_WORDS = {
    **SPELLED_NUMBERS,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "sixth": 6,
    "single": 1,
    "once": 1,
    "twice": 2,
    "couple": 2,
    "pair": 2,
    "both": 2,
    "half": 0.5,
    "quarter": 0.25,
    "dozen": 12,
    "rest": 0,
    "hundred": 100,
    "thousand": 1000,
    "million": 1e6,
    "week": 7,
    "fortnight": 14,
    "decade": 10,
    "hour": 60,
    "month": 30,
}
_WHEN = re.compile(
    r"\b(to(day|night|morrow)|yesterday|now|noon|\w+days?|week|month|year|\d+ ?[ap]m|\d+(st|nd|rd|th)|\d{4})",
    re.IGNORECASE,
)
_DATED = re.compile(r"\d{4}-\d\d|\d\d?:\d\d|\d\d?/\d\d?/\d\d")
_PLACEHOLDER = re.compile(
    r"example|path/to|^(your|my|the|user)[_ ]|^<.*>$|^\[.*\]$|^(unknown|none|null|n/a|string)?$",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"\S+@\S+|https?://\S+")
_EXTENSION = re.compile(r"\.\w{2,4}$")
_QUESTIONS = {
    "when": Phrase("When?"),
    "about": Phrase("What about should I use?"),
    "content": Phrase("What content should I use?"),
    "date": Phrase("What date should I use?"),
    "day": Phrase("What day should I use?"),
    "item": Phrase("What item should I use?"),
    "items": Phrase("What items should I use?"),
    "path": Phrase("What path should I use?"),
    "text": Phrase("What text should I use?"),
}
"""For the everyday tools' arguments. Any other is asked for by its own name, which is not translated."""
COMPOSED = ("query", "q", "prompt", "code", "expression", "command", "sql", "pattern")
"""In any tool, arguments that a model is expected to word itself."""
REFERENCE = re.compile(r"\$([1-9])(?!\d|[.,]\d)")


class Evidence:
    """Everything that a value may have come from."""

    def __init__(self, text: str) -> None:
        self._text = text.casefold()
        self._words = set(words(text))
        spelled = re.findall(r"\d+(?:\.\d+)?|\d{1,3}(?:,\d{3})+", text) + re.findall(
            r"\d{1,3}(?:,\d{3})+(?:\.\d+)?", text
        )
        self._numbers = {float(each.replace(",", "")) for each in spelled[:5000]}
        self._numbers |= {_NUMBER_WORDS[word] for word in self._words & _NUMBER_WORDS.keys()}

    def supports(self, value: Any, schema: Schema, name: str = "") -> bool:
        if (
            isinstance(value, bool)
            or "enum" in schema
            or "const" in schema
            or value == schema.get("default", ...)
        ):
            return True
        if isinstance(value, list | dict):
            parts = list(value.values()) if isinstance(value, dict) else value
            inner = schema["items"] if isinstance(schema.get("items"), dict) else {}
            return any(self.supports(each, inner, name) for each in parts)
        if isinstance(value, int | float):
            return self._has_number(abs(value))
        return value is not None and self._has_text(str(value), name)

    def _has_number(self, value: float) -> bool:
        """At any scale, since 5% may be 0.05 and 2 km may be 2000."""
        if value in self._numbers or (value == 1 and bool({"a", "an"} & self._words)):
            return True
        powers = (
            math.log10(value) - math.log10(each)
            for each in self._numbers
            if 0 < value < math.inf and 0 < each < math.inf
        )
        return any(abs(each - round(each)) < 1e-9 for each in powers)

    def _has_text(self, value: str, name: str) -> bool:
        if _ADDRESS.fullmatch(value):
            return re.sub(r"^https?://(www\.)?|/$", "", value.casefold()) in self._text
        if _PLACEHOLDER.search(value.strip()):
            return bool(value.strip()) and value.casefold() in self._text
        if _DATED.search(value) and _WHEN.search(self._text):
            return True
        own = set(words(_EXTENSION.sub("", value)))
        telling = own - STOP_WORDS - {*words(name), "file"}
        if not telling:
            return value.casefold() in self._text and not own <= set(words(name))
        if value.isupper() and len(value) <= 5:  # A code for something named, such as EUR or AAPL.
            return any(word[0] == value[0].lower() for word in self._words - STOP_WORDS) or value == "USD"
        return any(word[:4] == known[:4] for word in telling for known in self._words)


def is_placeholder(value: object) -> bool:
    """Such as an address, which can never follow from anything else."""
    return isinstance(value, str) and bool(_PLACEHOLDER.search(value.strip()) or _ADDRESS.fullmatch(value))


def question_for(missing: Sequence[str]) -> str:
    if len(missing) == 1 and missing[0] in _QUESTIONS:
        return _QUESTIONS[missing[0]].translated()
    names = [re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower() for name in missing]
    return tr("What {names} should I use?", names=spell_list(names))


def without_inventions(
    schema: Schema, arguments: Arguments, evidence: Evidence, composed: Collection[str] = ()
) -> tuple[Arguments, list[str]]:
    """The arguments that the evidence bears out, and the names of the required ones that are then missing."""
    known = properties(schema)
    kept = {
        name: value
        for name, value in arguments.items()
        if name in composed or evidence.supports(value, resolved(known.get(name), schema), name)
    }
    return kept, [name for name in required(schema) if name not in kept]
