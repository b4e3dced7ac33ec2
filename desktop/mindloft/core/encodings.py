"""The one way from a user's bytes to text."""

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_LATIN = ("ascii", "cp1252", "cp1254", "iso8859-9", "iso8859-10")
"""The last three also turn close calls on a lone £ or é away from Cyrillic, and then yield to cp1252."""
_EAST_ASIAN = ("cp932", "euc_jp", "iso2022_jp_2", "gb18030", "big5", "cp949")
_OTHER_SCRIPTS = ("kz1048", "koi8-u", "cp1255", "cp1256", *_EAST_ASIAN)
"""Each page that is left out takes some short Western files for its own, so that £3.50 becomes Ł3.50.

Windows-1251 takes one in twenty. KZ-1048 stands in for it, having the same bytes for most of its letters.
"""
_READ_AS = {None: "utf-8", "ascii": "utf-8", "kz1048": "cp1251"}


def detect_encoding(data: bytes) -> str:
    """A name for ``bytes.decode``. Data that tells nothing, being plain ASCII or no text at all, is UTF-8."""
    import chardet

    name = chardet.detect(
        data,
        include_encodings=(*_UNICODE, *_LATIN, *_OTHER_SCRIPTS),
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
    return _READ_AS.get(name, str(name))


def decode(data: bytes, charset: str | None = None) -> str:
    """``charset`` is the label that came with it. As on the web, iso-8859-1 means Windows-1252."""
    if charset:
        from w3lib.encoding import resolve_encoding, to_unicode

        if encoding := resolve_encoding(charset):
            return to_unicode(data, encoding)
    return data.decode(detect_encoding(data), errors="replace")


def decode_html(data: bytes, charset: str | None = None) -> str:
    """As a browser does: by its byte-order mark, then ``charset``, then its own declaration."""
    from w3lib.encoding import html_body_declared_encoding, read_bom, resolve_encoding

    if read_bom(data)[0]:
        return decode(data)
    return decode(data, (charset and resolve_encoding(charset)) or html_body_declared_encoding(data))
