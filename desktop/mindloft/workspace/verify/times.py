"""Whether the times in a turn's calls are the ones that the user gave."""

import re
from collections.abc import Sequence
from datetime import date

from mindloft.core.calls import Invocation, as_text
from mindloft.core.language import current
from mindloft.core.phrases import Phrase
from mindloft.memory.picking import alike
from mindloft.memory.words import words
from mindloft.times.accounting import left_out, lost_in_filling
from mindloft.times.form import MONTHS
from mindloft.times.notation import find_all
from mindloft.times.phrases import LINK
from mindloft.times.vocabulary import SPAN, in_figures


def time_objection(call: Invocation, calls: Sequence[Invocation], message: str, known: str) -> Phrase | None:
    """``calls`` are all that answer the message, and ``known`` is whatever was said or found before."""
    if lost := _lost_times(message, calls):
        return Phrase("The time leaves out “{words}”.", words="”, “".join(lost))
    written = " ".join(str(call.arguments.get(name, "")) for name in ("when", "about"))
    months = [MONTHS[found.form.month - 1] for found in find_all(written) if found.form.month]
    has_a_date_in_figures = re.search(r"\d[-/.]\d", known)
    for month in months if current() == "en" and not has_a_date_in_figures else ():
        if month[:3] in written.lower() and month[:3] not in known.lower():
            return Phrase("Nobody said “{words}”.", words=month.capitalize())
    return None


def _lost_times(message: str, calls: Sequence[Invocation]) -> list[str]:
    """The words of time that are in no argument. Outside English, its figures, weekdays and months."""
    written = [as_text(value) for call in calls for value in call.arguments.values()]
    if current() == "en":
        return left_out(message, written, date.today())
    joined = " ".join(written)
    return [word for word in lost_in_filling(message, joined) if word not in joined.lower()]


def is_made_up(when: str, known: str) -> bool:
    """Whether it is a time that was not copied, though nothing said has a time. Only English is judged."""
    said = in_figures(known.lower())
    has_a_time = re.search(rf"\d|\b{SPAN}\b", said) or find_all(said)
    typed = words(said)
    is_copied = all(
        any(alike(word, other) for other in typed) for word in words(when) if not LINK.pattern.fullmatch(word)
    )
    return current() == "en" and not has_a_time and not is_copied
