"""A question to a table in a granted folder, put to the table engine with nothing stored."""

import asyncio
from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import ToolError
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import TableWidget
from mindloft.desk.creating import read_table
from mindloft.desk.desk import GROUP, Desk
from mindloft.desk.sheets.editing import EDITABLE
from mindloft.memory.long_term import LongTerm
from mindloft.memory.readers.plain import likely_mark
from mindloft.memory.tables.grid import build_table
from mindloft.memory.tables.roles import find_roles
from mindloft.memory.tables.store import StoredTable
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.places import lacks_folder
from mindloft.workspace.answers.totals import Computed
from mindloft.workspace.clerk.clerk import ASK_TABLE
from mindloft.workspace.clerk.views import likeliest_sheet
from mindloft.workspace.stream import ThoughtStream

_WAIT_S = 900.0


class AskTable(Parameters):
    """Answer a question from a workbook or a CSV file."""

    path: str
    question: str


@dataclass(frozen=True)
class TableAsking:
    desk: Desk
    long_term: LongTerm
    stream: ThoughtStream

    def tool(self) -> Tool:
        return declare(
            ASK_TABLE,
            AskTable,
            self._ask,
            GROUP,
            "read",
            lacks=lacks_folder,
            timeout_s=_WAIT_S,
            is_offered=False,
        )

    async def _ask(self, given: AskTable, context: RunContext) -> Result:
        from mindloft.memory.tables.listing import listing_view
        from mindloft.memory.tables.statement import statement_view
        from mindloft.workspace.answers.tables import TableQuestion

        if not (situation := self.stream.situation(context.chat_id)):
            raise ToolError("A table is asked only from a chat or a goal.")
        stored = await self._open(given, context)
        make_view = statement_view if stored.roles.is_statement else listing_view
        view = await make_view(self.long_term.runner, stored, content_words(given.question))
        asking = TableQuestion(self.long_term, self.desk.scheduler, situation, given.question)
        if not isinstance(outcome := await asking.answer([view]), Computed):
            raise ToolError(outcome.words if outcome else f"No query on {stored.file} answers that.")
        # A follow-up could not find the table again by its id.
        widgets = tuple(
            replace(widget, query="", tables=()) if isinstance(widget, TableWidget) else widget
            for widget in outcome.widgets
        )
        return Result(outcome.text.replace("**", ""), None, widgets, outcome.text)

    async def _open(self, given: AskTable, context: RunContext) -> StoredTable:
        async with self.desk.job(context) as job:
            path = await asyncio.to_thread(job.stage.file, given.path)
            if path.suffix.lower() in EDITABLE:
                _, sheet = await likeliest_sheet(job, given.path, given.question)
            else:
                sheet = await read_table(path, job)
        grid = [sheet.names, *(row.cells for row in sheet.rows)]
        table, _ = await asyncio.to_thread(build_table, path.stem, grid, 1, likely_mark(sheet.separator))
        if not table:
            raise ToolError(f"{path.name} holds no table.")
        return StoredTable("asked", table, "", None, path.name, "", len(table.rows), find_roles(table))
