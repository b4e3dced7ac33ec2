"""An answer in words: from the user's files where they bear on the question, and otherwise plain chat."""

import time
from dataclasses import dataclass, replace

import msgspec

from mindloft.core.events import Cited, Notice, Reworded, Routed, Step, Text
from mindloft.core.language import tr
from mindloft.core.media import spell_place
from mindloft.core.text import literal, plural, shorten
from mindloft.core.thought import Section, Segment
from mindloft.core.widgets import Source
from mindloft.foundation.engine import Completion, Decline
from mindloft.foundation.options import Task
from mindloft.memory.documents.pastes import source_of
from mindloft.memory.documents.search import Excerpt
from mindloft.memory.documents.store import Passage
from mindloft.memory.readers.formats import is_sheet
from mindloft.memory.relevance import LIKELY, SURE
from mindloft.memory.words import content_words
from mindloft.workspace.answers.passages import Passages, show_lead
from mindloft.workspace.answers.scope import listed_across_files
from mindloft.workspace.answers.sifting import Sifting
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.answers.sums import Sum, work_out
from mindloft.workspace.answers.totals import TOTAL
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.citations import (
    Checker,
    Holdback,
    Verdict,
    is_refusal,
    sources_of_figures,
)
from mindloft.workspace.verify.currencies import in_their_currency
from mindloft.workspace.verify.figures import stray_figures, worked_figures
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import recalled_segments, sure_memories

NOT_IN_FILES = "I could not find the answer in your files."
_ASK_A_TEAM = "To have every file read, give this to a “Folder readers” team in Automations, under Teams."
_TALK = 0.75
_LIKELY_THEIRS, _SURELY_THEIRS = 0.5, 0.85
_DECLINES = {
    "cite": Decline("UNKNOWN", 0.15),  # An everyday answer is often "no", which a small model takes NONE for.
    "cite_figures": Decline("NONE", 0.4),
    "cite_exactly": Decline("NONE", 0.2),
}
"""Each instruction's word for declining, and the odds at which it counts. Chosen on the working cases."""
_FEWEST_EXACT_WORDS = 3


@dataclass(frozen=True)
class Answering:
    passages: Passages
    checker: Checker
    speaker: Speaker
    sifting: Sifting

    async def answer(
        self, situation: Situation, excerpts: list[Excerpt], uncomputed: str = "", *, looked: bool = False
    ) -> None:
        """``looked`` says that a model took the message for a question about the user's files."""
        if excerpts and await self.answer_from(situation, excerpts):
            return
        reading, remembers = situation.reading, any(hit.relevance > LIKELY for hit in situation.recalled)
        theirs = reading.share("documents", "follow_up") if looked else reading.share("documents")
        only_theirs = theirs > _SURELY_THEIRS and (looked or excerpts) and not remembers
        if uncomputed and not situation.request.sources_only and not sure_memories(situation):
            situation.answer("documents", uncomputed)
        elif (
            situation.documents
            and listed_across_files(situation.asked)
            and not situation.request.sources_only
        ):
            situation.answer("documents", f"A search of your files found none. {_ASK_A_TEAM}")
        elif situation.request.sources_only or (only_theirs and "at_files" not in situation.wishes):
            situation.answer("documents", tr(NOT_IN_FILES))
        else:
            await self.sifting.sift(situation)
            is_talk = situation.brings_own_text or reading.share("chat") > _TALK
            named = "at_files" in situation.wishes and not is_talk
            is_their_subject = bool(excerpts) and excerpts[0].relevance > LIKELY and _is_a_question(situation)
            sounds_theirs = theirs > _LIKELY_THEIRS and (looked or excerpts)
            expected = (sounds_theirs or is_their_subject) and not remembers
            if (situation.documents and (named or expected)) or situation.attachments or situation.abridged:
                basis = tr(
                    "From memory and general knowledge, unchecked:"
                    if situation.recalled
                    else "From general knowledge, unchecked:"
                )
                situation.answer("documents", f"{tr(NOT_IN_FILES)} {basis}\n\n")
            await self.speaker.chat(situation, chatting(situation))

    def foresee(self, situation: Situation, excerpts: list[Excerpt]) -> tuple[str, Brief]:
        """What ``answer`` would put to the model first: the message's words, and what stands around them."""
        if excerpts:
            is_exact = _is_exact(situation, excerpts[0])
            restated = situation.restated if is_exact else _with_rewording(situation).restated
            return restated or situation.text, _citing(situation, excerpts)
        sure = [hit for hit in situation.recalled if not hit.is_doubtful]
        return situation.text, chatting(replace(situation, recalled=sure))

    async def answer_from(self, situation: Situation, excerpts: list[Excerpt]) -> bool:
        """Returns False, having said nothing, if they do not hold the answer."""
        turn, brief = situation.turn, _citing(situation, excerpts)
        if not _is_exact(situation, excerpts[0]):
            situation = _with_rewording(situation)
        show_lead(situation, excerpts[0])
        passages = [replace(excerpt.passage, text=excerpt.text) for excerpt in excerpts]
        wants_sum = "arithmetic" in situation.wishes
        holdback = Holdback(to_the_end=situation.request.sources_only or wants_sum)
        completion = await self.speaker.speak(situation, brief, holdback.wrap)
        started, written = time.perf_counter(), completion.text
        answer = in_their_currency(written, "\n".join(passage.text for passage in passages))
        completion = msgspec.structs.replace(completion, text=answer)
        question = situation.restated or situation.asked
        known = " ".join([*(hit.memory.text for hit in situation.recalled), excerpts[0].opening])
        if not holdback.flowing and (not answer.strip() or is_refusal(answer)):
            return _decline(situation, excerpts[0], started)
        texts = [question, *(passage.text for passage in passages), known]
        if wants_sum:  # Otherwise a figure from an earlier answer has most likely been copied by mistake.
            texts += [message.text for message in situation.recent if message.sources]
        figures = "; ".join(texts)
        lacks_sum = wants_sum and not worked_figures(answer)
        if not holdback.flowing and (lacks_sum or stray_figures(answer, figures)):
            worked = await work_out(self.speaker, situation, brief, answer, texts)
            if worked and await self._give_sum(situation, worked, completion, passages, figures):
                return True
        verdict = await self.checker.check(question, answer, passages, known)
        if not holdback.flowing and not verdict.sources:
            return _decline(situation, excerpts[0], started)
        turn.emit(Routed("documents"))
        if situation.request.sources_only and verdict.unsupported:
            turn.emit(Text(_without(answer, verdict.unsupported)))
            verdict = replace(verdict, unsupported=[])
        else:
            holdback.release()
            if answer != written:
                turn.emit(Reworded(turn.reply.text.removesuffix(written.lstrip()) + answer.lstrip()))
            await self.speaker.keep(turn, completion)
        for notice in _doubts(situation, verdict, passages):
            turn.emit(Notice(notice))
        for source in verdict.sources:
            turn.emit(Cited(source))
        turn.emit(Step("cited", plural(len(verdict.sources), "sentence"), time.perf_counter() - started))
        return True

    async def _give_sum(
        self, situation: Situation, worked: Sum, completion: Completion, passages: list[Passage], figures: str
    ) -> bool:
        """The model's own sentence stands beside the sum only if it has no figure that the sum denies."""
        if not (sources := sources_of_figures(worked.expression, passages)):
            return False
        agrees = not stray_figures(completion.text, f"{figures} {worked.result}")
        text = f"{completion.text.strip()}\n\n{worked.line}" if agrees else worked.line
        situation.answer("documents", text)
        await self.speaker.keep(situation.turn, msgspec.structs.replace(completion, text=text, ending="stop"))
        for source in sources:
            situation.turn.emit(Cited(source))
        return True


def chatting(situation: Situation) -> Brief:
    shown, remembered = situation.examples, recalled_segments(situation, doubtful=True)
    brief = Brief(Task.REPLY, (*remembered, *shown.quoted), exchanges=shown.exchanges)
    if sure_memories(situation) and "telling" not in situation.wishes and not situation.brings_own_text:
        return replace(brief, instruction="recollect", most_creativity=0.0)
    if situation.wishes & {"personal", "past_talk"} and any(hit.relevance for hit in situation.recalled):
        return replace(brief, instruction="recollect")
    return brief


def _citing(situation: Situation, excerpts: list[Excerpt]) -> Brief:
    """A file's excerpts stand together under its name, so that two files are not taken for one."""
    by_place: dict[tuple[str, str], list[str]] = {}
    for excerpt in excerpts:
        document = excerpt.passage.document
        place = spell_place(document.name, excerpt.passage.page, "page")
        by_place.setdefault((place, document.id), []).extend(filter(None, [excerpt.opening, excerpt.text]))
    passages = [
        Segment(Section.PASSAGES, "\n".join([f"[{place}]", *texts, "\n"]), source_of(document_id))
        for (place, document_id), texts in by_place.items()
    ]
    instruction = "cite"
    if "arithmetic" in situation.wishes:
        instruction = "cite_figures"
    elif _is_exact(situation, excerpts[0]):
        instruction = "cite_exactly"
    decline = _DECLINES[instruction]
    if situation.request.sources_only:
        decline = Decline(decline.word, decline.odds / 2)
    remembered = recalled_segments(situation)
    return Brief(Task.REPLY, (*passages, *remembered), instruction, 0.0, decline=decline)


def _is_a_question(situation: Situation) -> bool:
    """An order to write a poem about a dog is not owed a word on what the lease lacks."""
    return situation.asked.rstrip().endswith("?") and not situation.brings_own_text


def _with_rewording(situation: Situation) -> Situation:
    """Shown both wordings, the model is surer of what the passages do and do not answer."""
    reworded = situation.rewordings.get(situation.asked)
    if situation.restated or not reworded:
        return situation
    return replace(situation, restated=f"{situation.text}\n({reworded})")


def _is_exact(situation: Situation, excerpt: Excerpt) -> bool:
    """The question is put as the passage is, so any word in which they differ may matter."""
    if situation.language != "en" or situation.follows_passages:
        return False
    return _shares_its_words(situation, excerpt, _FEWEST_EXACT_WORDS)


def _shares_its_words(situation: Situation, excerpt: Excerpt, at_least: int = 0) -> bool:
    asked = content_words(situation.asked)
    shared = asked & content_words(f"{excerpt.passage.document.name} {excerpt.text}")
    return excerpt.relevance > LIKELY and len(shared) >= max(len(asked) / 2, at_least)


def _doubts(situation: Situation, verdict: Verdict, passages: list[Passage]) -> list[str]:
    doubts = []
    if verdict.unsupported:
        claims = shorten(" ".join(verdict.unsupported), 160)
        doubts.append(
            tr("Not found in your files, so treat it as general knowledge: “{claims}”", claims=claims)
        )
    if verdict.stray_figures:
        figures = ", ".join(verdict.stray_figures[:5])
        doubts.append(tr("Check {figures}: not found in the passages that were read.", figures=figures))
    if any(is_sheet(source.file) for source in verdict.sources):
        doubts.append(tr("This was read from a few rows, and not computed."))
    read, files = len({passage.document.id for passage in passages}), len(situation.documents)
    if TOTAL.search(situation.asked) and 1 < read < files:
        doubts.append(f"This draws on {read} of your {files} files, and was not computed.")
    elif listed_across_files(situation.asked) and read < files:
        doubts.append(f"This draws on {read} of your {files} files. {_ASK_A_TEAM}")
    elif "listing" in situation.wishes:
        doubts.append(tr("This rests on a few passages. Name a file to have all of it read."))
    return doubts


def _decline(situation: Situation, closest: Excerpt, started: float) -> bool:
    """Small models give up too soon. A sentence that ranks this well serves better than a guess would."""
    situation.turn.emit(Step("checked", "the passages do not answer this", time.perf_counter() - started))
    if (
        situation.request.sources_only
        or closest.relevance < SURE
        or not _shares_its_words(situation, closest)
    ):
        return False
    document = closest.passage.document
    situation.turn.emit(Cited(Source(document.name, closest.passage.page, closest.best, document.id)))
    words = tr("I found no sure answer. The closest is: “{quote}”", quote=literal(closest.best))
    return situation.answer("documents", words)


def _without(text: str, claims: list[str]) -> str:
    for claim in claims:
        text = text.replace(claim, "")
    return text.strip()
