"""A result as a model reads it: short, and cut where it bears least on the question."""

from mindloft.memory.words import content_words

READ_CHARACTERS = 2400
_PIECE = 300
_SEARCHED = 1_000_000


def excerpt(text: str, question: str, limit: int = READ_CHARACTERS) -> str:
    """The start, and the pieces that share the most of the question's rarer words, in their own order."""
    if len(text) <= limit:
        return text
    pieces = [text[start : start + _PIECE] for start in range(0, min(len(text), _SEARCHED), _PIECE)]
    lowered = [each.lower() for each in pieces]
    scores = [0.0] * len(pieces)
    for word in sorted(content_words(question))[:30]:
        holders = [number for number, piece in enumerate(lowered) if word in piece]
        for number in holders:
            scores[number] += 1 / len(holders)
            scores[min(number + 1, len(pieces) - 1)] += 0.4 / len(holders)
    best = sorted(range(1, len(pieces)), key=lambda number: -scores[number])[: max(limit // _PIECE - 1, 0)]
    kept = [0, *sorted(best)]
    joined = "".join(" […] " * (number - 1 not in kept and number > 0) + pieces[number] for number in kept)
    return f"{joined}\n[Trimmed from {len(text):,} characters.]"
