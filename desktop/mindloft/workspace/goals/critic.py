"""Criticising a plan before it runs. It must account for all that the goal names, and invent nothing.

Checks show that a plan was carried out. Only this shows that it was the right one, so it is quick to object.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import PurePath

from mindloft.core.text import shorten
from mindloft.drives.goals import Task
from mindloft.memory.periods import MONTHS
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import STOP_WORDS, content_words, fold, stem, stems, words
from mindloft.specialists.builtin.places import is_pattern
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.workspace.acting.grounding import Evidence
from mindloft.workspace.goals.flow import FIGURES, PLACING, WRITING, Flow, literals
from mindloft.workspace.goals.planning import ANSWER, ASK_MODEL
from mindloft.workspace.goals.reading import Reading, vocabulary
from mindloft.workspace.goals.surroundings import Surroundings, is_same

_MEASURING = (*FIGURES, "highest_rows", "lowest_rows", "total_per", "average_per")
_MEASURED = re.compile(
    r"\b(?:total|sum|average|mean|median|add up|highest|lowest|largest|smallest|maximum|minimum|by)"
    r"(?: (?:of|up|the|all|my|their))* ((?:[a-z_]+ ){1,2}?)(?:in|of|from|column|for|and|to|into"
    r"|across|per|FILE)\b"
)
_A_COLUMN = re.compile(r"\b(?!(?:the|a|each|every|that|one|new|its|first|second|last)\b)([a-z_]+) column\b")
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
_QUALIFIED = re.compile(r"\b([a-z-]+) (?=([a-z]+)\b)")
_VALUES = ("value", "containing", "word", "old", "new", "count", "places", "expression")


class Critic:
    def __init__(
        self, reading: Reading, surroundings: Surroundings, plan: Sequence[Task], extras: bool
    ) -> None:
        """``extras`` says that the plan uses tools whose work the vocabulary does not know."""
        self._reading = reading
        self._surroundings = surroundings
        self._plan = plan
        self._extras = extras
        self._flow = Flow(plan, surroundings)
        self._tools = {each.tool for each in plan}
        self._written = fold("\n".join(text for each in plan for _, text in literals(each)))
        self._asked = f" {' '.join(stems(reading.prose + ' ' + ' '.join(reading.quotes)))} "
        self._sheets = [
            sheet for each in plan if each.tool == "read_file" for sheet in self._flow.sheets(each)
        ]

    def obstacle(self) -> str:
        """What no other plan could get round, because the goal itself names it."""
        for task in self._plan:
            path = (
                task.arguments.get("path", "") if task.tool in ("read_file", "delete_file", *PLACING) else ""
            )
            if path and path in self._reading.text and self._is_missing(task, path):
                return f"There is no file “{path}”."
        columns = {word for sheet in self._sheets for name in sheet.names for word in stems(name)}
        for name in _A_COLUMN.findall(self._reading.prose) if self._sheets else ():
            if not set(stems(name)) <= columns and not self._tools & {"add_column", "total_per", "count_per"}:
                return f"There is no column “{name}”. The columns are: {', '.join(self._sheets[0].names)}."
        return ""

    def beyond_reach(self) -> str:
        verbs = [
            each for each in self._reading.strange_verbs if each not in self._written and not self._extras
        ]
        return f"None of my tools can “{verbs[0]}”." if verbs else ""

    def objections(self) -> list[str]:
        found = [
            *self._left_out(),
            *self._qualifiers_left_out(),
            *self._names_left_out(),
            *self._tables_left_out(),
        ]
        for task in self._plan:
            if task.state == "waiting":
                found += [
                    *self._unasked(task),
                    *self._misplaced(task),
                    *self._mismeasured(task),
                    *self._miscounted(task),
                    *self._misshapen(task),
                ]
        return list(dict.fromkeys(found))

    def _is_missing(self, task: Task, path: str) -> bool:
        there = self._surroundings.matching(path) or self._flow.made_before(task, path)
        return (
            task.state == "waiting" and not task.uses and not there and not path.startswith(("/", "~", ".."))
        )

    def _mentions(self, words: str) -> bool:
        return bool(stems(words)) and f" {' '.join(stems(words))} " in self._asked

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
        for name in columns if not grouped and self._tools & {*FIGURES, "count_rows"} else ():
            if said := reading.says(rf"(?:per|each|every|by|which) {re.escape(name)}"):
                yield f"The goal says “{said}”, so the plan needs total_per, count_per or highest_rows."

    def _qualifiers_left_out(self) -> Iterator[str]:
        """A word that nothing explains, just before the things being worked on, picks out some of them."""
        if self._extras or self._tools & {
            *_SELECTING[:2],
            "drop_lines",
            "common_lines",
            "missing_lines",
            ASK_MODEL,
        }:
            return
        known = vocabulary()
        titles = content_words(" ".join(self._surroundings.files))
        things = (
            titles
            | known.things
            | {word for sheet in self._sheets for word in content_words(" ".join(sheet.names))}
        )
        explained = things | known.openers | known.measures | known.plain | content_words(self._written)
        for word, noun in _QUALIFIED.findall(self._reading.prose):
            of_a_tool = any(
                re.fullmatch(each, word)
                for each in (*(d.words for d in known.demands), *known.warrants.values())
            )
            if (
                stem(noun) in things
                and not content_words(word) <= explained
                and word not in explained
                and not of_a_tool
            ):
                yield f"The goal says “{word} {noun}”, and the plan does not pick those out."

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
            *_MEASURING,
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
                if telling and self._mentions(name) and f" {' '.join(stems(name))} " not in used:
                    yield f"The goal speaks of “{name}”, and the plan does not use it."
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

    def _unasked(self, task: Task) -> Iterator[str]:
        reading = self._reading
        if (
            (warrant := vocabulary().warrants.get(task.tool))
            and not reading.says(warrant)
            and task.tool != ANSWER
        ):
            yield f"The goal does not ask for {task.tool}."
        negated = task.tool in ("drop_lines", "missing_lines") or task.arguments.get("test") == "!="
        if negated and not reading.says(vocabulary().negation):
            yield "The goal does not ask to leave anything out."
        code = task.arguments.get("path", "").endswith(".py")
        for name, text in literals(task):
            figures = re.findall(r"\d+(?:\.\d+)?", text)
            for value in figures if name == "expression" else [text] * (name in _VALUES):
                if not self._is_given(value, name):
                    yield f"The goal does not give “{value}”."
            for figure in figures if name in ("content", "text") and not code else ():
                if figure not in reading.text:
                    yield f"The figure {figure} must come from a function."

    def _is_given(self, value: str, name: str) -> bool:
        """In the goal's words, or following plainly from them: a flag, a month's number, 1.2 for 20% more."""
        reading, number = self._reading, parse_number(value)
        if fold(value) in fold(reading.text) or value.casefold() in (
            "1",
            "0",
            "yes",
            "no",
            "true",
            "false",
            "y",
            "n",
        ):
            return True
        if name == "value" and re.fullmatch(r"[\d-]{4,10}", value) and reading.says("|".join(MONTHS)):
            return True
        shares = [
            Decimal(each) / 100 for each in re.findall(r"(\d+(?:\.\d+)?) ?(?:%|percent)", reading.prose)
        ]
        derived = [
            *(1 + each for each in shares),
            *(1 - each for each in shares),
            *[100] * bool(reading.says(r"percent\w*") or shares),
        ]
        derived += [2] * bool(reading.says("double|halve|half")) + [3] * bool(reading.says("triple"))
        return (name == "expression" and number in derived) or Evidence(reading.text).supports(
            value if number is None else float(number), {}
        )

    def _points_at(self, path: str) -> bool:
        """Whether the goal names these files, or their kind."""
        own, reading = set(words(path)), self._reading
        kinds = (said for said, suffixes in vocabulary().kinds.items() if own & set(suffixes.split()))
        if "*" not in path and reading.files:
            return (
                any(is_same(each, path) or is_same(path, each) for each in reading.files)
                or fold(PurePath(path).stem) in reading.prose
            )
        everything = not own and reading.says("all|every\\w*|each|files")
        return bool(
            everything or set(map(stem, own)) & set(stems(reading.wanted)) or any(map(reading.says, kinds))
        )

    def _misplaced(self, task: Task) -> Iterator[str]:
        reading, path = self._reading, task.arguments.get("path", "")
        if task.tool in ("read_file", "delete_file", *PLACING) and self._is_missing(task, path):
            yield f"There is no file “{path}”."
        if task.tool in ("delete_file", *PLACING) and not task.uses and not self._points_at(path):
            yield f"The goal does not speak of {path}. To pick files by what they hold, use find_files."
        if task.tool in (*WRITING, "delete_file", "move_file"):
            hit = self._surroundings.matching(path) or [path]
            if banned := [name for name in reading.protected if any(is_same(name, each) for each in hit)]:
                yield f"The goal says to leave {banned[0]} as it is."
        target = (
            path if task.tool in WRITING else task.arguments.get("to", "") if task.tool in PLACING else ""
        )
        if (
            (own := content_words(PurePath(target).stem))
            and not task.uses[1:]
            and not own & content_words(reading.wanted)
        ):
            yield f"The goal does not name {target}."
        existing = path in self._surroundings.files
        adding = reading.says(r"add\w* (?!up)\w+|append\w*") and not reading.says(r"overwrit\w+|replac\w+")
        if task.tool == "write_file" and existing and adding and path not in self._flow.files(task):
            yield f"That would lose what {path} holds; use append_file."

    def _misshapen(self, task: Task) -> Iterator[str]:
        """What the user is given must be the kind of thing that they asked for."""
        reading, flow, path = self._reading, self._flow, task.arguments.get("path", "")
        named = [each for each in flow.inputs(task) if path == f"{{{each.name}}}"]
        if named and not {each.tool for each in flow.sources(named[0])} & {"find_files", "describe_files"}:
            yield f"{named[0].name} is a text, not the name of a file."
        if task.tool == ASK_MODEL and flow.takes_table(task) and not reading.says(r"summari[sz]e|describe"):
            yield "A table is worked on with filter_rows and get_columns."
        if task.tool not in (*WRITING, ANSWER) or not (inputs := flow.inputs(task)):
            return
        if path.lower().endswith(".json") and flow.takes_table(task):
            yield f"{path} must be written with to_json."
        if flow.gives_rows_as_text(task) and not reading.says(vocabulary().whole_rows):
            yield "The goal does not ask for whole rows; use get_columns or total."
        single = reading.says(r"(?:just|only) the (?!(?:\w+ )?(?:lines|rows|ones))\w+") or not reading.says(
            vocabulary().whole_lines
        )
        if inputs[0].tool == "keep_lines" and single:
            yield "The goal does not ask for whole lines; use ask_model."
        if (
            inputs[0].tool == "find_files"
            and reading.says("(?:copy|move|merge|combine|join) (?:it|them)")
            and not self._tools & {*PLACING, "read_file"}
        ):
            yield "The goal wants the files themselves, not their names; use copy_file or read_file."
        untouched = (
            inputs[0].tool == "read_file" and not inputs[1:] and not is_pattern(inputs[0].arguments["path"])
        )
        if untouched and not reading.says(
            r"cop\w+|back\w*|contents?|append|add|duplicate|text|says?|number|value|merge|combine"
        ):
            yield "The goal does not ask for a plain copy."

    def _miscounted(self, task: Task) -> Iterator[str]:
        """Three pens on one row are three pens."""
        if task.tool not in ("count_rows", "count_lines", "count_matches"):
            return
        names = [name for sheet in self._flow.sheets(task) for name in sheet.names]
        amounts = [each for each in names if re.fullmatch(vocabulary().quantities, fold(each))]
        picked = [
            text for each in self._flow.sources(task) for name, text in literals(each) if name in _VALUES
        ]
        counted = self._reading.says(r"(?:how many|number of|count(?: the| all| my)*) [a-z]+")
        if amounts and counted and stems(counted)[-1] in stems(" ".join(picked)):
            rows = {*stems(" ".join(self._flow.files(task))), *vocabulary().things}
            after = self._reading.says(rf"{counted} [a-z]+")
            if not after or stems(after)[-1] not in rows:
                yield f"A row can hold several, so “{counted}” is the total of “{amounts[0]}”."

    def _mismeasured(self, task: Task) -> Iterator[str]:
        column, sheets = task.arguments.get("column", ""), self._flow.sheets(task)
        if task.tool == "sort_lines" and self._flow.takes_table(task) and self._reading.says("by"):
            yield "A table is sorted with sort_rows."
        if task.tool not in (*_MEASURING, "sort_rows") or not sheets or column not in sheets[0].names:
            return
        asked = set(self._asked.split())
        if any(word[:4] == each[:4] for word in content_words(column) for each in asked):
            return
        numeric = [
            each.name for each in sheets[0].columns if each.type == "number" and "id" not in stems(each.name)
        ]
        if len(numeric) > 1 and task.tool in (*FIGURES[:3], "total_per"):
            yield f"The goal does not say that “{column}” is the column meant, of {', '.join(numeric)}."
        known = {
            word[:4]
            for name in self._flow.files(task)
            for word in content_words(f"{name} {self._surroundings.texts.get(name, '')}")
        }
        for phrase in _MEASURED.findall(self._reading.prose):
            strange = content_words(phrase) - vocabulary().measures - STOP_WORDS
            if (
                strange
                and not any(word[:4] in known for word in strange)
                and stems(column)[0] not in ("amount", "total", "value")
            ):
                yield f"No column holds “{phrase.strip()}”; “{column}” may be something else."


def _labels(sheet: Sheet) -> set[str]:
    """The cells by which rows are picked out."""
    positions = [n for n, each in enumerate(sheet.columns) if each.type == "text"]
    return {row.cells[n] for row in sheet.rows for n in positions if 2 < len(row.cells[n]) < 40}
