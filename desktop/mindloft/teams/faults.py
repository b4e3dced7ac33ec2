"""What the Monitor looks for in a pair's talk, and the checks of form that a request for prose declares.

A model reads what a message is, and what a request's numbers and quotations mean. Code does the counting.
"""

import re
from collections.abc import Awaitable, Callable

from msgspec import Struct

from mindloft.core.text import SPELLED_NUMBERS, shorten
from mindloft.foundation.scheduler import Question
from mindloft.memory.words import content_words, sentences
from mindloft.workspace.plans.mentions import Mentions

Choose = Callable[[Question, str], Awaitable[str]]

SWAPPED, ECHO, PROMISE, THANKS = "swapped roles", "an echo", "an empty promise", "only thanks"
_MOST_ASKED = 4
_NUMBER = re.compile(rf"\b(?:\d{{1,9}}|{'|'.join(SPELLED_NUMBERS)})\b", re.IGNORECASE)
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])\s+\S", re.MULTILINE)
_WHAT_IS_IT = Question(
    "Is the message an order to a colleague, finished work, a promise to do it later, or only thanks?",
    ("order", "work", "promise", "thanks"),
    (
        ("Write a short verse about the harbour, and keep it cheerful.", "order"),
        ("Here it is: Boats asleep on silver water, gulls above the quay.", "work"),
        ("Of course, I'll start on that right away.", "promise"),
        ("Many thanks, that was a pleasure. Goodbye!", "thanks"),
        ("For sale: red bicycle, hardly used. Ring the bell at number 4.", "work"),
    ),
)
_WHAT_IS_COUNTED = Question(
    "Is the number the maximum of words in the result, its exact count of sentences, "
    "its exact count of items or lines, or something other?",
    ("maximum", "sentences", "items", "other"),
    (
        ("Describe the kiln in under 40 words.\nNumber: 40", "maximum"),
        ("Give five ways to store apples.\nNumber: five", "items"),
        ("Invite the choir to supper at 7, in two sentences.\nNumber: 7", "other"),
        ("Invite the choir to supper at 7, in two sentences.\nNumber: two", "sentences"),
        ("Write at least 50 words on bees.\nNumber: 50", "other"),
    ),
)
_WHAT_IS_QUOTED = Question(
    "Must the result include the quoted words, or avoid them, or neither?",
    ("include", "avoid", "neither"),
    (
        ("Write a toast that mentions “Ola”.\nQuoted: Ola", "include"),
        ("Put “the tide is out” into French.\nQuoted: the tide is out", "neither"),
        ("Praise the soup without the word “tasty”.\nQuoted: tasty", "avoid"),
    ),
)


class Form(Struct, frozen=True):
    """One thing that a request asks of its result's form. It is stored with the run."""

    kind: str
    """Of a count: maximum, sentences or items. Of a quote: include or avoid."""
    count: int = 0
    quote: str = ""

    def problem(self, text: str) -> str:
        """Empty if the text has this form."""
        if self.kind == "include":
            return "" if self.quote.casefold() in text.casefold() else f"It must contain “{self.quote}”."
        if self.kind == "avoid":
            return f"It must not contain “{self.quote}”." if self.quote.casefold() in text.casefold() else ""
        if self.kind == "maximum":
            words = len(text.split())
            return f"It must have at most {self.count} words, and has {words}." if words > self.count else ""
        found = len(sentences(text)) if self.kind == "sentences" else _items(text)
        return (
            "" if found == self.count else f"It must have exactly {self.count} {self.kind}, and has {found}."
        )


def _items(text: str) -> int:
    lines = [line for line in text.splitlines() if line.strip() and not line.rstrip("* ").endswith(":")]
    return len(_LIST_ITEM.findall(text)) or len(lines)


async def read_forms(request: str, choose: Choose) -> list[Form]:
    forms = []
    for number in list(dict.fromkeys(_NUMBER.findall(request)))[:_MOST_ASKED]:
        kind = await choose(_WHAT_IS_COUNTED, f"{request}\nNumber: {number}")
        if kind in ("maximum", "sentences", "items"):
            forms.append(Form(kind, int(SPELLED_NUMBERS.get(number.lower(), number))))
    for quote in Mentions(request).quotes[:_MOST_ASKED]:
        kind = await choose(_WHAT_IS_QUOTED, f"{request}\nQuoted: {quote}")
        if kind in ("include", "avoid"):
            forms.append(Form(kind, quote=quote))
    return forms


def is_echo(text: str, instruction: str) -> bool:
    own, given = content_words(text), content_words(instruction)
    return len(own - given) <= len(own) // 10 and len(own) >= 0.7 * len(given)


async def instructors_fault(text: str, choose: Choose) -> str:
    kind = await choose(_WHAT_IS_IT, shorten(text, 400))
    return {"work": SWAPPED, "promise": SWAPPED, "thanks": THANKS}.get(kind or "", "")


async def workers_fault(text: str, choose: Choose) -> str:
    kind = await choose(_WHAT_IS_IT, shorten(text, 400))
    return {"order": SWAPPED, "promise": PROMISE, "thanks": THANKS}.get(kind or "", "")
