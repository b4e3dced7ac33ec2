"""The user's files as an environment: every one is read, and each finding is a sentence that code copied."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from mindloft.core.encodings import decode
from mindloft.core.errors import InputError, MindloftError, explain
from mindloft.core.events import ignore
from mindloft.core.prompts import prompt
from mindloft.core.text import clean, literal, plural, shorten
from mindloft.core.widgets import Source
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.scheduler import Question
from mindloft.memory.documents.intake import Intake
from mindloft.memory.readers.formats import PROSE
from mindloft.memory.words import content_words, sentences
from mindloft.specialists.builtin.places import Places, shown
from mindloft.teams.crew import Crew
from mindloft.teams.hierarchy.environment import Option, Report
from mindloft.teams.records import Member
from mindloft.teams.sifting import Wanted
from mindloft.workspace.situation import Situation

MOST_FILES = 2000
_PARTS, _LONGEST_SENTENCE, _SMALL_BYTES = 8, 500, 200_000


class Survey(Struct):
    """The dynamic map."""

    waiting: dict[str, list[str]]
    """By part."""
    total: int
    read: list[str] = []
    unread: dict[str, str] = {}
    """With the reason."""
    found: list[Source] = []
    sentences: int = 0
    weighed: int = 0
    notes: list[str] = []
    """What the user has added."""

    @classmethod
    def of(cls, situation: Situation, places: Places) -> "Survey":
        """Reads the disk, so call it in a thread."""
        context = situation.context
        if not context.folders or "files" in context.tools_off:
            raise InputError("A hierarchy needs a folder to go through, and an agent that may read files.")
        folders = situation.request.allowance.folders or context.folders
        names = list(
            dict.fromkeys(shown(path, context) for each in folders for path in places.walk(each, context))
        )
        if not 0 < len(names) <= MOST_FILES:
            raise InputError(
                f"A team goes through 1 to {MOST_FILES:,} files, and that folder has {len(names):,}."
            )
        size = -(-len(names) // _PARTS)
        starts = range(0, len(names), size)
        ends = {n: min(n + size, len(names)) for n in starts}
        parts = {
            (f"files {n + 1}-{end}" if end > n + 1 else f"file {end}"): names[n:end]
            for n, end in ends.items()
        }
        return cls(parts, len(names))

    def coverage(self) -> str:
        left = [name for names in self.waiting.values() for name in names]
        told = [
            f"Covered: {len(self.read):,} of {plural(self.total, 'file')}. "
            f"Of their {plural(self.sentences, 'sentence')}, "
            f"{self.weighed:,} might have held an answer and were judged by the model, which can be wrong.",
            *(f"Not read: {literal(clean(name))}. {literal(why)}" for name, why in self.unread.items()),
            *[f"Not reached: {literal(shorten(clean(', '.join(left)), 400))}"] * bool(left),
        ]
        return "\n\n".join(told)

    def answer(self) -> str:
        lines = [
            f"- {literal(each.quote)} ({literal(each.file)}{f', page {each.page}' * (each.page > 1)})"
            for each in self.found
        ]
        return "\n".join(lines or ["I found none."]) + f"\n\n{self.coverage()}"


@dataclass
class Files:
    crew: Crew
    survey: Survey
    places: Places
    intake: Intake
    encoders: Encoders
    _claimed: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._wanted = Wanted.of(self.crew.run.goal.text)
        self.task = " ".join(sorted(self._wanted.cues))

    @property
    def finished(self) -> bool:
        return not any(self.survey.waiting.values())

    def describe(self) -> str:
        return (
            f"{len(self.survey.read)} of {plural(self.survey.total, 'file')} "
            f"read, with {plural(len(self.survey.found), 'finding')}."
        )

    def work(self) -> dict[str, float]:
        return {part: len(names) for part, names in self.survey.waiting.items()}

    def observe(self, member: Member) -> str:
        return "prose"

    def options(self, member: Member, parts: Sequence[str]) -> list[Option]:
        waiting = self.survey.waiting
        names = (name for part in (*parts, *waiting) for name in waiting[part] if name not in self._claimed)
        return [Option("read", clean(name), 1.0, name)] if (name := next(names, "")) else []

    def claim(self, member: Member, option: Option) -> None:
        self._claimed.add(option.aim)

    async def act(self, member: Member, option: Option, skills: Sequence[str]) -> Report:
        survey, name, found = self.survey, option.aim, []
        try:
            pages = await self._pages(name)
        except (MindloftError, OSError) as error:
            survey.unread[clean(name)] = explain(error)
        else:
            found = await self._sift(member, clean(name), pages, skills)
            survey.read.append(clean(name))
            survey.found = sorted([*survey.found, *found], key=lambda each: (each.file, each.page))
        survey.waiting = {
            part: [each for each in names if each != name] for part, names in survey.waiting.items()
        }
        earlier = [content_words(each.quote) for each in survey.found if each not in found]
        cues = {
            word
            for each in found
            for word in content_words(each.quote)
            if word.isalpha() and any(word in one for one in earlier)
        }
        return Report(len(found), f"{plural(len(found), 'finding')} in {option.words}.", sorted(cues))

    def heed(self, said: str) -> str:
        self.survey.notes.append(shorten(said, 300))
        return "The files that are left will be judged with that in mind."

    def close_round(self) -> Survey:
        self._claimed.clear()
        return self.survey

    async def _pages(self, name: str) -> list[str]:
        """Short plain files, which are most, are spared the start of a reader."""
        path: Path = await asyncio.to_thread(self.places.existing_file, name, self.crew.situation.context)
        if path.suffix.lower() in PROSE and path.stat().st_size <= _SMALL_BYTES:
            text = decode(await asyncio.to_thread(path.read_bytes))
            if "\0" not in text:
                return [_unwrapped(clean(text))]
        return (await self.intake.parse(path, ignore)).pages

    async def _sift(self, member: Member, name: str, pages: list[str], skills: Sequence[str]) -> list[Source]:
        wanted, survey = self._wanted, self.survey
        places = {
            shorten(each, _LONGEST_SENTENCE): number
            for number, page in enumerate(pages, 1)
            for each in sentences(page)
        }
        texts = list(places)
        chosen = [
            texts[n]
            for n in wanted.candidates(texts, [] if wanted.shape else await self._likeness(texts), skills)
        ]
        asking = (
            prompt("teams.states", thing=wanted.thing)
            if wanted.thing
            else prompt("teams.helps", task=self.crew.run.goal.text)
        )
        question = Question(" ".join([asking, *survey.notes]), ("yes", "no"), wanted.examples)
        kept: list[str] = []

        async def judge(own: Situation) -> str:
            kept[:] = [
                each
                for each in chosen
                if await self.crew.scheduler.choose(own.caller, question, f"Sentence: {each}") == "yes"
            ]
            return "\n".join(kept)

        if chosen:
            await self.crew.think(member, f"Go through {name}.", judge)
        survey.sentences, survey.weighed = survey.sentences + len(texts), survey.weighed + len(chosen)
        return [Source(name, places[each], each) for each in kept]

    async def _likeness(self, texts: list[str]) -> list[float]:
        import numpy as np

        await self.encoders.provide(DEFAULT_EMBEDDER, self.crew.situation.turn.emit)
        made = await self.encoders.embed(
            DEFAULT_EMBEDDER, [self._wanted.thing or self.crew.run.goal.text, *texts]
        )
        vectors = np.frombuffer(made, np.float32).reshape(len(texts) + 1, -1)
        return list(vectors[1:] @ vectors[0])


def _unwrapped(text: str) -> str:
    """A sentence that was wrapped over several lines becomes one line."""
    return re.sub(
        r"(?m)(?<=[^\n]{45}[^\n.!?:])\n(?=\w)(?!\d+[.)] )",
        " ",
        text.replace("\r\n", "\n").replace("\r", "\n"),
    )
