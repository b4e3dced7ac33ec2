"""Computing an answer where one can be: from tables, or as a total over many small files."""

from dataclasses import dataclass

from mindloft.core.events import Notice
from mindloft.core.text import literal
from mindloft.foundation.scheduler import Scheduler
from mindloft.memory.long_term import LongTerm
from mindloft.memory.tables.engine import QueryError
from mindloft.workspace.answers.totals import Computed, Totals, Unmatched, names_paperwork
from mindloft.workspace.situation import Situation

_LONGEST_QUESTION = 300


@dataclass(frozen=True)
class Figuring:
    """The parts for tables are imported late, since sqlglot is slow to load and many users have no table."""

    long_term: LongTerm
    scheduler: Scheduler

    async def may_answer(self, situation: Situation, question: str) -> bool:
        """With no model asked."""
        if not await self._has_tables(situation, question):
            return False
        from mindloft.workspace.answers.table_choice import RowsMissingError, TableChoice

        try:
            return bool(await TableChoice(self.long_term, situation, question).views())
        except (RowsMissingError, QueryError):
            return True

    async def answer(self, situation: Situation, question: str) -> Computed | Unmatched | None:
        """A total of invoices is about those files, though a statement could be asked it too."""
        if len(question) > _LONGEST_QUESTION:
            return None
        totals = Totals(self.long_term.documents)
        if names_paperwork(question):
            return await totals.compute(situation, question) or await self._from_tables(situation, question)
        outcome = await self._from_tables(situation, question)
        if isinstance(outcome, Computed):
            return outcome
        return await totals.compute(situation, question) or outcome

    async def _has_tables(self, situation: Situation, question: str) -> bool:
        return len(question) <= _LONGEST_QUESTION and await self.long_term.tables.exist(situation.scopes)

    async def _from_tables(self, situation: Situation, question: str) -> Computed | Unmatched | None:
        if situation.request.route_only or not await self._has_tables(situation, question):
            return None
        from mindloft.workspace.answers.table_choice import RowsMissingError, TableChoice
        from mindloft.workspace.answers.tables import TableQuestion

        try:
            views = await TableChoice(self.long_term, situation, question).views()
        except RowsMissingError as error:
            return Unmatched(
                f"I computed nothing, since {literal(str(error))} has to be read again. Add it once more."
            )
        except QueryError as error:
            situation.turn.emit(Notice(f"Nothing was computed: {error}"))
            return None
        if not views:
            return None
        return await TableQuestion(self.long_term, self.scheduler, situation, question).answer(views)
