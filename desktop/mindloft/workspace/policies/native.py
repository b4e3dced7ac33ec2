"""The policy for models that call tools in their own format. They see the chat, and write the reply."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from mindloft.core.calls import Invocation, ToolSpec
from mindloft.core.errors import ToolsRefusedError
from mindloft.core.events import Notice, Progress, Retracted, Shown, Step, Text
from mindloft.core.thought import Entry, Section, Segment
from mindloft.core.widgets import ChoicesWidget
from mindloft.foundation.abilities import Abilities
from mindloft.foundation.calling import Proposal, called_entry, propose, result_entry
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment
from mindloft.workspace.answers.documents import chatting
from mindloft.workspace.answers.research import Findings
from mindloft.workspace.answers.speaker import Speaker, sampling
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.loop import Policy
from mindloft.workspace.policies.choosing import CANNOT, NO_ARGUMENTS, Choices, taking
from mindloft.workspace.policies.plain import Plain
from mindloft.workspace.policies.undoing import UNDO
from mindloft.workspace.routing.labels import family_of
from mindloft.workspace.verify.claims import ClaimGuard
from mindloft.workspace.working_memory.excerpts import READ_CHARACTERS, excerpt
from mindloft.workspace.working_memory.state import Note

_ASK = "ask_user"
_OPTIONS = {"options": {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 6}}
_QUESTION = taking("question", "options")
_QUESTION["properties"] |= _OPTIONS
_OWN_TOOLS = (
    ToolSpec(UNDO, "Take back the last change that was made in this chat.", NO_ARGUMENTS),
    ToolSpec(CANNOT, "Tell the user that no tool does what they ask, such as play music.", taking("what")),
    ToolSpec(_ASK, "Ask which is meant, when two readings would do different things.", _QUESTION),
)


class Native:
    def __init__(
        self,
        choices: Choices,
        notes: Sequence[Note],
        speaker: Speaker,
        abilities: Abilities,
        *,
        capable: bool,
        when_refused: Callable[[], Policy],
    ) -> None:
        """``when_refused`` gives the policy that takes over from a server that turns out to take no tools."""
        self._choices = choices
        self._situation = choices.situation
        self._notes = [note for note in notes if note.group != "memory"]  # The chat holds those already.
        self._speaker = speaker
        self._abilities = abilities
        self._capable = capable
        self._when_refused = when_refused
        self._stand_in: Policy | None = None
        self._guard: ClaimGuard | None = None
        """Holds the model's answer, once it has given one in place of calls."""
        self._question: Invocation | None = None

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        if self._stand_in:
            return await self._stand_in.next_calls(taken)
        if taken and (self._choices.must_stop(taken) or self._question or not self._goes_on(taken)):
            return ()
        if (calls := await self._choose(taken)) is None:
            self._stand_in = self._when_refused()
            return await self._stand_in.next_calls(taken)
        self._question = next((call for call in calls if call.tool == _ASK), None)
        if not calls and not self._guard:
            return await Plain(self._choices.reporter).next_calls(taken)
        wanted = [call for call in calls if call.tool != _ASK]
        return await self._choices.intents(wanted, taken, " ".join(note.segment.text for note in self._notes))

    async def conclude(self, taken: Sequence[Action]) -> None:
        reporter, emit = self._choices.reporter, self._situation.turn.emit
        if self._stand_in:
            await self._stand_in.conclude(taken)
        elif self._question:
            reporter.tell(taken, self._choices.unmet, question=self._question.arguments["question"])
            emit(Shown(ChoicesWidget(tuple(self._question.arguments["options"]))))
        elif self._guard:
            await reporter.complete(taken, self._choices.unmet, self._guard.finish())
        else:
            await reporter.report(taken, self._choices.unmet)

    def _goes_on(self, taken: Sequence[Action]) -> bool:
        """Code's words are the whole reply to one request, and passages are answered with citations."""
        last = taken[-1].result
        needs_words = not last.answer and not isinstance(last.data, Findings)
        return self._capable or needs_words or self._choices.seems_unfinished(taken)

    async def _choose(self, taken: Sequence[Action]) -> list[Invocation] | None:
        """None if the server refuses requests that have tools."""
        situation, started = self._situation, time.perf_counter()
        turn, guard = situation.turn, ClaimGuard(situation)
        # A model on a short lead that makes no call is asked again, with the passages that bear on it.
        may_answer = self._capable or bool(taken) or not await self._wants_passages()
        turn.emit(Progress("Choosing a tool"))

        async def work(assignment: Assignment) -> Proposal | None:
            turn.credit(assignment.model)
            turn.model = assignment.model
            brief = chatting(situation)
            brief = replace(brief, recalled=(*brief.recalled, *self._state()), instruction="")
            thought = await self._speaker.thought(situation, brief, assignment)
            try:
                return await propose(
                    assignment,
                    (*thought, *self._steps(taken, assignment.engine.context)),
                    self._specs(),
                    insist=self._choices.offer.ordered and not taken,
                    several=True,
                    show=guard.wrap(turn.emit) if may_answer else None,
                    sampling=sampling(situation, brief),
                )
            except ToolsRefusedError as refusal:
                turn.emit(Notice(f"{refusal} It is shown examples of calls instead."))
                await self._abilities.refused_tools(assignment.model)
                return None

        if not (proposal := await self._speaker.scheduler.run(Task.ACT, situation.caller, work)):
            return None
        if proposal.problem:
            turn.emit(Notice(f"No tool was run, because the model's call was unusable: {proposal.problem}."))
        if may_answer and not proposal.calls and proposal.words and proposal.words.text.strip():
            self._guard = guard
            return []
        if turn.reply.text:
            turn.emit(Text("\n\n"))
            turn.emit(Retracted())
        names = ", ".join(call.tool for call in proposal.calls)
        turn.emit(Step("chose", names or "no tool", time.perf_counter() - started))
        return proposal.calls or proposal.unfit

    async def _wants_passages(self) -> bool:
        asks_of_files = self._situation.documents and self._situation.reading.label == "documents"
        research = self._choices.reporter.research
        return bool(asks_of_files or await research.has_answer() or (await research.for_message()).uncomputed)

    def _specs(self) -> list[ToolSpec]:
        offer, context = self._choices.offer, self._situation.context
        possible = offer.possible | {note.group for note in self._notes}
        everyday = [
            tool
            for tool in offer.everyday
            if (self._capable or (family_of(tool) in possible and offer.permits(tool)))
            and tool.group not in context.tools_off
        ]
        if self._situation.documents:
            everyday.append(self._choices.reporter.research.tool)
        return [*(tool.spec for tool in [*offer.others, *everyday]), *_OWN_TOOLS]

    def _state(self) -> list[Segment]:
        lines = [note.segment.text.strip() for note in self._notes]
        if self._capable and self._situation.documents:
            lines.append(
                f"(The user has {len(self._situation.documents)} documents, which look_up searches.)"
            )
        source = f"message:{self._situation.turn.reply.id}"
        return [Segment(Section.ACTIONS, f"{line}\n", source) for line in lines]

    def _steps(self, taken: Sequence[Action], context: int) -> list[Entry]:
        """A capable model reads as much of the results as its context has room for."""
        situation, entries = self._situation, []
        source = f"message:{situation.turn.reply.id}"
        room = max(context // 2, READ_CHARACTERS) if self._capable else READ_CHARACTERS
        for action in taken:
            seen = excerpt(action.result.text, situation.asked, max(room // len(taken), READ_CHARACTERS // 3))
            if seen != action.result.text:
                self._choices.reporter.note_trimmed(action, len(seen))
            entries.append(called_entry([action.invocation], source))
            entries.append(result_entry(seen if action.succeeded else f"Error: {seen}", source))
        return entries
