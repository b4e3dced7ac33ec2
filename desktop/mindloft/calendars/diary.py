"""The parts of the calendar, built together."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from mindloft.agents.profiles import Agents
from mindloft.calendars.agenda import Agenda
from mindloft.calendars.changes import Changes
from mindloft.calendars.connecting import Connector
from mindloft.calendars.finding import Finder
from mindloft.calendars.occurrences import Occurrence
from mindloft.calendars.store import Calendars
from mindloft.calendars.syncing import Syncer
from mindloft.core.tools import RunContext
from mindloft.specialists.builtin.places import Places
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.secrets import Secrets


class Diary:
    def __init__(
        self,
        database: Database,
        agents: Agents,
        secrets: Secrets,
        erasure: Erasure,
        tell: Callable[[str, str], Awaitable[None]],
    ) -> None:
        self.calendars = Calendars(database)
        self.agenda = Agenda(self.calendars, agents, Places(database.path.parent))
        self.finder = Finder(self.agenda)
        self.syncer = Syncer(self.calendars, secrets, tell)
        self.changes = Changes(self.calendars, self.agenda, self.syncer)
        self.connector = Connector(self.calendars, self.syncer, secrets, erasure)

    async def seen_by(self, agent_id: str, start: datetime, end: datetime) -> list[Occurrence]:
        """In the user's calendars, and in the agent's own files."""
        return (
            await self.agenda.between(start, end, await self.agenda.files_of(RunContext(agent_id)))
        ).events
