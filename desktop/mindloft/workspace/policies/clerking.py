"""The policy for work on workbooks, documents and folders. What fails gets one more try."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from mindloft.core.errors import ModelError, ToolError
from mindloft.core.events import Notice
from mindloft.core.widgets import FileWidget
from mindloft.desk.sheets.editing import EDITABLE
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.answers.reports import Reporter
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.clerk.clerk import Clerk, is_plain
from mindloft.workspace.clerk.questions import Work
from mindloft.workspace.situation import Situation


def files_just_shown(situation: Situation) -> list[FileWidget]:
    widgets = situation.previous.widgets if situation.previous else ()
    return [widget for widget in widgets if isinstance(widget, FileWidget)]


def last_file(situation: Situation) -> str:
    """The workbook or document that the last reply changed or made, if there is one."""
    paths = [PurePath(widget.path) for widget in files_just_shown(situation) if widget.change]
    return next((path.name for path in paths if path.suffix.lower() in (*EDITABLE, ".docx")), "")


def follows_a_text_file(situation: Situation) -> bool:
    """Whether the last reply read or changed just one, which "it" and its lines' words are likely to mean."""
    paths = {PurePath(widget.path) for widget in files_just_shown(situation)}
    return len(paths) == 1 and all(path.suffix and is_plain(path.name) for path in paths)


@dataclass
class Clerking:
    clerk: Clerk
    toolbox: Toolbox
    reporter: Reporter
    work: Work

    @classmethod
    async def offer(cls, clerk: Clerk, toolbox: Toolbox, reporter: Reporter) -> "Clerking | None":
        """None if the message turns out to ask for no such work."""
        policy = cls(clerk, toolbox, reporter, Work())
        await policy._write()
        return policy if policy.work.calls else None

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        if taken:
            if taken[1:] or taken[0].call.status != "failed":
                return ()
            tried = self.work.calls
            await self._write(taken[0].call.result)
            if self.work.calls in ((), [], tried):
                return ()
        for doubt in self.work.doubts:
            self.clerk.situation.turn.emit(Notice(f"Please check this. {doubt}"))
        call = self.clerk.desk.as_one(self.work.calls)
        return [Intent(await self.toolbox.get(call.tool), call)]

    async def conclude(self, taken: Sequence[Action]) -> None:
        await self.reporter.report(taken[-1:])

    async def _write(self, hint: str = "") -> None:
        situation = self.clerk.situation
        try:
            self.work = await self.clerk.take(situation.text, hint, last_file(situation))
        except (ToolError, ModelError) as error:
            situation.turn.emit(Notice(f"No work on files could be planned. {error}"))
            self.work = Work()
