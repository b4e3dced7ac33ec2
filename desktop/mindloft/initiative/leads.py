"""What the finders share: a thing that has yet to be looked at, and the suggestion that a task becomes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, timedelta

from mindloft.core.calls import Invocation
from mindloft.initiative.suggestions import Kind, Suggestion, digest
from mindloft.times.moments import midnight
from mindloft.times.spelling import spell_near_day

AHEAD = timedelta(days=21)
"""How long before its day a suggestion is shown."""
_REMINDED = timedelta(days=2)


@dataclass(frozen=True)
class Lead:
    digest: str
    """It is followed once, and again only if this changes."""
    follow: Callable[[], Awaitable[list[Suggestion]]]


def task_suggestion(agent_id: str, kind: Kind, task: str, day: date, quote: str, source: str) -> Suggestion:
    """Accepting it adds the task, due on that day, with a reminder two days before."""
    calls = [
        Invocation("add_todo", {"items": [task], "due": day.isoformat()}),
        Invocation("set_reminder", {"text": task, "when": (day - _REMINDED).isoformat()}),
    ]
    return Suggestion(
        digest(kind, quote, day),
        agent_id,
        kind,
        f"{task}, by {spell_near_day(day)}",
        quote,
        source,
        "Add to my list",
        tuple(calls),
        midnight(day - AHEAD).timestamp(),
        midnight(day + timedelta(1)).timestamp(),
    )
