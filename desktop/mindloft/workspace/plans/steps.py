"""One task of a goal: the calls that it makes, what they gave, and how it went."""

import asyncio
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from mindloft.core.calls import Arguments, Invocation, as_json
from mindloft.core.errors import ToolError
from mindloft.core.schemas import properties
from mindloft.core.text import clean, plural, shorten
from mindloft.core.tools import RunContext, Tool
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Goal, Task
from mindloft.drives.monitor import Outcome
from mindloft.specialists.builtin.lines import Lines, filled_lines
from mindloft.specialists.builtin.places import is_pattern, shown, skipping_unusable
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.specialists.families import unavailable
from mindloft.specialists.toolbox import run_tool
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.plans import language, wording
from mindloft.workspace.plans.checks import MODELS_OWN_WORDS, Examiner, asks_for_a_fact
from mindloft.workspace.plans.flow import CHANGING_FILES, PLACING, filters_a_list, is_written_back
from mindloft.workspace.plans.language import ASK_MODEL, OWN_FUNCTIONS
from mindloft.workspace.plans.mentions import is_same
from mindloft.workspace.plans.model_step import ModelStep, support
from mindloft.workspace.plans.telling import is_told

_NARROWING = (
    *("filter_rows", "keep_lines", "extract", "common_lines", "missing_lines"),
    *("find_files", "describe_files"),
)
_CHANGING = ("replace_text", "drop_lines")
_MOST_DELETED = 50


class SetbackError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class Means:
    """What every step of a goal works with."""

    goal: Goal
    goals: Goals
    tools: Mapping[str, Tool]
    context: RunContext
    examiner: Examiner
    model: ModelStep

    async def values(self) -> dict[str, str]:
        """By name. A later task's result replaces an earlier one's, and a loop's rounds make one list."""
        results, values = await self.goals.values(self.goal), dict(self.goal.inputs)
        rounds: dict[str, list[str]] = {}
        for task in self.goal.tasks:
            if task.name and task.state in ("done", "skipped"):
                values[task.name] = results.get(task.id, values.get(task.name, ""))
                if "__" in task.name and self.goal.fixed:
                    lines = rounds.setdefault(task.name.partition("__")[0], [])
                    lines += filled_lines(values[task.name])
        return values | {name: "\n".join(lines) for name, lines in rounds.items()}


class TaskRun:
    """Call ``next_call`` until it gives none, and then ``finish``. Either raises SetbackError."""

    def __init__(self, task: Task, values: Mapping[str, str], means: Means) -> None:
        self.task = task
        self._values = values
        self._means = means
        self._goal = means.goal
        self._arguments: Arguments = {}
        self._to_call: list[Arguments] | None = None
        self._under_way: Intent | None = None
        self._results: list[str] = []

    async def next_call(self, last: Action | None) -> Intent | None:
        """``last`` is how the call that this gave before has ended."""
        if self._to_call is None:
            self._to_call = await self._prepare()
        elif self._under_way and last:
            self._results.append(self._result_of(self._under_way, last))
        self._under_way = None
        while self._to_call and not self._under_way:
            self._under_way = self._intent(self._to_call.pop(0))
        return self._under_way

    async def finish(self) -> Outcome:
        task, value = self.task, "\n".join(self._results)
        if not self._goal.fixed and self._results:
            await asyncio.to_thread(notice_surprise, task, self._arguments, value)
        if failed := await self._means.examiner.examine(task, self._values, filled_lines(value)):
            raise SetbackError(Outcome("failed", f"A check failed: {failed.words}."))
        task.state, task.result = "done", value[:2000] if is_told(self._goal, task) else _gist(value)
        if task.tool in CHANGING_FILES:
            task.result = wording.change_made(task, self._arguments, value) if self._results else ""
        await self._means.goals.save(self._goal, task, value)
        detail = f"It gave {_gist(value)}." if task.name else "It was done."
        if task.checks:
            detail += f" {plural(len(task.checks), 'check')} passed."
        return Outcome("done", detail)

    async def _prepare(self) -> list[Arguments]:
        """The arguments of each call to make. A function that is no tool is carried out here."""
        task, values = self.task, self._values
        if missing := [name for name in task.uses if name not in values]:
            raise SetbackError(Outcome("failed", f"{missing[0]} is used before any line has made it."))
        if task.tool in OWN_FUNCTIONS:
            given = language.filled_arguments(task, OWN_FUNCTIONS[task.tool], values)
            self._results = [await self._ask_model(given) if task.tool == ASK_MODEL else str(given["text"])]
            return []
        if not (tool := self._means.tools.get(task.tool)):
            raise SetbackError(Outcome("declined", f"{task.tool} is no longer installed."))
        if lack := unavailable(tool, self._means.context):
            raise SetbackError(Outcome("declined", lack))
        self._arguments = language.filled_arguments(task, tool.parameters, values)
        if "whole" in properties(tool.parameters) and is_written_back(task, self._goal.tasks, values):
            self._arguments["whole"] = True
        if task.tool == "delete_file":
            return [{"path": name} for name in await self._files_to_delete(self._arguments["path"])]
        return [self._arguments]

    async def _ask_model(self, given: Arguments) -> str:
        text, request = given.get("text", ""), given["request"]
        if self._goal.fixed or not asks_for_a_fact(request):
            self.task.unchecked = MODELS_OWN_WORDS
            return await self._means.model.write_prose(text, request)
        answer = await self._means.model.find_fact(text, request)
        borne_out = await asyncio.to_thread(support, answer, text, request)
        if borne_out == "none":
            raise SetbackError(Outcome("blocked", f"I found no sure answer there to “{request}”"))
        if borne_out == "possible":
            self.task.unchecked = f"“{answer}” stands in the text, but may not be the answer to “{request}”"
        return answer

    async def _files_to_delete(self, pattern: str) -> list[str]:
        """Each file is a call of its own, so that what is approved is what goes."""
        if not is_pattern(pattern):
            return [pattern.strip()]
        context = self._means.context
        try:
            found = await asyncio.to_thread(self._means.examiner.places.files, pattern, context)
        except ToolError as error:
            raise SetbackError(Outcome("failed", str(error))) from None
        paths, skipped = skipping_unusable(found, context)
        if not paths:
            raise SetbackError(Outcome("blocked", skipped))
        if len(paths) > _MOST_DELETED:
            too_many = f"That is {len(paths)} files; a step deletes up to {_MOST_DELETED}."
            raise SetbackError(Outcome("blocked", too_many))
        return [shown(path, context) for path in paths]

    def _intent(self, arguments: Arguments) -> Intent | None:
        """None for a side effect that an earlier plan has made already."""
        task, tool = self.task, self._means.tools[self.task.tool]
        call = Invocation(tool.name, arguments)
        if not tool.rules.changes:
            return Intent(tool, call)
        if _digest(call) in self._goal.effects and tool.name != "write_file" and not self._goal.fixed:
            task.unchecked = f"“{task.text}” had been done once already, and was not repeated."
            task.checks = []
            return None
        return Intent(tool, call, before=partial(self._mark_started, call))

    async def _mark_started(self, call: Invocation) -> None:
        if call.tool == "write_file" and await self._changed_since_read(call.arguments["path"]):
            stale = f"{call.arguments['path']} has changed since it was read, so it was not overwritten."
            raise SetbackError(Outcome("blocked", stale))
        self.task.state = "started"
        await self._means.goals.save(self._goal)

    async def _changed_since_read(self, path: str) -> bool:
        """A pause or an approval can take days, in which the user may have edited the file."""
        reader = self._means.tools["read_file"]
        for earlier in reversed(self._goal.finished):
            touched = str(language.filled(earlier.arguments.get("path", ""), self._values))
            if not touched or is_pattern(touched) or not is_same(touched, path):
                continue
            if earlier.tool != reader.name:  # The goal's own changes do not count.
                return False
            arguments = language.filled_arguments(earlier, reader.parameters, self._values)
            try:
                now = await run_tool(reader, arguments, self._means.context)
            except ToolError:  # It is gone, so nothing in it can be lost.
                return False
            return clean(now.text) != (await self._means.goals.values(self._goal)).get(earlier.id)
        return False

    def _result_of(self, intent: Intent, action: Action) -> str:
        tool, result = intent.tool, action.result
        if action.call.status == "declined":
            raise SetbackError(Outcome("declined", f"“{self.task.text}” was not done. {result.text}"))
        if not action.succeeded:
            raise SetbackError(self._failure(tool, result.text))
        if tool.rules.changes:
            self._goal.effects.append(_digest(intent.call))
        if tool.name == "delete_file":
            return str(intent.call.arguments["path"])
        return clean("\n".join(result.data) if tool.name in PLACING else result.text)

    def _failure(self, tool: Tool, error: str) -> Outcome:
        """Another plan would only swap in some other file or column for the one that the goal names."""
        goal = self._goal
        lacking = re.match(r"There is no \w+ “(.+?)”|“(.+?)” is outside", error)
        named = lacking and (lacking[1] or lacking[2]).casefold() in goal.text.casefold()
        replaying = goal.workflow and not goal.criticisms  # An input may have been misread.
        may_have_happened = self.task.state == "started" and tool.rules.kind in ("send", "run")
        blocked = (named and not replaying) or may_have_happened
        return Outcome("blocked" if blocked else "failed", shorten(error, 300))


def _digest(call: Invocation) -> str:
    return hashlib.sha256(as_json([call.tool, call.arguments]).encode(errors="replace")).hexdigest()


def _is_empty(task: Task, arguments: Arguments, value: str) -> bool:
    """Whether nothing is left but what a table always has."""
    table = task.tool in ("filter_rows", "describe_files") and not filters_a_list(task)
    header = table or arguments.get("header", False)
    if table and arguments.get("whole"):
        return value == Sheet.read(arguments["table"]).keeping([])
    if header and arguments.get("whole"):
        return value == Lines.read(arguments["text"], header=True).only([], whole=True)
    return len(filled_lines(value)) <= (1 if header else 0)


def notice_surprise(task: Task, arguments: Arguments, value: str) -> None:
    if task.tool in _NARROWING and _is_empty(task, arguments, value):
        raise SetbackError(Outcome("surprise", f"“{task.text}” found nothing."))
    several = task.tool == "extract" and len(filled_lines(value)) > len(filled_lines(arguments["text"]))
    if several and arguments["kind"] == "numbers":
        task.unchecked = "Some lines held more than one number, and all of them were taken."
    if task.tool in _CHANGING and filled_lines(value) == filled_lines(arguments["text"]):
        raise SetbackError(Outcome("surprise", f"“{task.text}” changed nothing."))


def _gist(value: str) -> str:
    lines = filled_lines(value)
    return f"“{shorten(lines[0], 80)}”" if len(lines) == 1 else plural(len(lines), "line")
