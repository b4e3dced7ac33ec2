"""The first steps of a turn that is not a command: read its attachments, and recall what bears on it."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, datetime

from mindloft.core.errors import DownloadError, InputError, StorageError, WorkerError
from mindloft.core.events import Notice, Step
from mindloft.core.text import plural
from mindloft.core.thought import Demonstration, Section, Segment
from mindloft.memory.documents.store import Document
from mindloft.memory.indexer import Indexer
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import Memory
from mindloft.memory.recall import Recalled, asked_period
from mindloft.memory.scopes import of_chat
from mindloft.workspace.situation import Situation

_ALWAYS_LOGIT = 0.0


@dataclass(frozen=True)
class Recaller:
    long_term: LongTerm
    indexer: Indexer
    examples: Callable[[str, str], Awaitable[Demonstration]]
    """For an agent and a message."""

    async def gather(self, situation: Situation) -> None:
        """If search is not to be had, as offline before its first use, the chat goes on without."""
        try:
            scopes = situation.scopes
            if not situation.request.route_only and await self._read_attachments(situation):
                scopes.remove(of_chat(situation.chat_id))  # They are indexed if the turn comes to a search.
            if not await self.indexer.prepare(situation.asked, scopes, situation.turn.emit):
                situation.turn.emit(Notice(self.indexer.unfinished))
            await self.recall(situation)
        except (DownloadError, StorageError, WorkerError) as error:
            if situation.attachments or situation.request.sources_only:
                raise
            situation.documents = []
            situation.turn.emit(Notice(f"Your memories and documents could not be searched. {error}"))

    async def shelve(self, situation: Situation) -> list[Document]:
        """Make the attachments the chat's own. They are read when a question first needs them."""
        shelves, chat_id = self.long_term.shelves, situation.chat_id
        return [
            document for path in situation.attachments for document in await shelves.add(path, "", chat_id)
        ]

    async def _read_attachments(self, situation: Situation) -> bool:
        """Returns whether there were any to read."""
        started, long_term, emit = time.perf_counter(), self.long_term, situation.turn.emit
        new = await self.shelve(situation)
        left_over = [
            each
            for each in await long_term.documents.all([of_chat(situation.chat_id)])
            if each.state == "pending"
        ]
        if not (wanted := list({each.id: each for each in [*new, *left_over]}.values())):
            return False
        taken = await long_term.intake.read(wanted, emit)
        errors = [each.error for each in taken if each.error]
        if len(errors) == len(taken):
            raise InputError(" ".join(errors))
        for error in errors:
            emit(Notice(error))
        emit(Step("attached", plural(len(taken) - len(errors), "file"), time.perf_counter() - started))
        return True

    async def recall(self, situation: Situation) -> None:
        started, long_term, emit = time.perf_counter(), self.long_term, situation.turn.emit
        situation.documents = [each for each in await long_term.documents.all(situation.scopes) if each.pages]
        situation.examples = await self.examples(situation.agent.id, situation.asked)
        if situation.request.sources_only or not await long_term.memories.any():
            return
        best: dict[str, Recalled] = {}
        for query in situation.queries:
            for each in await long_term.recall.relevant(query, situation.scopes, situation.chat_id, emit):
                best[each.memory.id] = max(each, best.get(each.memory.id, each), key=lambda one: one.logit)
        found = sorted(best.values(), key=lambda each: -each.score.total)
        always = [
            Recalled(each, _ALWAYS_LOGIT)
            for each in await long_term.memories.always_in_mind(situation.scopes)
        ]
        situation.recalled = [*found, *(each for each in always if each.memory.id not in best)]
        count = len(situation.recalled)
        detail = "nothing relevant" if not count else "1 memory" if count == 1 else f"{count} memories"
        emit(
            Step(
                "recalled",
                detail,
                time.perf_counter() - started,
                tuple(each.score for each in situation.recalled),
            )
        )


def recalled_segments(situation: Situation) -> tuple[Segment, ...]:
    """Memories, best first since the last are dropped if there is no room, and the scene."""
    segments = tuple(_segment(each.memory) for each in situation.recalled)
    if (period := asked_period(situation.asked)) and not any(
        each.memory.kind == "episode" for each in situation.recalled
    ):
        nothing = f"- You have no notes from other chats {period}.\n"
        segments += (Segment(Section.MEMORY, nothing, "prompt:no-episodes"),)
    return (*segments, *situation.scene)


def _segment(memory: Memory) -> Segment:
    when = datetime.fromtimestamp(memory.at)
    day, text = f"{when.day} {when:%B %Y}", " ".join(memory.text.split())
    said = "Today" if when.date() == date.today() else f"On {day}"
    line = {
        "user": f"{said} the user said: “{text}”",
        "knowledge": f"Noted on {day}: {text}",
        "episode": f"From your chat on {when:%A} {day}: {text}",
        "agent": f"About you: {text}",
    }[memory.kind]
    return Segment(Section.MEMORY, f"- {line}\n", f"memory:{memory.id}")
