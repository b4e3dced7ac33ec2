"""What one task of a plan does that the goal did not ask for, or does in the wrong way."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import PurePath

from mindloft.drives.goals import Task
from mindloft.memory.periods import MONTHS
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import content_words, fold, stems
from mindloft.specialists.builtin.places import is_pattern
from mindloft.workspace.plans.flow import FIGURES, MEASURING, PLACING, WRITING, Flow, literals
from mindloft.workspace.plans.planning import ANSWER
from mindloft.workspace.plans.reading import Reading, vocabulary
from mindloft.workspace.plans.surroundings import FILE_NAME, Surroundings, is_same
from mindloft.workspace.verify.arguments import Evidence

_OLD_VERSION = r"old|original|previous|back ?up|back \w+ up|before"
_VALUES = ("value", "containing", "word", "old", "new", "count", "places", "expression")
_SOUGHT = ("value", "containing", "word", "old")


class Faults:
    def __init__(self, reading: Reading, surroundings: Surroundings, flow: Flow) -> None:
        self._reading = reading
        self._surroundings = surroundings
        self._flow = flow

    def find(self, task: Task) -> list[str]:
        kinds = (
            self._invented,
            self._misplaced,
            self._mismeasured,
            self._miscounted,
            self._misshapen,
            self._out_of_order,
        )
        return [fault for kind in kinds for fault in kind(task)]

    def _invented(self, task: Task) -> Iterator[str]:
        reading = self._reading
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
        """In the goal or its files, or following plainly: a flag, a month's number, 1.2 for 20% more."""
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
        if name in _SOUGHT and any(value in text for text in self._surroundings.texts.values()):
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

    def _is_stray(self, task: Task, path: str) -> bool:
        """Whether the goal names files, and these are none of them."""
        reading = self._reading
        if task.uses or not reading.files or any(is_same(name, path) for name in reading.files):
            return False
        if is_pattern(path):
            return task.tool == "delete_file" and not content_words(path) & content_words(reading.wanted)
        named = any(is_same(path, name) for name in reading.files)
        return not named and fold(PurePath(path).stem) not in reading.prose

    def _misplaced(self, task: Task) -> Iterator[str]:
        reading, path = self._reading, task.arguments.get("path", "")
        if task.tool in ("read_file", "delete_file", *PLACING) and self._flow.is_missing(task, path):
            yield f"There is no file “{path}”."
        if task.tool in ("delete_file", *PLACING) and self._is_stray(task, path):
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
        for text in task.arguments["texts"] if task.tool == "join" else ():
            if FILE_NAME.fullmatch(text) and self._surroundings.matching(text):
                yield f"“{text}” is the name of a file; read_file gives its text."
        if task.tool == "count_rows" and flow.inputs(task) and not flow.takes_table(task):
            from_records = any(name.lower().endswith(".json") for name in flow.files(task))
            if not from_records:
                yield f"{task.uses[0]} has no header, so it is counted with count_lines."
        if task.tool not in (*WRITING, ANSWER) or not (inputs := flow.inputs(task)):
            return
        if path.lower().endswith(".json") and flow.takes_table(task):
            yield f"{path} must be written with to_json."
        if (
            inputs[0].tool == "find_files"
            and reading.says("(?:copy|move|merge|combine|join) (?:it|them)")
            and not any(each.tool in (*PLACING, "read_file") for each in flow.tasks)
        ):
            yield "The goal wants the files themselves, not their names; use copy_file or read_file."

    def _out_of_order(self, task: Task) -> Iterator[str]:
        flow = self._flow
        before = flow.before(task)
        for read in flow.inputs(task):
            if read.tool != "read_file" or task.tool == "append_file":
                continue
            path = read.arguments["path"]
            since = before[before.index(read) :]
            if any(other.tool == "append_file" and other.arguments["path"] == path for other in since):
                yield f"{read.name} was read before {path} was added to; read it after that."
        if task.tool == "copy_file" and self._reading.says(_OLD_VERSION):
            path = task.arguments["path"]
            written = any(other.tool in WRITING and other.arguments["path"] == path for other in before)
            if written and path in self._surroundings.files:
                yield f"{path} is changed before it is copied, so the copy would not hold the old version."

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
        if task.tool not in (*MEASURING, "sort_rows") or not sheets or column not in sheets[0].names:
            return
        asked = set(self._reading.stems)
        if any(word[:4] == each[:4] for word in content_words(column) for each in asked):
            return
        numeric = [
            each.name for each in sheets[0].columns if each.type == "number" and "id" not in stems(each.name)
        ]
        if len(numeric) > 1 and task.tool in (*FIGURES[:3], "total_per"):
            yield f"The goal does not say that “{column}” is the column meant, of {', '.join(numeric)}."
