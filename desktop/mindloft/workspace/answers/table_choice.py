"""Which tables a question is about, if any. No model is asked: a yes here costs the turn a call to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from mindloft.chats.records import Message
from mindloft.core.widgets import TableWidget
from mindloft.memory.documents.search import Found
from mindloft.memory.long_term import LongTerm
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.relevance import LIKELY, PLAUSIBLE, SURE
from mindloft.memory.scopes import of_chat
from mindloft.memory.tables.accounts import as_accounts
from mindloft.memory.tables.listing import joined, listing_view
from mindloft.memory.tables.spans import MONTHS
from mindloft.memory.tables.statement import statement_view
from mindloft.memory.tables.store import StoredTable
from mindloft.memory.tables.views import View
from mindloft.memory.words import content_words
from mindloft.workspace.answers.totals import GENERIC
from mindloft.workspace.situation import Situation

_MOST_LOOKED_AT = 4
_GOOD_FIT, _TALK, _PERHAPS, _LIKELIER = 0.6, 0.75, 0.25, 0.5
_ORDERS = ("reminders", "todo", "remember", "files", "image", "agents", "speak", "code")
_MONTH_WORDS = {word for month in MONTHS for word in (month.lower(), month[:3].lower())}
"""In a statement's name these say what it covers, and not whose it is."""


class RowsMissingError(Exception):
    """A table's file of rows is gone, and so is the document that it could be rebuilt from."""


def query_behind(reply: Message) -> TableWidget | None:
    return next(
        (widget for widget in reply.widgets if isinstance(widget, TableWidget) and widget.query), None
    )


def earlier_query(situation: Situation) -> TableWidget | None:
    return query_behind(situation.previous) if situation.previous else None


@dataclass
class TableChoice:
    """For one question."""

    long_term: LongTerm
    situation: Situation
    question: str

    def __post_init__(self) -> None:
        self._runner = self.long_term.runner
        self._words = content_words(self.question)
        self._asked = {word for word in self._words - GENERIC if not word.isdigit()}
        self._stored: list[StoredTable] = []
        self._top: list[Found] | None = None

    async def views(self) -> list[View]:
        """Each is computed apart: accounts, or sheets that look alike."""
        situation = self.situation
        is_about_money = "statement" in situation.wishes
        is_order = self.question == situation.text and situation.reading.share(*_ORDERS) > _LIKELIER
        is_other = is_order or "summary" in situation.wishes or situation.brings_own_text
        if is_other and not is_about_money:
            return []
        self._stored = await self.long_term.tables.visible(situation.scopes)
        widget = earlier_query(situation)
        earlier = [stored for stored in self._stored if widget and stored.id in widget.tables]
        attached = [stored for stored in self._stored if stored.scope == of_chat(situation.chat_id)]
        statements = _statements(attached) or _statements(self._stored)
        listings = _listings(attached or self._stored)
        named = [stored for stored in listings if self._asked & _heading(stored)]
        if is_about_money and not statements:  # "Total for travel?" names only a cell.
            named = named or listings
        best = await self._best([stored for stored in named if _is_bare(stored) and stored not in earlier])
        if best and self._fit(best) >= (1 if earlier or (is_about_money and statements) else _GOOD_FIT):
            return [] if await self._is_written_down() else await self._with_its_kin(best)
        if earlier:
            return await self._of(earlier, statements)
        if is_about_money and statements:
            return [] if await self._is_written_down() else await self._accounts(statements)
        if sheets := [stored for stored in attached if _is_bare(stored)]:
            return await self._of(sheets, statements)
        return await self._of(await self._behind_best_passage(is_named=bool(named)), statements)

    async def _of(self, tables: Sequence[StoredTable], statements: Sequence[StoredTable]) -> list[View]:
        best = await self._best(_listings(tables))
        if _statements(tables) and not (best and self._fit(best) >= _GOOD_FIT):
            is_follow_up = earlier_query(self.situation) is not None
            return await self._accounts(statements, tables if is_follow_up else ())
        return await self._with_its_kin(best) if best else []

    async def _accounts(
        self, statements: Sequence[StoredTable], earlier: Sequence[StoredTable] = ()
    ) -> list[View]:
        views = [
            await statement_view(self._runner, stored, self._words)
            for stored in await self._ready(statements)
        ]
        accounts = await as_accounts(self._runner, views)
        kept = [view for view in accounts if any(stored in earlier for stored in view.tables)]
        return _named(accounts, self._asked - _MONTH_WORDS) or kept or accounts

    async def _best(self, tables: Sequence[StoredTable]) -> View | None:
        by_shape = {stored.shape: stored for stored in reversed(tables)}
        likeliest = sorted(by_shape.values(), key=lambda stored: -len(self._asked & _heading(stored)))
        ready = await self._ready(likeliest[:_MOST_LOOKED_AT])
        views = [await listing_view(self._runner, stored, self._words) for stored in ready]
        return max(
            views, key=lambda view: (self._fit(view), len(self._asked & _name(view.tables[0]))), default=None
        )

    def _fit(self, view: View) -> float:
        return len(self._known(view)) / max(len(self._asked), 1)

    def _known(self, view: View) -> set[str]:
        cells = " ".join(cell for field in view.fields.values() for cell in field.cells)
        return self._asked & (_heading(view.tables[0]) | content_words(cells))

    async def _with_its_kin(self, view: View) -> list[View]:
        """With the tables that look like it, or joined to one that has more of the question's words."""
        (own,) = view.tables
        near = [stored for stored in _listings(self._stored) if stored.scope == own.scope]
        alike = [stored for stored in near if stored.shape == own.shape]
        if len(alike) > 1:
            views = [
                await listing_view(self._runner, stored, self._words) for stored in await self._ready(alike)
            ]
            return _named(views, self._words - GENERIC) or views
        names = {column.name.casefold() for column in own.table.columns}
        linked = [
            stored
            for stored in near
            if stored.shape != own.shape
            and names & {column.name.casefold() for column in stored.table.columns}
        ]
        other = await self._best(linked)
        if other and self._known(other) - self._known(view):
            return [await joined(self._runner, view, other) or view]
        return [view]

    async def _ready(self, tables: Sequence[StoredTable]) -> list[StoredTable]:
        """A file of rows that is missing, as after a restore, is rebuilt."""
        long_term, ready = self.long_term, []
        for stored in tables:
            if stored.document_id and long_term.row_files.is_missing(stored):
                own = await long_term.tables.of_document(stored.document_id)
                if any(map(long_term.row_files.is_missing, own)):
                    await long_term.intake.read_again(stored.document_id, self.situation.turn.emit)
                    own = await long_term.tables.of_document(stored.document_id)
                rebuilt = next((other for other in own if other.table == stored.table), None)
                if not rebuilt or long_term.row_files.is_missing(rebuilt):
                    raise RowsMissingError(stored.file)
                stored = rebuilt
            ready.append(stored)
        return ready

    async def _best_passage(self) -> Found | None:
        if self._top is None:
            situation = self.situation
            self._top = await self.long_term.search.search(
                self.question, situation.scopes, 1, situation.turn.emit
            )
        return next(iter(self._top), None)

    def _tables_in(self, found: Found) -> list[StoredTable]:
        """A table's rows stand in the text with each value under its column's name."""
        passage = found.passage
        return [
            stored
            for stored in self._stored
            if stored.document_id == passage.document.id
            and sum(f"{column.name}: " in passage.text for column in stored.table.columns) >= 2
        ]

    async def _is_written_down(self) -> bool:
        """A question about the deposit also reads as a total of deposits, but a lease answers it."""
        if all(is_sheet(document.name) for document in self.situation.documents):
            return False
        found = await self._best_passage()
        return bool(
            found
            and found.relevance > SURE
            and not is_sheet(found.passage.document.name)
            and not self._tables_in(found)
        )

    async def _behind_best_passage(self, *, is_named: bool) -> list[StoredTable]:
        reading = self.situation.reading
        if not any(stored.document_id for stored in self._stored) or (
            reading.share("chat") > _TALK and not is_named
        ):
            return []
        found = await self._best_passage()
        floor = PLAUSIBLE if is_named or reading.share("documents") > _PERHAPS else LIKELY
        return self._tables_in(found) if found and found.relevance > floor else []


def _named(views: Sequence[View], asked: set[str]) -> list[View]:
    """Those whose name has a word of the question that not all their names have."""
    names = [set().union(*map(_name, view.tables)) for view in views]
    telling = asked - set.intersection(*names) if names else set()
    return [view for view, name in zip(views, names, strict=True) if name & telling]


def _statements(tables: Sequence[StoredTable]) -> list[StoredTable]:
    return [stored for stored in tables if stored.roles.is_statement]


def _listings(tables: Sequence[StoredTable]) -> list[StoredTable]:
    return [stored for stored in tables if not stored.roles.is_statement]


def _is_bare(stored: StoredTable) -> bool:
    """Whether it stands by itself, with no prose around it that might hold the answer."""
    return not stored.document_id or is_sheet(stored.file)


def _name(stored: StoredTable) -> set[str]:
    return content_words(f"{PurePath(stored.file).stem} {stored.table.name}")


def _heading(stored: StoredTable) -> set[str]:
    return _name(stored) | content_words(" ".join(column.name for column in stored.table.columns))
