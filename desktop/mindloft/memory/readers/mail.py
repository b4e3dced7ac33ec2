"""Email: one message, or a mailbox of them."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Callable, Iterator
from email.message import EmailMessage, Message
from itertools import islice

from mindloft.core.encodings import decode, decode_html
from mindloft.core.limits import check_characters, check_depth
from mindloft.core.media import is_picture
from mindloft.memory.readers.jobs import MOST_PAGES, Parsed, UnreadableError, check_count
from mindloft.memory.readers.page_text import page_text
from mindloft.memory.readers.plain import unwrap

Read = Callable[[bytes, str], Parsed]
"""Reads a file from its bytes and its name."""

_HEADERS = ("Subject", "From", "To", "Cc", "Bcc", "Reply-To", "Date")
_BODIES = ("text/plain", "text/html")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MOST_PARTS = 1000
_DEEPEST_PART = 30
_ENVELOPE = re.compile(rb"^From (?:.{0,300}\d:\d\d.{0,80}|-? ?\r?)\n(?=[!-9;-~]{1,80}:)", re.MULTILINE)
"""The line that opens each message of a mailbox: a sender and a time, or neither, and then a header."""
_QUOTED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)


class _Part(EmailMessage):
    """Counts as the parser builds, so that a message past the limits is refused before it is built."""

    depth = 0
    root: "_Part | None" = None
    parts = 0

    def attach(self, payload: object) -> None:
        assert isinstance(payload, _Part)
        payload.depth, payload.root = self.depth + 1, self if self.root is None else self.root
        payload.root.parts += 1
        check_depth(payload.depth, _DEEPEST_PART)
        check_count(payload.root.parts, _MOST_PARTS, "parts in a message")
        super().attach(payload)


def read_email(data: bytes, read_attachment: Read) -> Parsed:
    """The message is page 1, and its attachments follow."""
    policy = email.policy.default.clone(message_factory=_Part, refold_source="none")
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy)
    charset = next(filter(None, map(_charset, message.walk())), None)
    lines = [f"{name}: {value}" for name in _HEADERS for value in _header(message, name, charset)]
    parsed = Parsed([""])
    for part in _shown_parts(message):
        if part.get_content_type() in _ENCRYPTED:
            parsed.left_out.append("an encrypted part")
        elif _is_body(part):
            lines.append(_body_text(part))
        else:
            name = _name_of(part)
            lines.append(f"Attached: {name}")
            _add_attachment(parsed, part, name, read_attachment)
    parsed.pages[0] = "\n".join(lines)
    return parsed


def read_mbox(data: bytes, read_message: Read, report: Callable[[int, int], None]) -> Parsed:
    """Each message is a page, followed by its attachments. One that cannot be read does not stop the rest."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    envelopes = list(islice(_ENVELOPE.finditer(data), MOST_PAGES + 1))
    if not envelopes or envelopes[0].start():
        raise UnreadableError("it is not really a mailbox: it does not begin with a message's “From” line")
    check_count(len(envelopes), MOST_PAGES, "messages")
    ends = [*(envelope.start() for envelope in envelopes[1:]), len(data)]
    parsed, characters = Parsed([]), 0
    for number, (envelope, end) in enumerate(zip(envelopes, ends, strict=True), 1):
        report(number - 1, len(envelopes))
        try:
            message = read_message(_QUOTED_FROM.sub(b"", data[envelope.end() : end]), "message.eml")
        except UnreadableError as reason:
            parsed.left_out.append(f"message {number} ({reason})")
            continue
        _append(parsed, message, f"message {number}")
        characters += sum(map(len, message.pages))
        check_characters(characters)
    return parsed


def _header(message: EmailMessage, name: str, charset: str | None) -> list[str]:
    """Read as plain text, since the parsers of addresses and dates drop or refuse what is malformed.

    ``charset`` is the body's, which is the best sign for a header that was sent without being encoded.
    """
    values = []
    for key, raw in message.raw_items():
        if key.lower() == name.lower():
            text = raw if raw.isascii() else decode(raw.encode("utf-8", "surrogateescape"), charset)
            values.append(str(email.policy.default.header_factory("Subject", " ".join(text.split()))))
    return list(filter(None, values))


def _shown_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The texts and attachments, in order, however they are wrapped. A text in two forms is given once."""
    kind = part.get_content_type()
    if part.get_content_maintype() != "multipart" or not part.is_multipart() or kind in _ENCRYPTED:
        if kind not in _SIGNATURES:
            yield part
        return
    branches = [list(_shown_parts(inner)) for inner in part.iter_parts() if isinstance(inner, EmailMessage)]
    if kind == "multipart/alternative":
        fullest = max(branches, key=_words_in, default=[])
        branches = [
            [leaf for leaf in branch if branch is fullest or not _is_body(leaf)] for branch in branches
        ]
    for branch in branches:
        yield from branch


def _words_in(parts: list[EmailMessage]) -> int:
    """The plain form of a message is often empty, or only says to look at the other."""
    return sum(len(_body_text(part).split()) for part in parts if _is_body(part))


def _is_body(part: EmailMessage) -> bool:
    lost_its_boundary = part.get_content_maintype() == "multipart" and not part.is_multipart()
    is_text = part.get_content_type() in _BODIES or lost_its_boundary
    return is_text and not part.is_attachment() and not part.get_filename()


def _content(part: EmailMessage) -> bytes:
    if part.is_multipart():  # A forwarded message, or a report on delivery.
        return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, EmailMessage))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _charset(part: Message) -> str | None:
    """Mailers write us-ascii when they do not know."""
    charset = part.get_content_charset()
    return None if charset == "us-ascii" else charset


def _body_text(part: EmailMessage) -> str:
    charset = _charset(part)
    if part.get_content_subtype() == "html":
        return page_text(decode_html(_content(part), charset))
    text = decode(_content(part), charset).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() != "flowed":
        return unwrap(text)
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return text.replace("\n-- \n", "\n--\n").replace(" \n", joint)


def _name_of(part: EmailMessage) -> str:
    kind = part.get_content_type()
    known = {"message/rfc822": ".eml", "text/calendar": ".ics"}
    return part.get_filename() or f"attachment{known.get(kind) or mimetypes.guess_extension(kind) or ''}"


def _add_attachment(parsed: Parsed, part: EmailMessage, name: str, read: Read) -> None:
    if is_picture(name):  # Most are logos.
        parsed.left_out.append(f"the picture {name}")
        return
    content = _content(part)
    if part.get_content_type() == "text/plain" and (charset := _charset(part)):
        content = decode(content, charset).encode()
    is_message = part.get_content_type() == "message/rfc822"
    try:
        attachment = read(content, "message.eml" if is_message else name)
    except UnreadableError as reason:
        parsed.left_out.append(f"the attachment {name} ({reason})")
        return
    attachment.pages[0] = f"Attachment: {name}\n{attachment.pages[0]}"
    _append(parsed, attachment, name)


def _append(parsed: Parsed, inner: Parsed, place: str) -> None:
    for table in inner.tables:
        table.page += len(parsed.pages)
    parsed.pages += inner.pages
    parsed.tables += inner.tables
    parsed.left_out += [f"{phrase} in {place}" for phrase in inner.left_out]
    check_count(len(parsed.pages), MOST_PAGES, "pages")
