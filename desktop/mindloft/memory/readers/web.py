"""HTML, and the two formats made of it: EPUB and email."""

import email
import email.policy
import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from bs4 import BeautifulSoup

from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, UnreadableError
from mindloft.memory.readers.plain import decode_text, unwrap
from mindloft.memory.tables.grid import build_table

_NOT_CONTENT = (
    "script, style, template, noscript, nav, svg, head > :not(title), [hidden], [role=navigation], "
    "sup.reference"
)
_BLOCKS = re.compile(
    r"^(p|div|br|li|h[1-6]|tr|title|section|article|blockquote|pre|d[dt]|caption|figcaption|table)$"
)
_BREAK = "\ue000"


def html_text(markup: bytes | str) -> str:
    if isinstance(markup, bytes) and not re.search(rb"charset\s*=", markup[:2000], re.IGNORECASE):
        markup = decode_text(markup)
    soup = BeautifulSoup(markup, "lxml")
    for element in soup.select(_NOT_CONTENT):
        element.extract()
    for table in soup.find_all("table"):
        first = next((row for row in table.find_all("tr") if len(row.find_all(["th", "td"])) > 1), None)
        if first and not first.find("td") and not table.find("table"):
            grid = [
                [cell.get_text(" ") for cell in row.find_all(["th", "td"])] for row in table.find_all("tr")
            ]
            caption = [each.get_text() for each in table.find_all("caption")]
            table.string = _BREAK.join([*caption, *build_table("", grid)[1]])
    for element in soup.find_all(_BLOCKS):
        element.insert(0, _BREAK)
        element.append(_BREAK)
    for cell in soup.find_all(["td", "th"]):
        cell.append(": " if cell.name == "th" and cell.find_next_sibling("td") else " ")
    return "\n".join(filter(None, (" ".join(line.split()) for line in soup.get_text().split(_BREAK))))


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
