"""Replacing old turns with notes, in one large step, so that a chat never overflows the context."""

import time
from collections.abc import Sequence
from functools import partial

from mindloft.agents.agent import Agent
from mindloft.chats.history import Histories, History, Past
from mindloft.core.events import Progress, Step
from mindloft.core.text import plural
from mindloft.core.thought import Entry, Section, Segment
from mindloft.foundation.engine import Engine, Request
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.workspace.working_memory.layout import ENTRY_TOKENS, compose, cut_to_fit, entries_of
from mindloft.workspace.working_memory.notes import Notes

_MOST_ROUNDS = 3
"""An imported chat can be many contexts long, and reading all of it would take hours."""
_STRETCH_TOKENS = 96
_LEFT_OUT = "(The oldest messages were too many to read, and are not covered.)"


def notes_budget(context: int) -> int:
    return min(context // 6, 768)


class Summariser:
    def __init__(self, scheduler: Scheduler, histories: Histories) -> None:
        self._scheduler = scheduler
        self._histories = histories

    async def shrink(
        self, chat_id: str, agent: Agent, history: History, room: int, engine: Engine, caller: Caller
    ) -> History:
        """Return, and save, a history whose notes and messages together take at most ``room`` tokens."""
        started = time.perf_counter()
        budget = notes_budget(engine.context)
        kept = await _newest_that_fit(engine, history.messages, min(engine.context // 4, room - budget))
        old = history.messages[: len(history.messages) - len(kept)]
        notes = Notes.parse(history.summary.text if history.summary else "")
        if not old:  # Only the notes are too long: they were written for a larger context.
            await notes.trim(engine, budget)
            return History(_segment(str(notes), ""), kept)
        caller.emit(Progress("Summarising earlier messages"))
        notes.quote(past.words for past in old if past.entry.role == "user")
        work = partial(_sum_up, chat_id=chat_id, agent=agent, old=History(history.summary, old))
        for stretch in await self._scheduler.run(Task.SUMMARISE, caller, work):
            notes.add_stretch(stretch)
        await notes.trim(engine, budget)
        text = str(notes) or "(The model wrote no notes.)"
        await self._histories.keep_summary(chat_id, old[-1].message_id, text)
        caller.emit(Step("summarised", plural(len(old), "earlier message"), time.perf_counter() - started))
        return History(_segment(text, old[-1].message_id), kept)


def _segment(text: str, message_id: str) -> Segment:
    return Segment(Section.SUMMARY, text, f"summary:{message_id}")


async def _newest_that_fit(engine: Engine, messages: Sequence[Past], limit: int) -> tuple[Past, ...]:
    """The longest run of whole exchanges at the end that fits in ``limit`` tokens."""
    start, total = len(messages), 0
    for position in reversed(range(len(messages))):
        texts = [entry.text[: max(limit, 0) * 16] for entry in entries_of(messages[position], engine.profile)]
        total += ENTRY_TOKENS * len(texts) + sum(await engine.count(texts))
        if total > limit:
            break
        if messages[position].entry.role == "user" or position == 0:
            start = position
    return tuple(messages[start:])


async def _sum_up(assignment: Assignment, chat_id: str, agent: Agent, old: History) -> list[str]:
    """The request follows the old turns as the model has already read them, so only the request is new."""
    engine = assignment.engine
    length = min(_STRETCH_TOKENS, notes_budget(engine.context) // 2)
    request = (Segment(Section.TASK, engine.profile.prompt("summarise"), "prompt:summarise"),)
    fits = old.summary and (await engine.count([old.summary.text]))[0] <= notes_budget(engine.context)
    summary = old.summary if fits else None
    frame = await engine.measure(compose(engine.profile, agent, History(summary, ()), request), False)
    limit = engine.context - frame - length - 2 * ENTRY_TOKENS
    chunks: list[tuple[Past, ...]] = []
    rest = old.messages
    while rest and len(chunks) < _MOST_ROUNDS:
        chunk = await _newest_that_fit(engine, rest, limit)
        chunk = chunk or tuple(
            [await _shortened(engine, past, limit // 2 - ENTRY_TOKENS) for past in rest[-2:]]
        )
        chunks.insert(0, chunk)
        rest = rest[: -len(chunk)]
    stretches = [_LEFT_OUT] if rest else []
    for chunk in chunks:
        thought = compose(engine.profile, agent, History(summary, chunk), request)
        done = await assignment.generate(Request(thought, length, cache_key=chat_id))
        stretches.append(done.text if done.ending == "stop" else done.text.rpartition(" ")[0] + "…")
    return stretches


async def _shortened(engine: Engine, past: Past, limit: int) -> Past:
    text = await cut_to_fit(engine, past.entry.text, limit)
    return Past(
        past.message_id,
        Entry(past.entry.role, (Segment(Section.DIALOG, text, f"message:{past.message_id}"),)),
    )
