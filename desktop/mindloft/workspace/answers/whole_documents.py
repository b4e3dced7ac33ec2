"""Requests about a whole document, such as a summary or a comparison.

Search would see a few passages; this reads all of it.
"""

import hashlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from mindloft.core.events import Cited, Event, Notice, Progress, Routed, Step, Text, ignore
from mindloft.core.language import tr
from mindloft.core.media import time_of
from mindloft.core.prompts import in_users_language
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
from mindloft.workspace.verify.figures import stray_figures

_MOST_PLAIN_WORDS = 4
"""A request for a summary with fewer words, besides the file's name, asks for nothing special."""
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


@dataclass(frozen=True)
class WholeDocument:
    documents: Documents
    scheduler: Scheduler
    pool: Pool

    async def cover(self, situation: Situation, question: str, meant: Sequence[Document]) -> None:
        situation.turn.emit(Routed("documents"))
        texts = {document: await self.documents.pages(document.id) for document in meant}
        if "comparing" in situation.wishes:
            await self._run(situation, partial(self._compare, situation, question, texts))
        else:
            await self._cover_in_turn(situation, question, texts)
        for document in meant:
            if document.left_out:
                situation.turn.emit(Notice(f"{document.name} was read in part. {document.omissions}"))

    async def read_paste(self, situation: Situation, paste: Paste, request: str) -> bool:
        situation.turn.emit(Routed("documents"))
        await self._run(situation, partial(self._cover, situation, request, paste.document, [paste.text]))
        return True

    async def _cover_in_turn(
        self, situation: Situation, question: str, texts: dict[Document, list[str]]
    ) -> None:
        for position, (document, pages) in enumerate(texts.items()):
            if len(texts) > 1:
                gap = "\n\n" if position else ""
                situation.turn.emit(Text(f"{gap}### {literal(document.name)}\n\n"))
            await self._run(situation, partial(self._cover, situation, question, document, pages))

    async def _run(self, situation: Situation, work: Callable[[Assignment], Awaitable[None]]) -> None:
        await self.scheduler.run(Task.SUMMARISE, situation.caller, work)

    async def _cover(
        self, situation: Situation, request: str, document: Document, texts: list[str], assignment: Assignment
    ) -> None:
        turn, prompt = situation.turn, assignment.engine.profile.prompt
        parts = await _split(assignment.engine, texts)
        summing_up = "summary" in situation.wishes or "listing" not in situation.wishes
        plain = summing_up and len(content_words(request) - content_words(document.name)) < _MOST_PLAIN_WORDS
        whole = prompt("digest_whole") if plain else request
        each_part = prompt("digest_part") if plain else _noting(assignment, request)
        if not summing_up:
            each_part = f"{request}\n{prompt('digest_items')}"
        write = partial(self._write, situation, assignment, document)
        notes = []
        for position, part in enumerate(parts):
            if len(parts) > 1:
                gap = "\n\n" if position else ""
                turn.emit(Text(f"{gap}**{_heading(document, part, position)}.** "))
            waiting = self._progress(assignment, document, parts, position)
            notes.append(await write(part.text, each_part if len(parts) > 1 else whole, waiting, show=True))
            turn.emit(Cited(Source(document.name, part.first_page, sentences(part.text)[0], document.id)))
        if len(parts) > 1 and summing_up:
            waiting = Progress("Putting the parts together")
            while len(groups := await _split(assignment.engine, notes)) > 1:
                notes = [await write(group.text, each_part, waiting, show=False) for group in groups]
            turn.emit(Text("\n\n**Overall.** "))
            await write(groups[0].text, whole, waiting, show=True)
        _report_covered(situation, document, parts)

    async def _compare(
        self, situation: Situation, request: str, texts: dict[Document, list[str]], assignment: Assignment
    ) -> None:
        """Short documents are read side by side, and longer ones as notes that were taken on all of each."""
        engine, turn, sides = assignment.engine, situation.turn, []
        room = max(_part_tokens(engine) // len(texts), _answer_tokens(engine))
        for document, pages in texts.items():
            parts = notes = await _split(engine, pages)
            write = partial(self._write, situation, assignment, document, show=False)
            while len(notes) > 1 or (notes is parts and sum(part.tokens for part in parts) > room):
                written = [
                    await write(
                        part.text,
                        _noting(assignment, request),
                        self._progress(assignment, document, notes, n),
                    )
                    for n, part in enumerate(notes)
                ]
                notes = await _split(engine, written)
            for part in notes:
                sides.append(
                    Segment(Section.PASSAGES, f"[{document.name}]\n{part.text}\n\n", source_of(document.id))
                )
                turn.emit(
                    Cited(
                        Source(document.name, parts[0].first_page, sentences(parts[0].text)[0], document.id)
                    )
                )
            _report_covered(situation, document, parts)
        task = f"{request}\n{engine.profile.prompt('digest_compare')}"
        done = await generate_timed(turn, assignment, _request(situation, engine, sides, task), turn.emit)
        if stray := stray_figures(done.text, " ".join(page for pages in texts.values() for page in pages)):
            figures = ", ".join(stray[:5])
            turn.emit(
                Notice(tr("Check {figures}: not found in the passages that were read.", figures=figures))
            )

    def _progress(
        self, assignment: Assignment, document: Document, parts: list[Part], position: int
    ) -> Progress:
        read, write = self.pool.speed(assignment.model) or _USUAL_SPEED
        wait = sum(part.tokens / read + _ANSWER_TOKENS / 2 / write for part in parts[position:])
        where = f"part {position + 1} of {len(parts)}"
        return Progress(
            f"Reading {document.name}, {where}, about {format_wait(wait)} left", position / len(parts)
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
        key = hashlib.sha256(
            f"{assignment.model.id}\0{in_users_language(request)}\0{text}".encode()
        ).hexdigest()
        if (written := await self.documents.digest(document.id, key)) is not None:
            (turn.emit if show else ignore)(Text(written))
            return written

        def follow(event: Event) -> None:
            if isinstance(event, Progress):
                turn.emit(waiting)
            elif show or not isinstance(event, Text):
                turn.emit(event)

        passage = Segment(Section.PASSAGES, f"{text}\n\n", source_of(document.id))
        wanted = _request(situation, assignment.engine, [passage], request)
        written = (await generate_timed(turn, assignment, wanted, follow)).text.strip() or "(Nothing.)"
        if not situation.caller.private:
            await self.documents.keep_digest(document.id, key, written)
        return written


def _noting(assignment: Assignment, request: str) -> str:
    return f"{assignment.engine.profile.prompt('digest_part')} Keep what bears on this request: {request}"


def _request(situation: Situation, engine: Engine, passages: Sequence[Segment], task: str) -> Request:
    system = Segment(Section.INSTRUCTIONS, engine.profile.prompt("digest"), "prompt:digest")
    asked = Segment(Section.TASK, in_users_language(task), f"message:{situation.turn.question.id}")
    return Request((Entry("system", (system,)), Entry("user", (*passages, asked))), _answer_tokens(engine))


def _heading(document: Document, part: Part, position: int) -> str:
    if document.pages == 1:
        return f"Part {position + 1}"
    if time := time_of(document.name, part.first_page):
        return f"From {time}"
    if part.first_page == part.last_page:
        return f"Page {part.first_page}"
    return f"Pages {part.first_page} to {part.last_page}"


def _report_covered(situation: Situation, document: Document, parts: Sequence[Part]) -> None:
    detail = f"all {plural(document.pages, 'page')} of {document.name}, in {plural(len(parts), 'part')}"
    situation.turn.emit(Step("covered", detail, 0.0))


def _part_tokens(engine: Engine) -> int:
    return min(_PART_TOKENS, engine.context // 2)


def _answer_tokens(engine: Engine) -> int:
    return min(_ANSWER_TOKENS, engine.context // 8)


async def _split(engine: Engine, pages: list[str]) -> list[Part]:
    pieces = [(number, text) for number, page in enumerate(pages, 1) for text in split_passages(page)]
    limit = _part_tokens(engine)
    parts: list[Part] = []
    for (page, text), tokens in zip(pieces, await engine.count([text for _, text in pieces]), strict=True):
        if parts and (last := parts[-1]).tokens + tokens <= limit:
            parts[-1] = Part(last.first_page, page, f"{last.text}\n{text}", last.tokens + tokens + 1)
        else:
            parts.append(Part(page, page, text, tokens))
    return parts
