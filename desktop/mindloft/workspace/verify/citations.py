"""Checking an answer against the passages that it was written from. The model never retypes a quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.events import Emit, Event, Retracted, Text
from mindloft.core.language import current, detect
from mindloft.core.widgets import Source
from mindloft.foundation.encoders.encoders import Encoders, Inference
from mindloft.memory.documents.store import Passage
from mindloft.memory.words import content_words, sentences
from mindloft.workspace.verify.figures import (
    figures_in,
    holds_figure,
    stray_figures,
    worked_figures,
    written_figures,
)

_REFUSAL = re.compile(
    r"^\W*(none|unknown)\W*$|\b(NONE|UNKNOWN)\b|\bnot in the (passages|files)\b"
    r"|\b(passages?|text|documents?|files?|information|context|excerpts?)\b.{0,30}\b(do|does|did) ?n[o'’]t\b"
    r"|\b(is|are|was|were) ?n[o'’]t "
    r"(explicitly |directly |specifically )?(mentioned|specified|provided|stated|given|named"
    r"|available|detailed|described|discussed|addressed|identified|listed|found in the passages?)\b"
    r"|\b([Nn]one|[Nn]either) of the (passages|documents|files)\b|\bThey do ?n[o'’]t (say|mention)\b"
    r"|\bno (specific |direct )?(information|mention)\b"
    r"|\bI (do ?n[o'’]t (know|have)|can ?n?[o'’]t (find|answer|determine))\b"
)
_FILLER = content_words(
    "passage text document file state mention answer based provided given yes called known named"
)
_SUPPORTED_SHARE = 0.5
_SAME_MEANING = 0.45
"""The cosine from which a claim, in other words or another language, may be a sentence's."""
_FOLLOWS, _MAY_FOLLOW, _CONTRADICTS = 0.5, 0.2, 0.9
_MOST_CLAIMS, _MOST_LINES, _MOST_PREMISES = 12, 60, 3
_MOST_SOURCES = 3


def is_refusal(answer: str) -> bool:
    return bool(_REFUSAL.search(next(iter(sentences(answer)), "")))


@dataclass(frozen=True)
class Verdict:
    sources: list[Source]
    """Empty if the passages do not bear the answer out."""
    stray_figures: list[str]
    unsupported: list[str]
    """The answer's sentences for which no source was found."""


@dataclass(frozen=True)
class _Line:
    passage: Passage
    text: str

    @property
    def source(self) -> Source:
        document = self.passage.document
        return Source(document.name, self.passage.page, self.text, document.id)


def _lines_of(passages: Sequence[Passage]) -> list[_Line]:
    return [_Line(passage, text) for passage in passages for text in sentences(passage.text)]


def _key_words(text: str) -> set[str]:
    """Cut to five letters, so that "founded" meets "founding"."""
    return {word if word.isdigit() else word[:5] for word in content_words(text) - _FILLER}


@dataclass(frozen=True)
class Checker:
    """Without the search models, words alone decide. Contradictions are found only in English."""

    encoders: Encoders

    async def check(
        self, question: str, answer: str, passages: Sequence[Passage], also_known: str = ""
    ) -> Verdict:
        """For each sentence of the answer, find those in the passages that say what it adds."""
        lines = _lines_of(passages)
        known = " ".join([question, also_known, *(passage.searchable for passage in passages)])
        sources: list[Source] = []
        unsupported = []
        for number, claim in enumerate(sentences(answer)):
            by_meaning = number < _MOST_CLAIMS and self.encoders.complete
            if support := await self._support(claim, question, lines, known, by_meaning=by_meaning):
                sources += [line.source for line in support]
            elif _key_words(claim) - _key_words(f"{question} {also_known}"):
                unsupported.append(claim)
        return Verdict(
            list(dict.fromkeys(sources))[:_MOST_SOURCES], stray_figures(answer, known), unsupported
        )

    async def _support(
        self, claim: str, question: str, lines: list[_Line], known: str, *, by_meaning: bool
    ) -> list[_Line]:
        said, asked = _key_words(claim), _key_words(question)
        added = said - asked

        def shared(line: _Line) -> float:
            own = _key_words(line.text)
            return (2 * len(added & own) + len((asked | said) & own)) / max(2 * len(added) + len(said), 1)

        lines = sorted(lines, key=shared, reverse=True)[:_MOST_LINES]
        cosines = await self.encoders.compare(claim, [line.text for line in lines]) if by_meaning else []
        alike = dict(zip(lines, cosines, strict=False))
        lines.sort(key=lambda line: shared(line) + alike.get(line, 0), reverse=True)
        inferred = await self._infer(claim, lines[:_MOST_PREMISES]) if by_meaning else []
        follows = max((inference.entails for inference in inferred), default=0)
        if inferred and inferred[0].contradicts > _CONTRADICTS and follows < _MAY_FOLLOW:
            return []

        given = "; ".join([question, *worked_figures(claim)])
        figures = [figure for figure in written_figures(claim) if not holds_figure(given, figure)]
        holders = [next((line for line in lines if holds_figure(line.text, n)), None) for n in figures]
        in_its_words = len(added - _key_words(known)) <= len(added) * _SUPPORTED_SHARE
        in_its_words = in_its_words and bool(lines) and bool(_key_words(lines[0].text) & (added or asked))
        in_other_words = max(cosines, default=0) > _SAME_MEANING or bool(holders and by_meaning)
        if in_its_words or follows > _FOLLOWS or (in_other_words and all(holders)):
            return list(dict.fromkeys(filter(None, holders))) or lines[:1]
        return []

    async def _infer(self, claim: str, lines: Sequence[_Line]) -> list[Inference]:
        """From each sentence, and then from all that was read of the first one's passage."""
        if not lines or current() != "en" or detect(lines[0].passage.text) != "en":
            return []
        return await self.encoders.infer(claim, [*(line.text for line in lines), lines[0].passage.text])


def sources_of_figures(used: str, passages: Sequence[Passage]) -> list[Source]:
    """For each number that a calculation took, the first sentence that holds it."""
    lines = _lines_of(passages)
    holders = (next((line for line in lines if holds_figure(line.text, n)), None) for n in figures_in(used))
    return list(dict.fromkeys(line.source for line in holders if line))[:_MOST_SOURCES]


class Holdback:
    """Holds an answer back until its first sentence proves to be no refusal, or ``to_the_end``."""

    def __init__(self, to_the_end: bool) -> None:
        self._to_the_end = to_the_end
        self._held = ""
        self._emit: Emit | None = None
        self.flowing = False

    def wrap(self, emit: Emit) -> Emit:
        self._emit = emit
        return self._take

    def release(self) -> None:
        if self._emit and not self.flowing:
            self.flowing = True
            self._emit(Text(self._held))

    def _take(self, event: Event) -> None:
        assert self._emit
        if self.flowing or not isinstance(event, Text | Retracted):
            self._emit(event)
            return
        self._held = self._held + event.text if isinstance(event, Text) else ""
        if not self._to_the_end and len(sentences(self._held)) > 1 and not is_refusal(self._held):
            self.release()
