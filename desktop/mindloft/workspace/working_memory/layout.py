"""Laying out a Thought, from stable to changing, so that a turn normally only appends to the last."""

from collections.abc import Iterable

from mindloft.agents.agent import Agent
from mindloft.chats.history import History, Past
from mindloft.core.calls import Invocation, ToolCall, as_text
from mindloft.core.clock import local_time
from mindloft.core.text import shorten
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.foundation.calling import called_entry, outcomes_entry, result_entry
from mindloft.foundation.engine import Engine
from mindloft.foundation.profiles import Profile

ENTRY_TOKENS = 12
"""An allowance for the template's markup around each message."""

_MOST_CHARACTERS_A_TOKEN = 8
_CLOCK_STEP_S, _STALE_STEPS = 120, 30
_SHORTEST_END, _LONGEST_END = 300, 1000
_PAST_VALUE, _PAST_RESULT = 200, 500
_GAP = "\n\n[…]\n\n"


def compose(
    profile: Profile, agent: Agent, history: History, newest: Iterable[Segment], exchanges: Thought = ()
) -> Thought:
    system = [
        Segment(Section.INSTRUCTIONS, profile.prompt("reply") + "\n\n", "prompt:reply"),
        Segment(Section.AGENT_PROFILE, agent.profile, f"agent:{agent.id}"),
    ]
    if history.summary:
        lead = "\n\nYour notes on the earlier part of this conversation:\n"
        system += [Segment(Section.SUMMARY, lead, "prompt:notes"), history.summary]
    past = [entry for message in history.messages for entry in entries_of(message, profile)]
    if past and past[0].role == "assistant":  # Many templates insist that the user speaks first.
        past.insert(0, Entry("user", (Segment(Section.DIALOG, "…"),)))
    return (Entry("system", tuple(system)), *past, *exchanges, Entry("user", tuple(newest)))


def entries_of(past: Past, profile: Profile) -> list[Entry]:
    """Shown our sentences of confirmation as its own, a model would write more with no call behind.

    A guided model takes a result in the user's turn for the user's words, and has no use for the arguments.
    """
    if not past.calls:
        return [past.entry]
    source = f"message:{past.message_id}"
    if profile.guided:
        return [outcomes_entry([f"{call.tool}: {_outcome(call)}" for call in past.calls], source)]
    entries = []
    for call in past.calls:
        arguments = {
            name: value if len(as_text(value)) <= _PAST_VALUE else shorten(as_text(value), _PAST_VALUE)
            for name, value in call.arguments.items()
        }
        entries.append(called_entry([Invocation(call.tool, arguments)], source))
        entries.append(result_entry(_outcome(call), source))
    return entries


def _outcome(call: ToolCall) -> str:
    result = shorten(call.result, _PAST_RESULT)
    return result if call.status == "done" else f"Not done. {result}"


def drive_segments(agent: Agent) -> list[Segment]:
    """For side prompts, which hold no persona."""
    return [Segment(Section.AGENT_PROFILE, f"{agent.cares}\n\n", f"agent:{agent.id}")] * bool(agent.drives)


def date_segments(timestamp: float, history: History) -> list[Segment]:
    """The date and time, unless the model was told them a moment ago.

    A small model recites them if they stand in brackets, or as a sentence of their own.
    Between a tool's result and the user's thanks, they make it apologise for having no clock.
    """
    step = int(timestamp // _CLOCK_STEP_S)
    sources = (segment.source for past in history.messages for segment in past.entry.segments)
    told = [int(source.removeprefix("clock:")) for source in sources if source.startswith("clock:")]
    after_result = history.messages and history.messages[-1].calls
    if step in told or (after_result and step - max(told, default=step) < _STALE_STEPS):
        return []
    now = local_time(timestamp)
    return [Segment(Section.DATE, f"Sent on {now:%A} {now.day} {now:%B %Y, %H:%M}:\n", f"clock:{step}")]


def two_ends(text: str) -> tuple[str, str]:
    """Where a long message's request tends to stand: its first and last line, or a few sentences' worth."""
    head, tail = text.partition("\n")[0], text.rpartition("\n")[2]
    if not _SHORTEST_END < len(head) <= _LONGEST_END:
        head = text[:_SHORTEST_END]
    if not _SHORTEST_END < len(tail) <= _LONGEST_END:
        tail = text[-_SHORTEST_END:]
    return head, tail


async def cut_to_fit(engine: Engine, text: str, limit: int) -> str:
    """Drop the middle of a text until it fits in ``limit`` tokens. Questions tend to stand at either end."""
    kept = min(len(text), max(limit, 0) * _MOST_CHARACTERS_A_TOKEN)
    while True:
        cut = text if kept == len(text) else text[: kept // 2] + _GAP + text[len(text) - kept // 2 :]
        (tokens,) = await engine.count([cut])
        if tokens <= limit or not kept:
            return cut
        kept = min(kept - 1, int(kept * limit / tokens * 0.98))
