"""Who may see a memory, a document or a table."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mindloft.core.tools import RunContext

SHARED = ""
TRIAL = "trial:"
"""The documents of an agent's unsaved form, for as long as it is being tried."""


def of_agent(agent_id: str) -> str:
    return f"agent:{agent_id}"


def of_chat(chat_id: str) -> str:
    return f"chat:{chat_id}"


def of_project(project_id: str) -> str:
    return f"project:{project_id}"


def home_of(project_id: str | None) -> str:
    """Where a chat keeps what it is told or given."""
    return of_project(project_id) if project_id else SHARED


def memories_seen(context: "RunContext") -> list[str]:
    return [*_around(context), of_agent(context.agent_id)]


def documents_seen(context: "RunContext") -> list[str]:
    own = (of_agent(context.agent_id),) if context.shelves is None else context.shelves
    return [*_around(context), *own]


def _around(context: "RunContext") -> list[str]:
    return list(dict.fromkeys([SHARED, home_of(context.project_id), of_chat(context.chat_id or "")]))
