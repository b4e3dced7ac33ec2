"""A message about pictures or short recordings: each is turned into words, and answered from whole."""

import re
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
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.citations import check_answer
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import recalled_segments

ROUTE = "documents"
_MOST_CHARACTERS = 2400
"""More than this is searched, as a document is."""
_MOST_FILES = 4
_MOST_SHOWN = 3
_A_PICTURE = r"pictures?|photos?|images?|screenshots?"
_POINTS_BACK = re.compile(rf"\b({_A_PICTURE}|receipt|recording|audio|memo|transcri\w+)\b", re.IGNORECASE)
_OF_LOOKS = re.compile(
    r"\b(colou?rs?|look\w*|describ\w+|shapes?|wearing|background|see|shown?|shows|kind of|animal)\b"
    r"|\bwhat(?:['’]s| is) (this|that|in)\b",
    re.IGNORECASE,
)
_FOR_ITS_WORDS = re.compile(
    r"(please |can you |could you )?(transcribe|ocr|(give me |write )(a |the )?transcript( of)?"
    r"|(read|extract|copy) (out |me )?(all )?the text( in| from| of| on)?)"
    r"( (this|that|the|it|these|my))?( \w+)?( file)?( for me| please)?\W*",
    re.IGNORECASE,
)
_FOR_THE_LIKE = re.compile(
    r"\b(similar|(like|resembl\w+|match\w*) (this|it|that)|(seen|saved|kept|shown you) (this|it))\b",
    re.IGNORECASE,
)
_FOR_A_KEPT_ONE = re.compile(
    rf"\b(find|show|where|which|search|look for)\b.{{0,30}}\b({_A_PICTURE})\b", re.IGNORECASE
)
_FOR_A_TOOL = 0.4
_FITTING_LOGIT = -6.0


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
        return "\n".join(each.text for each in self.passages)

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

    async def take(self, situation: Situation) -> bool:
        asked, started = situation.asked, time.perf_counter()
        meant = [await self._gather(each) for each in _meant(situation)]
        if not meant:
            return bool(_FOR_A_KEPT_ONE.search(asked)) and await self._find_by_words(situation)
        if meant[0].picture and _FOR_THE_LIKE.search(asked) and len(meant) == 1:
            return await self._find_alike(situation, meant[0].picture)
        if _FOR_ITS_WORDS.fullmatch(asked):
            _note(situation, meant, started)
            lines = [
                [literal(line) for line in each.text.splitlines()] or ["I can read no text in it."]
                for each in meant
            ]
            return situation.answer(ROUTE, "\n\n".join(map("\n".join, lines)))
        too_much = sum(len(each.text) for each in meant) > _MOST_CHARACTERS or len(meant) > _MOST_FILES
        if too_much or situation.reading.share("files", "todo", "reminders", "remember") > _FOR_A_TOOL:
            return False
        if (situation.caller.model or self.pool.chat_model).sees and any(each.picture for each in meant):
            try:
                return await self._answer(situation, meant, started, directly=True)
            except ModelUnavailableError as error:
                situation.turn.emit(Notice(f"The model could not be shown the picture. {error}"))
        return await self._answer(situation, [await self._look(situation, each) for each in meant], started)

    async def _gather(self, document: Document) -> Perceived:
        picture = await self.long_term.pictures.get(document.id)
        pages = [picture.text] if picture else await self.long_term.documents.pages(document.id)
        return Perceived(
            document, [Passage(0, document, n, text) for n, text in enumerate(pages, 1) if text], picture
        )

    async def _look(self, situation: Situation, one: Perceived) -> Perceived:
        picture, emit = one.picture, situation.turn.emit
        if not picture or (picture.is_writing and not _OF_LOOKS.search(situation.asked)):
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
        turn, pictures = (
            situation.turn,
            tuple(each.picture.jpeg for each in meant if each.picture and directly),
        )
        _note(situation, meant, started)
        segments = (*(each.segment for each in meant), *recalled_segments(situation))
        brief = Brief(
            recalled=segments,
            instruction="" if directly else "perceived",
            most_creativity=0.0,
            pictures=pictures,
        )
        completion = await self.speaker.speak(situation, brief)
        turn.emit(Routed(ROUTE))
        await self.speaker.keep(turn, completion)
        if passages := [passage for each in meant for passage in each.passages]:
            verdict = check_answer(
                situation.asked, completion.text, passages, " ".join(each.seen for each in meant)
            )
            for source in verdict.sources:
                turn.emit(Cited(source))
            if verdict.stray_figures:
                turn.emit(
                    Notice(
                        f"Check {', '.join(verdict.stray_figures[:5])}: not found in what was read or heard."
                    )
                )
        if any(each.seen for each in meant):
            turn.emit(Notice("What the picture shows comes from a small vision model, which can be wrong."))
        return True

    async def _find_alike(self, situation: Situation, picture: Picture) -> bool:
        found = await self.long_term.pictures.similar(picture.jpeg, situation.scopes, situation.turn.emit)
        return await self._show(
            situation, [each for each, _ in found], "None of the pictures that I keep looks like it."
        )

    async def _find_by_words(self, situation: Situation) -> bool:
        if not any(is_picture(each.name) for each in situation.documents):
            return False
        wanted = re.sub(
            rf".*?\b({_A_PICTURE})\b( (of|with|showing|that|where))?",
            "",
            situation.asked,
            count=1,
            flags=re.IGNORECASE,
        )
        query = wanted if any(map(str.isalpha, wanted)) else situation.asked
        found = await self.long_term.search.search(query, situation.scopes, 12, situation.turn.emit)
        fitting = [
            each for each in found if is_picture(each.passage.document.name) and each.logit > _FITTING_LOGIT
        ]
        return bool(fitting) and await self._show(
            situation, list(dict.fromkeys(each.passage.document for each in fitting)), ""
        )

    async def _show(self, situation: Situation, found: list[Document], otherwise: str) -> bool:
        for document in found[:_MOST_SHOWN]:
            if picture := await self.long_term.pictures.get(document.id):
                situation.turn.emit(Shown(ImageWidget(document.name, picture.jpeg)))
                situation.turn.emit(
                    Cited(Source(document.name, 1, picture.words.partition("\n")[0], document.id))
                )
        names = ", ".join(literal(each.name) for each in found[:_MOST_SHOWN])
        return situation.answer(ROUTE, f"I found {names}." if found else otherwise)


def _meant(situation: Situation) -> list[Document]:
    """Those that came with this message, or else the chat's latest, if the message points back at it."""
    media = [each for each in situation.attached if is_picture(each.name) or is_recording(each.name)]
    if names := set(situation.turn.question.attachments):
        own = {
            each.name: each for each in sorted(media, key=lambda each: each.added_at) if each.name in names
        }
        with_others = any(each.name in names and each not in media for each in situation.attached)
        return [] if with_others else list(own.values())
    just_discussed = (
        situation.previous
        and any(each.attachments for each in situation.recent[-2:])
        and _OF_LOOKS.search(situation.asked)
    )
    pointing = (_POINTS_BACK.search(situation.asked) or just_discussed) and not _FOR_A_KEPT_ONE.match(
        situation.asked
    )
    return [max(media, key=lambda each: each.added_at)] if media and pointing else []


def _note(situation: Situation, meant: list[Perceived], started: float) -> None:
    for each in meant:
        words = plural(len(each.text.split()), "word")
        how = (
            f"{words} by OCR" + ", and a look by SmolVLM" * bool(each.seen)
            if each.picture
            else f"{words} by Whisper"
        )
        situation.turn.emit(
            Step(
                "perceived",
                f"{each.document.name}: {how}",
                time.perf_counter() - started,
                shows=each.segment.source,
            )
        )
        started = time.perf_counter()
