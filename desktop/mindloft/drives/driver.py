"""The parts that fire triggers, built together."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path

from mindloft.agents.profiles import Agents
from mindloft.calendars.occurrences import Occurrence
from mindloft.drives.arrivals import Arrivals
from mindloft.drives.clock import Clock
from mindloft.drives.firing import Firing, Runner
from mindloft.drives.inbox import Inbox
from mindloft.drives.lookout import Lookout
from mindloft.drives.reminders import Reminders
from mindloft.drives.timetable import Timetable
from mindloft.store.database import Database


class Driver:
    def __init__(
        self,
        database: Database,
        agents: Agents,
        runner: Runner,
        author: Callable[[Path], Awaitable[str | None]],
        events: Callable[[str, datetime, datetime], Awaitable[list[Occurrence]]],
    ) -> None:
        self.timetable = Timetable(database, agents)
        self.inbox = Inbox(database)
        self.firing = Firing(self.timetable, self.inbox, runner)
        arrivals = Arrivals(self.timetable, self.inbox, self.firing, author)
        self.clock = Clock(self.timetable, self.firing, arrivals, Lookout(self.firing, events))
        self.reminders = Reminders(self.timetable, self.inbox)
