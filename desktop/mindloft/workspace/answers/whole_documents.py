"""Requests about a whole document, such as a summary.

Search would see a few passages; this reads all of it.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

from mindloft.core.events import Cited, Event, Progress, Routed, Step, Text, ignore
from mindloft.core.media import time_of
from mindloft.core.text import format_wait, literal, plural
from mindloft.core.thought import Entry, Section, Segment
from mindloft.core.widgets import Source
from mindloft.foundation.engine import Engine, Request
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.documents.pastes import Paste, source_of
from mindloft.memory.documents.store import Document, Documents, split_passages
from mindloft.memory.words import content_words, sentences
from mindloft.workspace.answers.speaker import generate_timed
from mindloft.workspace.situation import Situation

_SUMMARY = re.compile(
    r"\b(summar\w+|overview|tl;?dr|gist|sum up|(main|key) (points|ideas|takeaways)|outline)\b"
    r"|\bwhat(?:'s| is) [\w. -]+ about\W*$",
    re.IGNORECASE,
)
EXHAUSTIVE = re.compile(r"\b(list|find|extract|name|give)\b.{0,12}\b(all|every)\b", re.IGNORECASE)
_A_DOCUMENT = re.compile(
    r"\b(document|file|pdf|attachment|attached|report|paper|book|article|contract|slides|deck)s?\b",
    re.IGNORECASE,
)
_OF_THE_CHAT = re.compile(r"\b(chat|conversation|discussion|answer|reply|said)\b", re.IGNORECASE)
_WITH_ITS_OWN_TEXT = re.compile(r"[:\n]\s*(\S+\s+){12}|https?://")
_PLAIN_WORDS = content_words(
    "summarise summarize summary overview tldr gist sum main key point idea takeaway outline write short "
    "brief briefly whole entire document file pdf attached attachment"
)
_LONGEST_REQUEST = 400
_PART_TOKENS = 1500
_ANSWER_TOKENS = 260
_USUAL_SPEED = (45.0, 11.0)
"""Tokens a second read and written on two cores, for the estimate until the model has been measured here."""


@dataclass(frozen=True)
class Part:
    first_page: int
    last_page: int
    text: str
    tokens: int


def is_about_the_whole(request: str) -> bool:
    return bool(_SUMMARY.search(request) or EXHAUSTIVE.search(request))


def documents_meant(question: str, documents: list[Document], attached: list[Document]) -> list[Document]:
    if exact := [each for each in documents if each.name.casefold() in question.casefold()]:
        return [max(exact, key=lambda each: (len(each.name), each in attached))]
    asked = content_words(question) - _PLAIN_WORDS
    overlap = {
        each: len(asked & (name := content_words(PurePath(each.name).stem))) / max(len(name), 1)
        for each in documents
    }
    if (best := max(overlap.values(), default=0)) >= 0.5:
        return [each for each, share in overlap.items() if share == best][:3]
    if _OF_THE_CHAT.search(question):
        return []
    pointing = bool(_A_DOCUMENT.search(question))
    if attached and (pointing or not asked or re.search(r"\b(this|it|these)\b", question, re.IGNORECASE)):
        return attached
    return documents if pointing and len(documents) == 1 else []


def documents_to_cover(situation: Situation, question: str) -> list[Document]:
    """Those that the question is about as a whole."""
    if len(situation.text) > _LONGEST_REQUEST or not is_about_the_whole(question):
        return []
    if _WITH_ITS_OWN_TEXT.search(question):
        return []
    return documents_meant(question, situation.documents, situation.attached)


@dataclass(frozen=True)
class WholeDocument:
    documents: Documents
    scheduler: Scheduler
    pool: Pool

    async def cover(self, situation: Situation, question: str, meant: Sequence[Document]) -> None:
        situation.turn.emit(Routed("documents"))
        for position, document in enumerate(meant):
            if len(meant) > 1:
                situation.turn.emit(Text("\n\n" * bool(position) + f"### {literal(document.name)}\n\n"))
            cover = partial(
                self._cover, situation, question, document, await self.documents.pages(document.id)
            )
            await self.scheduler.run(Task.SUMMARISE, situation.caller, cover)

    async def read_paste(self, situation: Situation, paste: Paste, request: str) -> bool:
        situation.turn.emit(Routed("documents"))
        cover = partial(self._cover, situation, request, paste.document, [paste.text])
        await self.scheduler.run(Task.SUMMARISE, situation.caller, cover)
        return True

    async def _cover(
        self, situation: Situation, request: str, document: Document, texts: list[str], assignment: Assignment
    ) -> None:
        turn, engine = situation.turn, assignment.engine
        parts = await _split(engine, texts)
        plain = content_words(request) - _PLAIN_WORDS <= content_words(document.name) and _SUMMARY.search(
            request
        )
        whole = engine.profile.prompt("digest_whole") if plain else request
        each_part = engine.profile.prompt("digest_part") + (
            "" if plain else f" Keep what bears on this request: {request}"
        )
        if not _SUMMARY.search(request):
            each_part = f"{request}\n{engine.profile.prompt('digest_items')}"
        read, write = self.pool.speed(assignment.model) or _USUAL_SPEED
        notes = []
        for position, part in enumerate(parts):
            wait = sum(each.tokens / read + _ANSWER_TOKENS / 2 / write for each in parts[position:])
            waiting = Progress(
                f"Reading {document.name}, part {position + 1} of {len(parts)}, "
                f"about {format_wait(wait)} left",
                position / len(parts),
            )
            if len(parts) > 1:
                pages = (
                    f"Page {part.first_page}"
                    if part.first_page == part.last_page
                    else f"Pages {part.first_page} to {part.last_page}"
                )
                pages = f"From {time}" if (time := time_of(document.name, part.first_page)) else pages
                turn.emit(
                    Text(
                        "\n\n" * bool(position)
                        + f"**{pages if document.pages > 1 else f'Part {position + 1}'}.** "
                    )
                )
            notes.append(
                await self._write(
                    situation,
                    assignment,
                    document,
                    part.text,
                    each_part if len(parts) > 1 else whole,
                    waiting,
                    show=True,
                )
            )
            turn.emit(Cited(Source(document.name, part.first_page, sentences(part.text)[0], document.id)))
        if len(parts) > 1 and _SUMMARY.search(request):
            waiting = Progress("Putting the parts together")
            while len(groups := await _split(engine, notes)) > 1:
                notes = [
                    await self._write(
                        situation, assignment, document, each.text, each_part, waiting, show=False
                    )
                    for each in groups
                ]
            turn.emit(Text("\n\n**Overall.** "))
            await self._write(situation, assignment, document, groups[0].text, whole, waiting, show=True)
        turn.emit(
            Step(
                "covered",
                f"all {plural(document.pages, 'page')} of {document.name}, in {plural(len(parts), 'part')}",
                0.0,
            )
        )

    async def _write(
        self,
        situation: Situation,
        assignment: Assignment,
        document: Document,
        text: str,
        request: str,
        waiting: Progress,
        *,
        show: bool,
    ) -> str:
        """Each part is cached as it is finished, so a summary that was stopped carries on where it was."""
        turn = situation.turn
        key = hashlib.sha256(f"{assignment.model.id}\0{request}\0{text}".encode()).hexdigest()
        if (written := await self.documents.digest(document.id, key)) is not None:
            (turn.emit if show else ignore)(Text(written))
            return written

        def follow(event: Event) -> None:
            if isinstance(event, Progress):
                turn.emit(waiting)
            elif show or not isinstance(event, Text):
                turn.emit(event)

        system = Segment(Section.INSTRUCTIONS, assignment.engine.profile.prompt("digest"), "prompt:digest")
        passage = Segment(Section.PASSAGES, f"{text}\n\n", source_of(document.id))
        thought = (
            Entry("system", (system,)),
            Entry("user", (passage, Segment(Section.TASK, request, f"message:{turn.question.id}"))),
        )
        tokens = min(_ANSWER_TOKENS, assignment.engine.context // 8)
        written = (
            await generate_timed(turn, assignment, Request(thought, tokens), follow)
        ).text.strip() or "(Nothing.)"
        if not situation.caller.private:
            await self.documents.keep_digest(document.id, key, written)
        return written


async def _split(engine: Engine, pages: list[str]) -> list[Part]:
    pieces = [(number, text) for number, page in enumerate(pages, 1) for text in split_passages(page)]
    limit = min(_PART_TOKENS, engine.context // 2)
    parts: list[Part] = []
    for (page, text), tokens in zip(pieces, await engine.count([text for _, text in pieces]), strict=True):
        if parts and (last := parts[-1]).tokens + tokens <= limit:
            parts[-1] = Part(last.first_page, page, f"{last.text}\n{text}", last.tokens + tokens + 1)
        else:
            parts.append(Part(page, page, text, tokens))
    return parts
