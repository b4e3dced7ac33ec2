"""The side prompt in which a model picks tools and fills in their arguments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.chats.history import History
from mindloft.core.calls import Invocation
from mindloft.core.errors import ModelUnavailableError
from mindloft.core.text import shorten
from mindloft.core.thought import Entry, Section, Segment
from mindloft.core.tools import Tool
from mindloft.foundation.calling import called_entry, offering, propose, result_entry
from mindloft.foundation.scheduler import Assignment
from mindloft.workspace.acting.chains import admitting_references, needs, with_reference
from mindloft.workspace.calls import Action
from mindloft.workspace.routing.decision import ADDED
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.arguments import COMPOSED, Evidence, without_inventions
from mindloft.workspace.working_memory.excerpts import READ_CHARACTERS, excerpt
from mindloft.workspace.working_memory.layout import date_segments, drive_segments
from mindloft.workspace.working_memory.recall import recalled_segments

_REFERS_BACK = re.compile(
    r"\b(that|it|this|them|those|these|same|again|above|result|answer|too|instead)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Intent:
    """What the model wants to do next."""

    tool: Tool
    call: Invocation
    missing: Sequence[str] = ()
    problem: str = ""
    """How the arguments break the tool's schema, if they still do after a second try."""


class Deliberation:
    def __init__(self, assignment: Assignment, situation: Situation, tools: Sequence[Tool]) -> None:
        self._assignment = assignment
        self._situation = situation
        self._tools = {each.name: each for each in tools}
        self._source = f"message:{situation.turn.reply.id}"
        self._past = self._recent()
        self._context = [*recalled_segments(situation)]
        self.problem = ""
        """Why the last answer held no usable call, if the model did try one."""

    async def step(self, taken: Sequence[Action], *, insist: bool = False) -> list[Intent]:
        """Think, given everything observed so far. Nothing means that no tool is wanted."""
        entries = [*self._past, self._request(self._situation.text)]
        room = min(READ_CHARACTERS, self._assignment.engine.context // max(len(taken), 2))
        for action in taken:
            seen = excerpt(action.result.text, self._situation.asked, room)
            entries.append(called_entry([action.invocation], self._source))
            entries.append(result_entry(seen if action.succeeded else f"Error: {seen}", self._source))
        return await self._ask(entries, [each.result.text[:50_000] for each in taken], 0, insist)

    async def plan(self, clauses: Sequence[str], *, insist: bool) -> list[Intent]:
        """A call for each clause, or fewer if the model loses the thread. No result is known yet."""
        entries: list[Entry] = [*self._past]
        intents: list[Intent] = []
        for clause in clauses:
            count, words = len(intents), with_reference(clause, len(intents))
            later = Entry.of("user", Section.MESSAGE, words, f"message:{self._situation.turn.question.id}")
            entries.append(later if intents else self._request(words))
            found = await self._ask(entries, [], count, insist or bool(intents))
            if not found or (words != clause and not needs(found[0].call.arguments, count)):
                break
            intents.append(found[0])
            entries += [
                called_entry([found[0].call], self._source),
                result_entry(f"${count + 1}", self._source),
            ]
        return intents

    async def _ask(
        self, entries: list[Entry], observed: list[str], references: int, insist: bool
    ) -> list[Intent]:
        specs = [each.spec for each in self._tools.values()]
        widened = {each.name: admitting_references(each.parameters, references) for each in specs}
        engine = self._assignment.engine
        if await engine.measure(offering(self._assignment, tuple(entries), specs), False) >= engine.context:
            raise ModelUnavailableError("The message is too long to be read together with the tools.")
        proposal = await propose(self._assignment, tuple(entries), specs, insist=insist, schemas=widened)
        self.problem = proposal.problem
        said = [
            self._situation.text,
            *(each.text for each in self._past),
            *(each.text for each in self._context),
            *observed,
        ]
        evidence, intents = Evidence("\n".join(said)), []
        for call in proposal.calls or proposal.unfit:
            tool = self._tools[call.tool]
            free = [
                *tool.composed,
                *COMPOSED,
                *(name for name, value in call.arguments.items() if needs(value, references)),
            ]
            arguments, missing = without_inventions(tool.parameters, call.arguments, evidence, free)
            intents.append(Intent(tool, replace(call, arguments=arguments), missing, proposal.problem))
        return intents

    def _request(self, words: str) -> Entry:
        question = self._situation.turn.question
        message = Segment(Section.MESSAGE, words, f"message:{question.id}")
        date = date_segments(question.created_at, History(None, ()))
        return Entry("user", (*drive_segments(self._situation.agent), *date, *self._context, message))

    def _recent(self) -> list[Entry]:
        """The exchange before, if this message leans on it."""
        situation = self._situation
        continued = situation.decision.label == ADDED and situation.decision.by == "rule"
        if not situation.previous or not (continued or _REFERS_BACK.search(situation.asked)):
            return []
        entries = []
        for message in situation.recent:
            done = "".join(
                f"[{shorten(str(Invocation(c.tool, c.arguments)), 200)} gave: {shorten(c.result, 300)}]\n"
                for c in message.calls[-2:]
            )
            entries.append(
                Entry.of(
                    message.role,
                    Section.DIALOG,
                    done + excerpt(message.text, "", 1200),
                    f"message:{message.id}",
                )
            )
        return entries
