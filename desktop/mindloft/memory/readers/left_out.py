"""Naming the parts of a file that were not read. Each phrase completes "Left out: ..."."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from mindloft.core.media import PICTURES, RECORDINGS
from mindloft.core.text import plural, shorten

_MOST_NAMED = 12
_LONGEST_PHRASE = 240
_MEMBERS = {
    "picture": [f"*{suffix}" for suffix in (*PICTURES, ".emf", ".wmf")],
    "recording": [f"*{suffix}" for suffix in (*RECORDINGS, ".mov", ".wmv")],
    "chart": ["*/charts/chart*.xml"],
    "diagram": ["*/diagrams/data*.xml"],
    "embedded file": ["*/embeddings/*", "word/afchunk*", "object */content.xml"],
    "comment list": ["xl/comments*.xml", "ppt/comments/*.xml"],
}
_PREVIEWS = ("docprops/", "thumbnails/")


def unread_members(names: Iterable[str]) -> list[str]:
    """What a zipped document holds besides its text, judged by where the formats keep such things."""
    members = [name.lower() for name in names if not name.lower().startswith(_PREVIEWS)]
    return counted(Counter(filter(None, map(_kind_of, members))))


def _kind_of(member: str) -> str:
    kinds = (kind for kind, places in _MEMBERS.items() if any(fnmatchcase(member, at) for at in places))
    return "" if member.endswith("/") else next(kinds, "")


def counted(counts: Mapping[str, int]) -> list[str]:
    return [plural(count, kind) for kind, count in counts.items() if count]


def on_pages(what: str, numbers: Sequence[int]) -> list[str]:
    """One phrase, such as "pictures on pages 2, 5", or none if there are no such pages."""
    if not numbers:
        return []
    listed = ", ".join(map(str, numbers[:_MOST_NAMED]))
    rest = f" and {len(numbers) - _MOST_NAMED:,} more" if len(numbers) > _MOST_NAMED else ""
    return [f"{what} on {'page' if len(numbers) == 1 else 'pages'} {listed}{rest}"]


def abridged(phrases: Sequence[str]) -> list[str]:
    """Few and short enough to stand beside a file's name."""
    different = list(dict.fromkeys(phrases))
    named = [shorten(phrase, _LONGEST_PHRASE) for phrase in different[:_MOST_NAMED]]
    return named + counted({"other part": len(different) - len(named)})
