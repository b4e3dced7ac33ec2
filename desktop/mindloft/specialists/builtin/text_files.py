"""Changing the text of a file and nothing else: its encoding, byte order mark and line ends stay.

Tools pass text to one another with plain line feeds. What the file really holds is looked up again when it is
written, so nothing has to be carried through a plan, a pause or a restart.
"""

import codecs
import re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from itertools import islice

from mindloft.core.encodings import detect_encoding
from mindloft.core.errors import ToolError

_MARK, _DOS_END = "\ufeff", "\x1a"
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_NEVER_IN_TEXT = re.compile(r"\x00|\A%PDF-\d")
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS = 0.1
_MOST_COMPARED = 8


def is_text(text: str) -> bool:
    """Whether decoded bytes are text at all."""
    sample = text[:8000]
    return not _NEVER_IN_TEXT.search(text) and len(_CONTROL.findall(sample)) <= _MOST_CONTROLS * len(sample)


@dataclass(frozen=True)
class TextFile:
    name: str
    data: bytes
    codec: str
    text: str
    """As it stands in the file, with any mark."""

    @classmethod
    def read(cls, name: str, data: bytes) -> "TextFile":
        """Raises ToolError for what is not text."""
        codec = detect_encoding(data).removesuffix("-sig")
        if codec in ("utf-16", "utf-32"):
            codec += "-le" if data.startswith(codecs.BOM_LE) else "-be"
        try:
            text = data.decode(codec)
        except UnicodeDecodeError:
            raise ToolError(f"{name} is not text, or is damaged, so it was left as it is.") from None
        if not is_text(text):
            raise ToolError(f"{name} is not text, so it was left as it is.")
        return cls(name, data, codec, text)

    @property
    def lines(self) -> list[str]:
        return _split(self.text.removeprefix(_MARK).removesuffix(_DOS_END))[0]

    def appended(self, content: str) -> bytes:
        """The old bytes, and then ``content`` on lines of its own."""
        old = self.text.removeprefix(_MARK)
        lines, ends = _split(old)
        end = _usual(ends)
        opening = end if lines and not ends[-1] else ""
        return self.data + self._encoded(opening + "".join(line + end for line in _split(content)[0] or [""]))

    def rewritten(self, content: str) -> bytes:
        """Each line that was there before keeps the end that it had, wherever it has moved to."""
        if self._encoded(self.text) != self.data:
            raise ToolError(f"{self.name} has characters that writing it back would change.")
        mark = _MARK if self.text.startswith(_MARK) else ""
        tail = _DOS_END if self.text.endswith(_DOS_END) else ""
        old, old_ends = _split(self.text.removeprefix(mark).removesuffix(tail))
        new, new_ends = _split(content if self.text.startswith(_MARK * 2) else content.removeprefix(mark))
        usual = _usual(old_ends)
        ends = list(new_ends)
        mixed = len(set(old_ends) - {""}) > 1
        for number, origin in enumerate(_origins(old, new) if mixed else [None] * len(new)):
            if ends[number] == "\n":
                ends[number] = usual if origin is None else old_ends[origin]
        if old and new and not old_ends[-1]:
            unended = _is_edit(old, new) or not ends[-1]
            spare = ends[-1] or usual
            ends = [end or spare for end in ends]
            ends[-1] = "" if unended else spare
        return self._encoded(mark + "".join(map(str.__add__, new, ends)) + tail)

    def _encoded(self, text: str) -> bytes:
        try:
            return text.encode(self.codec)
        except UnicodeEncodeError as error:
            lacking = error.object[error.start]
            raise ToolError(f"{self.name} is in an older encoding, which has no “{lacking}”.") from None


def _split(text: str) -> tuple[list[str], list[str]]:
    """The lines, and what ends each: nothing, for a last line that is left open."""
    parts = _LINE_END.split(text)
    lines, ends = parts[::2], parts[1::2]
    return (lines, [*ends, ""]) if lines[-1] else (lines[:-1], ends)


def _usual(ends: list[str]) -> str:
    counts = Counter(filter(None, ends))
    return max(counts, key=counts.__getitem__, default="\n")


def _is_edit(old: list[str], new: list[str]) -> bool:
    """Rather than another text altogether, which ends as it is given."""
    return len(old) == len(new) > 1 or not set(old).isdisjoint(new)


def _origins(old: list[str], new: list[str]) -> list[int | None]:
    """For each new line, the number of the old one that it is, or that it was made from."""
    if len(old) == len(new) and Counter(old) != Counter(new) and _changed_in_place(old, new):
        return list(range(len(old)))
    origins = _same_lines(old, new)
    taken = set(origins)
    unclaimed = deque(number for number in range(len(old)) if number not in taken)
    for position, line in enumerate(new):
        if origins[position] is None and unclaimed:
            likeness = {number: _likeness(old[number], line) for number in islice(unclaimed, _MOST_COMPARED)}
            origins[position] = nearest = max(likeness, key=likeness.__getitem__)
            unclaimed.remove(nearest)
    return origins


def _changed_in_place(old: list[str], new: list[str]) -> bool:
    """Whether no line has moved. A replacement may have made one line the same as another."""
    left = {before for before, after in zip(old, new, strict=True) if before != after}
    return left.isdisjoint(new)


def _same_lines(old: list[str], new: list[str]) -> list[int | None]:
    """Among equal lines, the one that followed the last match is preferred, and then the first."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for number, line in enumerate(old):
        places[line].append(number)
    free = set(range(len(old)))
    origins: list[int | None] = []
    following = 0
    for line in new:
        others = places[line]
        while others and others[0] not in free:
            others.popleft()
        if not others:
            origins.append(None)
            continue
        origin = following if following in free and old[following] == line else others[0]
        free.remove(origin)
        origins.append(origin)
        following = origin + 1
    return origins


def _likeness(line: str, other: str) -> int:
    """How many characters agree, counted from the start and from the end."""
    return sum(map(str.__eq__, line, other)) + sum(map(str.__eq__, reversed(line), reversed(other)))
