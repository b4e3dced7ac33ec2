"""The desk's tools. A call, or several, is staged, shown, and applied as one job that one undo takes back."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import msgspec

from mindloft.core import schemas
from mindloft.core.calls import Arguments, Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.phrases import Phrase
from mindloft.core.text import literal, plural, shorten
from mindloft.core.tools import Prepared, Result, RunContext, Tool
from mindloft.core.widgets import DiffWidget, FileWidget
from mindloft.desk import creating, duplicates, merging, moving, renaming, writing
from mindloft.desk.contents import Contents
from mindloft.desk.job import Job
from mindloft.desk.native import Native
from mindloft.desk.previews import preview
from mindloft.desk.sheets import tools as sheet_tools
from mindloft.desk.stage import Stage
from mindloft.foundation import notation
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Caller, Scheduler
from mindloft.memory.tables.engine import Engine
from mindloft.specialists.builtin.file_changes import FileChanges, undoing
from mindloft.specialists.builtin.file_steps import Step
from mindloft.specialists.builtin.places import Places, lacks_folder
from mindloft.specialists.builtin.row_queries import RowQueries
from mindloft.store.settings import Settings

GROUP, TOGETHER, FIND_DUPLICATES = "files", "change_files", "find_duplicates"
MOST_CALLS = 12
_EVERYDAY = ("copy_file", "move_file")
_WAIT_S = 3600.0
_STAGED = {
    staged.name: staged
    for module in (moving, renaming, duplicates, merging, creating, sheet_tools, writing)
    for staged in module.TOOLS
}


class Together(Parameters):
    """Make several changes to files as one, which is approved and undone in one step."""

    calls: Annotated[
        list[str], msgspec.Meta(min_length=1, max_length=MOST_CALLS), about('Such as sort_files("*", "type")')
    ]


@dataclass(frozen=True)
class Desk:
    places: Places
    changes: FileChanges
    engine: Engine
    scheduler: Scheduler
    pool: Pool
    settings: Settings

    def tools(self) -> list[Tool]:
        traits: dict[str, Any] = {"lacks": lacks_folder, "timeout_s": _WAIT_S}
        finding = declare(
            FIND_DUPLICATES, duplicates.Find, self._find, GROUP, effect="read", is_offered=False, **traits
        )
        return [finding, *self._staged.values(), self._tool(TOGETHER, Together)]

    def as_one(self, calls: Sequence[Invocation]) -> Invocation:
        """A look for duplicates changes nothing, and so has no part in a job that does."""
        staged = [call for call in calls if call.tool in _STAGED]
        return self.together(staged) if staged[1:] else (staged or calls)[0]

    def together(self, calls: Sequence[Invocation]) -> Invocation:
        lines = [notation.write(call, self._staged[call.tool].parameters) for call in calls]
        return Invocation(TOGETHER, {"calls": lines})

    @cached_property
    def _staged(self) -> dict[str, Tool]:
        return {name: self._tool(name, staged.parameters) for name, staged in _STAGED.items()}

    def _tool(self, name: str, parameters: type[Parameters]) -> Tool:
        def calls(arguments: Arguments) -> list[Invocation]:
            return (
                list(map(self._read, arguments["calls"]))
                if name == TOGETHER
                else [Invocation(name, arguments)]
            )

        async def prepare(arguments: Arguments, context: RunContext) -> Prepared:
            return await self._prepare(calls(arguments), context)

        async def run(given: Parameters, context: RunContext) -> Result:
            return await (await prepare(msgspec.to_builtins(given), context)).apply()

        def made_of(arguments: Arguments) -> list[str]:
            return list(
                dict.fromkeys(_STAGED[call.tool].does_the_work_of or call.tool for call in calls(arguments))
            )

        traits: dict[str, Any] = {
            "lacks": lacks_folder,
            "timeout_s": _WAIT_S,
            "composed": ("content", "calls"),
        }
        return declare(
            name,
            parameters,
            run,
            GROUP,
            "write",
            prepare=prepare,
            made_of=made_of,
            is_offered=name in _EVERYDAY,
            **traits,
        )

    def _read(self, line: str) -> Invocation:
        try:
            (call,) = notation.parse(line, {name: tool.parameters for name, tool in self._staged.items()})
        except ValueError:
            raise ToolError(f"“{shorten(line, 80)}” is not one call of a tool that changes files.") from None
        if problem := schemas.violation(self._staged[call.tool].parameters, call.arguments):
            raise ToolError(f"The arguments do not fit {call.tool}: {problem}.")
        return call

    @asynccontextmanager
    async def job(self, context: RunContext) -> AsyncIterator[Job]:
        options, model = self.settings.get(REPLY_OPTIONS), self.pool.get(context.model_id)
        caller = Caller(context.agent_id, options, context.emit, model, context.private)
        job = Job(
            Stage(self.places, context), Contents(self.scheduler, caller), RowQueries(self.engine), Native()
        )
        try:
            yield job
        finally:
            await job.contents.close()
            await job.native.close()

    async def _find(self, given: duplicates.Find, context: RunContext) -> Result:
        async with self.job(context) as job:
            return await duplicates.find(given, job)

    async def _prepare(self, calls: Sequence[Invocation], context: RunContext) -> Prepared:
        async with self.job(context) as job:
            for call in calls:
                staged = _STAGED[call.tool]
                await staged.work(msgspec.convert(call.arguments, staged.parameters, strict=False), job)
        stage = job.stage
        difference = await asyncio.to_thread(preview, stage)
        shown = f"{_summary(stage)}\n{difference}" if stage.steps else ""
        return Prepared(shown, lambda: self._apply(stage, difference))

    async def _apply(self, stage: Stage, difference: str) -> Result:
        text = " ".join(map(str, stage.told))
        answer = literal(
            " ".join(told.translated() if isinstance(told, Phrase) else told for told in stage.told)
        )
        if not stage.steps:
            return Result(text, answer=answer)
        number = await self.changes.apply(stage.steps, stage.context.chat_id)
        placed = [
            stage.name(step.path)
            for step in stage.steps
            if step.kind != "folder" and step.mark and step.kind != "twin"
        ]
        widgets = (_card(stage, number), DiffWidget("What changed", difference))
        return Result(text, placed, widgets, answer, undoing(number))


def _fate(step: Step) -> str:
    if step.kind in ("move", "copy"):
        return "Moved" if step.kind == "move" else "New"
    return "Deleted" if step.after is None else "New" if step.before is None else "Changed"


def _summary(stage: Stage) -> str:
    """What will be said once it is done, as a list of changes has it."""
    sentences = (str(told).removeprefix("I ") for told in stage.told)
    return shorten(" ".join(sentence[0].upper() + sentence[1:] for sentence in sentences), 600)


def _card(stage: Stage, number: int) -> FileWidget:
    steps = [step for step in stage.steps if step.kind != "folder"]
    if len(steps) == 1:
        return FileWidget(str(steps[0].path), _fate(steps[0]), number)
    top = next(folder for folder in stage.context.folders if steps[0].path.is_relative_to(folder))
    return FileWidget(str(top), plural(len(steps), "file"), number, is_folder=True)
