"""Cleaning text that comes from outside, and wording figures for people."""

import re
import unicodedata

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
SPELLED_NUMBERS = {word: number for number, word in enumerate(_SMALL.split())}
FORGOTTEN = "[forgotten]"
"""Stands where erased words were."""
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def fold(text: str) -> str:
    """Without case or accents."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return unicodedata.normalize("NFC", bare)  # Korean syllables are put together again.


def clean(text: str) -> str:
    """Replace NULs and lone surrogates, which neither SQLite nor UTF-8 can carry."""
    return _UNSTORABLE.sub("\ufffd", text)


def shorten(text: str, limit: int) -> str:
    """Fit text on one line of at most ``limit`` characters, cutting between words where possible."""
    line = " ".join(text[: limit * 20].split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit // 2 else cut) + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def format_size(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def format_wait(seconds: float) -> str:
    if seconds < 60:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def literal(text: str) -> str:
    """Keep a file's name or a user's words from being read as Markdown within a reply."""
    return re.sub(r"[\\`*\[]|(?<![^\W_])_|_(?![^\W_])|~(?=~)", r"\\\g<0>", " ".join(text.split()))


def revealed(text: str) -> str:
    """With invisible characters spelled out, since they could hide or reorder what is being approved."""
    return "".join(each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text)
