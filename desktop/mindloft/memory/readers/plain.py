"""Text, Markdown, code and CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice

from mindloft.core.encodings import decode
from mindloft.memory.readers.jobs import MOST_CHARACTERS, MOST_ROWS, Parsed, UnreadableError, check_count
from mindloft.memory.tables.splitting import read_sheet

DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n')
_SEPARATORS = ",;\t|"
_LINE = re.compile(r".*\n|.+")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n.*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
"""A note's properties, one to a line, which must not be joined as if they were a paragraph."""
_WRAPPED = re.compile(
    r"(?<=[^\n]{40})(?:(?<=[a-z,])\n(?=[^\W\d_]|[\d(“\"]\w* ?[a-z]{2})|(?<=[^\s.:!?])\n(?=[a-z]))"
)


def decode_text(data: bytes, most: int = MOST_CHARACTERS) -> str:
    return require_text(decode(data).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a"), most)


def require_text(text: str, most: int = MOST_CHARACTERS) -> str:
    sample = text[:8000]
    if len(re.findall("[\x00-\x08\x0e-\x1a\ufffd]", sample)) > len(sample) // 50:
        raise UnreadableError("it is not text, nor a kind of file that Mindloft can read")
    check_count(len(text), most, "characters")
    return text


def unwrap(text: str) -> str:
    """Join the lines of paragraphs that were wrapped to a width."""
    return _WRAPPED.sub(" ", re.sub(r"(?<![ \t])[ \t]+\n", "\n", text))


def read_text(data: bytes, *, prose: bool) -> Parsed:
    text = decode_text(data)
    if "PRIVATE KEY-----" in text:
        raise UnreadableError("it holds a private key")
    if prose:
        front_matter = match[0] if (match := _FRONT_MATTER.match(text)) else ""
        text = front_matter + unwrap(text[len(front_matter) :])
    return Parsed([page.strip("\n") for page in text.split("\f")])


def read_csv(data: bytes, name: str) -> Parsed:
    grid, separator = split_csv(decode_text(data))
    tables, lines = read_sheet(name, grid, likely_mark=likely_mark(separator))
    return Parsed(["\n".join(lines)], tables)


def is_long(data: bytes) -> bool:
    return data.count(b"\n") > MOST_ROWS


def likely_mark(separator: str) -> str:
    return "," if separator == ";" else "."


def split_csv(text: str) -> tuple[list[list[str]], str]:
    """The cells, and the separator that they were found to have."""
    rows, separator = csv_rows(text)
    grid = list(islice(rows, MOST_ROWS + 1))
    check_count(len(grid), MOST_ROWS, "rows")
    return grid, separator


def csv_rows(text: str) -> tuple[Iterator[list[str]], str]:
    """Lines are cut from the text as they are needed. A StringIO would hold four bytes for each character."""
    declared = DECLARED_SEPARATOR.match(text)
    separator = declared[1] if declared else max(_SEPARATORS, key=partial(_regularity, text))
    csv.field_size_limit(MOST_CHARACTERS)
    lines = (line[0] for line in _LINE.finditer(text, declared.end() if declared else 0))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True), separator


def _regularity(text: str, separator: str) -> tuple[int, bool, int]:
    """How many rows share one width above one. On a tie the comma loses: it may be a decimal mark."""
    rows = islice(csv.reader(io.StringIO(text[:60_000]), delimiter=separator, skipinitialspace=True), 200)
    width, count = next(iter(Counter(len(row) for row in rows if len(row) > 1).most_common(1)), (0, 0))
    return count, (separator != ",") == bool(count), width
