"""A turn's reply. Code says what was done; a model words only what was read, and its figures are checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mindloft.core.calls import as_text
from mindloft.core.events import Cited, Notice, Routed, Shown, Text
from mindloft.core.language import current, tr
from mindloft.core.schemas import for_prompt, required
from mindloft.core.text import literal, shorten
from mindloft.core.thought import Section, Segment
from mindloft.core.widgets import FormWidget
from mindloft.workspace.answers.documents import Answering
from mindloft.workspace.answers.research import LOOK_UP, Findings, Research
from mindloft.workspace.answers.whole_documents import WholeDocument
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.arguments import question_for
from mindloft.workspace.verify.citations import sources_of_figures
from mindloft.workspace.verify.figures import figures_in, stray_figures
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.excerpts import READ_CHARACTERS, excerpt
from mindloft.workspace.working_memory.recall import recalled_segments

_OF_MEMORY = ("remember", "correct_memory", "forget", "forget_memory", "add_document")


@dataclass
class Unmet:
    """What the user asked for, and no call was made for."""

    impossible: list[str] = field(default_factory=list)
    incomplete: Intent | None = None
    """A call that lacks a required argument."""
    nothing_to_undo: bool = False
    remedy: str = ""
    """What would make the impossible possible, such as switching the web on."""

    def __bool__(self) -> bool:
        return bool(self.impossible or self.incomplete or self.nothing_to_undo)


class Reporter:
    """One turn's."""

    def __init__(self, research: Research, answering: Answering, whole: WholeDocument) -> None:
        self.research = research
        self._situation: Situation = research.situation
        self._emit = research.situation.turn.emit
        self._answering = answering
        self._whole = whole

    async def report(self, taken: Sequence[Action], unmet: Unmet | None = None) -> None:
        if unmet is not None and not unmet and taken and _were_no_sums(taken):
            taken = ()  # A model chose them. The user's own sum gets its error.
        if not taken and not unmet:
            await self._answer([await self.research.for_message()], asked_for=False)
            if unmet is not None and unmet.remedy and self._situation.turn.reply.route == "chat":
                self._emit(Notice(f"No tool was used. {unmet.remedy}"))
            return
        self.tell(taken, unmet or Unmet())
        unworded = [
            action
            for number, action in enumerate(taken)
            if action.succeeded and not action.result.answer and not self._feeds(action, taken[number + 1 :])
        ]
        if unworded and self._situation.turn.reply.text:
            self._emit(Text("\n\n"))
        findings = [action.result.data for action in unworded if isinstance(action.result.data, Findings)]
        if findings and len(findings) == len(unworded):
            questions = " ".join(found.question for found in findings)
            self._restate(questions, alone=len(taken) > len(findings) or bool(unmet))
            await self._answer(findings, asked_for=True)
        elif unworded:
            await self._have_model_word(unworded)

    async def complete(self, taken: Sequence[Action], unmet: Unmet, prose: str) -> None:
        """The model has written the reply itself. Add what code has to say, and check the rest."""
        if not taken and not unmet:
            await self._answering.speaker.keep_text(self._situation.turn, prose)
            return
        self.tell(taken, unmet)
        passages = [part.passage for action in taken for part in _findings(action).excerpts]
        if passages:
            verdict = await self._answering.checker.check(self._situation.asked, prose, passages)
            for source in verdict.sources:
                self._emit(Cited(source))
        self._check_figures(prose, [f"{action.invocation} {action.result.text}" for action in taken])

    def tell(self, taken: Sequence[Action], unmet: Unmet, question: str = "") -> None:
        """Say, in code's words, what was done and what was not."""
        told = [
            action for action in _worth_telling(taken) if not (action.was_objected_to and unmet.incomplete)
        ]
        lines = [_in_own_words(action) for action in told if action.result.answer or not action.succeeded]
        lines += _lines_for(unmet)
        if text := "\n\n".join(filter(None, [*lines, question])):
            self._emit(Text(f"\n\n{text}"))
        self._emit(Routed(route_of_calls(action.call.tool for action in taken)))
        for action in told:
            if action.choices:
                self._emit(Shown(action.choices))
        if intent := unmet.incomplete:
            self._emit(
                Shown(FormWidget(intent.tool.name, for_prompt(intent.tool.parameters), intent.call.arguments))
            )
        for number, action in enumerate(taken):
            found = _findings(action)
            used = " ".join(str(later.call.arguments.get("expression", "")) for later in taken[number + 1 :])
            passages = [part.passage for part in found.excerpts]
            for source in [*found.sources, *sources_of_figures(used, passages)]:
                self._emit(Cited(source))

    def note_trimmed(self, action: Action, read: int) -> None:
        start = f"The result of {action.call.tool} was trimmed"
        if not any(notice.startswith(start) for notice in self._situation.turn.reply.notices):
            whole = len(action.result.text)
            self._emit(Notice(f"{start}: the model read about {read:,} of its {whole:,} characters."))

    def _feeds(self, action: Action, later: Sequence[Action]) -> bool:
        """Whether a later call used its result, so that it was a means and not itself wanted."""
        passed = " ".join(as_text(value) for other in later for value in other.invocation.arguments.values())
        new_figures = set(figures_in(passed)) - set(figures_in(self._situation.text))
        handed_on = action.result.text.strip()[:200] in passed
        calculated = any(other.call.tool == "calculator" and other.succeeded for other in later)
        return bool(later) and (
            handed_on or (calculated and bool(new_figures & set(figures_in(action.result.text))))
        )

    def _restate(self, questions: str, *, alone: bool) -> None:
        """The model that answers sees the question as it was looked up, and no request that code has met."""
        situation = self._situation
        if alone:
            situation.restated = questions
        elif situation.previous and questions != situation.text:
            situation.restated = f"{situation.text}\n({questions})"

    async def _answer(self, findings: Sequence[Findings], *, asked_for: bool) -> None:
        for found in findings:
            if found.to_cover:
                await self._whole.cover(self._situation, found.question, found.to_cover)
                return
        excerpts = {(part.passage.key, part.text): part for found in findings for part in found.excerpts}
        uncomputed = " ".join(found.uncomputed for found in findings).strip()
        await self._answering.answer(self._situation, list(excerpts.values()), uncomputed, looked=asked_for)

    async def _have_model_word(self, actions: Sequence[Action]) -> None:
        situation, room = self._situation, READ_CHARACTERS // len(actions)
        segments = []
        for action in actions:
            if len(action.result.text) > room:
                self.note_trimmed(action, room)
            seen = excerpt(action.result.text, situation.asked, room)
            text = f"{shorten(str(action.invocation), 200)} gave:\n{seen}\n\n"
            segments.append(Segment(Section.ACTIONS, text, f"message:{situation.turn.reply.id}"))
        brief = Brief(
            recalled=(*recalled_segments(situation), *segments), instruction="report", most_creativity=0.0
        )
        prose = await self._answering.speaker.speak_guarded(situation, brief)
        self._check_figures(prose, [segment.text for segment in brief.recalled])

    def _check_figures(self, prose: str, read: Sequence[str]) -> None:
        situation = self._situation
        known = " ".join([situation.text, *(message.text for message in situation.recent), *read])
        if stray := stray_figures(prose, known):
            self._emit(Notice(f"Check {', '.join(stray[:5])}: not found in what the tools gave."))


def _were_no_sums(taken: Sequence[Action]) -> bool:
    """What the calculator cannot take, such as an equation, can still be worked in words."""
    return all(action.call.tool == "calculator" and action.call.status == "failed" for action in taken)


def _findings(action: Action) -> Findings:
    return action.result.data if isinstance(action.result.data, Findings) else Findings("")


def route_of_calls(names: Iterable[str]) -> str:
    tools = set(names)
    if tools and tools <= set(_OF_MEMORY):
        return "remember"
    return "documents" if LOOK_UP in tools and tools <= {LOOK_UP, "calculator"} else "tool"


def _in_own_words(action: Action) -> str:
    call = action.call
    if action.succeeded:
        return action.result.answer
    if action.choices:
        return tr("Which one do you mean?")
    if call.status == "declined":
        what = literal(shorten(str(action.invocation), 200))
        return f"{tr('I did not run {call}.', call=what)} {literal(action.reason)}"
    if action.reason.endswith("?"):  # The tool needs to know more.
        return literal(action.reason)
    return f"{tr('That did not work.')} {literal(shorten(action.reason, 400))}"


def _lines_for(unmet: Unmet) -> list[str]:
    lines = [f"I can't {literal(shorten(what, 80).rstrip('.')) or 'do that'}." for what in unmet.impossible]
    if lines and current() != "en":  # The model names what it is in English.
        lines = [tr("I can't do that.")]
    if lines:
        lines[-1] += f" {unmet.remedy or tr('I have no tool for that.')}"
    if unmet.nothing_to_undo:
        lines.append(tr("There is nothing here that I can undo."))
    if intent := unmet.incomplete:
        missing = [name for name in required(intent.tool.parameters) if name not in intent.call.arguments]
        lines.append(question_for(missing))
    return lines


def _worth_telling(taken: Sequence[Action]) -> list[Action]:
    """A failure that was tried again with the same tool is left to the list of calls."""

    def tried_again(action: Action, later: Sequence[Action]) -> bool:
        return any(other.call.tool == action.call.tool and other.round > action.round for other in later)

    return [
        action
        for number, action in enumerate(taken)
        if action.call.status != "failed" or not tried_again(action, taken[number + 1 :])
    ]
