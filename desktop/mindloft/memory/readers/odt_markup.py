"""Finding things in OpenDocument's markup."""

from collections.abc import Iterator
from typing import Any

Element = Any

OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)


def find(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, apart from deleted text, which is kept in a list of changes."""
    for inner in element:
        if inner.tag in tags:
            yield inner
        elif inner.tag != f"{TEXT}tracked-changes":
            yield from find(inner, *tags)
