"""Holding calls to what a request spells out. Nothing here reads its meaning, or changes a call."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import PurePath

from mindloft.core.calls import Invocation, as_text
from mindloft.core.text import fold, shorten
from mindloft.desk.sheets.formulas import is_formula
from mindloft.memory.words import stems
from mindloft.workspace.plans.mentions import Mentions
from mindloft.workspace.verify.plans import figures, forms

_ENTERED = ("value", "cells", "values", "content")
_ADDED_FIGURE = re.compile(r"\] ?[-+] ?\d")
_PLAIN_FIGURE = re.compile(r"(?<![\w.:/-])\d+(?:\.\d+)?(?![\w:/-])")


def objections(request: str, calls: Sequence[Invocation], seen: str) -> list[str]:
    """``seen`` is what the model was shown of the files."""
    return [
        *_left_out(Mentions(request), calls, seen),
        *_made_up(request, calls),
        *_unspoken(request, calls),
    ]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    else:
        yield as_text(value)


def _left_out(mentions: Mentions, calls: Sequence[Invocation], seen: str) -> Iterator[str]:
    written = fold("\n".join(text for call in calls for text in _texts(call.arguments)))
    known, has_pattern = (
        f"{written}\n{fold(seen)}",
        any("<" in str(call.arguments.get("pattern")) for call in calls),
    )
    if has_pattern:  # The request's own names and numbers are then mostly examples of it.
        return
    for name in mentions.files:
        if fold(PurePath(name).stem) not in known and "*" not in name:
            yield f"The request names {name}, and that is not used."
    for quote in mentions.quotes:
        if fold(quote).strip(" .") not in known:
            yield f"The request quotes “{shorten(quote, 60)}”, and that is not used exactly."
    given = figures(" ".join(mentions.numbers).replace(",", "")) if any(map(_enters, calls)) else set()
    # A figure may only point at a cell. But a formula with another in it is a guess at the way to that one.
    used = figures(written if any(_adds_a_figure(text) for text in _entered(calls)) else known)
    for number in given:
        if number > 1 and not forms(number) & used:
            yield f"The request gives the number {number}, and that is not used."


def _unspoken(request: str, calls: Sequence[Invocation]) -> Iterator[str]:
    """A column to delete is picked by words that the request has, typos aside."""
    said = stems(request)
    for name in (str(call.arguments.get("column")) for call in calls if call.tool == "delete_column"):
        is_only_call = len(calls) == 1  # It may then be meant by its place, as "the last column" is.
        if not is_only_call and not any(get_close_matches(word, said, 1, 0.8) for word in stems(name)):
            yield f"The request does not speak of the column “{name}”."


def _enters(call: Invocation) -> bool:
    return any(name in call.arguments for name in _ENTERED)


def _entered(calls: Sequence[Invocation]) -> Iterator[str]:
    for call in calls:
        yield from _texts([call.arguments[name] for name in _ENTERED if name in call.arguments])


def _adds_a_figure(text: str) -> bool:
    return is_formula(text) and bool(_ADDED_FIGURE.search(text))


def _made_up(request: str, calls: Sequence[Invocation]) -> Iterator[str]:
    for text in (text for text in _entered(calls) if not is_formula(text)):
        for figure in _PLAIN_FIGURE.findall(text):
            if not figures(figure) <= figures(request) and float(figure) > 12:
                yield f"The request does not give {figure}. To work a value out, write a formula."
