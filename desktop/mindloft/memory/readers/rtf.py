"""RTF, with its tables, notes, margins and text boxes, and every tracked change accepted."""

import codecs
from collections import Counter
from dataclasses import dataclass, replace

from mindloft.memory.readers.jobs import MOST_ROWS, Parsed, UnreadableError, check_count
from mindloft.memory.readers.left_out import counted
from mindloft.memory.readers.pages import MOST_COLUMNS, Pages, one_line
from mindloft.memory.readers.rtf_tokens import Control, tokens

_CHARACTERS = {
    "tab": " ",
    "line": "\n",
    "nestcell": " ",
    "nestrow": " ",
    "~": " ",
    "_": "-",
    "bullet": "•",
    "emdash": "—",
    "endash": "–",
    "emspace": " ",
    "enspace": " ",
    "qmspace": " ",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
}
_PARAGRAPH_ENDS = ("par", "sect", "\n", "\r")
_ASIDES = {
    "footnote": "Footnote: ",
    "annotation": "Comment: ",
    "shptxt": "",
    "dptxbxtext": "",
    **{f"{margin}{side}": margin for margin in ("header", "footer") for side in ("", "l", "r", "f")},
}
_NOT_TEXT = {
    *("colortbl", "stylesheet", "info", "listtable", "listoverridetable", "revtbl", "fldinst", "xe", "tc"),
    *("sp", "shprslt", "nonshppict", "nonesttables", "objdata", "pn", "template", "NeXTGraphic", "pict"),
}
_HOLDERS = {"shpinst", "shppict", "do", "ud"}
"""Marked as safe to skip, like every later addition to the format, but with something to read inside."""
_UNREAD = {"pict": "picture", "NeXTGraphic": "picture", "object": "embedded file"}
_CODE_PAGES = {
    77: "mac-roman",
    128: "cp932",
    129: "cp949",
    134: "cp936",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
}
"""By a font's character set."""
_CHARACTER_SETS = {"mac": "mac-roman", "pc": "cp437", "pca": "cp850"}


@dataclass
class _Group:
    """What is in force between a pair of braces."""

    pieces: list[str]
    aside: str | None = None
    """Within a note, a margin or a text box: its value in ``_ASIDES``."""
    skipped: bool = False
    in_fonts: bool = False
    deleted: bool = False
    font: int | None = None
    stand_ins: int = 1
    """How many bytes follow each Unicode character, for programs that cannot show it."""


def read_rtf(data: bytes, name: str) -> Parsed:
    """Pages end only where the author forced them to. A note follows its paragraph or table."""
    reader = _Reader(name)
    for token in tokens(data):
        if isinstance(token, bytes):
            reader.take_text(token)
        else:
            reader.take_control(token)
    return reader.finish()


class _Flow:
    """The body's paragraphs and tables, as they are completed."""

    def __init__(self, name: str) -> None:
        self.pages = Pages(name)
        self.pieces: list[str] = []
        self.notes: list[str] = []
        self.in_table = False
        self._grid: list[list[str]] = []
        self._cells: list[str] = []

    def end_paragraph(self) -> None:
        if self.in_table:
            self.pieces.append(" ")
        else:
            self.flush()

    def end_cell(self) -> None:
        self._cells.append(one_line(self._take()))
        check_count(len(self._cells), MOST_COLUMNS, "columns in a table")

    def end_row(self) -> None:
        self._grid.append(self._cells)
        self._cells = []
        check_count(len(self._grid), MOST_ROWS, "rows in a table")

    def flush(self) -> None:
        if self._cells:
            self.end_row()
        if self._grid:
            self.pages.add_table(self._grid)
            self._grid = []
        if text := self._take().strip():
            self.pages.write(f"{text}\n")
        self.pages.write("".join(self.notes))
        self.notes.clear()

    def _take(self) -> str:
        text = _joined(self.pieces)
        self.pieces.clear()
        return text


class _Reader:
    def __init__(self, name: str) -> None:
        self._flow = _Flow(name)
        self._groups = [_Group(self._flow.pieces)]
        self._margins: dict[str, list[str]] = {"header": [], "footer": []}
        self._unread: Counter[str] = Counter()
        self._code_page = "cp1252"
        self._fonts: dict[int | None, str] = {}
        self._default_font: int | None = None
        self._bytes = bytearray()
        """Gathered until the next control, since one character may be partly escaped and partly not."""
        self._to_skip = 0
        self._optional = False

    def take_text(self, text: bytes) -> None:
        group = self._groups[-1]
        if not group.skipped and not group.in_fonts:
            self._bytes += text[self._to_skip :]
        self._to_skip = max(self._to_skip - len(text), 0)

    def take_control(self, control: Control) -> None:
        group = self._groups[-1]
        if self._bytes:
            font = self._default_font if group.font is None else group.font
            self._write(self._bytes.decode(self._fonts.get(font, self._code_page), "replace"))
            self._bytes.clear()
        optional, self._optional, self._to_skip = self._optional, control.word == "*", 0
        if control.word == "{":
            self._groups.append(replace(group))
        elif control.word == "}":
            self._close(self._groups.pop())
        elif group.skipped:
            return
        elif control.word in _ASIDES:
            group.pieces, group.aside = [], _ASIDES[control.word]
        elif control.word in _NOT_TEXT or (optional and control.word not in _HOLDERS):
            group.skipped = True
        else:
            self._set_encoding(control, group)
            self._add_text(control, group)
        if control.word in _UNREAD:
            self._unread[_UNREAD[control.word]] += 1

    def finish(self) -> Parsed:
        self._flow.flush()
        return self._flow.pages.finish(
            self._margins["header"], self._margins["footer"], counted(self._unread)
        )

    def _write(self, text: str) -> None:
        if not self._groups[-1].deleted:
            self._groups[-1].pieces.append(text)

    def _close(self, group: _Group) -> None:
        if group.pieces is self._groups[-1].pieces or not (text := one_line(_joined(group.pieces))):
            return
        if group.aside in self._margins:
            self._margins[group.aside].append(text)
        else:
            self._flow.notes.append(f"{group.aside}{text}\n")

    def _set_encoding(self, control: Control, group: _Group) -> None:
        match control.word:
            case "fonttbl":
                group.in_fonts = True
            case "f":
                group.font = control.number
            case "deff":
                self._default_font = control.number
            case "fcharset" if control.number in _CODE_PAGES:
                self._fonts[group.font] = _CODE_PAGES[control.number]
            case "ansicpg" if control.number:
                self._code_page = _code_page(control.number)
            case word if word in _CHARACTER_SETS:
                self._code_page = _CHARACTER_SETS[word]
            case "uc":
                group.stand_ins = max(control.number, 0)

    def _add_text(self, control: Control, group: _Group) -> None:
        match control.word:
            case "u" if not group.in_fonts:
                self._write(chr(control.number % 0x10000))
                self._to_skip = group.stand_ins
            case "deleted":
                group.deleted = bool(control.number)
            case "ftnalt" if group.aside is not None:
                group.aside = "Endnote: "
            case "plain":
                group.deleted, group.font = False, None
            case word if word in _CHARACTERS:
                self._write(_CHARACTERS[word])
            case word if group.aside is None:
                self._lay_out(word)
            case word if word in (*_PARAGRAPH_ENDS, "cell"):
                self._write(" ")

    def _lay_out(self, word: str) -> None:
        if word in _PARAGRAPH_ENDS:
            self._flow.end_paragraph()
        elif word in ("pard", "intbl"):
            self._flow.in_table = word == "intbl"
        elif word == "cell":
            self._flow.end_cell()
        elif word == "row":
            self._flow.end_row()
            self._flow.in_table = False
        elif word == "page" or (word == "pagebb" and not self._flow.in_table):
            self._flow.flush()
            self._flow.pages.turn_unless_blank()


def _code_page(number: int) -> str:
    try:
        return codecs.lookup("mac-roman" if number == 10000 else f"cp{number}").name
    except LookupError:
        raise UnreadableError(f"it is in code page {number}, which is unknown; save it as DOCX") from None


def _joined(pieces: list[str]) -> str:
    """A character beyond the first 65,536 comes as two halves."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
