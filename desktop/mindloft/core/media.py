"""Which files are recordings or pictures, and how a place in a document is named."""

from pathlib import PurePath

RECORDINGS = (
    ".wav",
    ".mp3",
    ".m4a",
    ".aac",
    ".flac",
    ".ogg",
    ".oga",
    ".opus",
    ".webm",
    ".mp4",
    ".wma",
    ".aiff",
    ".aif",
    ".amr",
)
PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif")
PAGE_S = 15
"""A recording's page holds the sentences that start within this many seconds. Stored pages depend on it."""


def is_recording(name: str) -> bool:
    return PurePath(name).suffix.lower() in RECORDINGS


def is_picture(name: str) -> bool:
    return PurePath(name).suffix.lower() in PICTURES


def spell_time(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def time_of(name: str, page: int) -> str:
    """Empty unless it is a recording."""
    return spell_time((page - 1) * PAGE_S) if is_recording(name) else ""


def spell_place(name: str, page: int, word: str = "p.") -> str:
    """As in "lease.pdf, p. 2" or "call.mp3, at 1:15"."""
    if is_picture(name):
        return name
    return f"{name}, at {time}" if (time := time_of(name, page)) else f"{name}, {word} {page}"
