"""Putting actions into words. Code does it where it can, and otherwise checks the model's figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.events import Notice, Shown, Text
from mindloft.core.schemas import for_prompt
from mindloft.core.text import literal, shorten
from mindloft.core.thought import Section, Segment
from mindloft.core.widgets import FormWidget
from mindloft.workspace.acting.deliberating import Intent
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.calls import Action
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.arguments import question_for
from mindloft.workspace.verify.citations import stray_figures
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.excerpts import READ_CHARACTERS, excerpt
from mindloft.workspace.working_memory.recall import recalled_segments


def _in_own_words(action: Action) -> str:
    call = action.call
    if action.succeeded:
        return action.result.answer or f"{literal(call.tool)} gave: {literal(shorten(call.result, 300))}"
    if call.status == "declined":
        return f"I did not run {literal(shorten(str(action.invocation), 200))}. {literal(call.result)}"
    return f"That did not work. {literal(shorten(call.result, 400))}"


def _worth_telling(taken: Sequence[Action]) -> list[Action]:
    """A failure that a later call of the same tool, or the last call, made up for is left to the list of
    calls.
    """
    return [
        each
        for number, each in enumerate(taken)
        if each.call.status != "failed"
        or not any(later.call.tool == each.call.tool for later in taken[number + 1 :])
    ]


@dataclass(frozen=True)
class Reporter:
    speaker: Speaker

    async def report(self, situation: Situation, taken: Sequence[Action]) -> None:
        told = _worth_telling(taken)
        last = told[-1]
        if not last.succeeded or (
            last.result.answer
            and (last.call.tool != "calculator" or all(each.result.answer for each in told))
        ):
            lines = [_in_own_words(each) for each in told if each.result.answer or not each.succeeded]
            situation.turn.emit(Text("\n\n".join(lines)))
            return
        await self._have_model_word(situation, [each for each in told if each.succeeded])
        for each in told:
            if not each.succeeded:
                situation.turn.emit(Notice(f"{each.call.tool}: {shorten(each.call.result, 300)}"))

    def ask_for(self, situation: Situation, intent: Intent, taken: Sequence[Action]) -> None:
        """A missing or unfit argument is asked for, with a form that holds the rest."""
        question = (
            question_for(intent.missing)
            if intent.missing
            else f"That does not fit: {literal(intent.problem)}. What should it be?"
        )
        done = [_in_own_words(each) for each in taken if each.result.answer]
        situation.turn.emit(Text("\n\n".join([*done, question])))
        situation.turn.emit(
            Shown(FormWidget(intent.tool.name, for_prompt(intent.tool.parameters), intent.call.arguments))
        )

    async def _have_model_word(self, situation: Situation, actions: list[Action]) -> None:
        turn, room = situation.turn, READ_CHARACTERS // len(actions)
        segments = []
        for each in actions:
            text = each.result.text
            if len(text) > room:
                turn.emit(
                    Notice(
                        f"The result of {each.call.tool} was trimmed: the model read about {room:,} "
                        f"of its {len(text):,} characters."
                    )
                )
            seen = f"{shorten(str(each.invocation), 200)} gave:\n{excerpt(text, situation.asked, room)}\n\n"
            segments.append(Segment(Section.ACTIONS, seen, f"message:{turn.reply.id}"))
        brief = Brief(
            recalled=(*recalled_segments(situation), *segments), instruction="report", most_creativity=0.0
        )
        completion = await self.speaker.speak(situation, brief)
        await self.speaker.keep(turn, completion)
        known = " ".join([situation.text, *(each.text for each in brief.recalled)])
        if stray := stray_figures(completion.text, known):
            turn.emit(Notice(f"Check {', '.join(stray[:5])}: not found in what the tools gave."))
