"""What the reader worker is asked, what it answers, and the limits past which it refuses."""

from msgspec import Struct

from mindloft.core import limits
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.store import Filed

WORKER = "mindloft.memory.readers.worker"
MOST_FILE_BYTES = 200_000_000
MOST_UNPACKED_BYTES = 500_000_000
MOST_MARKUP_BYTES = 150_000_000
MOST_NODES = 5_000_000
MOST_PARTS = 50_000
MOST_MEMORY_BYTES = 2_500_000_000
MOST_PAGES = 5000
MOST_CHARACTERS = limits.MOST_CHARACTERS
MOST_PIXELS = 120_000_000
MOST_SIDE = 100_000
MOST_ROWS = 100_000
MOST_STREAMED_ROWS = 5_000_000
NEEDS_PASSWORD = "it is locked with a password"


class Read(Struct, tag=True):
    file: str
    password: str = ""
    rows_folder: str = ""
    """Where to file the rows of its tables. With none, they come back whole."""


class Render(Struct, tag=True):
    """Draw a PDF's page with ``quote`` marked on it."""

    file: str
    page: int
    quote: str


class Rendered(Struct):
    png: bytes
    mark_at: float
    """How far down the page the mark is, from 0 to 1."""


class Parsed(Struct):
    pages: list[str]
    """Pages, slides, sheets or chapters. Within each, a line break ends a paragraph or a row."""
    tables: list[Table] = []
    picture: bytes = b""
    """For a picture, a JPEG of it to keep."""
    left_out: list[str] = []
    """The parts that were not read, such as "2 pictures"."""
    filed: list[Filed] = []
    """One for each table, if their rows went into files."""


class UnreadableError(Exception):
    """Its message completes "FILE cannot be read: ..."."""


def check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise UnreadableError(f"it has more than {most:,} {what}, which is the limit")
