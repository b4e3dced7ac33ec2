"""Reading the facts at the top of a GGUF file.

The ``gguf`` package's reader takes seconds, because it builds every vocabulary entry. This one skips them.
"""

import mmap
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from mindloft.core.errors import InputError

Value = int | float | str | list[int | float] | None

_SCALARS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY = 8, 9
_MOST_ITEMS = 4_000_000
_LONGEST_KEPT_ARRAY = 1024
_PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


@dataclass(frozen=True)
class Header:
    name: str
    size: int
    """Bytes on disk, over all the parts of a split model."""
    cache_per_token: int
    trained_context: int


class _Cursor:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self.position = 4

    def number(self, code: str) -> int:
        value: int = struct.unpack_from("<" + code, self._data, self.position)[0]
        self.position += struct.calcsize("<" + code)
        return value

    def count(self, code: str = "Q") -> int:
        if (value := self.number(code)) > _MOST_ITEMS:
            raise ValueError("implausible length")
        return value

    def string(self) -> str:
        length = self.count()
        self.position += length
        return self._data[self.position - length : self.position].decode(errors="replace")

    def value(self, kind: int) -> Value:
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self.number(_SCALARS[kind])
        kind, length = self.number("I"), self.count()
        if kind == _STRING:
            unpack, data, position = struct.Struct("<Q").unpack_from, self._data, self.position
            for _ in range(length):
                position += 8 + unpack(data, position)[0]
            self.position = position
        elif length <= _LONGEST_KEPT_ARRAY:
            return [self.number(_SCALARS[kind]) for _ in range(length)]
        else:
            self.position += length * struct.calcsize("<" + _SCALARS[kind])
        return None


def part_names(name: str) -> list[str]:
    """The file names of all the parts of a split model, first part first; or just ``name``."""
    if not (match := _PART.search(name)):
        return [name]
    return [f"{name[: match.start()]}-{n:05}-of-{match[2]}.gguf" for n in range(1, int(match[2]) + 1)] or [
        name
    ]


def read_header(path: Path) -> Header:
    """Describe a GGUF chat model, or raise InputError naming the file and why it is not one."""
    parts = [path.with_name(name) for name in part_names(path.name)]
    try:
        if path != parts[0]:
            raise _UnusableError(f"it is one part of a split model; choose {parts[0].name}")
        fields = _read_fields(path)
        for part in parts[1:]:
            _read_fields(part)
        return _describe(fields, sum(part.stat().st_size for part in parts))
    except _UnusableError as reason:
        raise InputError(f"{path.name} is not a usable chat model: {reason}.") from None


class _UnusableError(Exception):
    pass


def _read_fields(path: Path) -> dict[str, Value]:
    if not path.is_file():
        raise _UnusableError("it is a folder" if path.is_dir() else f"{path} does not exist")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise _UnusableError("it is not a GGUF file")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            cursor = _Cursor(data)
            try:
                if (version := cursor.number("I")) not in (2, 3):
                    raise _UnusableError(f"GGUF version {version} is not supported")
                tensors, keys = cursor.count(), cursor.count()
                fields = {cursor.string(): cursor.value(cursor.number("I")) for _ in range(keys)}
                weights = max((_tensor_end(cursor) for _ in range(tensors)), default=0)
            except (struct.error, KeyError, ValueError, OverflowError):
                raise _UnusableError("its header is damaged or cut short") from None
            if cursor.position + weights > len(data):
                raise _UnusableError("the file is cut short, perhaps by an unfinished download")
    return fields


def _tensor_end(cursor: _Cursor) -> int:
    from gguf.constants import GGML_QUANT_SIZES

    cursor.string()
    elements = 1
    for _ in range(min(cursor.number("I"), 4)):
        elements *= cursor.number("Q")
    block, block_bytes = GGML_QUANT_SIZES.get(cursor.number("I"), (1, 0))  # type: ignore[call-overload]
    return cursor.number("Q") + int(elements // block * block_bytes)


def _describe(fields: dict[str, Value], size: int) -> Header:
    architecture = fields.get("general.architecture")

    def number(key: str, default: int = 0) -> int:
        value = fields.get(f"{architecture}.{key}")
        value = max(value, default=0) if isinstance(value, list) else value
        return value if isinstance(value, int) and value > 0 else default

    if architecture == "clip":
        raise _UnusableError("it is the image projector of another model")
    if fields.get("general.type") == "adapter":
        raise _UnusableError("it is an adapter for another model")
    if number("pooling_type") or fields.get(f"{architecture}.attention.causal") is False:
        raise _UnusableError("it is an embedding model")
    if not isinstance(fields.get("tokenizer.chat_template"), str):
        raise _UnusableError("it has no chat template; look for its “Instruct” or “Chat” version")
    heads = number("attention.head_count", 1)
    head_size = number("attention.key_length", number("embedding_length") // heads)
    layers = number("block_count") // number("full_attention_interval", 1)
    keys_and_values = 2 * layers * number("attention.head_count_kv", heads) * head_size
    name = fields.get("general.name")
    return Header(
        name if isinstance(name, str) else "", size, keys_and_values * 2, number("context_length", 2048)
    )
