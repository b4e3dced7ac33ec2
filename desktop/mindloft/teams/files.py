"""The user's files as an environment: each is read, for sentences that code copies or for a table's row."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mindloft.core.encodings import decode
from mindloft.core.errors import MindloftError, explain
from mindloft.core.events import ignore
from mindloft.core.text import clean, plural, shorten
from mindloft.core.widgets import Source
from mindloft.desk.fields import Cell, Reading, read_fields
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.memory.documents.intake import Intake
from mindloft.memory.readers.formats import PROSE
from mindloft.memory.words import content_words, sentences
from mindloft.specialists.builtin.places import Places
from mindloft.teams.briefs import Brief, brief_for
from mindloft.teams.crew import Crew
from mindloft.teams.hierarchy.environment import Option, Report
from mindloft.teams.records import Member
from mindloft.teams.sifting import LIKELY, SURE, Sifter
from mindloft.teams.survey import Survey
from mindloft.workspace.situation import Situation

_LONGEST_SENTENCE, _SMALL_BYTES = 500, 200_000
_SAMPLED_FILES, _SAMPLED_SENTENCES = 60, 20


@dataclass
class Files:
    crew: Crew
    survey: Survey
    places: Places
    intake: Intake
    encoders: Encoders
    _claimed: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.task = " ".join(sorted(content_words(self.crew.run.goal.text)))

    async def prepare(self) -> None:
        """The manager reads the request. For a search, a sample of the files shows what counts as near."""
        crew, survey = self.crew, self.survey
        if survey.brief:
            return
        request = crew.run.goal.text
        survey.brief = await crew.think(
            crew.run.members[0], request, lambda own: brief_for(request, crew.scheduler, own.caller)
        )
        if survey.columns:
            return
        sample = []
        for name in survey.left[:: -(-len(survey.left) // _SAMPLED_FILES) or 1]:
            with suppress(MindloftError, OSError):
                texts = list(_sentences(await self._pages(name)))
                sample += texts[:: len(texts) // _SAMPLED_SENTENCES + 1]
        await self.encoders.provide(DEFAULT_EMBEDDER, crew.situation.turn.emit)
        survey.bar = await self._sifter.bar(sample)

    @property
    def _sifter(self) -> Sifter:
        return Sifter(
            self.crew.run.goal.text, self.survey.brief or Brief(), self.encoders, self.crew.scheduler
        )

    @property
    def finished(self) -> bool:
        return not any(self.survey.waiting.values())

    def describe(self) -> str:
        survey = self.survey
        gained = (
            plural(len(survey.readings), "row") if survey.columns else plural(len(survey.found), "finding")
        )
        return f"{len(survey.read)} of {plural(survey.total, 'file')} read, with {gained}."

    def work(self) -> dict[str, float]:
        return {part: len(names) for part, names in self.survey.waiting.items()}

    def outlook(self, part: str, member: Member | None) -> str:
        return f"{plural(len(self.survey.waiting[part]), 'file')} to read"

    def is_stuck(self, member: Member, part: str) -> bool:
        """One whose own files are read helps with the others'."""
        return False

    def set_out(self, member: Member) -> None:
        """Nothing is kept for a sub-goal."""

    def observe(self, member: Member) -> str:
        return "prose"

    def options(self, member: Member, parts: Sequence[str]) -> list[Option]:
        waiting = self.survey.waiting
        names = (name for part in (*parts, *waiting) for name in waiting[part] if name not in self._claimed)
        return [Option("read", clean(name), 1.0, name)] if (name := next(names, "")) else []

    def claim(self, member: Member, option: Option) -> None:
        self._claimed.add(option.aim)

    async def act(self, member: Member, option: Option, skills: Sequence[str]) -> Report:
        survey, name = self.survey, option.aim
        try:
            pages = await self._pages(name)
        except (MindloftError, OSError) as error:
            survey.unread[clean(name)] = explain(error)
            report = Report(0, f"{option.words} cannot be read.")
        else:
            work = (
                self._fill_row(member, name, pages)
                if survey.columns
                else self._sift(member, clean(name), pages, skills)
            )
            report = await work
            survey.read.append(clean(name))
        survey.waiting = {
            part: [left for left in names if left != name] for part, names in survey.waiting.items()
        }
        return report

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

    async def _fill_row(self, member: Member, name: str, pages: list[str]) -> Report:
        columns, cells = self.survey.columns, list[Cell]()

        async def read(own: Situation) -> str:
            cells[:] = await read_fields(pages, columns, self.crew.scheduler, own.caller)
            return "\n".join(f"{column}: {cell.text}" for column, cell in zip(columns, cells, strict=True))

        await self.crew.think(member, f"Read {name}.", read)
        self.survey.readings = sorted([*self.survey.readings, Reading(name, cells)], key=lambda row: row.file)
        filled = sum(bool(cell.text) for cell in cells)
        return Report(filled, f"{plural(filled, 'cell')} from {name}.")

    async def _sift(self, member: Member, name: str, pages: list[str], skills: Sequence[str]) -> Report:
        """In order of likeness, down to the bar, and past it for as long as they turn out to be findings."""
        survey, sifter, places = self.survey, self._sifter, _sentences(pages)
        likeness = dict(zip(places, await sifter.likeness(list(places)), strict=True))
        ranked = sorted(places, key=lambda text: -likeness[text])
        chosen = {
            text
            for text in ranked
            if likeness[text] >= survey.bar or len(content_words(text) & set(skills)) > 1
        }
        odds: dict[str, float] = {}

        async def judge(own: Situation) -> str:
            was_found = False
            for text in ranked:
                if text in chosen or was_found:
                    odds[text] = await sifter.judge(text, survey.notes, own.caller)
                    was_found = odds[text] >= LIKELY
            return "\n".join(text for text in odds if odds[text] >= LIKELY)

        if chosen:
            await self.crew.think(member, f"Go through {name}.", judge)
        found = [Source(name, places[text], text) for text in places if text in odds and odds[text] >= LIKELY]
        survey.less_sure += [source for source in found if odds[source.quote] < SURE]
        earlier = content_words(" ".join(source.quote for source in survey.found))
        cues = content_words(" ".join(source.quote for source in found)) & earlier
        survey.sentences, survey.weighed = survey.sentences + len(places), survey.weighed + len(odds)
        survey.found = sorted([*survey.found, *found], key=lambda source: (source.file, source.page))
        return Report(
            len(found), f"{plural(len(found), 'finding')} in {name}.", sorted(filter(str.isalpha, cues))
        )


def _sentences(pages: Sequence[str]) -> dict[str, int]:
    """Each with its page."""
    return {
        shorten(text, _LONGEST_SENTENCE): number
        for number, page in enumerate(pages, 1)
        for text in sentences(page)
    }


def _unwrapped(text: str) -> str:
    """A sentence that was wrapped over several lines becomes one line."""
    return re.sub(
        r"(?m)(?<=[^\n]{45}[^\n.!?:])\n(?=\w)(?!\d+[.)] )",
        " ",
        text.replace("\r\n", "\n").replace("\r", "\n"),
    )
