"""What one task of a plan does that the goal did not ask for, or does in the wrong way."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import PurePath

from mindloft.drives.goals import Task
from mindloft.memory.periods import MONTHS
from mindloft.memory.tables.values import parse_number
from mindloft.memory.words import STOP_WORDS, content_words, fold, stem, stems, words
from mindloft.specialists.builtin.places import is_pattern
from mindloft.workspace.acting.grounding import Evidence
from mindloft.workspace.goals.flow import FIGURES, MEASURING, PLACING, WRITING, Flow, literals
from mindloft.workspace.goals.planning import ANSWER, ASK_MODEL
from mindloft.workspace.goals.reading import Reading, vocabulary
from mindloft.workspace.goals.surroundings import Surroundings, is_same

_MEASURED = re.compile(
    r"\b(?:total|sum|average|mean|median|add up|highest|lowest|largest|smallest|maximum|minimum|by)"
    r"(?: (?:of|up|the|all|my|their))* ((?:[a-z_]+ ){1,2}?)(?:in|of|from|column|for|and|to|into"
    r"|across|per|FILE)\b"
)
_VALUES = ("value", "containing", "word", "old", "new", "count", "places", "expression")


class Faults:
    def __init__(self, reading: Reading, surroundings: Surroundings, flow: Flow) -> None:
        self._reading = reading
        self._surroundings = surroundings
        self._flow = flow

    def find(self, task: Task) -> list[str]:
        kinds = (self._unasked, self._misplaced, self._mismeasured, self._miscounted, self._misshapen)
        return [fault for each in kinds for fault in each(task)]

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
        if task.tool in ("read_file", "delete_file", *PLACING) and self._flow.is_missing(task, path):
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
            and not any(each.tool in (*PLACING, "read_file") for each in flow.tasks)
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
