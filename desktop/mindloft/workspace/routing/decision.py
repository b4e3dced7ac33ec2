"""Where a message goes."""

from dataclasses import dataclass

from mindloft.core.tools import Tool

TOOL_FAMILIES = ("calculator", "units", "dates", "files", "todo", "web", "image")
ADDED = "added"
"""The label of a message that one of the user's own tools fits."""


def route_of(label: str) -> str:
    return "tool" if label in (*TOOL_FAMILIES, ADDED) else "chat" if label == "smalltalk" else label


@dataclass(frozen=True)
class Decision:
    label: str = "chat"
    """One of those in the routing examples, ``ADDED`` or ``documents``."""
    by: str = "rule"
    """``rule``, ``classifier`` or ``model``."""
    tools: tuple[Tool, ...] = ()
    """The few that a model is to be offered."""
    rival: str = ""
    """The runner-up, if it was too close to call."""

    @property
    def route(self) -> str:
        return route_of(self.label)
