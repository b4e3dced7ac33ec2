"""RTF's syntax: groups in braces, control words, and text as bytes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mindloft.core.limits import check_depth
from mindloft.memory.readers.jobs import MOST_NODES, UnreadableError, check_count

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<escaped>(?:\\'[0-9a-fA-F]{2})++)"
    rb"|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])"
    rb"|(?P<text>[^\\{}]+)",
    re.DOTALL,
)


class Control(NamedTuple):
    """A control word or symbol, or a brace."""

    word: str
    number: int = 1
    """A switch with no number is on."""


def tokens(data: bytes) -> Iterator[Control | bytes]:
    """Those of the outermost group, braces included. Binary data is passed over."""
    if not data.startswith(b"{\\rtf"):
        raise UnreadableError("it is not really an RTF file")
    position = depth = count = 0
    while match := _TOKEN.match(data, position):
        position, count = match.end(), count + 1
        check_count(count, MOST_NODES, "control words and pieces of text")
        token = _token(match)
        if match["brace"]:
            depth += 1 if match["brace"] == b"{" else -1
            check_depth(depth)
        elif match["word"] == b"bin":
            position += max(int(match["number"] or 0), 0)
        yield token
        if not depth:
            return
    raise UnreadableError("it is damaged or cut short")


def _token(match: re.Match[bytes]) -> Control | bytes:
    if match["word"]:
        return Control(match["word"].decode(), int(match["number"] or 1))
    if match["text"]:
        return match["text"].translate(None, b"\r\n")
    if match["escaped"]:
        return bytes.fromhex(match["escaped"].replace(b"\\'", b"").decode())
    if match["brace"]:
        return Control(match["brace"].decode())
    return match["symbol"] if match["symbol"] in b"\\{}" else Control(match["symbol"].decode("latin-1"))
