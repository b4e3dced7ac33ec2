"""Gathering a word processor's flow of text and tables into pages."""

from collections.abc import Sequence

from mindloft.core.limits import check_characters
from mindloft.memory.readers.jobs import MOST_PAGES, Parsed, check_count
from mindloft.memory.readers.office import add_grid
from mindloft.memory.tables.model import Table

MOST_COLUMNS = 200


class Pages:
    """Keeps pieces, since adding each to one long string would take quadratic time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._pages: list[list[str]] = [[]]
        self._tables: list[Table] = []
        self._characters = 0

    def write(self, text: str) -> None:
        self._characters += len(text)
        check_characters(self._characters)
        if text:
            self._pages[-1].append(text)

    def turn(self) -> None:
        self._pages.append([])
        check_count(len(self._pages), MOST_PAGES, "pages")

    def turn_unless_blank(self) -> None:
        if self._pages[-1]:
            self.turn()

    def add_table(self, grid: Sequence[Sequence[str]]) -> None:
        read = Parsed([""])
        add_grid(read, self._name, grid, maybe_pairs=True)
        self.write(read.pages[0])
        for table in read.tables:
            table.page = len(self._pages)
            self._tables.append(table)

    def finish(self, headers: Sequence[str], footers: Sequence[str], left_out: list[str]) -> Parsed:
        """Headers open the first page and footers end it, each different one once."""
        pages = ["".join(page) for page in self._pages]
        pages[0] = f"{_once(headers)}{pages[0]}\n{_once(footers)}"
        return Parsed(pages, self._tables, left_out=left_out)


def one_line(text: str) -> str:
    return " ".join(text.split())


def _once(texts: Sequence[str]) -> str:
    return "".join(f"{text}\n" for text in dict.fromkeys(texts) if text)
