"""Text files as people really save them."""

import codecs
from collections.abc import Iterable

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def detect_encoding(blocks: Iterable[bytes]) -> str:
    """Tell UTF-8, UTF-16 and UTF-32 apart, with or without a mark. Anything else is taken as Windows-1252."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for position, block in enumerate(blocks):
        if position == 0:
            if marked := next((name for bom, name in _BOMS if block.startswith(bom)), None):
                return marked
            even, odd = block[:200:2].count(0), block[1:200:2].count(0)
            if max(even, odd) > len(block[:200]) // 4:
                return "utf-16-be" if even > odd else "utf-16-le"
        try:
            decoder.decode(block)
        except UnicodeDecodeError:
            return "cp1252"
    return "utf-8"


def decode(data: bytes) -> str:
    return data.decode(detect_encoding([data]), errors="replace")
