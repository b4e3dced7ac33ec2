"""A workbook's sheets, cells and number formats."""

import copy
import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import count

from lxml import etree

from mindloft.core.errors import ToolError
from mindloft.desk.package import TYPES, Element, Package, child, links_of
from mindloft.desk.sheets.references import BROKEN, letters_of, place_of
from mindloft.desk.values import Percentage, Value, fit_for_xml

_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_PERCENT, _DATE = "10", "14"
"""Excel's own numbers for those formats."""
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
_SHEET_NAME = re.compile(r"(?!')[^\\/?*\[\]:\x00-\x1f]{1,31}(?<!')")


@dataclass(frozen=True)
class Formula:
    text: str
    """Without its equals sign."""


def address(row: int, column: int) -> str:
    return f"{letters_of(column)}{row}"


class Book:
    def __init__(self, name: str, data: bytes) -> None:
        self.package = package = Package(name, data)
        self.part = next(iter(package.linked("", "officeDocument")), "")
        self.root = package.tree(self.part)
        parts = {link.get("Id"): part for link, kind, part in package.links(self.part) if kind == "worksheet"}
        listed = [(sheet, parts.get(_link_id(sheet))) for sheet in self.root.iterfind("{*}sheets/{*}sheet")]
        self.parts: dict[str, str] = {sheet.get("name"): part for sheet, part in listed if part}
        """By the sheets' titles."""
        self.in_view: list[str] = [
            sheet.get("name") for sheet, part in listed if part and sheet.get("state", "visible") == "visible"
        ]
        if not self.in_view:
            raise package.damaged()

    def sheet(self, title: str) -> "Worksheet":
        """With no title, the first."""
        for own in self.parts if title else self.in_view:
            if not title or own.casefold() == title.strip().casefold():
                return Worksheet(self, own)
        raise ToolError(f"There is no sheet “{title}”. The sheets are: {', '.join(self.in_view)}.")

    def formula_cells(self) -> list[Element]:
        parts = [
            part for part in self.parts.values() if re.search(rb"<(\w+:)?f[ >/]", self.package.parts[part])
        ]
        return [
            formula.getparent()
            for part in parts
            for formula in self.package.tree(part).iterfind(".//{*}c/{*}f")
        ]

    def add_sheet(self, title: str) -> "Worksheet":
        package, sheets = self.package, self.root.find("{*}sheets")
        if not _SHEET_NAME.fullmatch(title):
            raise ToolError("A sheet's name has 1 to 31 characters, and none of \\ / ? * [ ] :")
        if title.casefold() in (sheet.get("name").casefold() for sheet in sheets):
            raise ToolError(f"There is a sheet “{title}” already.")
        link = copy.copy(next(link for link, kind, _ in package.links(self.part) if kind == "worksheet"))
        number = max(int(sheet.get("sheetId")) for sheet in sheets) + 1
        part = next(
            name for n in count(number) if (name := f"xl/worksheets/sheet{n}.xml") not in package.parts
        )
        link.attrib.update({"Id": f"sheet{number}", "Target": f"/{part}"})
        package.tree(links_of(self.part)).append(link)
        child(package.tree(TYPES), "Override", PartName=f"/{part}", ContentType=_SHEET_TYPE)
        key = next(key for key in sheets[0].attrib if key.endswith("}id"))
        child(sheets, "sheet", name=title, sheetId=str(number)).set(key, link.get("Id"))
        namespace = etree.QName(self.root).namespace
        package.parts[part] = f'<worksheet xmlns="{namespace}"><sheetData/></worksheet>'.encode()
        self.parts[title] = part
        return Worksheet(self, title)

    def serial(self, day: date) -> float:
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

        settings = self.root.find("{*}workbookPr")
        is_from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        return float(to_excel(day, MAC_EPOCH if is_from_1904 else WINDOWS_EPOCH))

    def style_for(self, style: str, value: Value) -> str:
        """That style; or, if it would not show a date or a percentage as one, one like it that does."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

        parts = self.package.linked(self.part, "styles")
        if not parts or not isinstance(value, date | Percentage):
            return style
        root = self.package.tree(parts[0])
        styles = root.find("{*}cellXfs")
        number = styles[int(style)].get("numFmtId", "0")
        own = {entry.get("numFmtId"): entry.get("formatCode") for entry in root.iterfind("{*}numFmts/*")}
        code = own.get(number) or BUILTIN_FORMATS.get(int(number), "")
        if is_date_format(code) if isinstance(value, date) else "%" in code:
            return style
        wanted = copy.deepcopy(styles[int(style)])
        wanted.attrib.update(
            {"numFmtId": _DATE if isinstance(value, date) else _PERCENT, "applyNumberFormat": "1"}
        )
        known = [etree.tostring(other) for other in styles]
        styles.append(wanted)
        if (markup := etree.tostring(wanted)) in known:
            styles.remove(wanted)
            return str(known.index(markup))
        styles.set("count", str(len(styles)))
        return str(len(styles) - 1)

    def save(self) -> bytes:
        """Excel is told to work every formula out again, and to make its order of calculation anew."""
        self.package.remove(self.part, "calcChain")
        if (settings := self.root.find("{*}calcPr")) is None:
            earlier = [part for part in self.root if etree.QName(part).localname in _BEFORE_CALCULATION]
            earlier[-1].addnext(settings := child(self.root, "calcPr"))
        settings.set("fullCalcOnLoad", "1")
        return self.package.save()


def _link_id(sheet: Element) -> str:
    return next((str(value) for key, value in sheet.items() if key.endswith("}id")), "")


class Worksheet:
    """Rows and columns count from 1."""

    def __init__(self, book: Book, title: str) -> None:
        self.book, self.title, self.part = book, title, book.parts[title]
        self.root = book.package.tree(self.part)
        self._data = self.root.find("{*}sheetData")
        if self._data is None:
            raise book.package.damaged()
        self.rows: dict[int, Element] = {}
        self.cells: dict[int, dict[int, Element]] = {}
        number = 0
        for row in self._data.iterfind("{*}row"):  # An address may be left out, and then follows the last.
            number, column = int(row.get("r", number + 1)), 0
            self.rows[number], self.cells[number] = row, {}
            for cell in row.iterfind("{*}c"):
                column = place_of(cell.get("r"))[1] if cell.get("r") else column + 1
                self.cells[number][column] = cell
        self._unshare_formulas()

    def _unshare_formulas(self) -> None:
        """A shared formula is written once for a block, which would not survive its cells parting."""
        originals: dict[str, tuple[str, str]] = {}
        for number, cells in self.cells.items():
            for column, cell in cells.items():
                formula = cell.find("{*}f")
                if formula is not None and formula.get("t") == "shared":
                    here = address(number, column)
                    text, origin = originals.setdefault(formula.get("si"), (formula.text or "", here))
                    formula.text = _translated(text, origin, here)
                    formula.attrib.clear()

    def at(self, row: int, column: int) -> Element | None:
        return self.cells.get(row, {}).get(column)

    def formula(self, row: int, column: int) -> str:
        cell = self.at(row, column)
        return "" if cell is None else str(cell.findtext("{*}f") or "")

    def number(self, row: int, column: int) -> Decimal | None:
        """As it is stored, whatever its format shows."""
        cell = self.at(row, column)
        return (
            Decimal(cell.findtext("{*}v"))
            if cell is not None and cell.get("t", "n") == "n" and cell.findtext("{*}v")
            else None
        )

    def cell(self, row: int, column: int, like: Element | None = None) -> Element:
        """A new one takes the style of ``like``."""
        if row not in self.rows:
            self.rows[row], self.cells[row] = child(self._data, "row"), {}
        if column not in self.cells[row]:
            self.cells[row][column] = child(self.rows[row], "c")
            if like is not None and like.get("s"):
                self.cells[row][column].set("s", like.get("s"))
        return self.cells[row][column]

    def put(self, row: int, column: int, value: Value | Formula, like: Element | None = None) -> None:
        """A text is stored as one, whatever it starts with."""
        cell = self.cell(row, column, like)
        style = cell.get("s", "0")
        cell.clear()
        cell.set("r", address(row, column))
        if not isinstance(value, Formula):
            style = self.book.style_for(style, value)
        if style != "0":
            cell.set("s", style)
        if isinstance(value, Formula):
            child(cell, "f").text = value.text
        elif isinstance(value, date):
            child(cell, "v").text = f"{self.book.serial(value):.0f}"
        elif isinstance(value, Decimal):
            child(cell, "v").text = f"{value:f}"
        elif value:
            cell.set("t", "inlineStr")
            text = child(child(cell, "is"), "t")
            text.text = fit_for_xml(value)
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")

    def copy_of(self, row: int, column: int, to: tuple[int, int]) -> Element:
        """Its formula is adjusted, as when a cell is pasted."""
        cell = copy.deepcopy(self.cells[row][column])
        for formula in cell.iterfind("{*}f"):
            formula.text = _translated(formula.text or "", address(row, column), address(*to))
            if formula.get("ref"):
                formula.set("ref", _translated(formula.get("ref"), address(row, column), address(*to)))
        return cell

    def place(self, row: int, column: int, cell: Element) -> None:
        self.cell(row, column)
        self.cells[row][column] = cell

    def settle(self) -> None:
        """Write the rows and cells into the markup, in order and under their addresses."""
        self._data[:] = [self.rows[number] for number in sorted(self.rows)]
        for number, row in self.rows.items():
            row.set("r", str(number))
            row.attrib.pop("spans", None)
            row[:] = [self.cells[number][column] for column in sorted(self.cells[number])]
            for column, cell in self.cells[number].items():
                cell.set("r", address(number, column))
        width = max((column for cells in self.cells.values() for column in cells), default=1)
        for dimension in self.root.iterfind("{*}dimension"):
            dimension.set("ref", f"A1:{address(max(self.rows, default=1), width)}")


def _translated(formula: str, origin: str, to: str) -> str:
    from openpyxl.formula.translate import Translator, TranslatorError

    try:
        return str(Translator(f"={formula}", origin).translate_formula(to))[1:]
    except TranslatorError:
        return BROKEN
