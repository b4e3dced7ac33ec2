"""The few pieces of DuckDB's SQL that several parts write."""

from collections.abc import Iterable, Sequence
from typing import Literal

from mindloft.memory.tables.model import Column

Form = Literal["", "figure", "duration", "day"]
PLACES = 12
DECIMAL = f"DECIMAL(38, {PLACES})"


def quoted(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def one_of(expression: str, texts: Iterable[str]) -> str:
    listed = ", ".join(map(quoted, texts))
    return f"{expression} IN ({listed})" if listed else "false"


def normal(expression: str) -> str:
    """A text's words, without case or accents, each with a space on either side."""
    spaced = f"regexp_replace(lower(strip_accents({expression})), '[^\\p{{L}}\\p{{N}}]+', ' ', 'g')"
    return f"(' ' || trim({spaced}) || ' ')"


def typed(columns: Sequence[Column], source: str) -> str:
    """Column 3 is ``c3`` as text. Numbers and dates are also ``v3``, which is null if they did not parse."""
    items = ["row"]
    for position, column in enumerate(columns):
        items.append(f"nullif(c{position}, '') AS c{position}")
        if column.type != "text":
            items.append(
                f"try_cast(c{position} AS {'DATE' if column.type == 'date' else DECIMAL}) AS v{position}"
            )
    return f"SELECT {', '.join(items)} FROM {source}"


def value_in(form: Form, text: str) -> str:
    """What can be compared in a text such as "37,750 GRT", "3:55" or "September 2"."""
    if form == "figure":
        digits = f"regexp_extract(replace({text}, '−', '-'), '(^-)?(\\d+(,\\d{{3}})*(\\.\\d+)?|\\.\\d+)')"
        return f"try_cast(replace({digits}, ',', '') AS {DECIMAL})"
    if form == "duration":
        parts = f"string_split(regexp_extract({text}, '\\d+(:\\d\\d)*(\\.\\d+)?'), ':')"
        numbers = f"list_transform({parts}, lambda part: try_cast(part AS DOUBLE))"
        return f"list_reduce({numbers}, lambda larger, smaller: larger * 60 + smaller)"
    if form == "day":
        found = f"regexp_extract({text}, '\\pL{{3,}} \\d\\d?\\b|\\b\\d\\d? \\pL{{3,}}')"
        return f"try_strptime({found}, ['%B %d', '%b %d', '%d %B', '%d %b'])::DATE"
    return text
