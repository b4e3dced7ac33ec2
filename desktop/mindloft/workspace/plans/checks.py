"""A plan's checks: declared from a closed list before it runs, and then tried against the disk."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from mindloft.core.errors import MindloftError
from mindloft.core.tools import RunContext
from mindloft.drives.goals import Check, Task
from mindloft.memory.words import content_words, fold, sentences
from mindloft.specialists.builtin.lines import Lines, filled_lines
from mindloft.specialists.builtin.places import Places
from mindloft.specialists.builtin.reading_files import TABLES, read_text
from mindloft.specialists.sandbox.python import Sandbox
from mindloft.workspace.plans.flow import PLACING, WRITING, Flow, literals
from mindloft.workspace.plans.language import filled
from mindloft.workspace.plans.planning import ANSWER, ASK_MODEL
from mindloft.workspace.plans.reading import Reading
from mindloft.workspace.routing.programs import checks_in, with_checks

GONE = "no"
_LABEL_WORDS = 2
"""That a model may put round a result by itself, as in "Total: 12"."""
_DICTATING = (
    r"containing|contains|says|saying|reading|with the \w+|the (?:text|line|word|message)s?|add|append"
)
_MOST_QUOTED_WORDS = 30
_ASKS_FOR_A_FACT = re.compile(
    r"(what|who|when|where|which|how (much|many|long)|find|extract|get|list)\b", re.IGNORECASE
)


def asks_for_a_fact(request: str) -> bool:
    return bool(_ASKS_FOR_A_FACT.match(request))


def declare_checks(task: Task, flow: Flow, reading: Reading, *, effect: bool) -> None:
    """``effect`` says that the task does something outside Mindloft."""
    path = task.arguments.get("path", "")
    if task.tool in WRITING:
        task.checks = [
            Check("file exists", path, words=f"{path} exists"),
            Check("contains", path, task.arguments["content"], f"{path} holds what was meant for it"),
        ]
        if path.endswith(".py") and (tests := checks_in(reading.text)):
            task.checks.append(
                Check("test passes", path, "\n".join(tests), f"{path} passes the goal's asserts")
            )
            return
        task.checks += _row_count(task, flow)
    elif task.tool in PLACING:
        task.checks = [Check("file exists", "", words=f"what goes to {task.arguments['to']} is there")]
    elif task.tool == "delete_file":
        task.checks = [Check("file exists", "", GONE, f"{path} is gone")]
    elif effect:
        task.checks = [Check("value came from a tool", "", words=f"{task.tool} reports success")]
    if task.tool in (*WRITING, ANSWER):
        _declare_origin(task, flow, reading)


def _row_count(task: Task, flow: Flow) -> list[Check]:
    last = flow.inputs(task)[:1] if task.tool == "write_file" else []
    count = next((each.arguments.get("count") for each in last), None)
    path = task.arguments["path"]
    whole = last and task.arguments["content"] == f"{{{last[0].name}}}"
    return (
        [Check("row count", path, str(count), f"{path} has {count} rows")]
        if whole and isinstance(count, int)
        else []
    )


def _declare_origin(task: Task, flow: Flow, reading: Reading) -> None:
    sources = flow.sources(task)
    own = " ".join(
        text for each in sources for name, text in literals(each) if name in ("content", "text", "texts")
    )
    composed = content_words(own) - content_words(reading.text)
    requests = [each.arguments["request"] for each in sources if each.tool == ASK_MODEL]
    from_nothing = not task.uses and not reading.quotes and not reading.says(_DICTATING)
    if (
        len(composed) > _LABEL_WORDS * bool(task.uses)
        or from_nothing
        or not all(map(asks_for_a_fact, requests))
    ):
        task.unchecked = "The model worded this itself, and no check can say whether it is right."
    elif task.uses:
        task.checks.append(Check("value came from a tool", "", words="every value came from a tool"))


def is_quotation(answer: str, text: str, question: str) -> bool:
    """Whether each line of an answer stands in the text, in a sentence about what was asked."""
    lines, parts = filled_lines(answer), sentences(text)
    asked = content_words(question) - {
        "name",
        "number",
        "date",
        "find",
        "extract",
        "get",
        "list",
        "file",
        "text",
        "value",
    }

    def is_borne_out(line: str) -> bool:
        whole = re.compile(rf"(?<![\w.]){re.escape(fold(line))}(?!\w|[.,]\d)")
        places = [part for part in parts if whole.search(fold(part))]
        shared = [len({w[:4] for w in asked} & {w[:4] for w in content_words(part)}) for part in parts]
        best = {part for part, count in zip(parts, shared, strict=True) if count == max(shared) > 0}
        return len(line.split()) <= _MOST_QUOTED_WORDS and len(best) == 1 and bool(best & set(places))

    echoes = bool(asked) and asked <= content_words(answer)
    return len(lines) == 1 and not echoes and is_borne_out(lines[0])


@dataclass(frozen=True)
class Examiner:
    places: Places
    sandbox: Sandbox
    context: RunContext

    async def examine(self, task: Task, values: Mapping[str, str], reported: Sequence[str]) -> Check | None:
        """Try a task's checks, and return the first that fails. ``reported`` names the files
        that it changed.
        """
        for check in task.checks:
            check.passed = False
            with suppress(MindloftError, OSError):
                check.passed = await self._holds(check, task, values, reported)
        return next((each for each in task.checks if not each.passed), None)

    async def _holds(
        self, check: Check, task: Task, values: Mapping[str, str], reported: Sequence[str]
    ) -> bool:
        if check.kind == "value came from a tool":
            return all(values.get(name, "").strip() for name in task.uses)
        names = [filled(check.subject, values).strip()] if check.subject else reported
        paths = [self.places.locate(each, self.context) for each in names]
        if check.kind == "file exists":
            return bool(paths) and all(each.is_file() != (check.expected == GONE) for each in paths)
        text = await asyncio.to_thread(read_text, paths[0]) or ""
        if check.kind == "contains":
            return filled(check.expected, values).replace("\r\n", "\n").strip() in text
        if check.kind == "row count":
            lines = filled_lines(text)
            is_table = PurePath(names[0]).suffix.lower() in TABLES or "," in text.partition("\n")[0]
            return int(check.expected) == len(lines) or (
                is_table and int(check.expected) == len(Lines.read(text, header=True).body)
            )
        return not (await self.sandbox.run(with_checks(text, check.expected.split("\n")))).error
