"""Putting boxes of text into reading order, down one column and then the next."""

from dataclasses import dataclass
from statistics import median

PROSE_WORDS = 4


@dataclass(frozen=True)
class Box:
    """Measured from the top left."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def reading_order(boxes: list[Box]) -> str:
    return "\n".join(" ".join(box.text for box in line) for line in _arrange(boxes))


def level_lines(boxes: list[Box]) -> list[list[Box]]:
    lines: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        if lines and box.middle < lines[-1][0].bottom:
            lines[-1].append(box)
        else:
            lines.append([box])
    return [sorted(line, key=lambda box: box.left) for line in lines]


def _gutter(boxes: list[Box]) -> float | None:
    """The leftmost clear strip with prose on both sides. Between a table's short cells there is none."""
    edge = None
    ordered = sorted(boxes, key=lambda box: box.left)
    for position, box in enumerate(ordered):
        if edge is not None and box.left - edge > box.height / 2:
            sides = [level_lines(ordered[:position]), level_lines(ordered[position:])]
            lengths = [median(sum(len(box.text.split()) for box in line) for line in side) for side in sides]
            if min(map(len, sides)) >= 3 and min(lengths) >= PROSE_WORDS:
                return (edge + box.left) / 2
        edge = max(edge or box.right, box.right)
    return None


def _arrange(boxes: list[Box]) -> list[list[Box]]:
    """Find the longest runs of lines that share a gutter; titles that span the page lie between them."""
    lines, arranged, start = level_lines(boxes), [], 0
    while start < len(lines):
        found = None
        for end in range(start + 3, len(lines) + 1):
            band = [box for line in lines[start:end] for box in line]
            if (gutter := _gutter(band)) is not None:
                found = (end, band, gutter)
            elif found or end - start > 8:
                break
        if found:
            start, band, gutter = found
            arranged += level_lines([box for box in band if box.left < gutter])
            arranged += _arrange([box for box in band if box.left >= gutter])
        else:
            arranged.append(lines[start])
            start += 1
    return arranged
