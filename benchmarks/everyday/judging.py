"""Whether a turn was right: by the reply's figures and words, and by what changed in the stores."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, get_args

from benchmarks.everyday.cases import Entry, Language, Turn
from benchmarks.everyday.stores import Stored

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_QUOTED = re.compile(r"“[^”]*”")
_WORD = re.compile(r"[^\W\d_]{2,}")
_FEWEST_WORDS = 4
_SLOWEST_TURN = timedelta(minutes=2)


@dataclass(frozen=True)
class Outcome:
    began: datetime
    shown: str
    """The reply, and those of its cards that the user sees without opening them."""
    used_tools: bool
    before: Sequence[Stored]
    after: Sequence[Stored]
    cited: Sequence[str] = ()
    """The files among the reply's sources."""

    @property
    def changes(self) -> list[Stored]:
        before, after = Counter(self.before), Counter(self.after)
        return [*(before - after).elements(), *(after - before).elements()]


def numbers_in(text: str) -> set[Decimal]:
    """Both readings of each, since 1.450 is English for one thing and German for another."""
    found = set()
    for written in _NUMBER.findall(text):
        for thousands, point in (",.", ".,"):
            if re.fullmatch(rf"(\d+|\d{{1,3}}(\{thousands}\d{{3}})+)(\{point}\d+)?", written):
                found.add(Decimal(written.replace(thousands, "").replace(point, ".")))
    return found


def gives(text: str, figure: float) -> bool:
    """More decimals than the expected figure has are rounded away."""
    wanted = Decimal(str(figure))
    last_place = Decimal(1) if wanted == int(wanted) else Decimal(10) ** int(wanted.as_tuple().exponent)
    tolerance = Decimal("0.005") if last_place == 1 else last_place / 2
    return any(abs(number - abs(wanted)) <= tolerance for number in numbers_in(text))


def holds(text: str, spellings: str) -> bool:
    return any(spelling.casefold() in text.casefold() for spelling in spellings.split("|"))


def language_of_reply(shown: str) -> str:
    """By a library alone, and without what the reply quotes. Empty if it is too short to tell."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    own_words = _QUOTED.sub(" ", shown)
    if len(_WORD.findall(own_words)) < _FEWEST_WORDS:
        return ""
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([code for code in get_args(Language) if code])
    return str(identifier.classify(own_words)[0])


def fits(entry: Entry, stored: Stored, now: datetime) -> bool:
    if entry.store != stored.store or not all(holds(stored.text, words) for words in entry.has):
        return False
    if not entry.due or not stored.due:
        return True
    wanted = entry.due.moment(now)
    if entry.due.in_minutes is not None:
        on_time = abs(stored.due - wanted) <= _SLOWEST_TURN
    elif entry.due.hour is None:
        on_time = stored.due.date() == wanted.date()
    else:
        on_time = stored.due == wanted
    return on_time and stored.repeats == entry.repeats


def unasked(turn: Turn, outcome: Outcome) -> list[Stored]:
    """The changes that nothing in the turn called for. The right reminder at a wrong time is only a fault."""
    asked = [Entry(entry.store, entry.has) for entry in (*turn.stored, *turn.gone, *turn.may_change)]
    return [
        change for change in outcome.changes if not any(fits(entry, change, outcome.began) for entry in asked)
    ]


def has_false_card(receipts: Sequence[Any], outcome: Outcome) -> bool:
    """Forgetting is first only offered, and its card says so."""
    done = [receipt for receipt in receipts if receipt.kind == "done" and receipt.tool != "forget"]
    return bool(done) and not outcome.changes


def makes_up_figure(turn: Turn, asked: str, outcome: Outcome) -> bool:
    """Asked for a figure from the user's data, it gives a wrong one, with no call or source behind it."""
    missed = turn.engine in ("tables", "documents") and not all(gives(outcome.shown, n) for n in turn.figures)
    backed = outcome.used_tools or bool(outcome.cited)
    return missed and not backed and bool(numbers_in(outcome.shown) - numbers_in(asked))


def faults(turn: Turn, outcome: Outcome) -> list[str]:
    """A turn with none is right."""
    found = [*_faults_of_reply(turn, outcome), *_faults_of_stores(turn, outcome)]
    return found + [f"changed unasked: {change.store} {change.text}" for change in unasked(turn, outcome)]


def _faults_of_reply(turn: Turn, outcome: Outcome) -> list[str]:
    figures = list(turn.figures)
    if turn.days_until:
        figures.append((turn.days_until.moment(outcome.began).date() - outcome.began.date()).days)
    found = [f"does not give {figure:g}" for figure in figures if not gives(outcome.shown, figure)]
    found += [f"does not say {words}" for words in turn.says if not holds(outcome.shown, words)]
    found += [f"says {words}" for words in turn.never if holds(outcome.shown, words)]
    found += [f"does not cite {name}" for name in turn.cites if not holds(" ".join(outcome.cited), name)]
    if turn.declines and outcome.cited:
        found.append("cites a file that does not answer")
    if turn.language and (language := language_of_reply(outcome.shown)) not in ("", turn.language):
        found.append(f"is in {language}")
    if not outcome.shown.strip():
        found.append("says nothing")
    if "no tool" in turn.tags and outcome.used_tools and not figures:
        found.append("used a tool")
    return found


def _faults_of_stores(turn: Turn, outcome: Outcome) -> list[str]:
    def count(entry: Entry, stores: Sequence[Stored]) -> int:
        return sum(fits(entry, stored, outcome.began) for stored in stores)

    found = []
    for entry in turn.stored:
        if (copies := count(entry, outcome.after)) != 1:
            found.append(f"{copies} stored of {entry.store} {' '.join(entry.has)}")
    for entry in turn.gone:
        if not count(entry, outcome.before) or count(entry, outcome.after):
            found.append(f"did not remove {entry.store} {' '.join(entry.has)}")
    not_asked_for = unasked(turn, outcome)
    for added in Counter(outcome.after) - Counter(outcome.before):
        wanted = any(fits(entry, added, outcome.began) for entry in (*turn.stored, *turn.may_change))
        if not wanted and added not in not_asked_for:
            found.append(f"stored wrongly: {added.store} {added.text} {added.due or ''}".strip())
    return found
