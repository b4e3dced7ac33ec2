"""What a model may write at each step. Only files and columns that exist can be named."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mindloft.core.calls import Invocation, as_json
from mindloft.foundation import notation
from mindloft.workspace.plans.mentions import Mentions

TEXT = r'"([^"\\\n]|\\["n\\])*"'
WORDS = r'"([^"\\\n]|\\["n\\])+"'
_CONTENT = r'"((\\n){0,2}([^"\\\n]|\\["\\]))*(\\n)?"'
"""A model with nothing to say would write empty lines without end."""
NAME = r'[^"\\\n/*<>:]{1,80}'
_MOST_LINES = 6
WHY = r"[^\n:(]{3,50}: "
WHICH_FILE = rf"{WHY}(same file|new file)"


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
            return rf"{WHY}({calls})"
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
        text = re.sub(f"^{WHY}", "", text) if self.says_why else text
        return notation.parse(text, schemas)[: self.most_lines]


def _arguments(patterns: dict[str, str]) -> str:
    needed = ", ".join(f"({pattern})" for name, pattern in patterns.items() if not name.endswith("?"))
    return needed + "".join(f"(, ({pattern}))?" for name, pattern in patterns.items() if name.endswith("?"))


def any_of(texts: Iterable[str]) -> str:
    return "(" + "|".join(notation.literally(as_json(text)[1:-1]) for text in texts) + ")"


def one_of(*texts: str) -> str:
    return f'"{any_of(texts)}"'


def list_of(item: str, most: int, *, may_be_empty: bool = False) -> str:
    return rf"\[(({item})(, ({item})){{0,{most - 1}}}){'?' if may_be_empty else ''}\]"


def kinds(files: Sequence[str], editable: Sequence[str], tables: Sequence[str]) -> Menu:
    functions = {"other": {}, "create_file": {"path": rf'"{NAME}\.(xlsx|docx|pdf)"', "content": _CONTENT}}
    if files:
        functions |= {"organise": {}, "read_every_file": {}, "question": {"path": one_of(*files)}}
        functions["convert_file"] = {"path": one_of(*files), "to": rf'"{NAME}\.(xlsx|docx|pdf|csv|txt)"'}
    if editable:
        functions["edit"] = {"path": one_of(*editable)}
    if tables:
        functions["report"] = {"path": one_of(*tables)}
    return Menu(functions, says_why=True)


def _condition(columns: Sequence[str]) -> str:
    test = r'(=|!=|>|>=|<|<=|contains) [^"\\\n]{1,80}|is (highest|lowest|empty)'
    return rf'"({any_of(columns)} ({test})|first|last|row [1-9][0-9]{{0,5}})"'


def workbook(columns: Sequence[str], held_to: Mentions | None = None) -> Menu:
    """With ``held_to``, a figure that is entered is one of the request's, and a new name is what it quotes.

    Columns that are set, sorted or added up are left free, since an earlier line may have added them.
    """
    name, value = WORDS, TEXT
    if held_to:
        quotes = [quote for quote in held_to.quotes if quote not in columns]
        name = one_of(*quotes) if quotes else WORDS
        figures = "".join(f"|{notation.literally(number)}" for number in held_to.numbers)
        value = rf'"([^"\\\n0-9][^"\\\n]*|(19|20)[0-9]{{2}}-[01][0-9]-[0-3][0-9]{figures})?"'
    column, condition = one_of(*columns), _condition(columns)
    rows, any_rows = list_of(condition, 5), list_of(condition, 5, may_be_empty=True)
    figure = one_of("sum", "average", "median", "maximum", "minimum", "count")
    rounding = one_of("rounded down", "rounded up", "0 decimals", "1 decimal", "2 decimals")
    return Menu(
        {
            "set_cells": {"rows": any_rows, "column": WORDS, "value": value},
            "set_cell": {"cell": '"[A-Z]{1,2}[1-9][0-9]{0,4}"', "value": value},
            "add_row": {"cells": list_of(value, len(columns)), "above?": condition},
            "delete_rows": {"rows": rows},
            "keep_rows": {"rows": rows},
            "copy_rows": {"rows": rows, "where?": one_of("just below")},
            "delete_repeated_rows": {},
            "swap_rows": {"row": condition, "other": condition},
            "sort_sheet": {"column": WORDS, "order": one_of("ascending", "descending")},
            "insert_column": {"name": name, "value": value, "before?": column},
            "delete_column": {"column": column},
            "keep_columns": {"columns": list_of(column, 20)},
            "fill_column": {"column": WORDS, "values": list_of(value, 60)},
            "rename_column": {"column": column, "name": WORDS},
            "swap_columns": {"column": column, "other": column},
            "add_total": {
                "label": name,
                "figure": figure,
                "columns": list_of(WORDS, 40),
                "rounding?": rounding,
            },
            "add_sheet": {"name": WORDS, "rows?": any_rows},
            "replace_in_file": {"old": WORDS, "new": TEXT},
            "save_as": {"to": r'"[^"\\\n*<>:]{1,80}\.xlsx"'},
        },
        _MOST_LINES,
    )


def document(blanks: Sequence[str]) -> Menu:
    number, name = "[1-9][0-9]{0,3}", r'"[^"\\\n*<>:]{1,80}\.docx"'
    functions = {
        "add_paragraph": {"text": WORDS, "after": f'"(start|end|{number})"'},
        "add_heading": {"text": WORDS, "after": f'"(start|end|{number})"'},
        "delete_paragraph": {"which": f'"(first|last|{number})"'},
        "replace_in_file": {"old": WORDS, "new": TEXT},
        "save_as": {"to": name},
    }
    if blanks:
        values = ", ".join(f"{one_of(blank)}: {TEXT}" for blank in blanks)
        functions["fill_template"] = {"to": name, "values": rf"\{{{values}\}}"}
    return Menu(functions, _MOST_LINES)


def report(columns: Sequence[str]) -> Menu:
    arguments = {
        "to": rf'"{NAME}\.(docx|pdf|xlsx)"',
        "per": one_of(*columns, "month", "year"),
        "figure": one_of("total", "average", "maximum", "minimum", "count"),
        "column": one_of(*columns),
        "rows": list_of(_condition(columns), 4, may_be_empty=True),
    }
    return Menu({"write_report": arguments})
