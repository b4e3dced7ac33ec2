"""What a model may write at each step. Only files and columns that exist can be named."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mindloft.core.calls import Invocation, as_json
from mindloft.desk.kinds import KINDS
from mindloft.desk.selection import PERIOD
from mindloft.foundation import notation
from mindloft.memory.words import stem
from mindloft.workspace.plans.mentions import Mentions

_TEXT = r'"([^"\\\n]|\\["n\\])*"'
_WORDS = r'"([^"\\\n]|\\["n\\])+"'
_NAME = r'[^"\\\n/*<>:]{1,80}'
_MOST_LINES = 6
KIND_WORDS = (*map(str.lower, KINDS), "docx", "xlsx")
_WHY = r"[^\n:(]{3,50}: "
_JOB = "sort|topic|move|copy|rename|replace|merge"
WHICH_FILE = rf"{_WHY}(same file|new file)"
JOBS = rf"{_WHY}(find duplicates|delete|({_JOB}|remove duplicates)(, ({_JOB}))?)"
"""Up to two. Deleting is never added to another, nor is anything added to it."""


@dataclass(frozen=True)
class Menu:
    functions: dict[str, dict[str, str]]
    """For each, a pattern for each argument. One whose name ends in ? may be left out."""
    most_lines: int = 1
    says_why: bool = False
    """Whether a few words come first, after which a small model chooses better."""

    @property
    def pattern(self) -> str:
        calls = "|".join(rf"{name}\({_arguments(own)}\)" for name, own in self.functions.items())
        if self.says_why:
            return rf"{_WHY}({calls})"
        return rf"({calls})(\n({calls})){{0,{self.most_lines - 1}}}" if self.most_lines > 1 else f"({calls})"

    def read(self, text: str) -> list[Invocation]:
        """Raises NotationError."""
        schemas = {
            name: {
                "properties": {key.rstrip("?"): {} for key in own},
                "required": [key.rstrip("?") for key in own],
            }
            for name, own in self.functions.items()
        }
        text = re.sub(f"^{_WHY}", "", text) if self.says_why else text
        return notation.parse(text, schemas)[: self.most_lines]


def _arguments(patterns: dict[str, str]) -> str:
    needed = ", ".join(f"({pattern})" for name, pattern in patterns.items() if not name.endswith("?"))
    return needed + "".join(f"(, ({pattern}))?" for name, pattern in patterns.items() if name.endswith("?"))


def _inside(texts: Iterable[str]) -> str:
    return "(" + "|".join(notation.literally(as_json(text)[1:-1]) for text in texts) + ")"


def _one_of(*texts: str) -> str:
    return f'"{_inside(texts)}"'


def _list_of(item: str, most: int, *, may_be_empty: bool = False) -> str:
    return rf"\[(({item})(, ({item})){{0,{most - 1}}}){'?' if may_be_empty else ''}\]"


def kinds(files: Sequence[str], editable: Sequence[str], tables: Sequence[str]) -> Menu:
    functions = {"other": {}, "create_file": {"path": rf'"{_NAME}\.(xlsx|docx|pdf)"', "content": _TEXT}}
    if files:
        functions |= {"organise": {}, "read_every_file": {}, "question": {"path": _one_of(*files)}}
        functions["convert_file"] = {"path": _one_of(*files), "to": rf'"{_NAME}\.(xlsx|docx|pdf|csv|txt)"'}
    if editable:
        functions["edit"] = {"path": _one_of(*editable)}
    if tables:
        functions["report"] = {"path": _one_of(*tables)}
    return Menu(functions, says_why=True)


def organising(job: str, held_to: str = "") -> Menu:
    """With a request that it is ``held_to``, files are given only in its words, or by their kind.

    Nothing deletes every file with no narrowing, or those that a model picks.
    """
    named = r'[^"\\\n,:*]{1,60}'
    if spelled := re.findall(r"[\w.-]*\w", held_to):
        word = _inside(sorted({*spelled, *map(str.lower, spelled), *map(stem, spelled)}))
        named = f"({word}( {word}){{0,2}}|{_inside(KIND_WORDS)})"
    by_words = "not" if job == "delete" else "not|about"
    narrowing = rf'(, "(({by_words}):{named}|(before|since|during):({PERIOD}))")'
    every = rf'"\*"{narrowing}' if job == "delete" else r'"\*"'
    files = rf'\[({every}|"{named}"(, "{named}"){{0,5}}){narrowing}{{0,3}}\]'
    folder = r'"[^"\\\n*<>:]{1,80}"'
    order = _one_of("as listed", "by name", "oldest first", "newest first")
    tool, arguments, most_lines = {
        "sort": ("sort_files", {"by": _one_of("type", "extension", "year", "month", "day")}, 1),
        "topic": ("sort_by_topic", {"topics": _list_of(f'"{_NAME}"', 12)}, 1),
        "move": ("move_file", {"to": folder}, _MOST_LINES),
        "copy": ("copy_file", {"to": folder}, _MOST_LINES),
        "rename": ("rename_files", {"pattern": _WORDS}, _MOST_LINES),
        "replace": ("replace_in_names", {"old": _WORDS, "new": _TEXT}, 2),
        "duplicates": ("remove_duplicates", {"path": rf"\[{_one_of('*', *KIND_WORDS)}\]", "to?": folder}, 1),
        "merge": ("merge_files", {"to": f'"{_NAME}"', "order": order}, 1),
        "delete": ("delete_files", {}, 1),
    }[job]
    return Menu({tool: {"path": files, **arguments}}, most_lines)


def _condition(columns: Sequence[str]) -> str:
    test = r'(=|!=|>|>=|<|<=|contains) [^"\\\n]{1,80}|is (highest|lowest|empty)'
    return rf'"({_inside(columns)} ({test})|first|last|row [1-9][0-9]{{0,5}})"'


def workbook(columns: Sequence[str], held_to: Mentions | None = None) -> Menu:
    """With ``held_to``, a figure that is entered is one of the request's, and a new name is what it quotes.

    Columns that are set, sorted or added up are left free, since an earlier line may have added them.
    """
    name, value = _WORDS, _TEXT
    if held_to:
        quotes = [quote for quote in held_to.quotes if quote not in columns]
        name = _one_of(*quotes) if quotes else _WORDS
        figures = "".join(f"|{notation.literally(number)}" for number in held_to.numbers)
        value = rf'"([^"\\\n0-9][^"\\\n]*|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}{figures})?"'
    column, condition = _one_of(*columns), _condition(columns)
    rows, any_rows = _list_of(condition, 5), _list_of(condition, 5, may_be_empty=True)
    figure = _one_of("sum", "average", "median", "maximum", "minimum", "count")
    rounding = _one_of("rounded down", "rounded up", "0 decimals", "1 decimal", "2 decimals")
    return Menu(
        {
            "set_cells": {"rows": any_rows, "column": _WORDS, "value": value},
            "set_cell": {"cell": '"[A-Z]{1,2}[1-9][0-9]{0,4}"', "value": value},
            "add_row": {"cells": _list_of(value, len(columns)), "above?": condition},
            "delete_rows": {"rows": rows},
            "keep_rows": {"rows": rows},
            "copy_rows": {"rows": rows},
            "swap_rows": {"row": condition, "other": condition},
            "sort_sheet": {"column": _WORDS, "order": _one_of("ascending", "descending")},
            "insert_column": {"name": name, "value": value, "before?": column},
            "delete_column": {"column": column},
            "rename_column": {"column": column, "name": _WORDS},
            "swap_columns": {"column": column, "other": column},
            "add_total": {
                "label": name,
                "figure": figure,
                "columns": _list_of(_WORDS, 40),
                "rounding?": rounding,
            },
            "add_sheet": {"name": _WORDS, "rows?": any_rows},
            "replace_in_file": {"old": _WORDS, "new": _TEXT},
            "save_as": {"to": r'"[^"\\\n*<>:]{1,80}\.xlsx"'},
        },
        _MOST_LINES,
    )


def document(blanks: Sequence[str]) -> Menu:
    number, name = "[1-9][0-9]{0,3}", r'"[^"\\\n*<>:]{1,80}\.docx"'
    functions = {
        "add_paragraph": {"text": _WORDS, "after": f'"(start|end|{number})"'},
        "add_heading": {"text": _WORDS, "after": f'"(start|end|{number})"'},
        "delete_paragraph": {"which": f'"(first|last|{number})"'},
        "replace_in_file": {"old": _WORDS, "new": _TEXT},
        "save_as": {"to": name},
    }
    if blanks:
        values = ", ".join(f"{_one_of(blank)}: {_TEXT}" for blank in blanks)
        functions["fill_template"] = {"to": name, "values": rf"\{{{values}\}}"}
    return Menu(functions, _MOST_LINES)


def report(columns: Sequence[str]) -> Menu:
    arguments = {
        "to": rf'"{_NAME}\.(docx|pdf|xlsx)"',
        "per": _one_of(*columns, "month", "year"),
        "figure": _one_of("total", "average", "maximum", "minimum", "count"),
        "column": _one_of(*columns),
        "rows": _list_of(_condition(columns), 4, may_be_empty=True),
    }
    return Menu({"write_report": arguments})
