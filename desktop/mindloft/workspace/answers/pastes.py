"""A message that is longer than the model can read is treated as an attachment, now and in later turns."""

import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from mindloft.core.events import Notice, Step
from mindloft.core.text import plural
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment
from mindloft.memory.documents.pastes import Paste, PasteSearch
from mindloft.memory.documents.search import Excerpt, Found
from mindloft.memory.relevance import FAINT, LIKELY, SURE, is_near
from mindloft.memory.words import content_words, sentences
from mindloft.workspace.answers.documents import Answering
from mindloft.workspace.answers.scope import is_about_the_whole
from mindloft.workspace.answers.whole_documents import WholeDocument
from mindloft.workspace.policies.coding import code_to_run
from mindloft.workspace.routing.intents import Classifier
from mindloft.workspace.routing.labels import WORDS_ALONE
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.layout import two_ends
from mindloft.workspace.working_memory.recall import recalled_segments

_SHORTEST_PASTE = 600
_MOST_PASTES = _MOST_PASSAGES = 4
_MOST_QUERIES = 3
_SURELY_A_COMMAND = 0.15
_SEARCHED = (
    "Your message is longer than the model can read at once, so it was searched as an attachment is. "
    "Ask about any part of it, or for a summary of all of it."
)


@dataclass(frozen=True)
class Pasting:
    search: PasteSearch
    answering: Answering
    whole: WholeDocument
    classifier: Classifier

    async def take(self, situation: Situation) -> bool:
        if situation.reading.label == "code" and code_to_run(situation):
            return False
        question, speaker = situation.turn.question, self.answering.speaker
        earlier = await speaker.working_memory.histories.long_messages(question.parent_id, _SHORTEST_PASTE)
        if not earlier and len(question.text) < _SHORTEST_PASTE:
            return False
        too_long, unread = await speaker.scheduler.run(
            Task.REPLY, situation.caller, partial(self._measure, situation, earlier)
        )
        if too_long:
            return await self._read_now(situation)
        pastes = [Paste.of(key, situation.chat_id, earlier[key]) for key in unread[-_MOST_PASTES:]]
        return bool(pastes) and not situation.attachments and await self._follow_up(situation, pastes)

    async def _measure(
        self, situation: Situation, earlier: dict[str, str], assignment: Assignment
    ) -> tuple[bool, list[str]]:
        """Whether this message is too long, and the ids of the earlier ones that a prompt would lack."""
        memory, question = self.answering.speaker.working_memory, situation.turn.question
        engine, thinking = assignment.engine, situation.caller.options.thinking
        brief = Brief(recalled=recalled_segments(situation))
        fits = await memory.can_read(question, situation.agent, brief, engine, thinking)
        # A token is about four bytes, so these take a quarter of the context: more than notes can cover.
        large = {key: text for key, text in earlier.items() if len(text.encode()) > engine.context}
        unread = await memory.unread(question, large, situation.agent, engine, thinking) if large else []
        return not fits, unread

    async def _read_now(self, situation: Situation) -> bool:
        """The request is taken to stand at either end. If nothing is found, the chat goes on from those."""
        head, tail = two_ends(situation.text)
        situation.abridged = f"{head}\n\n[…]\n\n{tail}"
        paste = Paste.of(situation.turn.question.id, situation.chat_id, situation.text)
        requests = _requests(head, tail)
        for request in requests:
            if is_about_the_whole(wishes := await self.classifier.wishes(request)):
                situation.wishes |= wishes
                return await self.whole.read_paste(situation, paste, request)
        situation.turn.emit(Notice(_SEARCHED))
        for request in requests:  # Or the best match for a question would be the question itself.
            paste = replace(paste, text=paste.text.replace(request, "", 1))
        found = await self._find(situation, [paste], requests)
        return bool(found) and await self._answer(situation, found, " ".join(requests))

    async def _follow_up(self, situation: Situation, pastes: list[Paste]) -> bool:
        asked = situation.asked
        if asked == situation.text and is_about_the_whole(situation.wishes):
            return await self.whole.read_paste(situation, pastes[-1], asked)
        if situation.reading.label in ("yes", "no") or not content_words(asked):
            return False
        floor = LIKELY if situation.documents else FAINT
        if situation.reading.share(*WORDS_ALONE, "web") < _SURELY_A_COMMAND:
            floor = SURE
        found = await self._find(situation, pastes, situation.queries)
        found = [match for match in found if match.relevance > floor]
        return bool(found) and await self._answer(situation, found, asked)

    async def _find(self, situation: Situation, pastes: list[Paste], queries: list[str]) -> list[Found]:
        """The queries take turns, since it is not known which of them is the request."""
        started, emit = time.perf_counter(), situation.turn.emit
        rankings = [
            [match for match in ranking if is_near(match.relevance, ranking[0].relevance)]
            for ranking in await self.search.search(pastes, queries, emit)
        ]
        by_key: dict[int, Found] = {}
        for equals in zip_longest(*rankings):
            for match in filter(None, equals):
                by_key.setdefault(match.passage.key, match)
        found = list(by_key.values())[:_MOST_PASSAGES]
        emit(Step("searched", f"{plural(len(found), 'passage')} of the paste", time.perf_counter() - started))
        return found

    async def _answer(self, situation: Situation, found: list[Found], request: str) -> bool:
        asked, excerpts = content_words(request), []
        for match in found:
            best = max(sentences(match.passage.text), key=lambda line: len(asked & content_words(line)))
            excerpts.append(Excerpt(match.passage, match.passage.text, best, match.relevance))
        return await self.answering.answer_from(situation, excerpts)


def _requests(head: str, tail: str) -> list[str]:
    """The sentences that may hold the request: an outermost question, or else those nearest to the ends."""
    opening, closing = sentences(head), sentences(tail)[::-1]
    outermost = [*closing[:1], *opening[:1]]
    questions = [line for line in [*closing, *opening] if line.endswith(("?", "？"))]
    sure = [line for line in outermost if line in questions]
    return list(dict.fromkeys(sure or [*outermost, *questions, *closing[1:2]]))[:_MOST_QUERIES]
