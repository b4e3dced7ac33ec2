"""Where a message goes."""

from dataclasses import dataclass

from mindloft.core.tools import Tool

TOOL_FAMILIES = ("calculator", "units", "dates", "files", "todo", "web", "image")
ADDED = "added"
"""The label of a message that one of the user's own tools fits."""

CORRECTIONS = {
    "chat": "Just answer in words",
    "calculator": "Calculate",
    "units": "Convert units",
    "dates": "Work out a date or time",
    "files": "Work on a file",
    "todo": "Use the to-do list",
    "web": "Look on the web",
    "code": "Write code",
    "remember": "Remember it",
}
"""The labels that the user can say a message should have had."""


def route_of(label: str) -> str:
    return "tool" if label in (*TOOL_FAMILIES, ADDED) else "chat" if label == "smalltalk" else label


@dataclass(frozen=True)
class Decision:
    label: str = "chat"
    """One of those in the routing examples, ``ADDED`` or ``documents``."""
    by: str = "rule"
    """``rule``, ``classifier``, ``model`` or ``your correction``."""
    tools: tuple[Tool, ...] = ()
    """The few that a model is to be offered."""
    rival: str = ""
    """The runner-up, if it was too close to call."""

    @property
    def route(self) -> str:
        return route_of(self.label)
