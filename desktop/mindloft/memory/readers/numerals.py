"""Counting and spelling the numbers that word processors put before clauses."""

from collections.abc import Callable

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")),
    *((10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_MOST_SPELLED = 3999


def spell(number: int, numerals: str) -> str:
    """``numerals`` is how one is written: 1, 01, a, A, i or I. Any other way of counting gives digits."""
    if numerals == "01":
        return f"{number:02}"
    if numerals not in ("a", "A", "i", "I") or not 0 < number <= _MOST_SPELLED:
        return str(number)
    spelled = _letters(number) if numerals in ("a", "A") else _roman(number)
    return spelled.upper() if numerals.isupper() else spelled


def _letters(number: int) -> str:
    """After z come aa and bb."""
    rounds, place = divmod(number - 1, 26)
    return chr(ord("a") + place) * (rounds + 1)


def _roman(number: int) -> str:
    spelled = ""
    for worth, letters in _ROMAN:
        times, number = divmod(number, worth)
        spelled += letters * times
    return spelled


def count_on(counts: dict[int, int], level: int, start_of: Callable[[int], int]) -> None:
    """Count one more item at ``level``. Deeper levels begin again, and skipped ones stand at their start."""
    counts[level] = counts[level] + 1 if level in counts else start_of(level)
    for deeper in [known for known in counts if known > level]:
        del counts[deeper]
    for above in range(level):
        counts.setdefault(above, start_of(above))
