"""Finding a second order in a terse message, such as "tick off milk, add eggs", by reading its two sides."""

import re
from dataclasses import replace
from itertools import islice

from mindloft.workspace.routing.intents import Classifier, Reading

_JOINT = re.compile(r"[,;.?!]\s+|\s(?:and|und|y|et|e)\s", re.IGNORECASE)
"""Only where a message may be cut. The classifier says whether each side is an order."""
_MOST_JOINTS, _LONGEST = 3, 200
_AN_ORDER = 0.8
_PERHAPS_SEVERAL = 0.4
"""Enough to allow a second call, and too little to insist on one: "add rice, oil and foil" also splits."""


async def with_second_order(reading: Reading, text: str, classifier: Classifier) -> Reading:
    if not reading.may_act or reading.may_have_several or len(text) > _LONGEST:
        return reading
    for joint in islice(_JOINT.finditer(text), _MOST_JOINTS):
        sides = text[: joint.start()], text[joint.end() :]
        if min(len(side.split()) for side in sides) < 2:
            continue
        first, second = [await classifier.read(side) for side in sides]
        if _is_an_order(first) and _is_an_order(second):
            odds = {
                label: share / 2 + (first.odds[label] + second.odds[label]) / 4
                for label, share in reading.odds.items()
            }
            return replace(reading, odds=odds, several=_PERHAPS_SEVERAL)
    return reading


def _is_an_order(reading: Reading) -> bool:
    return reading.acts > _AN_ORDER and reading.label not in ("chat", "yes", "no")
