"""Reading examples from a table or from JSON."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from mindloft.core.calls import as_text
from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.learning.examples import MOST_EXAMPLES
from mindloft.memory.readers.plain import split_csv
from mindloft.specialists.builtin.reading_files import read_text

_ASKED = ("message", "question", "prompt", "input", "text", "instruction", "user", "query", "utterance")
_WANTED = ("reply", "answer", "response", "output", "label", "completion", "assistant", "intent", "category")
_TITLE_LINES = 10
_NEEDS = (
    "It needs a column or key called message (or question, prompt, "
    "text), and one called reply (or answer, label)."
)

Pair = tuple[str, str]


def read_examples(path: Path) -> list[Pair]:
    """Reads the disk, so call it in a thread."""
    if (text := read_text(path)) is None:
        raise InputError(f"{path.name} is not text. Save it as CSV or JSON Lines.")
    try:
        return parse_examples(text)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def parse_examples(text: str) -> list[Pair]:
    text = text.strip()
    pairs = [_of_record(each) for each in _records(text)] if text[:1] in ("{", "[") else _of_table(text)
    pairs = [(clean(asked).strip(), clean(wanted).strip()) for asked, wanted in pairs]
    if half := next((n for n, pair in enumerate(pairs, 1) if any(pair) and not all(pair)), None):
        raise InputError(f"Example {half} lacks its message or its reply.")
    if not 0 < len(pairs := [each for each in pairs if all(each)]) <= MOST_EXAMPLES:
        raise InputError(f"It must hold between 1 and {MOST_EXAMPLES:,} examples.")
    return pairs


def _records(text: str) -> list[object]:
    """JSON values one after another, however they are laid out in lines."""
    decoder, space, position = json.JSONDecoder(), re.compile(r"\s*"), 0
    found: list[object] = []
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {getattr(error, 'lineno', 1)} is not valid JSON.") from None
        found += value if isinstance(value, list) and not all(isinstance(v, str) for v in value) else [value]
        position = match.end() if (match := space.match(text, position)) else position
    return found


def _of_record(record: object) -> Pair:
    match record:
        case {"messages": [*_, {"role": "user", "content": str(asked)}, {"content": str(wanted)}]}:
            return asked, wanted
        case [str(asked), str(wanted)]:
            return asked, wanted
        case dict() if places := _columns(list(record)):
            cells = ["" if each is None else as_text(each) for each in record.values()]
            return cells[places[0]], cells[places[1]]
    raise InputError(_NEEDS)


def _of_table(text: str) -> list[Pair]:
    grid = split_csv(text)[0]
    for number, names in enumerate(grid[:_TITLE_LINES]):
        if places := _columns(names):
            rows = ([*row, *[""] * len(names)] for row in grid[number + 1 :])
            return [(row[places[0]], row[places[1]]) for row in rows]
    raise InputError(_NEEDS)


def _columns(names: Sequence[str]) -> tuple[int, int] | None:
    plain = [each.strip().casefold() for each in names]
    asked, wanted = ([plain.index(each) for each in known if each in plain] for known in (_ASKED, _WANTED))
    return (asked[0], wanted[0]) if asked and wanted else None
