"""Finding things in Word's markup, whose namespace differs between the usual form and the Strict one."""

from collections.abc import Iterator
from typing import Any

Element = Any

_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
"""Deleted text, the second copy of a text box that is kept for older programs, formatting, and ruby."""


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    namespace = str(element.tag).rpartition("}")[0]
    return str(element.get(f"{namespace}}}{name}", ""))


def child(element: Element, *path: str) -> Element | None:
    return element.find("/".join(f"{{*}}{step}" for step in path))


def setting(element: Element, *path: str) -> str:
    """The value of the element at this path, or nothing if there is none."""
    found = child(element, *path)
    return "" if found is None else attribute(found, "val")


def is_on(element: Element, *path: str) -> bool:
    """A switch that is present is on, unless it says otherwise."""
    found = child(element, *path)
    return found is not None and attribute(found, "val") not in ("0", "false", "off")


def find(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags that a reader sees, inside whatever wraps them."""
    for inner in element:
        tag = tag_of(inner)
        if tag in _NOT_SHOWN or _is_withdrawn(inner, tag):
            continue
        if tag in tags:
            yield inner
        else:
            yield from find(inner, *tags)


def _is_withdrawn(element: Element, tag: str) -> bool:
    """A deleted row or cell, or the "Click here to enter text" of a control that nobody filled in."""
    if tag == "tr":
        return child(element, "trPr", "del") is not None
    if tag == "tc":
        return child(element, "tcPr", "cellDel") is not None
    return tag == "sdtContent" and is_on(element.getparent(), "sdtPr", "showingPlcHdr")
