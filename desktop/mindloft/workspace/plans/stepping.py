"""Carrying out one task of a goal, and saying how it went."""

import asyncio
import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mindloft.core.calls import Arguments, Invocation, as_json
from mindloft.core.errors import ToolError
from mindloft.core.schemas import properties
from mindloft.core.text import clean, plural, shorten
from mindloft.core.thought import Entry, Section, Segment
from mindloft.core.tools import Tool
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import Goal, Task
from mindloft.drives.monitor import Outcome
from mindloft.foundation.engine import Request
from mindloft.foundation.options import Task as ModelTask
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.lines import Lines, filled_lines
from mindloft.specialists.builtin.places import is_pattern, shown, skipping_unusable
from mindloft.specialists.builtin.sheet import Sheet
from mindloft.specialists.families import unavailable
from mindloft.workspace.calls import Runner
from mindloft.workspace.plans import language
from mindloft.workspace.plans.checks import Examiner, asks_for_a_fact, is_quotation
from mindloft.workspace.plans.flow import PLACING, filters_a_list, is_written_back
from mindloft.workspace.plans.freshness import changed_since_read
from mindloft.workspace.plans.planning import ANSWER, ASK_MODEL, OWN_FUNCTIONS
from mindloft.workspace.routing.programs import python_in
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.excerpts import excerpt
from mindloft.workspace.working_memory.layout import drive_segments

_NARROWING = (
    "filter_rows",
    "keep_lines",
    "find_files",
    "extract",
    "common_lines",
    "missing_lines",
    "describe_files",
)
_CHANGING = ("replace_text", "drop_lines")
_FACT_TOKENS, _PROSE_TOKENS = 40, 400
_MOST_DELETED = 50


class SetbackError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class Stepper:
    goal: Goal
    goals: Goals
    situation: Situation
    tools: Mapping[str, Tool]
    actions: Runner
    examiner: Examiner
    scheduler: Scheduler

    async def step(self, task: Task) -> Outcome:
        values = await self.values()
        try:
            value = await self._carry_out(task, values)
            if failed := await self.examiner.examine(task, values, filled_lines(value)):
                raise SetbackError(Outcome("failed", f"A check failed: {failed.words}."))
        except SetbackError as setback:
            task.state = "waiting" if setback.outcome.kind == "declined" else "failed"
            task.result = setback.outcome.detail
            return setback.outcome
        task.state, task.result = "done", value[:2000] if task.tool == ANSWER else _gist(value)
        await self.goals.save(self.goal, task, value)
        checked = f" {plural(len(task.checks), 'check')} passed." * bool(task.checks)
        return Outcome("done", f"It gave {_gist(value)}.{checked}" if task.name else f"It was done.{checked}")

    async def values(self) -> dict[str, str]:
        """By name. A later task's result replaces an earlier one's, and a loop's rounds make one list."""
        stored, values = await self.goals.values(self.goal), dict(self.goal.inputs)
        rounds: dict[str, list[str]] = {}
        for task in self.goal.tasks:
            if task.name and task.state in ("done", "skipped"):
                values[task.name] = stored.get(task.id, values.get(task.name, ""))
                if "__" in task.name and self.goal.fixed:
                    rounds.setdefault(task.name.partition("__")[0], []).extend(
                        filled_lines(values[task.name])
                    )
        return values | {name: "\n".join(lines) for name, lines in rounds.items()}

    async def recheck(self) -> None:
        """A file may have changed since its task. One that a later task changed on purpose is left out."""
        stored, finished = await self.goals.values(self.goal), self.goal.finished
        for number, task in enumerate(finished):
            later = [each for each in finished[number + 1 :] if each.checks and each.tool != ANSWER]
            moved = any(each.tool in (*PLACING, "delete_file") for each in later)
            if not moved and all(each.arguments.get("path") != task.arguments.get("path") for each in later):
                values = {each.name: stored.get(each.id, "") for each in finished[:number]}
                await self.examiner.examine(task, values, filled_lines(stored.get(task.id, "")))

    async def _carry_out(self, task: Task, values: dict[str, str]) -> str:
        tool = self.tools.get(task.tool)
        if missing := [name for name in task.uses if name not in values]:
            raise SetbackError(Outcome("failed", f"{missing[0]} is used before any line has made it."))
        if task.tool in OWN_FUNCTIONS:
            given = language.filled_arguments(task, OWN_FUNCTIONS[task.tool], values)
            return await self._ask_model(given) if task.tool == ASK_MODEL else str(given["text"])
        if (
            lack := unavailable(tool, self.situation.context)
            if tool
            else f"{task.tool} is no longer installed."
        ):
            raise SetbackError(Outcome("declined", lack))
        assert tool
        arguments = language.filled_arguments(task, tool.parameters, values)
        if "whole" in properties(tool.parameters) and is_written_back(task, self.goal.tasks, values):
            arguments["whole"] = True
        if task.tool == "delete_file":
            names = await self._deleted(arguments["path"])
            for name in names:
                await self._call(task, tool, {"path": name})
            return "\n".join(names)
        value = await self._call(task, tool, arguments)
        if not self.goal.fixed:
            await asyncio.to_thread(notice_surprise, task, arguments, value)
        return value

    async def _deleted(self, pattern: str) -> list[str]:
        """Each file is a call of its own, so that what is approved is what goes."""
        if not is_pattern(pattern):
            return [pattern.strip()]
        context = self.situation.context
        try:
            found = await asyncio.to_thread(self.examiner.places.files, pattern, context)
        except ToolError as error:
            raise SetbackError(Outcome("failed", str(error))) from None
        paths, skipped = skipping_unusable(found, context)
        if not paths:
            raise SetbackError(Outcome("blocked", skipped))
        if len(paths) > _MOST_DELETED:
            raise SetbackError(
                Outcome("blocked", f"That is {len(paths)} files; a step deletes up to {_MOST_DELETED}.")
            )
        return [shown(each, context) for each in paths]

    async def _call(self, task: Task, tool: Tool, arguments: Arguments) -> str:
        goal = self.goal
        digest = hashlib.sha256(as_json([tool.name, arguments]).encode(errors="replace")).hexdigest()
        if tool.rules.changes and digest in goal.effects and tool.name != "write_file" and not goal.fixed:
            task.unchecked = f"“{task.text}” had been done once already, and was not repeated."
            task.checks = []
            return ""

        async def mark_started() -> None:
            if tool.name == "write_file":
                await self._require_unchanged(arguments["path"])
            task.state = "started"
            await self.goals.save(goal)

        call = Invocation(tool.name, arguments)
        action = await self.actions.take(tool, call, mark_started if tool.rules.changes else None)
        if action.call.status == "declined":
            raise SetbackError(Outcome("declined", f"“{task.text}” was not done. {action.result.text}"))
        if not action.succeeded:
            raise SetbackError(self._failure(task, tool, action.result.text))
        if tool.rules.changes:
            goal.effects.append(digest)
        return clean("\n".join(action.result.data) if tool.name in PLACING else action.result.text)

    async def _require_unchanged(self, path: str) -> None:
        """A pause or an approval can take days, in which the user may have edited the file."""
        results, values = await self.goals.values(self.goal), await self.values()
        reader, context = self.tools["read_file"], self.situation.context
        if await changed_since_read(path, self.goal, results, values, reader, context):
            raise SetbackError(
                Outcome("blocked", f"{path} has changed since it was read, so it was not overwritten.")
            )

    def _failure(self, task: Task, tool: Tool, error: str) -> Outcome:
        """Another plan would only swap in some other file or column for the one that the goal names."""
        lacking = re.match(r"There is no \w+ “(.+?)”|“(.+?)” is outside", error)
        named = lacking and (lacking[1] or lacking[2]).casefold() in self.goal.text.casefold()
        named = named and not (self.goal.workflow and not self.goal.criticisms)  # An input may be misread.
        # It may have taken effect even so.
        unsure = task.state == "started" and tool.rules.kind in ("send", "run")
        return Outcome("blocked" if named or unsure else "failed", shorten(error, 300))

    async def _ask_model(self, given: Arguments) -> str:
        situation, (text, request) = self.situation, (given.get("text", ""), given["request"])
        fact, source = (
            asks_for_a_fact(request) and not self.goal.fixed,
            f"message:{self.situation.turn.reply.id}",
        )

        async def ask(assignment: Assignment) -> str:
            read = excerpt(text, request, assignment.engine.context // (3 if fact else 1))
            if read != text and not fact:
                self.goal.doubt(f"The model read {len(read):,} of {len(text):,} characters.")
            rule = assignment.engine.profile.prompt("goal_fact" if fact else "goal_prose")
            segments = (
                *drive_segments(situation.agent),
                Segment(Section.ACTIONS, f"{read}\n\n", source),
                Segment(Section.TASK, f"{request} {rule}", source),
            )
            tokens = _FACT_TOKENS if fact else _PROSE_TOKENS
            return (await assignment.generate(Request((Entry("user", segments),), tokens))).text.strip()

        answer = await self.scheduler.run(ModelTask.ACT, situation.caller, ask)
        if not fact:
            return f"{python_in(answer) or answer}\n"
        answer = _bare(answer, request)
        if not await asyncio.to_thread(is_quotation, answer, text, request):
            raise SetbackError(Outcome("blocked", f"I found no sure answer there to “{request}”"))
        return answer


def _bare(answer: str, request: str) -> str:
    """Without the label or the sentence that a model puts round a fact."""
    label, *value = re.split(r"\"?: | (?:is|was|are) ", answer.removesuffix("."), maxsplit=1)
    labelled = value and content_words(label) & content_words(request)
    return (value[0] if labelled else answer).removesuffix(".").strip("\"'“”*`,{} \n")


def _is_empty(task: Task, arguments: Arguments, value: str) -> bool:
    """Whether nothing is left but what a table always has."""
    table = task.tool in ("filter_rows", "describe_files") and not filters_a_list(task)
    header = table or arguments.get("header", False)
    if table and arguments.get("whole"):
        return value == Sheet.read(arguments["table"]).keeping([])
    if header and arguments.get("whole"):
        return value == Lines.read(arguments["text"], header=True).only([], whole=True)
    return len(filled_lines(value)) <= header


def notice_surprise(task: Task, arguments: Arguments, value: str) -> None:
    if task.tool in _NARROWING and _is_empty(task, arguments, value):
        raise SetbackError(Outcome("surprise", f"“{task.text}” found nothing."))
    several = task.tool == "extract" and len(filled_lines(value)) > len(filled_lines(arguments["text"]))
    if several and arguments["kind"] == "numbers":
        task.unchecked = "Some lines held more than one number, and all of them were taken."
    if task.tool in _CHANGING and filled_lines(value) == filled_lines(arguments["text"]):
        raise SetbackError(Outcome("surprise", f"“{task.text}” changed nothing."))


def _gist(value: str) -> str:
    lines: Sequence[str] = filled_lines(value)
    return plural(len(lines), "line") if len(lines) != 1 else f"“{shorten(lines[0], 80)}”"
