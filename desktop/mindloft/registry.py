"""Every built-in tool, a family to a line. This module is imported only when the tools are first wanted."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from mindloft.agents.profiles import Agents
from mindloft.calendars.diary import Diary
from mindloft.calendars.reading_tools import ReadingTools
from mindloft.calendars.writing_tools import WritingTools
from mindloft.core.tools import Tool
from mindloft.desk.desk import Desk
from mindloft.drives.briefing import Briefing
from mindloft.drives.driver import Driver
from mindloft.drives.reminder_tools import ReminderTools
from mindloft.drives.ringing import Ringing
from mindloft.foundation.senses.senses import Senses
from mindloft.lui.speech import speakable
from mindloft.memory.forgetting import Order, Outcome
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.builtin import calculating, dates, lines, rows
from mindloft.specialists.builtin.cloning import Cloning
from mindloft.specialists.builtin.documents import DocumentTools
from mindloft.specialists.builtin.finding_files import FileFinding
from mindloft.specialists.builtin.knowledge import Knowledge, MemoryErasing
from mindloft.specialists.builtin.perceiving import Perceiving
from mindloft.specialists.builtin.reading_files import FileReading
from mindloft.specialists.builtin.todos import Todos
from mindloft.specialists.builtin.web import Web
from mindloft.specialists.builtin.writing_files import FileWriting
from mindloft.specialists.workshop import Workshop
from mindloft.store.settings import Settings
from mindloft.teams.tool import TeamTool
from mindloft.times.reader import TimeReader
from mindloft.workspace.clerk.asking import TableAsking
from mindloft.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mindloft.teams.director import Director


def built_in_tools(
    shop: Workshop,
    desk: Desk,
    workspace: Workspace,
    agents: Agents,
    settings: Settings,
    senses: Senses,
    long_term: LongTerm,
    driver: Driver,
    diary: Diary,
    times: TimeReader,
    reads_in_background: Callable[[], bool],
    forget: Callable[[Order, str | None], Awaitable[Outcome]],
    director: Callable[[], "Director"],
) -> list[Tool]:
    async def voice_of(agent_id: str) -> str:
        return next((agent.voice for agent in await agents.all() if agent.id == agent_id), "")

    places, reminders = shop.places, driver.reminders
    ringing, briefing = (
        Ringing(reminders, times),
        Briefing(agents, diary.agenda, reminders, shop.lists, settings),
    )
    return [
        *calculating.TOOLS,
        *dates.TOOLS,
        *FileReading(places).tools(),
        *FileWriting(places, shop.changes).tools(),
        *FileFinding(places).tools(),
        *desk.tools(),
        TableAsking(desk, long_term, workspace.stream).tool(),
        TeamTool(director, places).tool(),
        *lines.TOOLS,
        *rows.tools(long_term.engine),
        Cloning(places).tool(),
        *Todos(shop.lists, times).tools(),
        *Knowledge(long_term).tools(),
        MemoryErasing(long_term, forget).tool(),
        *DocumentTools(long_term, places, workspace.messages, reads_in_background).tools(),
        *Web(settings).tools(),
        shop.sandbox.tool(),
        *ReminderTools(
            reminders, ringing, times, shop.permissions.own_data, lambda: driver.clock.running
        ).tools(),
        *ringing.tools(),
        *ReadingTools(diary.agenda, diary.finder, diary.syncer, times, briefing.due).tools(),
        *WritingTools(diary.changes, diary.finder, times).tools(),
        briefing.tool(),
        *workspace.helpers.tools(),
        *Perceiving(senses, long_term, places, voice_of, speakable).tools(),
    ]
