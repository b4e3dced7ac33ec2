"""What the Monitor looks for in a pair's talk, and the checks that a request for prose declares."""

import re
from collections.abc import Iterator

from mindloft.core.text import SPELLED_NUMBERS
from mindloft.memory.words import content_words, sentences
from mindloft.workspace.plans.reading import Reading

SWAPPED, ECHO, PROMISE, THANKS = "swapped roles", "an echo", "an empty promise", "only thanks"
_COURTESY = re.compile(
    r"\b(thanks?|you(?:'|’| a)re (very )?welcome|my pleasure|goodbye"
    r"|bye|(great|good|nice) (job|work|day)|well done"
    r"|glad|happy to|appreciate|let me know|any ?time|no problem)\b|^(sure"
    r"|ok(ay)?|of course|certainly|understood|great)\W*$",
    re.IGNORECASE,
)
_PROMISING = re.compile(
    (
        r"\W*((sure|ok(ay)?|of course|certainly|alright)\W+)?(I(?: will|['’]ll"
        r"| shall| can|(?: a|['’])m going to)|let me|give me a)\b"
    ),
    re.IGNORECASE,
)
_ORDERING = re.compile(
    r"\W*(instruction|input)\W*:|\W*(your (next )?task is|now,? you (should|must)|I (need|want) you to)\b",
    re.IGNORECASE,
)
_DOING = re.compile(
    r"\W*(solution\W*:|here(?: is|['’]s| are)\b(?! \w+ (task|instruction))"
    r"|I(?: have|['’]ve) (written|done|made))|.*```",
    re.IGNORECASE | re.DOTALL,
)
_COUNT = rf"(\d{{1,9}}|{'|'.join(SPELLED_NUMBERS)})"
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])\s+\S", re.MULTILINE)


def _substance(text: str) -> list[str]:
    return [each for each in sentences(text) if not (_COURTESY.search(each) and len(each.split()) <= 14)]


def instructors_fault(text: str) -> str:
    return THANKS if not _substance(text) else SWAPPED * bool(_DOING.match(text) or _PROMISING.match(text))


def workers_fault(text: str, instruction: str) -> str:
    if not (said := _substance(text)):
        return THANKS
    if _ORDERING.match(text):
        return SWAPPED
    if all(_PROMISING.match(each) for each in said) and ":" not in text:
        return PROMISE
    own, given = content_words(" ".join(said)), content_words(instruction)
    return ECHO * (len(own - given) <= len(own) // 10 and len(own) >= 0.7 * len(given))


def prose_checks(request: str, text: str) -> Iterator[tuple[bool, str]]:
    """Whether each holds, with the words that say what it asks. They are of form: none can judge the
    content.
    """

    def number(match: re.Match[str]) -> int:
        return int(SPELLED_NUMBERS.get(match[1].lower(), match[1]))

    limit = r"(?:at most|under|no more than|fewer than|less than|up to|within|maximum of)"
    if most := re.search(rf"{limit} {_COUNT} words", request, re.IGNORECASE) or re.search(
        rf"{_COUNT} words or (?:less|fewer)", request
    ):
        yield (
            len(text.split()) <= number(most),
            f"It must have at most {number(most)} words, and has {len(text.split())}.",
        )
    kinds = r"(?:\w+ )?(lines?|sentences?|bullet|items|tips|steps|names|ideas|questions|reasons)\b"
    if wanted := re.search(
        rf"(?<!most )(?<!than )(?<!least )(?<!up to )\b{_COUNT}[ -]{kinds}", request, re.IGNORECASE
    ):
        lines = [each for each in text.splitlines() if each.strip() and not each.rstrip("* ").endswith(":")]
        count = (
            len(sentences(text))
            if wanted[2].startswith("sentence")
            else len(_LIST_ITEM.findall(text)) or len(lines)
        )
        yield count == number(wanted), f"It must have exactly {wanted[0]}, and has {count}."
    for quote in (
        Reading(request).quotes if re.search(r"\b(includ|contain|mention|us(e|ing)\b)", request) else ()
    ):
        barred = bool(re.search(rf"\b(not|never|without|avoid\w*)\b[^.]*{re.escape(quote)}", request))
        yield (quote.casefold() in text.casefold()) != barred, f"It must {'not ' * barred}contain “{quote}”."
