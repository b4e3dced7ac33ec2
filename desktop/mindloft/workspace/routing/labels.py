"""What the classifier's labels mean for a turn."""

from mindloft.core.tools import Tool

WORDS_ALONE = ("chat", "documents", "code", "follow_up", "yes", "no")
"""The labels that call for no tool, unless the turns before give them something to refer to."""

CHESS = ("best_move", "board_fact")

_GROUPS = {"remember": "memory", "speak": "senses"}
_OF_THE_CALENDAR = (
    *("read_calendar", "find_event", "find_free_time", "daily_briefing"),
    *("add_event", "move_event", "edit_event", "cancel_event", "undo_event_change"),
)

CORRECTIONS = {
    "chat": "Just answer in words",
    "calculator": "Calculate",
    "units": "Convert units",
    "dates": "Work out a date or time",
    "files": "Work on a file",
    "todo": "Use the to-do list",
    "reminders": "Set or change a reminder",
    "calendar": "Use the calendar",
    "documents": "Look in my documents",
    "web": "Look on the web",
    "code": "Write code",
    "remember": "Remember it",
}
"""The labels that the user can say a message should have had."""


def family_of(tool: Tool) -> str:
    """Its group; but asking what is on is no reason to touch a reminder, so the calendar stands apart."""
    return "calendar" if tool.name in _OF_THE_CALENDAR else tool.group


def family_for(label: str) -> str:
    """The family of tools that serves a label."""
    return _GROUPS.get(label, label)


def route_of(label: str) -> str:
    """The ``route`` that a turn's JSON is expected to give."""
    if label in ("documents", "code", "remember", *CHESS):
        return label
    return "chat" if label in WORDS_ALONE else "tool"
