"""The step that decides a turn's route, for the routes after it to act on."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.events import Routed, Step
from mindloft.core.widgets import FormWidget
from mindloft.foundation.scheduler import Question, Scheduler
from mindloft.memory.documents.search import DocumentSearch
from mindloft.workspace.routes.remembering import parse_fact
from mindloft.workspace.routing.decision import ADDED, Decision
from mindloft.workspace.routing.signs import FILE
from mindloft.workspace.routing.sorting import OFFERED, Sorter
from mindloft.workspace.situation import Situation

_MEANINGS = {
    "chat": ("other", "anything else, such as a question or conversation"),
    "code": ("programming", "write or fix computer code"),
    "remember": ("store", "store a fact or a file in memory"),
    "best_move": ("move", "find the best chess move"),
    "board_fact": ("describe", "state a fact about a chess position"),
    "calculator": ("calculate", "do arithmetic on numbers that it gives"),
    "units": ("convert", "convert between units of measurement"),
    "dates": ("calendar", "tell the time, or count days"),
    "files": ("file", "read or change a file on the computer"),
    "todo": ("todo", "see or change the to-do list"),
    "web": ("browse", "look on the web for live information"),
    "image": ("draw", "generate a picture"),
}
_ANSWERING_LOGIT, _RELEVANT_LOGIT = 1.0, -1.0
_NOT_FROM_DOCUMENTS = ("remember", "todo", "image", "best_move", "smalltalk")
_CHESS = {"best_move", "board_fact"}
"""The coach tells these two apart by itself."""
_CONTINUES = re.compile(
    r"(and|now|also|what about|how about|same|do the same|again|try again|no,)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Router:
    sorter: Sorter
    search: DocumentSearch
    scheduler: Scheduler

    async def take(self, situation: Situation) -> bool:
        """Never answers."""
        await self._index_attachments(situation)
        started, emit = time.perf_counter(), situation.turn.emit
        decision = await self._sort(situation)
        if await self._documents_answer(situation, decision):
            decision = Decision("documents", "classifier")
        elif decision.rival and (situation.request.route_only or {decision.label, decision.rival} != _CHESS):
            decision = await self._ask_model(situation, decision)
        situation.decision = decision
        emit(Step("routed", f"{decision.route}, by {decision.by}", time.perf_counter() - started))
        if situation.request.route_only:
            emit(Routed(decision.route))
        return False

    async def _index_attachments(self, situation: Situation) -> None:
        """The routes that take a new attachment whole have passed, and those that remain search it."""
        asked_at = situation.turn.question.created_at
        attached = situation.attached
        if situation.attachments or any(document.added_at >= asked_at for document in attached):
            await self.search.index_whole([document.id for document in attached], situation.turn.emit)

    async def _sort(self, situation: Situation) -> Decision:
        if situation.request.sources_only:
            return Decision("documents")
        if parse_fact(situation.text):
            return Decision("remember")
        decision = await self.sorter.sort(
            situation.asked,
            situation.turn.emit,
            situation.text,
            names_a_file=_names_a_granted_file(situation),
        )
        previous = situation.previous
        if not previous or decision.route not in ("chat", "tool"):
            return decision
        # A reply to "which city?", or "and in Rome?", says little of the tool that it is for.
        names = [each.tool for each in previous.widgets if isinstance(each, FormWidget)]
        names += [
            each.tool
            for each in previous.calls[-1:]
            if _CONTINUES.match(situation.text) and decision.label != "smalltalk"
        ]
        recent = [each for each in await self.sorter.toolbox.all() if each.name in names]
        tools = {each.name: each for each in [*recent, *decision.tools]}
        return Decision(ADDED, tools=tuple(tools.values())[:OFFERED]) if recent else decision

    async def _documents_answer(self, situation: Situation, decision: Decision) -> bool:
        """A question about the user's files can sound like any other. Plain chat searches them for itself."""
        plain = decision.route == "chat" and not decision.rival
        if (
            not (situation.documents or situation.attachments)
            or decision.by == "rule"
            or (plain and not situation.request.route_only)
        ):
            return False
        named = {each.casefold() for each in FILE.findall(situation.asked)}
        in_library = named and named <= {each.name.casefold() for each in situation.documents}
        on_disk = situation.context.folders and (not in_library or _names_a_granted_file(situation))
        if decision.label in _NOT_FROM_DOCUMENTS or (decision.label == "files" and on_disk):
            return False
        if in_library and decision.label == "files":
            return True
        if situation.attachments and decision.label != ADDED:
            return True
        found = await self.search.search(situation.asked, situation.scopes, 1, situation.turn.emit)
        floor = _RELEVANT_LOGIT if plain or decision.rival else _ANSWERING_LOGIT
        return bool(found) and found[0].logit > floor

    async def _ask_model(self, situation: Situation, decision: Decision) -> Decision:
        labels = ["chat" if each == "smalltalk" else each for each in (decision.label, decision.rival)]
        labels.sort(key=lambda each: each == "chat")
        words = {_MEANINGS[each][0]: each for each in labels}
        meanings = "; ".join(f"{word}: {_MEANINGS[label][1]}" for word, label in words.items())
        question = Question(f"Say what the message asks for ({meanings}).", tuple(words))
        with suppress(ModelUnavailableError):
            if word := await self.scheduler.choose(situation.caller, question, f"Message: {situation.asked}"):
                return replace(decision, label=words[word], by="model", rival="")
        return decision


def _names_a_granted_file(situation: Situation) -> bool:
    names = FILE.findall(situation.asked)
    return any(os.path.isfile(folder / name) for folder in situation.context.folders for name in names)  # noqa: PTH113 - never raises
