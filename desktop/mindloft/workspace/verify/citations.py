"""Checking an answer against the passages that it was written from. The model never retypes a quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.events import Emit, Event, Retracted, Text
from mindloft.core.widgets import Source
from mindloft.memory.documents.store import Passage
from mindloft.memory.words import content_words, sentences
from mindloft.workspace.verify.figures import figures_in, stray_figures

_REFUSAL = re.compile(
    r"^\W*(none|unknown)\W*$|\bNONE\b|\bnot in the (passages|files)\b"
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


def _key_words(text: str) -> set[str]:
    """Cut to five letters, so that "founded" meets "founding"."""
    return {word if word.isdigit() else word[:5] for word in content_words(text) - _FILLER}


def check_answer(question: str, answer: str, passages: Sequence[Passage], also_known: str = "") -> Verdict:
    """For each sentence of the answer, find the one in the passages that says what it adds."""
    asked = _key_words(question)
    lines = [(passage, line, _key_words(line)) for passage in passages for line in sentences(passage.text)]
    everything = set().union(
        *(words for _, _, words in lines), *(_key_words(each.document.name) for each in passages)
    )
    sources: dict[Source, None] = {}
    unsupported = []
    for claim in sentences(answer):
        said = _key_words(claim)
        added = said - asked
        if len(added - everything - _key_words(also_known)) > len(added) * _SUPPORTED_SHARE:
            unsupported.append(claim)
            continue
        passage, line, words = max(
            lines, key=lambda each: 2 * len(added & each[2]) + len((asked | said) & each[2])
        )
        if words & (added or asked):
            sources[Source(passage.document.name, passage.page, line, passage.document.id)] = None
    known = " ".join([question, also_known, *(each.searchable for each in passages)])
    return Verdict(list(sources)[:_MOST_SOURCES], stray_figures(answer, known), unsupported)


def sources_of_figures(used: str, passages: Sequence[Passage]) -> list[Source]:
    """For each number that a calculation took, the first sentence that holds it."""
    lines = [(passage, line) for passage in passages for line in sentences(passage.text)]
    sources = []
    for figure in figures_in(used):
        for passage, line in lines:
            if figure in figures_in(line):
                sources.append(Source(passage.document.name, passage.page, line, passage.document.id))
                break
    return list(dict.fromkeys(sources))[:_MOST_SOURCES]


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
