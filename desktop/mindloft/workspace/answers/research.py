"""The ``look_up`` tool: one question, put to the user's tables and then to their documents.

A small model cannot tell which of them holds an answer, so it is not asked to.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, declare
from mindloft.core.tools import Result, RunContext
from mindloft.core.widgets import Source
from mindloft.memory.documents.search import Excerpt
from mindloft.memory.documents.store import Document
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.relevance import SURE
from mindloft.workspace.answers.figuring import Figuring
from mindloft.workspace.answers.passages import Passages
from mindloft.workspace.answers.scope import documents_to_cover
from mindloft.workspace.answers.totals import Computed, Unmatched
from mindloft.workspace.calls import Intent
from mindloft.workspace.situation import Situation

LOOK_UP = "look_up"
_SEARCH_S = 3600.0


class LookUp(Parameters):
    """Answer a question, which must stand alone, from the user's documents, notes, statements and tables."""

    question: str


@dataclass(frozen=True)
class Findings:
    question: str
    excerpts: Sequence[Excerpt] = ()
    sources: Sequence[Source] = ()
    """Of a figure that was computed."""
    to_cover: Sequence[Document] = ()
    """Those that have to be read whole, as for a summary."""
    uncomputed: str = ""
    """Why a question about a table got no figure. A model must not then guess from a few of its rows."""

    @property
    def has_loose_rows(self) -> bool:
        return any(is_sheet(part.passage.document.name) for part in self.excerpts)


class Research:
    """One turn's. Each question is worked out once."""

    def __init__(self, situation: Situation, tables: Figuring, passages: Passages) -> None:
        self.situation = situation
        self._tables = tables
        self._passages = passages
        self._computed: dict[str, Computed | Unmatched | None] = {}
        self._found: Findings | None = None
        self.tool = declare(LOOK_UP, LookUp, self._run, "library", effect="read", timeout_s=_SEARCH_S)

    def intent(self, question: str) -> Intent:
        return Intent(self.tool, Invocation(LOOK_UP, {"question": question}))

    async def is_for_tables(self) -> bool:
        """Whether the message is only a question to the user's tables."""
        situation = self.situation
        if situation.reading.has_several and situation.reading.may_act:
            return False
        if situation.request.route_only:
            return await self._tables.may_answer(situation, situation.text)
        return await self._compute(situation.text) is not None

    async def computes(self, question: str) -> bool:
        return isinstance(await self._compute(question), Computed)

    async def for_message(self) -> Findings:
        """What bears on the message as it was typed."""
        self._found = self._found or await self._find(self.situation.asked, asked_for=False)
        return self._found

    async def has_answer(self, *, surely: bool = False) -> bool:
        if await self.computes(self.situation.asked):
            return True
        found = await self.for_message()
        passages = [part for part in found.excerpts if not surely or part.relevance > SURE]
        return bool(passages or found.to_cover)

    async def _compute(self, question: str) -> Computed | Unmatched | None:
        if question not in self._computed:
            self._computed[question] = await self._tables.answer(self.situation, question)
        return self._computed[question]

    async def _find(self, question: str, *, asked_for: bool) -> Findings:
        situation = self.situation
        if situation.brings_own_text and not asked_for:
            return Findings(question)
        outcome = await self._compute(question)
        if isinstance(outcome, Computed):
            return Findings(question)
        if whole := await documents_to_cover(situation, question, self._passages.search):
            return Findings(question, to_cover=whole)
        found = Findings(question, uncomputed=outcome.words if outcome else "")
        if not situation.documents:
            return found
        excerpts = await self._passages.find(
            situation, question, pointed=asked_for, without_sheets=bool(found.uncomputed)
        )
        return replace(found, excerpts=excerpts)

    async def _run(self, given: LookUp, context: RunContext) -> Result:
        if isinstance(computed := await self._compute(given.question), Computed):
            findings = Findings(given.question, sources=computed.sources)
            return Result(computed.text.replace("**", ""), findings, computed.widgets, computed.text)
        found = await self._find(given.question, asked_for=True)
        if found.to_cover:
            return Result("That will be read whole, and answered for the user.", found)
        passages = [f"[{part.passage.document.name}] {part.best}\n{part.text}" for part in found.excerpts]
        return Result("\n\n".join(passages) or found.uncomputed or "The user's files do not say.", found)
