"""Holding a plan to the facts before it runs: what the goal spells out, and what is on disk.

Nothing here reads a goal's meaning, and nothing changes a plan. One that passes can still be wrong.
"""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import PurePath

from mindloft.core.errors import ToolError
from mindloft.core.text import fold, shorten
from mindloft.drives.goals import REFERENCE, Task
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import content_words, stems, words
from mindloft.specialists.builtin.places import is_pattern
from mindloft.specialists.builtin.reading_files import TABLES
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.times.form import MONTHS
from mindloft.workspace.plans.flow import PICKING_ROWS, PLACING, WRITING, Flow, literals
from mindloft.workspace.plans.language import ANSWER, ASK_MODEL
from mindloft.workspace.plans.mentions import FILE_NAME, LIST_NUMERAL, Mentions, file_names, is_same
from mindloft.workspace.plans.surroundings import Surroundings

_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?|-\d\d-")
_PLACEHOLDER = re.compile(r"<.*?>|\{.*?\}|\[.*?\]|\.\.\.|…|\b[A-Z]\b")
_SOUGHT = ("value", "containing", "word", "old")
_PLACES = ("path", "to", "pattern")
_CONVERSIONS = (24, 52, 365, 1024, 3600)
_MOST_SPELLED = 20


def _could_be_spelled(number: Decimal) -> bool:
    """Whether a goal may have given it in a word of some language, such as "half", "drei" or "hours"."""
    is_round = len(number.normalize().as_tuple().digits) == 1
    return is_round or number in range(_MOST_SPELLED + 1) or number in _CONVERSIONS


def forms(number: Decimal) -> set[Decimal]:
    """As itself, and as a percentage that is taken, added or taken off."""
    share = number / 100
    return {number, share, 1 + share, 1 - share}


def figures(text: str) -> set[Decimal]:
    """A comma between digits may group them, part them or be a decimal mark."""
    readings = (text, text.replace(",", ""), text.replace(",", "."))
    return {Decimal(figure) for reading in readings for figure in _FIGURE.findall(reading)}


def _has_fixed_path(task: Task) -> bool:
    path = task.arguments.get("path")
    return isinstance(path, str) and not set(REFERENCE.findall(path)) & set(task.uses)


class Review:
    """Its methods look at the disk, so call them in a thread."""

    def __init__(self, mentions: Mentions, surroundings: Surroundings, flow: Flow) -> None:
        self._goal = mentions
        self._surroundings = surroundings
        self._flow = flow
        self._waiting = [task for task in flow.tasks if task.state == "waiting"]
        self._literals = [pair for task in flow.tasks for pair in literals(task)]
        self._written = fold("\n".join(text for _, text in self._literals))

    def obstacle(self) -> str:
        """What no other plan could get round, because the goal itself names it."""
        for task in self._waiting:
            for name, problem in self._missing(task):
                if name in self._goal.files or self._goal.spells(name):
                    return problem
        return ""

    def objections(self) -> list[str]:
        """What another plan may mend."""
        found = list(self._left_out())
        for task in self._waiting:
            found += [problem for _, problem in self._missing(task)]
            found += [*self._invented(task), *self._strayed(task), *self._mistyped(task), *self._stale(task)]
        found += self._ignored()
        return list(dict.fromkeys(found))

    def perhaps_protected(self) -> list[str]:
        """Files that the goal may name only to forbid changing them. That is for a model to read."""
        named_once = len(file_names(self._goal.text)) < 2
        found = self._unused_files()
        for task in self._waiting:
            by_name = _has_fixed_path(task) and not is_pattern(task.arguments["path"])
            if not (named_once and by_name) and not self._overwritten_unread(task):
                found += [name for name in self._changed(task) + self._at_risk(task) if self._spelled(name)]
        return list(dict.fromkeys(found))

    def objections_given(self, protected: Collection[str]) -> list[str]:
        """Those that depend on which files the goal forbids changing."""
        changed = [name for task in self._waiting for name in self._changed(task) if name in protected]
        unused = [name for name in self._unused_files() if name not in protected]
        return [
            *(f"The goal says to leave {name} as it is." for name in dict.fromkeys(changed)),
            *(f"The goal names {name}, and the plan does not use it." for name in unused),
        ]

    def overwritten_unread(self) -> list[str]:
        return [name for task in self._waiting if (name := self._overwritten_unread(task))]

    def risks(self, protected: Collection[str]) -> list[str]:
        """Losses that the goal may or may not want, which only the user can settle."""
        found = []
        for task in self._waiting:
            found += [f"That may take {name} too." for name in self._at_risk(task) if name in protected]
            if task.tool in ("write_file", "delete_file") and (unnamed := self._unnamed(task)):
                verb = "delete" if task.tool == "delete_file" else "change"
                found.append(f"That would {verb} {shorten(', '.join(unnamed), 200)}, which you did not name.")
        return found

    def _missing(self, task: Task) -> Iterator[tuple[str, str]]:
        """Each file or column that is not there, with the words for that."""
        if task.tool in ("read_file", "delete_file", *PLACING) and _has_fixed_path(task):
            path = task.arguments["path"]
            there = self._surroundings.matching(path) or self._surroundings.filled_file(path)
            if not (there or self._flow.made_before(task, path) or path.startswith(("/", "~", ".."))):
                yield path, f"There is no file “{path}”."
        feeding = {source.tool for source in self._flow.sources(task)[1:]}
        sheets = self._flow.sheets(task)
        if len(sheets) != 1 or not feeding <= {"read_file", *PICKING_ROWS}:
            return
        for parameter, name in literals(task):
            if parameter in ("column", "columns"):
                try:
                    sheets[0].find(name)
                except ToolError as error:
                    yield name, str(error)

    def _uses_file(self, name: str) -> bool:
        paths = [text for parameter, text in self._literals if parameter in _PLACES]
        # In a script without spaces, the words before a name run into it.
        run_in = not name.isascii() and name.endswith(tuple(paths))
        same = any(is_same(path, name) or is_same(name, path) for path in paths)
        return same or run_in or fold(name) in self._written

    def _unused_files(self) -> list[str]:
        unused = [name for name in self._goal.files if not self._uses_file(name)]
        return [name for name in unused if self._surroundings.matching(name)]

    def _left_out(self) -> Iterator[str]:
        for name in self._goal.files:
            if not self._uses_file(name) and not self._surroundings.matching(name):
                yield f"The goal names {name}, and the plan does not use it."
        for folder in self._goal.folders:
            if fold(folder) not in self._written:
                yield f"The goal names the folder {folder}, and the plan does not use it."
        for quote in self._goal.quotes:
            shown = quote if quote.isupper() else re.sub(r"\b[A-Z]{2,}\b", "…", quote)
            if not all(fold(part).strip(" .") in self._written for part in _PLACEHOLDER.split(shown)):
                yield f"The goal quotes “{shorten(quote, 60)}”, and the plan does not use it exactly."
        files = [self._goal.files, *(self._surroundings.matching(text) for _, text in self._literals)]
        accounted = figures(self._written) | {Decimal(1), *(Decimal(len(names)) for names in files if names)}
        for number in self._goal.numbers:
            if number not in self._written and not forms(Decimal(number.replace(",", ""))) & accounted:
                yield f"The goal gives the number {number}, and the plan does not use it."

    def _ignored(self) -> Iterator[str]:
        """A column or a cell that the goal spells must play some part."""
        tools = {task.tool for task in self._flow.tasks}
        if ASK_MODEL in tools or tools <= {"read_file", "join", "to_json", "to_csv", *WRITING, ANSWER}:
            return
        # A word in a path or a label selects nothing: food.txt is no filter on food.
        chosen = [
            text
            for task in self._flow.tasks
            for name, text in literals(task)
            if name not in _PLACES and not (name in ("content", "text") and task.uses)
        ]
        used = f" {' '.join(stems(' '.join(chosen)))} "
        reads = [task for task in self._flow.tasks if task.tool == "read_file"]
        titles = [PurePath(name).stem for task in reads for name in self._flow.files(task)]
        explained = set(stems(" ".join([*titles, *tools, "file"])))

        def is_ignored(name: str) -> bool:
            telling = content_words(name) - explained
            return bool(telling) and self._goal.spells(name) and f" {' '.join(stems(name))} " not in used

        rows_as_text = any(map(self._gives_rows_as_text, self._flow.tasks))
        hint = ' To give only that column, take get_columns(rows, ["{}"]).' if rows_as_text else ""
        for sheet in (sheet for task in reads for sheet in self._flow.sheets(task)):
            for name in filter(is_ignored, sheet.names):
                if rows_as_text or name != _row_name(sheet):
                    yield f"The goal speaks of “{name}”, and the plan does not use it.{hint.format(name)}"
            for label in filter(is_ignored, _labels(sheet)):
                yield f"The goal speaks of “{label}”, and the plan does not use it."

    def _gives_rows_as_text(self, task: Task) -> bool:
        """Whether a task hands the user a table somewhere other than in a table's own kind of file."""
        suffix = PurePath(str(task.arguments.get("path", ""))).suffix.lower()
        gives = task.tool in (*WRITING, ANSWER) and suffix not in (*TABLES, ".json")
        return gives and self._flow.takes_table(task)

    def _invented(self, task: Task) -> Iterator[str]:
        is_code = str(task.arguments.get("path", "")).endswith(".py")
        for name, text in literals(task):
            if name in (*_SOUGHT, "new", "count", "places") and not self._is_given(text, name):
                yield f"The goal does not give “{text}”."
            elif name in ("expression", "formula") and task.uses:
                loose = re.findall(rf"(?<![\w.]){_FIGURE.pattern}(?!\w)", text)
                unknown = [figure for figure in loose if not self._is_given(figure, name)]
                yield from (f"The goal does not give “{figure}”." for figure in unknown)
            elif name in ("expression", "content", "text") and not is_code:
                for figure in _FIGURE.findall(LIST_NUMERAL.sub(" ", text)):
                    constant = name == "expression" and not self._goal.files and self._is_given(figure, name)
                    if not constant and Decimal(figure) not in figures(self._goal.text):
                        yield f"The figure {figure} must come from a function."

    def _is_given(self, value: str, parameter: str) -> bool:
        """In the goal or its files, or a format that a goal's words may stand for."""
        goal, folded = fold(self._goal.text), fold(value)
        if all(word in goal for word in words(value)):
            return True
        if parameter in (*_SOUGHT, "formula"):  # A column may be called by a number.
            in_a_file = any(value.casefold() in text.casefold() for text in self._surroundings.texts.values())
            if in_a_file or _ISO_DATE.fullmatch(value) or folded.partition(" ")[0] in MONTHS:
                return True
        if (number := parse_number(value)) is None:
            return False
        return _could_be_spelled(number) or any(abs(number) in forms(given) for given in figures(goal))

    def _changed(self, task: Task) -> list[str]:
        """The files on disk that a task is sure to alter or take away."""
        if task.tool not in (*WRITING, "delete_file", "move_file") or not _has_fixed_path(task):
            return []
        path = task.arguments["path"]
        if name := self._surroundings.filled_file(path):
            return [name]
        return [] if task.tool in WRITING else self._surroundings.matching(path)

    def _at_risk(self, task: Task) -> list[str]:
        """The files among which a task will take away some, which only running the plan can tell."""
        takes_away = task.tool in ("delete_file", "move_file")
        return self._flow.files(task) if takes_away and not _has_fixed_path(task) else []

    def _spelled(self, name: str) -> bool:
        return PurePath(name).name.casefold() in self._goal.text.casefold()

    def _is_named(self, path: str) -> bool:
        """By its name or a pattern, or by a word of its name."""
        if self._spelled(path) or any(is_same(name, path) for name in self._goal.files):
            return True
        if is_pattern(path):
            return bool(content_words(path) & content_words(self._goal.text))
        return any(self._goal.spells(word) for word in content_words(path.rpartition(".")[0] or path))

    def _unnamed(self, task: Task) -> list[str]:
        changed = self._changed(task)
        if not changed or self._is_named(task.arguments["path"]):
            return []
        return [name for name in changed if not self._is_named(name)]

    def _strayed(self, task: Task) -> Iterator[str]:
        """Where a goal names its files, the plan has no business with others."""
        if not self._goal.files:
            return
        if self._unnamed(task) and (task.tool != "move_file" or not is_pattern(task.arguments["path"])):
            path = task.arguments["path"]
            yield f"The goal does not speak of {path}. To pick files by what they hold, use find_files."
        names_its_output = any(not self._surroundings.matching(name) for name in self._goal.files)
        if task.tool in WRITING and names_its_output and _has_fixed_path(task):
            path = task.arguments["path"]
            if not self._is_named(path):
                yield f"The goal does not name {path}."

    def _overwritten_unread(self, task: Task) -> str:
        """The file whose contents a task would replace, with nothing read or kept of them."""
        if task.tool != "write_file" or not (changed := self._changed(task)):
            return ""
        for other in self._flow.before(task):
            dealt_with = other.tool in ("read_file", "write_file", "delete_file", *PLACING)
            if dealt_with and is_same(other.arguments["path"], changed[0]):
                return ""
        return changed[0]

    def _mistyped(self, task: Task) -> Iterator[str]:
        flow, path = self._flow, str(task.arguments.get("path", ""))
        for given in flow.inputs(task):
            origins = {source.tool for source in flow.sources(given)}
            as_name = path == f"{{{given.name}}}" and not origins & {"find_files", "describe_files"}
            # A file may well list the names of others, to be read or moved.
            if as_name and (task.tool in WRITING or not self._lists_files(given)):
                yield f"{given.name} is a text, not the name of a file."
        for text in task.arguments["texts"] if task.tool == "join" else ():
            if FILE_NAME.fullmatch(text) and self._surroundings.matching(text):
                yield f"“{text}” is the name of a file; read_file gives its text."
        headless = task.tool == "count_rows" and flow.inputs(task) and not flow.takes_table(task)
        if headless and not any(name.lower().endswith(".json") for name in flow.files(task)):
            yield f"{task.uses[0]} has no header, so it is counted with count_lines."
        if task.tool in WRITING and path.lower().endswith(".json") and flow.takes_table(task):
            yield f"{path} must be written with to_json."

    def _lists_files(self, task: Task) -> bool:
        return any(file_names(self._surroundings.texts.get(name, "")) for name in self._flow.files(task))

    def _stale(self, task: Task) -> Iterator[str]:
        before = self._flow.before(task)
        for read in self._flow.inputs(task) if task.tool != "append_file" else ():
            if read.tool == "read_file":
                path, since = read.arguments["path"], before[before.index(read) :]
                if any(other.tool == "append_file" and other.arguments["path"] == path for other in since):
                    yield f"{read.name} was read before {path} was added to; read it after that."


def _row_name(sheet: Sheet) -> str:
    """The column that says what a row is. "How many items" speaks of the rows, and not of that column."""
    for number, column in enumerate(sheet.columns):
        if column.type == "text":
            distinct = len({row.cells[number] for row in sheet.rows}) == len(sheet.rows)
            return column.name if number == 0 or distinct else ""
    return ""


def _labels(sheet: Sheet) -> list[str]:
    """The cells by which rows can be picked out."""
    positions = [number for number, column in enumerate(sheet.columns) if column.type == "text"]
    cells = {row.cells[number] for row in sheet.rows for number in positions}
    return sorted(cell for cell in cells if 2 < len(cell) < 40)
