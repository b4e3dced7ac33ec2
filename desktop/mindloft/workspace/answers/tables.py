"""Questions over tables. A model writes the query, the engine computes, and code words the reply."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from msgspec import structs
from sqlglot import exp

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Notice, Step
from mindloft.core.language import tr
from mindloft.core.text import literal, plural
from mindloft.core.widgets import Source, TableWidget, Widget
from mindloft.foundation.scheduler import Scheduler
from mindloft.memory.long_term import LongTerm
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.tables.compiling import Compiler
from mindloft.memory.tables.computing import compute
from mindloft.memory.tables.engine import QueryError
from mindloft.memory.tables.syntax import TOGETHER, aggregates, as_written, clause, parse
from mindloft.memory.tables.telling import Telling
from mindloft.memory.tables.terms import settle_terms
from mindloft.memory.tables.tidying import for_any_shop, on_other_side, tidied
from mindloft.memory.tables.views import View, in_one_currency, stacked
from mindloft.memory.tables.wording import Wording
from mindloft.memory.words import content_words, sentences, stems
from mindloft.workspace.answers.table_checks import drop_invented_dates, overlooked
from mindloft.workspace.answers.table_queries import QueryWriter
from mindloft.workspace.answers.totals import Computed, Unmatched
from mindloft.workspace.situation import Situation

_TRIES, _LIKELY = 2, 0.75
_SEARCHED_CHARACTERS = 50_000


@dataclass(frozen=True)
class TableQuestion:
    long_term: LongTerm
    scheduler: Scheduler
    situation: Situation
    question: str

    async def answer(self, views: list[View]) -> Computed | Unmatched | None:
        """None leaves it to be read from the text, or to be no question about these tables at all."""
        writer, failure = QueryWriter(self.scheduler, self.situation), ""
        try:
            for _ in range(_TRIES):
                if not (written := await writer.write(self.question, views[0], failure)):
                    return None
                try:
                    return await self._run(written, views, writer, is_last_try=bool(failure))
                except QueryError as error:
                    failure = f"Not this: {written}\n{error} Write a different query."
        except ModelUnavailableError as error:
            self.situation.turn.emit(Notice(f"Nothing was computed: {error}"))
        return None

    async def _run(
        self, written: str, views: list[View], writer: QueryWriter, *, is_last_try: bool
    ) -> Computed | Unmatched | None:
        query, started = parse(written), time.perf_counter()
        if _is_better_read(query, views[0]):
            return None
        drop_invented_dates(query, writer.mentioned(self.question), views)
        parts = [stacked(views)] if TOGETHER in written and len(views) > 1 else views
        told = [telling for view in parts for telling in await self._tell(query, view, writer)]
        found = [telling for telling in told if not telling.outcome.is_empty]
        if not found and not told[0].finds_none(is_last_try=is_last_try):
            raise QueryError("It finds no rows.")
        if not found and all(telling.has_unknown_word for telling in told):
            is_about_the_world = self.situation.reading.share("chat", "web") > _LIKELY
            return None if is_about_the_world and not self.situation.attached else Unmatched(told[0].text())
        shown = found or told[:1]
        used = [f"{plural(telling.outcome.used, 'row')} of {telling.view.name}" for telling in shown]
        self.situation.turn.emit(Step("computed", ", ".join(used), time.perf_counter() - started))
        return await self._reply(shown, as_written(query), views)

    async def _reply(self, told: list[Telling], query: str, views: list[View]) -> Computed:
        text = _side_by_side(told)
        if words := overlooked(self.question, told[0]):
            doubt = tr("Check this: the calculation makes no use of “{words}”.", words=literal(words))
            text += f"\n\n{doubt}"
        tables = tuple(stored.id for view in views for stored in view.tables)
        widgets = [_remembering(widget, query, tables) for telling in told for widget in telling.widgets()]
        sources = [
            source for telling in told if telling.outcome.rows for source in await self._sources(telling)
        ]
        return Computed(text, tuple(widgets), tuple(sources))

    async def _tell(self, query: exp.Select, view: View, writer: QueryWriter) -> list[Telling]:
        """One for each currency. "What did I pay off the card?" asks for money that, to the card, came in."""
        runner = self.long_term.runner
        query = tidied(query, view, content_words(self.question))
        terms = await settle_terms(runner, view, query, writer)
        parts = [in_one_currency(view, unit) for unit in view.currencies] if _adds_money(query, view) else []

        async def on_each(own: exp.Select) -> list[Telling]:
            compilers = [Compiler(part, terms, date.today()) for part in parts or [view]]
            return [
                Telling(Wording(compiler), await compute(runner, compiler, own)) for compiler in compilers
            ]

        told = await on_each(query)
        if not view.is_statement or not all(telling.outcome.is_empty for telling in told):
            return told
        other = (told[0].has_unknown_word and for_any_shop(query)) or on_other_side(query)
        found = [telling for telling in await on_each(other) if not telling.outcome.is_empty] if other else []
        return found or told

    async def _sources(self, telling: Telling) -> list[Source]:
        """The page's own line for the first row, whose cells may have been respelled."""
        wanted = set(stems(" ".join(filter(None, telling.outcome.rows[0]))))
        sources = []
        for stored in telling.view.tables:
            pages = await self.long_term.documents.pages(stored.document_id or "", stored.table.page)
            if stored.document_id and pages:
                lines = sentences(pages[0][:_SEARCHED_CHARACTERS])
                line = max(lines, key=lambda line: len(wanted.intersection(stems(line))), default="")
                sources.append(Source(stored.file, stored.table.page, line, stored.document_id))
        return sources


def _is_better_read(query: exp.Select, view: View) -> bool:
    """A cell of a table within prose may be qualified by that prose."""
    stored = view.tables[0]
    only_looks_up = query.args.get("from_") and not aggregates(query) and not clause(query, "order")
    return bool(only_looks_up and stored.document_id and not is_sheet(stored.file) and not view.is_statement)


def _adds_money(query: exp.Select, view: View) -> bool:
    if view.is_statement:
        return True
    figures = (
        column for node in query.find_all(exp.AggFunc, exp.Order) for column in node.find_all(exp.Column)
    )
    return len(view.currencies) > 1 and any(column.name != "row" for column in figures)


def _side_by_side(told: Sequence[Telling]) -> str:
    if len(told) == 1:
        return told[0].text()
    has_several_files = len({telling.view.name for telling in told}) > 1
    blocks = []
    for telling in told:
        unit = "".join(telling.view.currencies[:1])
        name = telling.view.name if has_several_files else unit or tr("No currency")
        blocks.append(f"*{literal(name)}*\n\n{telling.text()}")
    reason = (
        tr("Each table was computed by itself. Ask for them together to have them added.")
        if has_several_files
        else tr("The amounts are in several currencies, which are kept apart.")
    )
    return "\n\n".join([reason, *blocks])


def _remembering(widget: Widget, query: str, tables: tuple[str, ...]) -> Widget:
    return structs.replace(widget, query=query, tables=tables) if isinstance(widget, TableWidget) else widget
