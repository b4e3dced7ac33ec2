"""What is worth saying of the calendar: events that clash, and those that need preparing for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from mindloft.calendars import planning
from mindloft.calendars.occurrences import Occurrence
from mindloft.core.calls import Invocation
from mindloft.core.text import shorten
from mindloft.initiative.judge import Judge
from mindloft.initiative.leads import Lead, task_suggestion
from mindloft.initiative.suggestions import Suggestion, digest
from mindloft.times.moments import midnight

_MOST_CLASHES = 20
_LATEST_HOUR = timedelta(hours=21)


@dataclass(frozen=True)
class Events:
    judge: Judge
    coming: Sequence[Occurrence]

    def clashes(self) -> list[Suggestion]:
        """Computed afresh at every look, since they need no model."""
        return [self._clash(*pair) for pair in planning.clashes(self.coming)[:_MOST_CLASHES]]

    def leads(self) -> Iterator[Lead]:
        """What comes every week is routine."""
        for event in self.coming:
            if not event.series_time or event.is_yearly:
                yield Lead(
                    digest("event", event.title, event.start.date()), partial(self._preparation, event)
                )

    async def _preparation(self, event: Occurrence) -> list[Suggestion]:
        task = await self.judge.task_in("In the calendar", event.named)
        if not task or not await self.judge.cares_about(f"{event.title}: {task}"):
            return []
        quote = f"{event.named}: {event.when()}"
        return [
            task_suggestion(
                self.judge.agent.id, "event", task, event.start.date(), quote, event.origin.calendar
            )
        ]

    def _clash(self, first: Occurrence, second: Occurrence) -> Suggestion:
        action, call = self._way_out(first, second)
        return Suggestion(
            digest("clash", first.label, second.label),
            self.judge.agent.id,
            "clash",
            f"“{first.title}” clashes with “{second.title}”",
            f"{first.title}: {first.when()}. {second.title}: {second.when()}",
            ", ".join(dict.fromkeys([first.origin.calendar, second.origin.calendar])),
            action,
            (call,),
            datetime.now().timestamp(),
            second.start.timestamp(),
        )

    def _way_out(self, first: Occurrence, second: Occurrence) -> tuple[str, Invocation]:
        """Moving one of the user's own to the next free time that day, or else a task to settle it."""
        for event in (event for event in (second, first) if event.is_own):
            others = [other for other in self.coming if other is not event]
            rest_of_day = (event.start, midnight(event.start.date()) + _LATEST_HOUR)
            for start, _ in planning.gaps(others, rest_of_day, event.end - event.start):
                call = Invocation("move_event", {"about": event.label, "when": f"{start:%Y-%m-%d %H:%M:%S}"})
                return f"Move “{shorten(event.title, 30)}” to {start:%H:%M}", call
        task = f"Settle the clash of {first.title} and {second.title}"
        return "Add to my list", Invocation(
            "add_todo", {"items": [task], "due": first.start.date().isoformat()}
        )
