"""An answer in words: from the user's files where they bear on the question, and otherwise plain chat."""

import re
import time
from dataclasses import dataclass, replace

from mindloft.core.events import Cited, Notice, Routed, Step, Text
from mindloft.core.media import spell_place
from mindloft.core.text import literal, plural, shorten
from mindloft.core.thought import Section, Segment
from mindloft.core.widgets import Source
from mindloft.foundation.options import Task
from mindloft.memory.documents.pastes import source_of
from mindloft.memory.documents.search import DocumentSearch, Excerpt, Found
from mindloft.memory.memories import Memory
from mindloft.memory.readers.formats import TABULAR
from mindloft.memory.scopes import of_chat
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.answers.totals import TOTAL
from mindloft.workspace.answers.whole_documents import EXHAUSTIVE
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.citations import Holdback, check_answer, is_refusal
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import recalled_segments

NOT_IN_FILES = "I could not find the answer in your files."
_ASK_A_TEAM = "To have every file read, give this to a hierarchy on the Teams page."
_SHEETS = (*TABULAR, ".xlsx", ".xlsm")
_MOST_PASSAGES = 4
_TALK = 0.75
_LIKELY_THEIRS, _SURELY_THEIRS = 0.5, 0.85
_RELEVANT_LOGIT = -1.0
_POINTED_AT_LOGIT = -7.0
"""Enough when the user has pointed at their files, or attached the one that matched."""
_QUESTION_LOGIT = -4.0
"""Enough for a factual question to be put to the model, which can still decline."""
_CLOSE_LOGIT = 1.0
_NEAR_THE_BEST = 5.0
_SURE_MEMORY_LOGIT = 2.0
_ABOUT_FILES = re.compile(
    r"\b(my|the|these|this|attached) (\w+ )?(files?|documents?|docs|pdfs?|attachments?)\b|\baccording to\b",
    re.IGNORECASE,
)
_FACTUAL = re.compile(
    r"\b(what|when|where|who|whom|whose|which|why|how (many|much|long|did|does|was))\b(?!.*\b(you|your)\b)",
    re.IGNORECASE,
)
_LISTED = re.compile(
    rf"{EXHAUSTIVE.pattern}(?P<thing>.{{3,200}}?) (in|from|across) (all (of )?)?(?={_ABOUT_FILES.pattern})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Answering:
    search: DocumentSearch
    speaker: Speaker

    async def answer(
        self, situation: Situation, excerpts: list[Excerpt], uncomputed: str = "", *, looked: bool = False
    ) -> None:
        """``looked`` says that a model took the message for a question about the user's files."""
        if excerpts and await self.answer_from(situation, excerpts):
            return
        surely_theirs = situation.reading.share("documents", "follow_up") > _SURELY_THEIRS
        only_theirs = looked and surely_theirs and not situation.recalled
        if uncomputed and not situation.request.sources_only and not _sure_memories(situation):
            situation.answer("documents", uncomputed)
        elif situation.request.sources_only or only_theirs:
            situation.answer("documents", NOT_IN_FILES)
        elif situation.documents and _LISTED.search(situation.asked):
            situation.answer("documents", f"A search of your files found none. {_ASK_A_TEAM}")
        else:
            likely = situation.reading.share("documents", "follow_up") > _LIKELY_THEIRS
            is_talk = situation.brings_own_text or situation.reading.share("chat") > _TALK
            named = _ABOUT_FILES.search(situation.asked) and not is_talk
            pointed = named or (looked and likely and not situation.recalled)
            expected = situation.reading.label == "documents" and not _sure_memories(situation)
            in_files = situation.documents and (pointed or (excerpts and expected))
            if in_files or situation.attachments or situation.abridged:
                basis = "memory and general knowledge" if situation.recalled else "general knowledge"
                situation.answer("documents", f"{NOT_IN_FILES} From {basis}, unchecked:\n\n")
            await self.speaker.chat(situation, chatting(situation))

    async def foresee(self, situation: Situation) -> Brief:
        """What ``answer`` would put to the model first."""
        excerpts = await self.find(situation, situation.asked) if situation.documents else []
        return _citing(situation, excerpts) if excerpts else chatting(situation)

    async def find(
        self, situation: Situation, question: str, *, pointed: bool = False, without_sheets: bool = False
    ) -> list[Excerpt]:
        started = time.perf_counter()
        await self._index_attachments(situation)
        found: list[Found] = []
        if listed := _LISTED.search(question):  # The rest of the request only misleads a search.
            found = await self._best(situation, listed["thing"].strip(), pointed=True)
        for query in situation.queries if question == situation.asked else [question]:
            found = found or await self._best(situation, query, pointed=pointed)
        # What the user told us since a file was added corrects that file.
        told = max((memory.at for memory in _sure_memories(situation)), default=0)
        found = [match for match in found if match.passage.document.added_at > told]
        if without_sheets:
            found = [match for match in found if not is_sheet(match.passage.document.name)]
        detail = plural(len(found), "passage") if found else "nothing relevant"
        scores = tuple(match.score for match in found)
        situation.turn.emit(Step("searched", detail, time.perf_counter() - started, scores))
        return await self.search.condense(question, found) if found else []

    async def _index_attachments(self, situation: Situation) -> None:
        """A new one is indexed whole, but only now: a table or a summary would not have needed it."""
        asked_at, attached = situation.turn.question.created_at, situation.attached
        if situation.attachments or any(document.added_at >= asked_at for document in attached):
            await self.search.index_whole([document.id for document in attached], situation.turn.emit)

    async def _best(self, situation: Situation, query: str, *, pointed: bool = False) -> list[Found]:
        emit = situation.turn.emit
        pointed = pointed or bool(_ABOUT_FILES.search(query))
        found = await self.search.search(query, situation.scopes, _MOST_PASSAGES, emit)
        factual = _FACTUAL.search(query) and not situation.request.sources_only
        floor = _POINTED_AT_LOGIT if pointed else _QUESTION_LOGIT if factual else _RELEVANT_LOGIT
        if situation.attached:
            own = await self.search.search(query, [of_chat(situation.chat_id)], _MOST_PASSAGES, emit)
            if own and (own[0].logit > _RELEVANT_LOGIT or found[0].logit <= _RELEVANT_LOGIT):
                found, floor = own, float("-inf") if situation.attachments or pointed else _POINTED_AT_LOGIT
        if not found or found[0].logit <= floor:
            return []
        return [each for each in found if each.logit > found[0].logit - _NEAR_THE_BEST]

    async def answer_from(self, situation: Situation, excerpts: list[Excerpt]) -> bool:
        """Returns False, having said nothing, if they do not hold the answer."""
        turn = situation.turn
        passages = [replace(each.passage, text=each.text) for each in excerpts]
        holdback = Holdback(to_the_end=situation.request.sources_only)
        completion = await self.speaker.speak(situation, _citing(situation, excerpts), holdback.wrap)
        started = time.perf_counter()
        remembered = " ".join(each.memory.text for each in situation.recalled)
        verdict = check_answer(situation.restated or situation.asked, completion.text, passages, remembered)
        if not holdback.flowing and (is_refusal(completion.text) or not verdict.sources):
            turn.emit(Step("checked", "the passages do not answer this", time.perf_counter() - started))
            return _offer_closest(situation, excerpts[0])
        turn.emit(Routed("documents"))
        if situation.request.sources_only and verdict.unsupported:
            turn.emit(Text(_without(completion.text, verdict.unsupported)))
        else:
            holdback.release()
            await self.speaker.keep(turn, completion)
            if verdict.unsupported:
                turn.emit(
                    Notice(
                        "Not found in your files, so treat it as general knowledge: "
                        f"“{shorten(' '.join(verdict.unsupported), 160)}”"
                    )
                )
        if verdict.stray_figures:
            turn.emit(
                Notice(
                    f"Check {', '.join(verdict.stray_figures[:5])}: not found in the passages that were read."
                )
            )
        read = len({each.document.id for each in passages})
        if TOTAL.search(situation.asked) and 1 < read < len(situation.documents):
            turn.emit(
                Notice(
                    f"This draws on {read} of your {len(situation.documents)} files, and was not computed."
                )
            )
        elif _LISTED.search(situation.asked) and read < len(situation.documents):
            turn.emit(Notice(f"This draws on {read} of your {len(situation.documents)} files. {_ASK_A_TEAM}"))
        for source in verdict.sources:
            turn.emit(Cited(source))
        turn.emit(Step("cited", plural(len(verdict.sources), "sentence"), time.perf_counter() - started))
        return True


def is_sheet(name: str) -> bool:
    return name.lower().endswith(_SHEETS)


def lists_across_files(message: str) -> bool:
    """The documented form "List every … in my documents"."""
    return bool(_LISTED.search(message))


def chatting(situation: Situation) -> Brief:
    shown = situation.examples
    brief = Brief(Task.REPLY, (*recalled_segments(situation), *shown.quoted), exchanges=shown.exchanges)
    if _sure_memories(situation) and _FACTUAL.search(situation.asked):
        return replace(brief, instruction="recollect", most_creativity=0.0)
    return brief


def _citing(situation: Situation, excerpts: list[Excerpt]) -> Brief:
    passages = (
        Segment(
            Section.PASSAGES,
            f"[{spell_place(each.passage.document.name, each.passage.page, 'page')}]\n{each.text}\n\n",
            source_of(each.passage.document.id),
        )
        for each in excerpts
    )
    return Brief(Task.REPLY, (*passages, *recalled_segments(situation)), "cite", 0.0)


def _offer_closest(situation: Situation, closest: Excerpt) -> bool:
    """Small models give up too soon. A sentence that ranks this well serves better than a guess would."""
    if situation.request.sources_only or closest.logit < _CLOSE_LOGIT:
        return False
    document = closest.passage.document
    situation.turn.emit(Cited(Source(document.name, closest.passage.page, closest.best, document.id)))
    return situation.answer("documents", f"I found no sure answer. The closest is: “{literal(closest.best)}”")


def _sure_memories(situation: Situation) -> list[Memory]:
    """Facts that the reranker takes to be the very answer."""
    return [
        each.memory
        for each in situation.recalled
        if each.logit > _SURE_MEMORY_LOGIT and each.memory.kind != "episode"
    ]


def _without(text: str, claims: list[str]) -> str:
    for claim in claims:
        text = text.replace(claim, "")
    return text.strip()
