"""Clashes and free time."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from mindloft.calendars.occurrences import Occurrence
from mindloft.times.moments import Window, midnight

USUAL_LENGTH = timedelta(hours=1)
WAKING_HOURS = (timedelta(hours=9), timedelta(hours=18))
"""Where free time is looked for, if no time of day is given."""
_STEP = timedelta(minutes=15)


def clashes(events: Sequence[Occurrence]) -> list[tuple[Occurrence, Occurrence]]:
    busy = sorted(event for event in events if event.is_busy and not event.all_day)
    pairs = []
    for position, first in enumerate(busy):
        for second in busy[position + 1 :]:
            if second.start >= first.end and second.start != first.start:
                break
            pairs.append((first, second))
    return pairs


def gaps(events: Sequence[Occurrence], window: Window, least: timedelta) -> list[Window]:
    free, (start, end) = [], window
    for event in sorted(event for event in events if event.is_busy and event.overlaps(*window)):
        free.append((start, min(event.start, end)))
        start = max(start, event.end)
    return [(first, last) for first, last in [*free, (start, end)] if last - first >= least]


def in_waking_hours(window: Window) -> Window:
    dawn = midnight(window[0].date())
    return dawn + WAKING_HOURS[0], dawn + WAKING_HOURS[1]


def still_to_come(windows: Sequence[Window], now: datetime) -> list[Window]:
    """From the next quarter of an hour on."""
    soonest = now + (midnight(now.date()) - now) % _STEP
    return [(max(start, soonest), end) for start, end in windows if end > soonest]
