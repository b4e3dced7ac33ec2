"""HTML, and the two formats made of it: EPUB and email."""

import email
import email.policy
import posixpath
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote

from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector

from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, UnreadableError
from mindloft.memory.readers.page_text import page_text
from mindloft.memory.readers.plain import decode_text, unwrap

_AS_BROWSERS_READ = {"iso-8859-1": "cp1252", "latin1": "cp1252"}


def html_text(markup: bytes | str) -> str:
    if isinstance(markup, str):
        return page_text(markup)
    declared = EncodingDetector.find_declared_encoding(markup[:2000], is_html=True)
    if declared and not declared.startswith("utf-16"):  # A declaration that reads as ASCII cannot be UTF-16.
        with suppress(LookupError, UnicodeError):
            return page_text(markup.decode(_AS_BROWSERS_READ.get(declared, declared)).removeprefix("\ufeff"))
    return page_text(decode_text(markup))


def read_epub(data: bytes) -> Parsed:
    archive = open_archive(data)
    if "META-INF/rights.xml" in archive.namelist():
        raise UnreadableError("it is protected by DRM")
    root = BeautifulSoup(archive.read("META-INF/container.xml"), "xml").find_all("rootfile")[0]
    package = BeautifulSoup(archive.read(location := str(root["full-path"])), "xml")
    files = {item["id"]: unquote(str(item["href"])) for item in package.find_all("item")}
    chapters = dict.fromkeys(
        posixpath.join(posixpath.dirname(location), files[each["idref"]])
        for each in package.find_all("itemref")
    )
    return Parsed([html_text(archive.read(posixpath.normpath(chapter))) for chapter in chapters])


def read_email(data: bytes, read_attachment: Callable[[bytes, str], Parsed]) -> Parsed:
    """The message is page 1, and its attachments follow."""
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    lines = [f"{name}: {message[name]}" for name in ("Subject", "From", "To", "Cc", "Date") if message[name]]
    if body := message.get_body(("plain", "html")):
        payload = body.get_payload(decode=True)
        text = (
            body.get_content()
            if body.get_content_charset() or not isinstance(payload, bytes)
            else decode_text(payload)
        )
        lines.append(
            html_text(text) if body.get_content_subtype() == "html" else unwrap(text.replace("\r\n", "\n"))
        )
    parsed = Parsed(["\n".join(lines)])
    for part in message.iter_attachments():
        name, content = part.get_filename() or "attachment.eml", part.get_payload(decode=True)
        try:
            inner = read_attachment(
                content if isinstance(content, bytes) else part.get_content().as_bytes(), name
            )
        except UnreadableError as reason:
            parsed.pages[0] += f"\nThe attachment {name} could not be read: {reason}."
            continue
        for table in inner.tables:
            table.page += len(parsed.pages)
        parsed.pages += [f"Attachment: {name}\n{inner.pages[0]}", *inner.pages[1:]]
        parsed.tables += inner.tables
    return parsed
