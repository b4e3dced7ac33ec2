"""Opening the formats that are zip files of markup, once it is known that they will not balloon."""

import copy
import io
import zipfile
from collections.abc import Iterator
from functools import partial

from mindloft.core.limits import check_method, check_packing
from mindloft.memory.readers import jobs
from mindloft.memory.readers.jobs import UnreadableError, check_count

OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_BEFORE_MARKUP = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
_BLOCK = 1 << 20
_ANY_PACKING_BYTES = 100_000_000
"""For the file as a whole, since a plain bitmap does shrink a thousandfold."""


def open_archive(data: bytes, *, streamed: str | None = None) -> zipfile.ZipFile:
    """``streamed`` is a folder whose members will be read bit by bit. Other markup becomes a tree."""
    if data.startswith(OLD_CONTAINER):
        raise UnreadableError(
            "it has a password, or is in an old Office format; save a plain copy and add that"
        )
    check_count(data.count(_DIRECTORY_ENTRY), jobs.MOST_PARTS, "parts")
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    for member in members:
        check_method(member)
    unpacked = sum(member.file_size for member in members)
    check_count(unpacked, jobs.MOST_UNPACKED_BYTES, "bytes unpacked")
    check_packing(unpacked, len(data), _ANY_PACKING_BYTES)
    markup = [member for member in members if _is_markup(archive, member)]
    check_packing(sum(part.file_size for part in markup), sum(part.compress_size for part in markup))
    trees = {part for part in markup if not (streamed and part.filename.startswith(streamed))}
    check_count(sum(part.file_size for part in trees), jobs.MOST_MARKUP_BYTES, "bytes of markup")
    nodes = 0
    for member in members:
        for block in _blocks(archive, member):
            if member in trees:
                nodes += count_nodes(block)
                check_count(nodes, jobs.MOST_NODES, "tags and attributes")
    return archive


def count_nodes(markup: bytes) -> int:
    """About how many tags and attributes a parser would build."""
    return markup.count(b"<") - markup.count(b"</") + markup.count(b"=")


def _is_markup(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with archive.open(member) as file:
        start = file.read(1024).lstrip(_BEFORE_MARKUP)
    named_so = member.filename.endswith(("xml", ".rels", "html", ".htm"))
    return named_so or start.startswith(b"<")


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reads one byte past the stated size, so that a member which understates it fails its checksum."""
    longer = copy.copy(member)
    longer.file_size += 1
    with archive.open(longer) as file:
        yield from iter(partial(file.read, _BLOCK), b"")
