"""What a new file is made of, and reading that from Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from mindloft.desk.values import fit_for_xml

Place = tuple[int, int]
"""A row and a column of a table's body, from 0."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    level: int = 0
    """For a heading, from 1."""
    mark: str = ""
    """For an item of a list, its bullet or number."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    links: Mapping[Place, str] = field(default_factory=dict)
    doubts: Mapping[Place, str] = field(default_factory=dict)
    as_text: frozenset[Place] = frozenset()
    """Cells that are no figures, however they look."""
    has_chart: bool = False
    """Whether a bar chart of its first two columns goes with it."""


Block = Paragraph | Table


def blocks_of(markdown: str) -> list[Block]:
    """Emphasis is dropped. Markup and links stay the text that they were."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["heading", "list", "table", "emphasis", "escape", "newline"])
    blocks: list[Block] = []
    rows: list[list[str]] = []
    mark = ""
    for before, token in pairwise(parser.parse(fit_for_xml(markdown))):
        if token.type == "list_item_open":
            mark = f"{token.info}." if token.info else "•"
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            blocks.append(Table(rows[0], rows[1:]))
            rows = []
        elif token.type == "inline":
            text = "".join(
                "\n" if part.type.endswith("break") else part.content for part in token.children or ()
            )
            if rows:
                rows[-1].append(text)
            else:
                level = int(before.tag[1]) if before.type == "heading_open" else 0
                blocks += [
                    Paragraph(line, level, mark if not n else "") for n, line in enumerate(text.split("\n"))
                ]
                mark = ""
    return blocks


def plain_blocks(text: str) -> list[Block]:
    """For text that is not Markdown, in which a star or a # is just that."""
    return [Paragraph(line) for line in fit_for_xml(text).splitlines() if line.strip()]
