"""Streaming conversations out of an export: a zip, an unpacked folder or a JSON file."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import ijson
import msgspec

from mindloft.chats.transfer.chatgpt import read_conversation
from mindloft.chats.transfer.format import FORMAT, VERSION, PortableChat
from mindloft.chats.transfer.json_stream import Events, build_items, build_value, walk_fields
from mindloft.core.encodings import detect_encoding
from mindloft.core.errors import InputError
from mindloft.core.limits import LimitError, check_method, check_packing
from mindloft.core.text import format_size, shorten

MOST_BYTES = 4_000_000_000
MOST_CHAT_CHARACTERS = 50_000_000
_PIECE = 1 << 20
"""The parser starts a long string afresh with each piece that it is given."""
_CHATGPT_FILE = re.compile(r"conversations(-\d+)?\.json")
_BLOCK = 1 << 16
_SAMPLED_BYTES = 1 << 24
_LONE_SURROGATE = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2}|\\u0000)", re.IGNORECASE
)


@dataclass(frozen=True)
class Unreadable:
    """A conversation that was skipped, and why."""

    reason: str


@dataclass(frozen=True)
class _Part:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


class _Utf8:
    """Gives the parser UTF-8 whatever the file holds, with the escapes that it cannot store replaced."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._text = io.TextIOWrapper(file, encoding, errors="replace")
        self._since_chat = 0

    def note_chat(self) -> None:
        self._since_chat = 0

    def _take(self, size: int) -> str:
        text = self._text.read(size)
        self._since_chat += len(text)
        if self._since_chat > MOST_CHAT_CHARACTERS:
            raise LimitError(f"a conversation is past the limit of {MOST_CHAT_CHARACTERS:,} characters")
        return text

    def read(self, size: int = _BLOCK) -> bytes:
        text = self._take(size)
        while "\\" in text[-12:] and (more := self._take(12)):  # Never cut through an escape.
            text += more
        return _LONE_SURROGATE.sub(lambda match: "\ufffd" if match[1] else match[0], text).encode()


def read_export(path: Path) -> Iterator[tuple[PortableChat | Unreadable, float]]:
    """Yield each conversation with the fraction of the export read so far.

    Raises InputError for a bad file.
    """
    try:
        with ExitStack() as stack:
            parts = _parts(path, stack)
            total, done = sum(part.size for part in parts), 0
            if total > MOST_BYTES:
                raise InputError(f"{path.name} unpacks to more than the limit of {format_size(MOST_BYTES)}.")
            for part in parts:
                for chat, position in _read_part(part):
                    yield chat, (done + position) / total
                done += part.size
    except LimitError as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path.name} is a damaged or unfinished zip file. Download it again.") from error


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _parts(path: Path, stack: ExitStack) -> list[_Part]:
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if _CHATGPT_FILE.fullmatch(file.name)]
        parts = [_Part(file.name, file.stat().st_size, partial(_open, file)) for file in files]
    elif not path.is_file():
        raise InputError(f"There is no file at {path}.")
    elif stack.enter_context(path.open("rb")).read(2) != b"PK":
        return [_Part(path.name, path.stat().st_size, partial(_open, path))]
    else:
        archive = stack.enter_context(zipfile.ZipFile(path))
        found = [each for each in archive.infolist() if each.filename.endswith(".json")]
        members = [each for each in found if _CHATGPT_FILE.fullmatch(PurePosixPath(each.filename).name)]
        members = sorted(members, key=lambda each: each.filename) or (found if len(found) == 1 else [])
        if any(each.flag_bits & 1 for each in members):
            raise InputError(f"{path.name} is locked with a password. Unpack it first.")
        for member in members:
            check_method(member)
        check_packing(sum(part.file_size for part in members), sum(part.compress_size for part in members))
        parts = [_Part(each.filename, each.file_size, partial(archive.open, each)) for each in members]
    if not parts:
        raise InputError(f"{path.name} is not a chat export: it holds no conversations.json.")
    return parts


def _read_part(part: _Part) -> Iterator[tuple[PortableChat | Unreadable, int]]:
    with part.open() as file:
        encoding = detect_encoding(file.read(_SAMPLED_BYTES))
    try:
        with part.open() as file:
            text = _Utf8(file, encoding)
            events = ijson.basic_parse(text, buf_size=_PIECE, use_float=True)
            for number, value in enumerate(_conversations(events, part.name), 1):
                text.note_chat()
                yield _read_chat(value, number), file.tell()
            next(events, None)  # Only now does the parser object to anything after the end.
    except ijson.JSONError as error:
        raise InputError(f"{part.name} is not valid JSON, or is cut short.") from error


def _conversations(events: Events, name: str) -> Iterator[object]:
    """Those of a ChatGPT array, a lone ChatGPT conversation, or our own ``chats``."""
    opening, _ = next(events)
    if opening == "start_array":
        yield from build_items(events)
        return
    fields: dict[str, Any] = {}
    for key, kind, value in walk_fields(events) if opening == "start_map" else ():
        if (key, kind) == ("chats", "start_array") and {"format", "version"} <= fields.keys():
            _check_format(fields, name)
            yield from build_items(events)
        else:
            fields[key] = build_value(kind, value, events)
    if "mapping" in fields:
        yield fields
        return
    _check_format(fields, name)
    if isinstance(fields.get("chats"), list):  # Another program has put them before the format.
        yield from fields["chats"]


def _check_format(fields: dict[str, Any], name: str) -> None:
    version = fields.get("version")
    if fields.get("format") != FORMAT or not isinstance(version, int):
        raise InputError(f"{name} is not a chat export from Mindloft or ChatGPT.")
    if version > VERSION:
        raise InputError(f"{name} was written by a newer Mindloft. Update Mindloft to import it.")


def _read_chat(value: object, number: int) -> PortableChat | Unreadable:
    fields = value if isinstance(value, dict) else {}
    try:
        if "messages" in fields and "mapping" not in fields:
            return msgspec.convert(value, PortableChat, strict=False)
        return read_conversation(value)
    except (msgspec.ValidationError, ValueError) as error:
        title = f" (“{shorten(fields['title'], 60)}”)" if isinstance(fields.get("title"), str) else ""
        return Unreadable(f"Conversation {number}{title} was skipped: {error}")
