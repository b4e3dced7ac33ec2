"""The first steps of a turn that is not a command: read its attachments, and recall what bears on it."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date

from mindloft.core.clock import local_time
from mindloft.core.errors import DownloadError, InputError, StorageError, WorkerError
from mindloft.core.events import Notice, Step
from mindloft.core.text import plural
from mindloft.core.thought import Demonstration, Section, Segment
from mindloft.memory.documents.store import Document
from mindloft.memory.indexer import Indexer
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import Memory
from mindloft.memory.periods import Period, find_period, relative_period
from mindloft.memory.recall import Recalled, best_first
from mindloft.memory.relevance import SURE
from mindloft.memory.scopes import of_chat
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.skills import SkillChooser, skill_segment


@dataclass(frozen=True)
class Recaller:
    long_term: LongTerm
    indexer: Indexer
    skills: SkillChooser
    examples: Callable[[str, str], Awaitable[Demonstration]]
    """For an agent and a message."""

    async def gather(self, situation: Situation) -> None:
        """If search is not to be had, as offline before its first use, the chat goes on without."""
        try:
            scopes = list(dict.fromkeys([*situation.scopes, *situation.memory_scopes]))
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
        own = [of_chat(situation.chat_id), *(situation.context.shelves or ())]
        left_over = [
            document for document in await long_term.documents.all(own) if document.state == "pending"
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
        if not (situation.is_draft or situation.request.route_only):
            await self._choose_skill(situation)
        if situation.request.sources_only or not await long_term.memories.any():
            return
        found = await self._find(situation)
        always = await long_term.memories.always_in_mind(situation.memory_scopes)
        situation.recalled = [
            *found,
            *(Recalled(memory, 0.0) for memory in always if memory not in [hit.memory for hit in found]),
        ]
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

    async def _choose_skill(self, situation: Situation) -> None:
        started, agent = time.perf_counter(), situation.agent
        if skill := await self.skills.choose(
            situation.asked, situation.reading, agent.skills, situation.caller
        ):
            situation.skill = (skill_segment(skill, agent, situation.asked),)
            situation.turn.emit(Step("skill", skill.name, time.perf_counter() - started))

    async def _find(self, situation: Situation) -> list[Recalled]:
        recall, scopes, emit = self.long_term.recall, situation.memory_scopes, situation.turn.emit
        if period := _asked_period(situation):
            return await recall.talk_in(period, situation.asked, scopes, situation.chat_id, emit)
        expected = bool(situation.wishes & {"personal", "past_talk"}) or situation.reading.label == "remember"
        found: list[Recalled] = []
        for query in situation.queries:
            found += await recall.relevant(query, scopes, situation.chat_id, emit, expected=expected)
        best: dict[str, Recalled] = {}
        for hit in best_first(found):
            best.setdefault(hit.memory.id, hit)
        return list(best.values())


def sure_memories(situation: Situation) -> list[Recalled]:
    """Facts that are taken to be the very answer."""
    return [hit for hit in situation.recalled if hit.relevance > SURE and hit.memory.kind != "episode"]


def recalled_segments(situation: Situation, *, doubtful: bool = False) -> tuple[Segment, ...]:
    """Memories, best first since the last are dropped if there is no room, the scene and the skill."""
    shown = [hit.memory for hit in situation.recalled if doubtful or not hit.is_doubtful]
    segments = tuple(map(_segment, shown))
    if (period := _asked_period(situation)) and not any(memory.kind == "episode" for memory in shown):
        nothing = f"- You have no notes from other chats {period}.\n"
        segments += (Segment(Section.MEMORY, nothing, "prompt:no-episodes"),)
    return (*segments, *situation.scene, *situation.skill)


def _asked_period(situation: Situation) -> Period | None:
    """The time that a question about past conversations refers to."""
    return find_period(situation.asked, date.today()) if "past_talk" in situation.wishes else None


def _segment(memory: Memory) -> Segment:
    when = local_time(memory.at)
    day, text = f"{when.day} {when:%B %Y}", " ".join(memory.text.split())
    said = "Today" if when.date() == date.today() else f"On {day}"
    line = {
        "user": f"{said} the user said: “{text}”",
        "knowledge": f"Noted on {day}: {text}",
        "episode": f"From your chat on {when:%A} {day}: {text}",
        "agent": f"About you: {text}",
    }[memory.kind]
    if when.date() != date.today() and (period := relative_period(text, when.date())):
        line += f" (“{period.phrase}” was {period})"
    return Segment(Section.MEMORY, f"- {line}\n", f"memory:{memory.id}")
