"""The documented sentences that set, list or cancel a reminder with no model."""

import re

from mindloft.core.calls import Invocation
from mindloft.times.notation import find_all, try_parse
from mindloft.times.vocabulary import SPAN, in_figures

AT_LOGIN = "Start Mindloft at login"

_FIXED = {AT_LOGIN.lower(): "start_at_login", "what are my reminders": "list_reminders"}
_LONGEST_SENTENCE = 300
_LONGEST_WHEN_WORDS = 14
_OPEN_ENDS = ("about", "after", "before", "by", "for", "from", "last", "of", "till", "to", "until")
"""A time after one of these completes the errand, as in "book a table for Friday"."""


def reminder_call(message: str) -> Invocation | None:
    """The call for a message that is wholly one of the documented sentences. Any other is the model's."""
    sentence = " ".join(message.split()).rstrip(".?! ")
    if len(sentence) > _LONGEST_SENTENCE or re.search(r"[?!;]|(?<![ap]\.m)\. ", sentence):
        return None
    if tool := _FIXED.get(sentence.lower()):
        return Invocation(tool, {})
    if match := re.fullmatch(r"(?i)cancel the reminder about ((?:(?! and )[^,])+)", sentence):
        return Invocation("cancel_reminder", {"about": match[1]})
    if not sentence.lower().startswith("remind me "):
        return None
    for text, when in _splits(sentence.split()[2:]):
        if _is_plainly_a_time(when):
            arguments = {"text": text[0].upper() + text[1:], "when": when}
            has_another = find_all(text) or re.search(rf"\b{SPAN}\b", in_figures(text.lower()))
            return None if has_another else Invocation("set_reminder", arguments)
    return None


def _is_plainly_a_time(words: str) -> bool:
    """Not "2", "dinner at 6" or "for Friday", which may be part of the errand."""
    found = find_all(words)
    is_whole = len(found) == 1 and found[0].words == words.strip(" ,.") and try_parse(words) is not None
    return is_whole and words.split()[0].lower() not in ("for", "about", "of", "from", "and")


def _splits(words: list[str]) -> list[tuple[str, str]]:
    """Each way to read "to <text> <when>" or "<when> to <text>", the longest <when> first."""
    if words[0].lower() == "to":
        starts = range(max(2, len(words) - _LONGEST_WHEN_WORDS), len(words))
        pairs = [(words[1:n], words[n:]) for n in starts if words[n - 1].lower() not in _OPEN_ENDS]
    else:
        ends = range(min(len(words) - 2, _LONGEST_WHEN_WORDS), 0, -1)
        pairs = [(words[n + 1 :], words[:n]) for n in ends if words[n].lower() == "to"]
    texts = [(" ".join(text).rstrip(", "), " ".join(when)) for text, when in pairs]
    return [(text, when) for text, when in texts if text]
