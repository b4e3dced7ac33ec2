"""Which of a file's sentences are worth a model's judgement, for a request to list things."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.memory.words import content_words

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = (
    rf"\b\d{{1,2}}(?:st|nd|rd|th)?\.?(?: of)? {_MONTH}|\b{_MONTH} (?:the )?\d"
    rf"|\b\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}\b|\b\d\d?/\d\d?\b"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\b(?:tomorrow|tonight"
    r"|midnight|noon|eod|cob|q[1-4])\b|\b\d\d?(?::\d\d| ?[ap]m\b)"
    rf"|\b(?:by|before|until|till|than|of|mid|in)[ -](?:the )?(?:{_MONTH}(?!\w)"
    rf"|\d+(?:st|nd|rd|th)\b|\d{{4}}\b|christmas|easter)"
    r"|\b(?:within|next|this|end of(?: the)?|in \w+|have \w+|has \w+) (?:\w+ ){0,2}(?:hour"
    r"|day|week|fortnight|month|quarter|year|term)s?\b"
)
_MONEY = r"[$€£¥]|\d ?(?:usd|eur|gbp|chf|dollars?|euros?|pounds?)\b|\d\.\d\d\b"
_SHAPES = {
    r"deadline|due|date|expir\w*|renewal|appointment|event|birthday|milestone": _TIME,
    r"amount|price|cost|fee|payment|sum|salar\w+": _MONEY,
    r"e-?mail address\w*": r"\w@\w",
    r"(?:tele)?phone\w*": r"\d[\d ().-]{5,}\d",
    r"link|url|website": r"https?://|www\.",
}
"""Things of these kinds cannot be stated without something of this shape."""
_GLOSSES = {"deadline": "a deadline (a date or time by which something must be done)"}
_EXAMPLES = {
    "deadline": (
        ("The club held its first match on 4 March.", "no"),
        ("Your licence runs out unless it is renewed by Friday.", "yes"),
        ("This letter was posted on 2 June.", "no"),
        ("Entries are accepted up to 9 November.", "yes"),
    )
}
"""Without these, a small model takes any date for a deadline."""
_LISTING = re.compile(
    r"\b(?:every|all(?: of)?(?: the)?|each|any|list the|what)\s+(?!(?:\w+ )?(?:files?"
    r"|documents?|folders?|these|those|of|is|are)\b)"
    r"([\w -]{3,80}?)(?=\s+(?:in|from|across|you|that (?:is|are) mentioned|mentioned"
    r"|and (?:cite|say|tell)|with|are|is|do)\b|\s*[,.?!:;]|\s*$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Wanted:
    thing: str
    """With its article; empty if the request is not for a list."""
    cues: frozenset[str]
    shape: re.Pattern[str] | None
    examples: Sequence[tuple[str, str]]

    @classmethod
    def of(cls, request: str) -> "Wanted":
        named = _LISTING.search(request)
        words = re.sub(r"(?<=[a-z]{3})(?<!s)s$|(?<=ss)es$", "", named[1].strip().lower()) if named else ""
        shapes = [shape for kinds, shape in _SHAPES.items() if re.search(rf"\b(?:{kinds})s?\b", words)]
        thing = words and _GLOSSES.get(words, f"{'an' if words[0] in 'aeiou' else 'a'} {words}")
        cues = frozenset(content_words(words or request))
        shape = re.compile("|".join(shapes), re.IGNORECASE) if shapes else None
        return cls(
            thing, cues, shape, [(f"Sentence: {text}", said) for text, said in _EXAMPLES.get(words, ())]
        )

    def candidates(
        self, sentences: Sequence[str], likeness: Sequence[float], skills: Sequence[str]
    ) -> list[int]:
        """``likeness`` is of each sentence to the request. It decides only where the thing has no known
        shape.
        """
        if self.shape:
            return [
                n
                for n, each in enumerate(sentences)
                if self.shape.search(each) or self.cues <= content_words(each)
            ]
        nearest = sorted(range(len(sentences)), key=lambda n: -likeness[n])[: 3 + len(sentences) // 4]
        cues = self.cues | set(skills)
        return [n for n, each in enumerate(sentences) if n in nearest or cues & content_words(each)]
