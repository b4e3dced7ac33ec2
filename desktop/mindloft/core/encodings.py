"""The one way from a user's bytes to text."""

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LATIN = ("ascii", "cp1252", "cp1254", "iso8859-9", "iso8859-10")
"""The last three also turn close calls on a lone £ or é away from Cyrillic, and then yield to cp1252."""
_EAST_ASIAN = ("cp932", "euc_jp", "iso2022_jp_2", "gb18030", "big5", "cp949")
_OTHER_SCRIPTS = ("kz1048", "koi8-u", "cp1255", "cp1256", *_EAST_ASIAN)
"""Each page that is left out takes some short Western files for its own, so that £3.50 becomes Ł3.50.

Windows-1251 takes one in twenty. KZ-1048 stands in for it, having the same bytes for Russian and Bulgarian.
"""


def detect_encoding(data: bytes) -> str:
    """A name for ``bytes.decode``. Data that tells nothing, being plain ASCII or no text at all, is UTF-8."""
    import chardet

    name = chardet.detect(
        data,
        include_encodings=(*_UNICODE, *_LATIN, *_OTHER_SCRIPTS),
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
    return "utf-8" if name in (None, "ascii") else str(name)


def decode(data: bytes) -> str:
    return data.decode(detect_encoding(data), errors="replace")
