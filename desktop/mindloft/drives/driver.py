"""The parts that fire triggers, built together."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from mindloft.agents.profiles import Agents
from mindloft.drives.arrivals import Arrivals
from mindloft.drives.clock import Clock
from mindloft.drives.firing import Firing, Runner
from mindloft.drives.inbox import Inbox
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
    ) -> None:
        self.timetable = Timetable(database, agents)
        self.inbox = Inbox(database)
        self.firing = Firing(self.timetable, self.inbox, runner)
        self.clock = Clock(
            self.timetable, self.firing, Arrivals(self.timetable, self.inbox, self.firing, author)
        )
        self.reminders = Reminders(self.timetable, database.path.parent, lambda: self.clock.running)
