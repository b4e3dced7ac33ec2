"""What a reply can carry besides words. These are stored with the chat, so new fields need defaults."""

from collections.abc import Sequence

from msgspec import Struct

MOST_ROWS = 1000


class Source(Struct, frozen=True):
    """A place in a document. The quote is copied from the page by code."""

    file: str
    page: int
    quote: str
    document: str = ""


class TableWidget(Struct, frozen=True, tag="table", tag_field="kind"):
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> "TableWidget":
        title += f" (the first {MOST_ROWS:,} are shown)" * (len(rows) > MOST_ROWS)
        return cls(title, tuple(columns), tuple(map(tuple, rows[:MOST_ROWS])))


class ForgetWidget(Struct, frozen=True, tag="forget", tag_field="kind"):
    """Offers to forget a memory. Forgetting cannot be undone, so a fuzzy match never does it alone."""

    memory: str


Widget = TableWidget | ForgetWidget
