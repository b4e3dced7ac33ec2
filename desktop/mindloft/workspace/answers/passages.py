"""Finding, in the user's files, the sentences that a turn's model should read."""

import time
from dataclasses import dataclass

from mindloft.core.events import Progress, Step
from mindloft.core.media import spell_place
from mindloft.core.text import plural, shorten
from mindloft.memory.documents.search import DocumentSearch, Excerpt, Found
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.relevance import FAINT, LIKELY, PLAUSIBLE, SURE, is_near
from mindloft.memory.scopes import of_chat
from mindloft.workspace.answers.rewording import Rewording
from mindloft.workspace.answers.scope import listed_across_files
from mindloft.workspace.situation import NO_QUESTION, Situation
from mindloft.workspace.working_memory.recall import sure_memories

_MOST_PASSAGES, _LEAD_CHARACTERS = 6, 320
_PERHAPS_THEIRS, _LIKELY_THEIRS = 0.25, 0.5

Searched = tuple[list[str], list[Found]]
"""The wordings that were searched for, and what was found."""


@dataclass(frozen=True)
class Passages:
    search: DocumentSearch
    rewording: Rewording

    async def find(
        self, situation: Situation, question: str, *, pointed: bool = False, without_sheets: bool = False
    ) -> list[Excerpt]:
        started = time.perf_counter()
        await self._index_attachments(situation)
        pointed = pointed or "at_files" in situation.wishes
        if situation.follows_passages and question == situation.asked:
            wordings, found = await self._following(situation, pointed=pointed)
        else:
            wordings, found = await self._afresh(situation, question, pointed=pointed)
        found = [match for match in found if not _is_corrected(match, situation)]
        if without_sheets:
            found = [match for match in found if not is_sheet(match.passage.document.name)]
        detail = plural(len(found), "passage") if found else "nothing relevant"
        scores = tuple(match.score for match in found)
        situation.turn.emit(Step("searched", detail, time.perf_counter() - started, scores))
        return await self.search.condense(wordings, found) if found else []

    async def _afresh(self, situation: Situation, question: str, *, pointed: bool) -> Searched:
        if thing := listed_across_files(question):  # The rest of the request only misleads a search.
            return [thing], await self._best(situation, [thing], pointed=True)
        found: list[Found] = []
        for query in situation.queries if question == situation.asked else [question]:
            found = found or await self._best(situation, [query], pointed=pointed)
        is_sure = situation.language == "en" and bool(found) and found[0].relevance > SURE
        is_theirs = pointed or bool(found) or situation.reading.share("documents") > _PERHAPS_THEIRS
        if is_sure or not is_theirs or sure_memories(situation):
            return [question], found
        await self._lead_with(situation, question, found)
        if not (reworded := await self.rewording.reword(situation, question, following=False)):
            return [question], found
        if reworded == NO_QUESTION:
            return [], []
        return [question, reworded], await self._best(situation, [question, reworded], pointed=pointed)

    async def _following(self, situation: Situation, *, pointed: bool) -> Searched:
        """The message itself counts only if it says enough to be searched for."""
        says_enough = situation.reading.share("follow_up") < _PERHAPS_THEIRS
        if says_enough and not situation.is_draft:  # A draft shows no lead.
            found = await self._best(situation, [situation.asked], pointed=pointed)
            await self._lead_with(situation, situation.asked, found)
        reworded = await self.rewording.reword(situation, situation.asked, following=True)
        if reworded == NO_QUESTION:
            return [], []
        if not reworded:
            return await self._afresh(situation, situation.asked, pointed=pointed)
        wordings = [reworded, situation.asked] if says_enough else [reworded]
        return wordings, await self._best(situation, wordings, pointed=pointed)

    async def _lead_with(self, situation: Situation, question: str, found: list[Found]) -> None:
        """Rewording takes seconds, so what the question finds as it was typed is shown meanwhile."""
        if found and found[0].relevance > LIKELY and not situation.is_draft:
            show_lead(situation, (await self.search.condense([question], found[:1]))[0])

    async def _index_attachments(self, situation: Situation) -> None:
        """A new one is indexed whole, but only now: a table or a summary would not have needed it."""
        asked_at, attached = situation.turn.question.created_at, situation.attached
        if situation.attachments or any(document.added_at >= asked_at for document in attached):
            await self.search.index_whole([document.id for document in attached], situation.turn.emit)

    async def _best(self, situation: Situation, wordings: list[str], *, pointed: bool) -> list[Found]:
        emit = situation.turn.emit
        found = await self.search.search_with(wordings, situation.scopes, _MOST_PASSAGES, emit)
        floor = _floor(situation, pointed=pointed)
        if situation.attached:
            own = await self.search.search_with(wordings, [of_chat(situation.chat_id)], _MOST_PASSAGES, emit)
            if own and (own[0].relevance > LIKELY or found[0].relevance <= LIKELY):
                found, floor = own, 0.0 if situation.attachments or pointed else min(floor, PLAUSIBLE)
        if found and situation.follows_passages and found[0].passage.document.id in situation.last_cited:
            floor = min(floor, FAINT)
        if not found or found[0].relevance < floor:
            return []
        return [match for match in found if is_near(match.relevance, found[0].relevance)]


def show_lead(situation: Situation, excerpt: Excerpt) -> None:
    """The likeliest sentence, until the answer starts."""
    if excerpt.relevance > LIKELY and not situation.request.sources_only:
        place = spell_place(excerpt.passage.document.name, excerpt.passage.page, "page")
        lead = f"Checking {place}: “{shorten(excerpt.best, _LEAD_CHARACTERS)}”"
        situation.turn.emit(Progress("Reading", lead=lead))


def _floor(situation: Situation, *, pointed: bool) -> float:
    """The likelier it is that the message is about the user's files, the less a passage has to show."""
    if situation.request.sources_only:
        return FAINT if pointed else PLAUSIBLE
    following = situation.follows_passages
    theirs = (
        situation.reading.share("documents", "follow_up")
        if following
        else situation.reading.share("documents")
    )
    if pointed or theirs > _LIKELY_THEIRS:
        return FAINT
    return PLAUSIBLE if following or theirs > _PERHAPS_THEIRS else LIKELY


def _is_corrected(match: Found, situation: Situation) -> bool:
    """What the user told us since a file was added corrects that file, if it answers about as well."""
    return any(
        told.memory.at > match.passage.document.added_at and is_near(told.relevance, match.relevance)
        for told in sure_memories(situation)
    )
