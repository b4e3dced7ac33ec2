"""What an English fact is about, where that can have only one answer at a time.

A newer fact on the same topic supersedes an older one. The rules are narrow on purpose: hiding a fact that
still holds is worse than showing two, which reach the model with their dates.
"""

import re

_I = (
    r"(?:(?:actually|now|update|also|btw|by the way)[,:]? )?(?:i|we)"
    r"(?:'ve|'m|'re| have| am| are)?(?: (?:now|just|recently|currently|have))*"
)
_PLACE = (
    r"(?:live|living|reside|am based|based|settled)(?: now)? in"
    r"|(?:moved|relocated)(?: back| house)?(?: from [\w ]+?)? to"
)
_WORK = r"work(?:ing)?(?: now)? (?:at|for)|(?:started|got)(?: a)?(?: new)? (?:job|working) (?:at|with|for)"
_ABOUT_ME = {
    "where I live": (
        rf"(?:{_I} (?:{_PLACE})|my (?:new )?home(?: town| city)? is(?: now)?(?: in)?) "
        r"(?!an? |my |our |the (?:\w+ )?(?:floor|room))(?P<value>.+)"
    ),
    "where I work": rf"(?:{_I} (?:{_WORK})|my (?:new )?employer is) (?!night|home|the weekend)(?P<value>.+)",
    "my job": rf"(?:{_I} work(?:ing)? as|my (?:new )?job is(?= an? )) (?P<value>.+)",
    "my name": (
        r"(?:my name is|my name's|(?:please )?call me(?! (?:at|on|when|if|after|before|back)\b)) "
        r"(?P<value>.+)"
    ),
    "my age": rf"{_I}(?: turned)? (?P<value>\d+) years old\b.*",
    "my car": rf"(?:{_I} drive|my (?:new )?car is(?: now)?) an? (?P<value>.+)",
}
_SINGLE = (
    r"favou?rite \w+(?: \w+)?|name|address|e-?mail|phone|number|password|pin|code|birthday"
    r"|anniversary|budget|rent|salary"
    r"|size|plate|weight|time ?zone|deadline|blood type|bank"
)
_PEOPLE = r"boss|manager|dentist|doctor|gp|landlord|landlady|wife|husband|partner|accountant"
_ATTRIBUTE = re.compile(
    rf"(?P<subject>(?:my|our|the|\w+'s)(?: [\w'-]+){{0,3}}? (?:{_SINGLE}|(?P<person>{_PEOPLE})))"
    r" (?:is|has changed to|changed to|was changed to)(?: now)? "
    r"(?!(?:not|due|too|very|so|also|paid|going|being)\b)(?P<value>.+)",
    re.IGNORECASE,
)
_SOMEONE = re.compile(
    r"((?:[Mm]y \w+ ?)?(?:[A-Z]\w+ ?){0,2}?) "
    r"(?:now |has |just )*(lives in|moved to|works (?:at|for)) ([A-Z].*)"
)
_WEIGHTY = re.compile(
    r"\b(allerg\w+|medic\w+|diabet\w+|asthma|emergency|important|never|always|deadline)\b", re.IGNORECASE
)


def topic_of(text: str) -> str:
    """Empty where the fact is not of that kind, or says more than the one thing."""
    text = text.strip().replace("’", "'").rstrip(".!")
    if len(text) > 200 or re.search(
        r"[.!?;] (?=[A-Z][a-z]* [a-z])|\n| and (?:I|my|we|have|am|work|live)\b", text
    ):
        return ""
    for topic, pattern in _ABOUT_ME.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return topic
    if (match := _ATTRIBUTE.fullmatch(text)) and (not match["person"] or match["value"][0].isupper()):
        subject = re.sub(r"\b(new|current) ", "", match["subject"].lower()).replace("favorite", "favourite")
        return (
            subject.replace("color", "colour")
            .replace("email address", "email")
            .replace("phone number", "phone")
        )
    if (match := _SOMEONE.fullmatch(text)) and match[1].lower() not in ("", "he", "she", "it"):
        return f"where {match[1].lower()} {'works' if match[2].startswith('works') else 'lives'}"
    return ""


def importance_of(text: str, kind: str) -> float:
    """From 0 to 1, by rule: asking the model would cost seconds for every memory."""
    if kind == "episode":
        return 0.3
    return 0.9 if _WEIGHTY.search(text) else 0.7 if kind in ("user", "agent") else 0.5
