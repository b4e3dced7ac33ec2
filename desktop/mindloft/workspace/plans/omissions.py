"""What a goal names or asks for, and its plan leaves out."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from mindloft.core.text import shorten
from mindloft.memory.periods import MONTHS
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import content_words, fold, stems
from mindloft.specialists.builtin.places import is_pattern
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.plans.flow import FIGURES, MEASURING, Flow, literals
from mindloft.workspace.plans.planning import ASK_MODEL
from mindloft.workspace.plans.products import factors
from mindloft.workspace.plans.reading import Reading, vocabulary
from mindloft.workspace.plans.surroundings import Surroundings, is_same

_A_FOLDER = re.compile(r"\b([a-z_]+)/(?![\w/])|\b(?:folder|directory) (?:called|named) ([a-z_]+)")
_A_CONDITION = (
    r"where|whose|only (?:the|those|rows|lines)|(?:that|which|who) (?:are|is|have|has|use|say|include|contain"
    r"|mention|start|begin|end|cost|live|score)\w*"
    r"|(?:lines|rows|files|ones) (?:containing|mentioning)|(?:start|beginn|end)ing with|(?:more"
    r"|less|fewer|older|younger) than"
)
_SELECTING = (
    *(
        "filter_rows",
        "keep_lines",
        "drop_lines",
        "find_files",
        "common_lines",
        "missing_lines",
        "count_matches",
    ),
    *("highest_rows", "lowest_rows", "first_lines", "last_lines", "get_columns", "extract", ASK_MODEL),
)
_PLACES = ("path", "to", "pattern", "content", "text")
"""Arguments in which a word selects nothing: food.txt is no filter on food."""
_EDITING = ("drop_lines", "drop_blank_lines", "unique_lines", "replace_text", "filter_rows", "missing_lines")
_AN_EDIT = (
    r"(?:^|(?<=[.,;] )|(?<=then )|(?<=and ))(?:delete|remove|erase|strip|replace) [^.;]*?(?:from|in|of) FILE"
)


class Omissions:
    def __init__(self, reading: Reading, surroundings: Surroundings, flow: Flow, extras: bool) -> None:
        self._reading = reading
        self._surroundings = surroundings
        self._flow = flow
        self._plan = flow.tasks
        self._extras = extras
        self._tools = {each.tool for each in flow.tasks}
        self._written = flow.written
        self._sheets = flow.all_sheets

    def find(self) -> list[str]:
        return [
            *self._product_left_out(),
            *self._left_out(),
            *self._place_left_out(),
            *self._edit_left_out(),
            *self._names_left_out(),
            *self._tables_left_out(),
        ]

    def _product_left_out(self) -> Iterator[str]:
        """Two single values may go to the calculator, but a product of totals is no total of products."""
        pair = factors(self._reading, list(self._surroundings.sheets.values()))
        single = self._tools >= {"get_columns", "calculator"} and not self._tools & set(MEASURING)
        if pair and "add_column" not in self._tools and not single:
            yield f"Each row needs add_column with the formula “{' * '.join(pair)}”."

    def _left_out(self) -> Iterator[str]:
        reading = self._reading
        columns = {fold(name) for sheet in self._sheets for name in sheet.names}
        for demand in vocabulary().demands:
            said = reading.says(demand.words)
            if said and not self._tools & set(demand.tools) and said not in columns and not self._extras:
                yield f"The goal says “{said}”, so the plan needs {demand.ask}."
        patterned = any(
            is_pattern(text) for each in self._plan for name, text in literals(each) if name == "path"
        )
        if (said := reading.says(_A_CONDITION)) and not (
            self._tools & set(_SELECTING) or patterned or self._extras
        ):
            yield f"The goal has a condition (“{said}”), and the plan applies none."
        grouped = self._tools & {"total_per", "average_per", "count_per"}
        groups = columns - set(map(fold, factors(reading, self._sheets)))
        for name in groups if not grouped and self._tools & {*FIGURES, "count_rows"} else ():
            if said := reading.says(rf"(?:per|each|every|by|which) {re.escape(name)}"):
                yield f"The goal says “{said}”, so the plan needs total_per, count_per or highest_rows."

    def _place_left_out(self) -> Iterator[str]:
        searches = [task for task in self._plan if task.tool in ("keep_lines", "drop_lines")]
        said = self._reading.says(r"(?:start|begin|end)\w* with")
        if (
            said
            and searches
            and all(task.arguments.get("where", "anywhere") == "anywhere" for task in searches)
        ):
            place = "end" if said.startswith("end") else "start"
            yield f'The goal says “{said}”, so {searches[0].tool} needs "{place}" as its last argument.'

    def _edit_left_out(self) -> Iterator[str]:
        """An order to change a file is not carried out by only counting what the change would leave."""
        flow = self._flow
        for task in self._plan:
            if task.tool not in _EDITING or not self._reading.says(_AN_EDIT):
                continue
            users = [other for other in self._plan if task in flow.inputs(other)]
            files = flow.files(task)
            if files and users and all(flow.kind(user) == "figure" for user in users):
                yield f"The plan works out a change to {files[0]}, and never writes it there."

    def _names_left_out(self) -> Iterator[str]:
        paths = [
            text for each in self._plan for name, text in literals(each) if name in ("path", "to", "pattern")
        ]
        for name in self._reading.files:
            if (
                not any(is_same(each, name) or is_same(name, each) for each in paths)
                and fold(name) not in self._written
            ):
                yield f"The goal names {name}, and the plan does not use it."
        for folder in _A_FOLDER.findall(self._reading.prose):
            if "".join(folder) not in self._written:
                yield f"The goal names the folder {''.join(folder)}, and the plan does not use it."
        for quote in self._reading.quotes:
            fixed = re.split(r"<.*?>|\{.*?\}|\[.*?\]|\b(?:[NXY]|NAME|\.\.\.)\b", quote)
            if not all(fold(each).strip(" .") in self._written for each in fixed):
                yield f"The goal quotes “{shorten(quote, 60)}”, and the plan does not use it exactly."
        used = {parse_number(each) for each in re.findall(r"\d+(?:\.\d+)?", self._written)}
        for number in re.findall(
            r"(?<![\w.-])\d+(?:,\d{3})*(?:\.\d+)?(?![\w-]| ?%| percent| files)", self._reading.prose
        ):
            if parse_number(number) not in used and number not in self._written:
                yield f"The goal gives the number {number}, and the plan does not use it."

    def _tables_left_out(self) -> Iterator[str]:
        """A column or a cell that the goal speaks of must play some part."""
        titles = {word for name in self._surroundings.files for word in stems(PurePath(name).stem)}
        chosen = (text for each in self._plan for name, text in literals(each) if name not in _PLACES)
        used = f" {' '.join(stems(' '.join(chosen)))} "
        reduced = self._tools & {
            *MEASURING,
            "get_columns",
            "filter_rows",
            "sort_rows",
            "count_rows",
            "count_per",
        }
        for sheet in self._sheets if reduced or self._tools & {"keep_lines", "sort_lines", "extract"} else ():
            for name in [*sheet.names, *_labels(sheet)]:
                telling = (
                    content_words(name) - titles - vocabulary().measures - (vocabulary().openers - {"name"})
                )
                if telling and self._reading.mentions(name) and f" {' '.join(stems(name))} " not in used:
                    yield f"The goal speaks of “{name}”, and the plan does not use it.{self._how(name)}"
            month = self._reading.says("|".join(rf"(?:in|for|from|during) {each}" for each in MONTHS))
            if (
                month
                and any(each.type == "date" for each in sheet.columns)
                and not self._tools & set(_SELECTING[:2])
            ):
                yield f"The goal says “{month}”, so the plan needs filter_rows on the date."
        wants_name = self._reading.says(r"(?:its|their|his|her|the|\w+['’]s) names?|which|who")
        if wants_name and self._tools & {"maximum", "minimum"} and not self._tools & {"get_columns"}:
            yield (
                f"The goal says “{wants_name}”, so the plan needs highest_rows or lowest_rows, and "
                "get_columns."
            )

    def _how(self, name: str) -> str:
        """A column that plays no part, while whole rows go to a plain list, is likely the one wanted."""
        is_column = any(name in sheet.names for sheet in self._sheets)
        if is_column and any(map(self._flow.gives_rows_as_text, self._plan)):
            return f' To give only that column, take get_columns(rows, ["{name}"]).'
        return ""


def _labels(sheet: Sheet) -> set[str]:
    """The cells by which rows are picked out."""
    positions = [n for n, each in enumerate(sheet.columns) if each.type == "text"]
    return {row.cells[n] for row in sheet.rows for n in positions if 2 < len(row.cells[n]) < 40}
