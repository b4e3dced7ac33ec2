"""Every built-in tool, a family to a line. This module is imported only when the tools are first wanted."""

from collections.abc import Awaitable, Callable

from mindloft.agents.profiles import Agents
from mindloft.core.tools import Tool
from mindloft.drives.reminders import Reminders
from mindloft.foundation.senses.senses import Senses
from mindloft.lui.speech import speakable
from mindloft.memory.forgetting import Order, Outcome
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.builtin import calculating, dates, lines, rows
from mindloft.specialists.builtin.agenda import Agenda
from mindloft.specialists.builtin.briefing import Briefing
from mindloft.specialists.builtin.cloning import Cloning
from mindloft.specialists.builtin.documents import DocumentTools
from mindloft.specialists.builtin.knowledge import Knowledge, MemoryErasing
from mindloft.specialists.builtin.perceiving import Perceiving
from mindloft.specialists.builtin.reading_files import FileReading
from mindloft.specialists.builtin.sorting_files import FileSorting
from mindloft.specialists.builtin.web import Web
from mindloft.specialists.builtin.writing_files import FileWriting
from mindloft.specialists.workshop import Workshop
from mindloft.store.settings import Settings
from mindloft.workspace.workspace import Workspace


def built_in_tools(
    shop: Workshop,
    workspace: Workspace,
    agents: Agents,
    settings: Settings,
    senses: Senses,
    long_term: LongTerm,
    reminders: Reminders,
    reads_in_background: Callable[[], bool],
    forget: Callable[[Order, str | None], Awaitable[Outcome]],
) -> list[Tool]:
    async def voice_of(agent_id: str) -> str:
        return next((agent.voice for agent in await agents.all() if agent.id == agent_id), "")

    places, agenda = shop.places, Agenda(agents, shop.places, reminders.due)
    return [
        *calculating.TOOLS,
        *dates.TOOLS,
        *FileReading(places).tools(),
        *FileWriting(places, shop.changes).tools(),
        *FileSorting(places, shop.changes).tools(),
        *lines.TOOLS,
        *rows.tools(long_term.engine),
        Cloning(places).tool(),
        *shop.todos.tools(),
        *Knowledge(long_term).tools(),
        MemoryErasing(long_term, forget).tool(),
        *DocumentTools(long_term, places, workspace.messages, reads_in_background).tools(),
        *Web(settings).tools(),
        shop.sandbox.tool(),
        *reminders.tools(),
        agenda.tool(),
        Briefing(agents, agenda, shop.todos, settings).tool(),
        *workspace.helpers.tools(),
        *Perceiving(senses, long_term, places, voice_of, speakable).tools(),
    ]
