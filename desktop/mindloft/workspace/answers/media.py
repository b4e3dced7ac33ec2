"""A message about pictures or short recordings: each is turned into words, and answered from whole."""

import time
from dataclasses import dataclass

from mindloft.core.errors import DownloadError, ModelUnavailableError, WorkerError
from mindloft.core.events import Cited, Notice, Routed, Shown, Step
from mindloft.core.media import is_picture, is_recording
from mindloft.core.text import literal, plural
from mindloft.core.thought import Section, Segment
from mindloft.core.widgets import ImageWidget, Source
from mindloft.foundation.pool import Pool
from mindloft.foundation.senses.senses import Senses
from mindloft.memory.documents.pictures import Picture
from mindloft.memory.documents.store import Document, Passage
from mindloft.memory.long_term import LongTerm
from mindloft.memory.relevance import PLAUSIBLE, is_near
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.citations import Checker
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import recalled_segments

ROUTE = "documents"
_MOST_CHARACTERS = 2400
"""More than this is searched, as a document is."""
_MOST_FILES = 4
_MOST_SHOWN = 3
_FOR_A_TOOL = 0.4


@dataclass(frozen=True)
class Perceived:
    document: Document
    passages: list[Passage]
    """What can be quoted."""
    picture: Picture | None
    seen: str = ""
    """What the small vision model said."""

    @property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    @property
    def segment(self) -> Segment:
        parts = [f"[{'The picture' if self.picture else 'The recording'} {self.document.name}]", self.seen]
        if self.text:
            parts.append(f"{'The text in it' if self.picture else 'What is said in it'}:\n{self.text}")
        return Segment(
            Section.PASSAGES, "\n".join(filter(None, parts)) + "\n\n", f"document:{self.document.id}"
        )


@dataclass(frozen=True)
class Perceiving:
    long_term: LongTerm
    senses: Senses
    pool: Pool
    speaker: Speaker
    checker: Checker

    async def take(self, situation: Situation) -> bool:
        wishes, started = situation.wishes, time.perf_counter()
        meant = [await self._gather(document) for document in _meant(situation)]
        if not meant:
            return "find_picture" in wishes and await self._find_by_words(situation)
        if meant[0].picture and "similar" in wishes and len(meant) == 1:
            return await self._find_alike(situation, meant[0].picture)
        if "verbatim" in wishes:
            _note(situation, meant, started)
            lines = [
                [literal(line) for line in one.text.splitlines()] or ["I can read no text in it."]
                for one in meant
            ]
            return situation.answer(ROUTE, "\n\n".join(map("\n".join, lines)))
        too_much = sum(len(one.text) for one in meant) > _MOST_CHARACTERS or len(meant) > _MOST_FILES
        if too_much or situation.reading.share("files", "todo", "reminders", "remember") > _FOR_A_TOOL:
            return False
        if (situation.caller.model or self.pool.chat_model).sees and any(one.picture for one in meant):
            try:
                return await self._answer(situation, meant, started, directly=True)
            except ModelUnavailableError as error:
                situation.turn.emit(Notice(f"The model could not be shown the picture. {error}"))
        return await self._answer(situation, [await self._look(situation, one) for one in meant], started)

    async def _gather(self, document: Document) -> Perceived:
        picture = await self.long_term.pictures.get(document.id)
        pages = [picture.text] if picture else await self.long_term.documents.pages(document.id)
        return Perceived(
            document, [Passage(0, document, n, text) for n, text in enumerate(pages, 1) if text], picture
        )

    async def _look(self, situation: Situation, one: Perceived) -> Perceived:
        picture, emit = one.picture, situation.turn.emit
        if not picture or (picture.is_writing and "looks" not in situation.wishes):
            return one
        try:
            seen = [f"What it shows: {picture.description or await self.senses.look(picture.jpeg, '', emit)}"]
            if "?" in situation.asked:
                answer = await self.senses.look(picture.jpeg, situation.asked, emit)
                seen.append(f"Looking at it for the user's question: {answer}")
        except (DownloadError, WorkerError) as error:
            if not picture.text:
                raise
            emit(Notice(f"Only the picture's text was read. {error}"))
            return one
        return Perceived(one.document, one.passages, picture, "\n".join(seen))

    async def _answer(
        self, situation: Situation, meant: list[Perceived], started: float, *, directly: bool = False
    ) -> bool:
        turn = situation.turn
        pictures = tuple(one.picture.jpeg for one in meant if one.picture and directly)
        _note(situation, meant, started)
        segments = (*(one.segment for one in meant), *recalled_segments(situation))
        brief = Brief(
            recalled=segments,
            instruction="" if directly else "perceived",
            most_creativity=0.0,
            pictures=pictures,
        )
        completion = await self.speaker.speak(situation, brief)
        turn.emit(Routed(ROUTE))
        await self.speaker.keep(turn, completion)
        if passages := [passage for one in meant for passage in one.passages]:
            verdict = await self.checker.check(
                situation.asked, completion.text, passages, " ".join(one.seen for one in meant)
            )
            for source in verdict.sources:
                turn.emit(Cited(source))
            if verdict.stray_figures:
                turn.emit(
                    Notice(
                        f"Check {', '.join(verdict.stray_figures[:5])}: not found in what was read or heard."
                    )
                )
        if any(one.seen for one in meant):
            turn.emit(Notice("What the picture shows comes from a small vision model, which can be wrong."))
        return True

    async def _find_alike(self, situation: Situation, picture: Picture) -> bool:
        found = await self.long_term.pictures.similar(picture.jpeg, situation.scopes, situation.turn.emit)
        return await self._show(
            situation, [document for document, _ in found], "None of the pictures that I keep looks like it."
        )

    async def _find_by_words(self, situation: Situation) -> bool:
        if not any(is_picture(document.name) for document in situation.documents):
            return False
        found = await self.long_term.search.search(situation.asked, situation.scopes, 12, situation.turn.emit)
        found = [match for match in found if is_picture(match.passage.document.name)]
        near = [match for match in found if is_near(match.relevance, found[0].relevance)]
        pictures = list(
            dict.fromkeys(match.passage.document for match in near if match.relevance > PLAUSIBLE)
        )
        return bool(pictures) and await self._show(situation, pictures, "")

    async def _show(self, situation: Situation, found: list[Document], otherwise: str) -> bool:
        for document in found[:_MOST_SHOWN]:
            if picture := await self.long_term.pictures.get(document.id):
                situation.turn.emit(Shown(ImageWidget(document.name, picture.jpeg)))
                situation.turn.emit(
                    Cited(Source(document.name, 1, picture.words.partition("\n")[0], document.id))
                )
        names = ", ".join(literal(document.name) for document in found[:_MOST_SHOWN])
        return situation.answer(ROUTE, f"I found {names}." if found else otherwise)


def _meant(situation: Situation) -> list[Document]:
    """Those that came with this message, or else the chat's latest, if the message points back at it."""
    media = [file for file in situation.attached if is_picture(file.name) or is_recording(file.name)]
    media.sort(key=lambda file: file.added_at)
    if names := set(situation.turn.question.attachments):
        own = {file.name: file for file in media if file.name in names}
        with_others = any(file.name in names and file not in media for file in situation.attached)
        return [] if with_others else list(own.values())
    wishes = situation.wishes
    just_discussed = any(message.attachments for message in situation.recent[-2:])
    pointing = "points_back" in wishes or (just_discussed and wishes & {"looks", "verbatim", "similar"})
    return media[-1:] if pointing and "find_picture" not in wishes else []


def _note(situation: Situation, meant: list[Perceived], started: float) -> None:
    for one in meant:
        words = plural(len(one.text.split()), "word")
        detail = f"{one.document.name}: {words} by {'OCR' if one.picture else 'Whisper'}"
        if one.seen:
            detail += ", and a look by SmolVLM"
        situation.turn.emit(
            Step("perceived", detail, time.perf_counter() - started, shows=one.segment.source)
        )
        started = time.perf_counter()
