"""Checks that refuse input which would balloon, before a parser is given it."""

from typing import TYPE_CHECKING

from mindloft.core.errors import InputError
from mindloft.core.text import format_size

if TYPE_CHECKING:
    from zipfile import ZipInfo

MOST_CHARACTERS = 20_000_000
MOST_DEPTH = 200
MOST_PACKING = 200
"""Real text and markup shrink 5 to 50 times in a zip file. One repeated phrase shrinks 300 to 1,000."""
_ANY_PACKING_BYTES = 10_000_000
_STORED, _DEFLATED = 0, 8


class LimitError(InputError):
    """Its message completes "FILE cannot be read: ..."."""


def check_characters(count: int) -> None:
    if count > MOST_CHARACTERS:
        raise LimitError(f"it has more than {MOST_CHARACTERS:,} characters, which is the limit")


def check_depth(depth: int, most: int = MOST_DEPTH) -> None:
    if depth > most:
        raise LimitError(f"it is nested more than {most:,} deep, which is the limit")


def check_method(member: "ZipInfo") -> None:
    """Python unpacks the other methods in one piece, however large that turns out to be."""
    if member.compress_type not in (_STORED, _DEFLATED):
        raise LimitError("it is packed by an unusual method, and only ordinary zip files are read")


def check_packing(unpacked: int, packed: int, any_packing_bytes: int = _ANY_PACKING_BYTES) -> None:
    if unpacked > max(any_packing_bytes, packed * MOST_PACKING):
        raise LimitError(
            f"{format_size(packed)} of it unpack to {format_size(unpacked)}, "
            f"past the limit of {MOST_PACKING} times as much"
        )
