"""Moving rows or columns, with all that refers to them or is attached to them, in any part of the book."""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from lxml import etree

from mindloft.core.errors import ToolError
from mindloft.desk.package import Element, child
from mindloft.desk.sheets.book import Worksheet
from mindloft.desk.sheets.references import (
    BROKEN,
    Axis,
    Exchange,
    Insertion,
    Shift,
    extent,
    shifted_area,
    shifted_areas,
    shifted_formula,
)

_FORMULAS = ("{*}f", "{*}definedName", "{*}calculatedColumnFormula", "{*}totalsRowFormula")
_RULES = ("{*}formula", "{*}formula1", "{*}formula2")
"""Of conditional formats and validations. They are written for a range's first cell, and outlive it."""
_RANGED = (
    "mergeCell",
    "conditionalFormatting",
    "dataValidation",
    "protectedRange",
    "ignoredError",
    "autoFilter",
)
_LISTS = (
    "mergeCells",
    "dataValidations",
    "protectedRanges",
    "ignoredErrors",
    "hyperlinks",
    "sparklines",
    "sparklineGroups",
    "conditionalFormattings",
)


def shift(sheet: Worksheet, by: Shift) -> None:
    _refuse_cutting_arrays(sheet, by)
    _shift_tables(sheet, by)
    _shift_formulas(sheet, by)
    for element in list(sheet.root.iter(*(f"{{*}}{tag}" for tag in (*_RANGED, "f", "sqref")))):
        _shift_range(element, by)
    for order in sheet.root.findall(".//{*}sortState"):
        order.getparent().remove(order)
    _shift_attached(sheet, by)
    _shift_drawings(sheet, by)
    if by.axis == "row":
        sheet.rows, sheet.cells = _renumbered(sheet.rows, by), _renumbered(sheet.cells, by)
    else:
        sheet.cells = {number: _renumbered(cells, by) for number, cells in sheet.cells.items()}
        _shift_widths(sheet, by)


def reorder(sheet: Worksheet, places: Mapping[int, int], columns: range) -> None:
    """Rows take one another's places, as in Excel's own sorting: what refers to a place goes on doing so."""
    by = Exchange("row", places)
    for block in sheet.root.iter("{*}mergeCell", "{*}f"):
        first, last = extent(block.get("ref", ""), "row") or (0, 0)
        if last > first and any(first <= number <= last for number in places):
            raise ToolError(f"The cells {block.get('ref')} are joined, so their rows cannot be reordered.")
    moved = [
        (new, column, sheet.copy_of(old, column, (new, column)))
        for old, new in places.items()
        for column in columns
        if sheet.at(old, column) is not None
    ]
    for old in places:
        sheet.cells[old] = {
            column: cell for column, cell in sheet.cells[old].items() if column not in columns
        }
    for row, column, cell in moved:
        sheet.place(row, column, cell)
    _shift_attached(sheet, by)


def _renumbered(things: Mapping[int, Element], by: Shift) -> dict[int, Element]:
    spans = ((by.span(number, number), thing) for number, thing in things.items())
    return {first: thing for (first, last), thing in spans if first == last}


def _refuse_cutting_arrays(sheet: Worksheet, by: Shift) -> None:
    for formula in sheet.root.iterfind(".//{*}f[@ref]"):
        first, last = extent(formula.get("ref"), by.axis) or (0, 0)
        start, end = by.span(first, last)
        if end >= start and end - start != last - first:
            raise ToolError(f"That would cut through the array formula in {formula.get('ref')}.")


def _holders(sheet: Worksheet) -> Iterator[tuple[str, Element]]:
    """Each part that may refer to the sheet, with the sheet to which its bare addresses belong."""
    book, package = sheet.book, sheet.book.package
    yield "", book.root
    for title, part in book.parts.items():
        if title == sheet.title:
            yield title, sheet.root
        elif b"!" in package.parts[part]:
            other = Worksheet(book, title)
            yield title, other.root
        yield from ((title, package.tree(table)) for table in package.linked(part, "table"))
    yield from (
        ("", package.tree(part)) for part in package.parts if re.search(r"/charts/chart[^/]*\.xml$", part)
    )


def _shift_formulas(sheet: Worksheet, by: Shift) -> None:
    # In the last row, a range over all the rows is a running total, and does not take in the next.
    last_row = sheet.rows.get(by.body[1]) if isinstance(by, Insertion) and by.body else None
    running = set() if last_row is None else set(last_row.iter("{*}f"))
    for home, root in _holders(sheet):
        for formula in root.iter(*_FORMULAS, *_RULES):
            own = replace(by, body=None) if isinstance(by, Insertion) and formula in running else by
            settles = etree.QName(formula).localname.startswith("formula")
            formula.text = formula.text and shifted_formula(
                formula.text, home, sheet.title, own, settles=settles
            )
        for link in root.iterfind(".//{*}hyperlink[@location]"):
            link.set("location", shifted_formula(link.get("location"), home, sheet.title, by, settles=True))
    package = sheet.book.package
    for part in package.linked(sheet.book.part, "pivotCacheDefinition"):
        for source in package.tree(part).iterfind(".//{*}worksheetSource[@ref]"):
            if source.get("sheet") == sheet.title:
                source.set("ref", shifted_area(source.get("ref"), by, settles=True))


def _shift_range(element: Element, by: Shift) -> None:
    """What is left with no cells goes."""
    if etree.QName(element).localname == "sqref":
        element.text = shifted_areas(element.text or "", by)
        if not element.text:
            _remove(element.getparent())
    elif key := next((key for key in ("ref", "sqref") if element.get(key)), ""):
        is_exact = isinstance(by, Insertion) and etree.QName(element).localname in ("mergeCell", "f")
        old = element.get(key)
        element.set(
            key,
            shifted_areas(old, Insertion(by.axis, by.at) if isinstance(by, Insertion) and is_exact else by),
        )
        if not element.get(key):
            _remove(element)
        elif by.axis == "column" and etree.QName(element).localname == "autoFilter":
            _shift_filters(element, old, by)


def _shift_filters(element: Element, old: str, by: Shift) -> None:
    """Each filter counts its column from the range's first."""
    old_start, start = ((extent(area, "column") or (1, 1))[0] for area in (old, element.get("ref")))
    filters = {old_start + int(own.get("colId")): own for own in element.iterfind("{*}filterColumn")}
    kept = _renumbered(filters, by)
    for column, own in kept.items():
        own.set("colId", str(column - start))
    element[:] = [kept[column] for column in sorted(kept)]


def _remove(element: Element) -> None:
    parent = element.getparent()
    parent.remove(element)
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if etree.QName(parent).localname in _LISTS and not len(parent):
        _remove(parent.getparent() if etree.QName(parent).localname == "sparklines" else parent)


def _shift_attached(sheet: Worksheet, by: Shift) -> None:
    """Links and comments. A comment's box is placed by a part that need not be well-formed XML."""
    package = sheet.book.package
    roots = [sheet.root, *map(package.tree, package.linked(sheet.part, "comments", "threadedComment"))]
    for root in roots:
        for element in list(root.iter("{*}hyperlink", "{*}comment", "{*}threadedComment")):
            _shift_range(element, by)

    def follow(place: re.Match[bytes]) -> bytes:
        return place[1] + str(by.span(int(place[2]) + 1, int(place[2]) + 1)[0] - 1).encode()

    for part in package.linked(sheet.part, "vmlDrawing"):
        package.parts[part] = re.sub(
            rb"(<\w+:%b>)(\d+)" % by.axis.title().encode(), follow, package.parts[part]
        )


def _shift_drawings(sheet: Worksheet, by: Shift) -> None:
    if isinstance(by, Exchange):
        return
    package = sheet.book.package
    for part in package.linked(sheet.part, "drawing"):
        for place in package.tree(part).iter("{*}row" if by.axis == "row" else "{*}col"):
            place.text = str(by.span(int(place.text) + 1, int(place.text) + 1)[0] - 1)


def _shift_widths(sheet: Worksheet, by: Shift) -> None:
    """A run of columns that share a width is cut where one of them leaves it."""
    cuts = (
        {edge for number in by.places for edge in (number, number + 1)} if isinstance(by, Exchange) else set()
    )
    for widths in sheet.root.findall("{*}cols"):
        kept = {}
        for width in widths:
            start, stop = int(width.get("min")), int(width.get("max")) + 1
            for low, high in pairwise(sorted({start, stop, *(cut for cut in cuts if start < cut < stop)})):
                first, last = by.span(low, high - 1)
                if first <= last:
                    kept[first] = copy.copy(width)
                    kept[first].attrib.update({"min": str(first), "max": str(last)})
        widths[:] = [kept[first] for first in sorted(kept)]
        if not kept:
            sheet.root.remove(widths)


def tables_of(sheet: Worksheet) -> list[Element]:
    return list(map(sheet.book.package.tree, sheet.book.package.linked(sheet.part, "table")))


def _extent(table: Element, axis: Axis) -> tuple[int, int]:
    return extent(table.get("ref"), axis) or (0, 0)


def _shift_tables(sheet: Worksheet, by: Shift) -> None:
    """Excel's own tables list their columns, and must keep their header and a row."""
    for table in tables_of(sheet):
        first, last = _extent(table, by.axis)
        start, end = by.span(first, last)
        if end - start < (1 if by.axis == "row" else 0):
            raise ToolError(f"That would leave nothing of the table {table.get('displayName')}.")
        if by.axis == "column":
            _shift_table_columns(sheet, table, by)
        for order in table.findall(".//{*}sortState"):
            order.getparent().remove(order)
        for element in (table, *table.iterfind("{*}autoFilter")):
            _shift_range(element, by)


def _shift_table_columns(sheet: Worksheet, table: Element, by: Shift) -> None:
    columns, (first, last) = table.find("{*}tableColumns"), _extent(table, "column")
    start, end = by.span(first, last)
    kept = _renumbered(dict(enumerate(columns, first)), by)
    if not all(start <= number <= end for number in kept):
        raise ToolError(f"Only one of those columns is in the table {table.get('displayName')}.")
    for gone in set(columns) - set(kept.values()):
        _rename_in_formulas(sheet, table, gone.get("name"), BROKEN)
    number = max(int(column.get("id")) for column in columns) + 1
    columns[:] = [
        kept[place]
        if place in kept
        else child(columns, "tableColumn", id=str(number), name=f"Column{number}")
        for place in range(start, end + 1)
    ]
    columns.set("count", str(len(columns)))


def name_column(sheet: Worksheet, row: int, column: int, name: str) -> None:
    """Write a header. A table that ends just before the column takes it in."""
    sheet.put(row, column, name, sheet.at(row, column - 1))
    for table in tables_of(sheet):
        columns, (first, last) = table.find("{*}tableColumns"), _extent(table, "column")
        if _extent(table, "row")[0] != row or not first <= column <= last + 1:
            continue
        if column > last:
            columns.append(added := copy.copy(columns[-1]))
            added.clear()
            added.set("id", str(max(int(own.get("id", 0)) for own in columns) + 1))
            columns.set("count", str(len(columns)))
            for element in (table, *table.iterfind("{*}autoFilter")):
                element.set("ref", shifted_area(element.get("ref"), _Widening()))
        elif old := columns[column - first].get("name"):
            _rename_in_formulas(sheet, table, old, name)
        columns[column - first].set("name", name)


class _Widening:
    axis: Axis = "column"

    def span(self, first: int, last: int) -> tuple[int, int]:
        return first, last + 1


def _rename_in_formulas(sheet: Worksheet, table: Element, old: str, new: str) -> None:
    def escaped(name: str) -> str:
        return "[" + re.sub(r"[\[\]#']", r"'\g<0>", name) + "]"

    def follow(reference: re.Match[str]) -> str:
        if escaped(old) not in reference[0]:
            return reference[0]
        return BROKEN if new == BROKEN else reference[0].replace(escaped(old), escaped(new))

    of_the_table = re.compile(
        rf"\b{re.escape(table.get('displayName'))}\[(?:'.|[^\[\]]|\[(?:'.|[^\]])*\])*\]"
    )
    package = sheet.book.package
    for root in (sheet.book.root, table, *map(package.tree, sheet.book.parts.values())):
        for formula in root.iter(*_FORMULAS, *_RULES):
            formula.text = formula.text and of_the_table.sub(follow, formula.text)
