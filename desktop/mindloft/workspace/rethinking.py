"""Running an edited Thought again, to compare. Nothing is stored, and no tool is run."""

from collections.abc import Sequence

from msgspec.structs import replace

from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.core.thought import Entry, Section, Thought
from mindloft.foundation.engine import Request
from mindloft.foundation.network import logged_for
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler

Place = tuple[int, int]
"""An entry, and a segment within it."""


def editable(thought: Thought) -> list[Place]:
    """All but the template's markup, which alone may become control tokens."""
    return [
        (number, position)
        for number, entry in enumerate(thought)
        for position, segment in enumerate(entry.segments)
        if segment.section is not Section.TEMPLATE and segment.text.strip()
    ]


def edited(thought: Thought, texts: Sequence[str]) -> Thought:
    """``texts`` holds one for each editable place."""
    new = dict(zip(editable(thought), map(clean, texts), strict=True))
    return tuple(
        Entry(
            entry.role,
            tuple(
                replace(each, text=new.get((number, n), each.text)) for n, each in enumerate(entry.segments)
            ),
        )
        for number, entry in enumerate(thought)
    )


async def rethink(scheduler: Scheduler, caller: Caller, thought: Thought) -> str:
    """Always takes the likeliest word, so that a difference comes from the edit."""

    async def run(assignment: Assignment) -> str:
        engine = assignment.engine
        if (
            sum(len(each.text) for each in thought) > engine.context * 16
            or await engine.measure(thought, False) >= engine.context
        ):
            raise InputError(f"The Thought no longer fits in the context of {engine.context:,} tokens.")
        return (await assignment.generate(Request(thought, caller.options.reply_length), caller.emit)).text

    with logged_for(private=caller.private):
        return await scheduler.run(Task.REPLY, caller, run)
