"""A sequence on disk, with a checksum after it, since llama.cpp would load damaged numbers."""

import zlib
from pathlib import Path

from mindloft.foundation.llama import native

_CHECKSUM_BYTES = 4


def save(context: native.Context, path: Path) -> bool:
    partial = path.with_suffix(".partial")
    try:
        partial.touch(mode=0o600)
        if not context.tokens or not context.save(str(partial)):
            return False
        checksum = _checksum(partial, partial.stat().st_size)
        with partial.open("ab") as file:
            file.write(checksum)
        partial.replace(path)
    except OSError:
        return False
    finally:
        partial.unlink(missing_ok=True)
    return True


def restore(context: native.Context, path: Path) -> bool:
    try:
        length = max(path.stat().st_size - _CHECKSUM_BYTES, 0)
        with path.open("rb") as file:
            file.seek(length)
            intact = file.read() == _checksum(path, length)
    except OSError:
        return False
    return intact and context.restore(str(path))


def _checksum(path: Path, length: int) -> bytes:
    value = 0
    with path.open("rb") as file:
        while block := file.read(min(1 << 20, length - file.tell())):
            value = zlib.crc32(block, value)
    return value.to_bytes(_CHECKSUM_BYTES, "big")
