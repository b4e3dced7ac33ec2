"""How one turn is to be answered, and what it may do."""

from dataclasses import dataclass
from pathlib import Path

from mindloft.core.calls import Invocation
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.specs import ModelSpec


@dataclass(frozen=True)
class Leave:
    """What is allowed in this turn, on top of what the agent always may do."""

    tools: tuple[str, ...] = ()
    """Names or glob patterns."""
    hosts: tuple[str, ...] = ()
    folders: tuple[Path, ...] = ()
    can_ask: bool = False
    """Whether someone is there to approve a call. If not, it is declined."""


@dataclass(frozen=True)
class Manner:
    options: ReplyOptions
    model: ModelSpec | None = None
    agent: str | None = None
    """By name or id. With none, the chat's own agent answers."""
    attachments: tuple[Path, ...] = ()
    sources_only: bool = False
    route_only: bool = False
    leave: Leave = Leave()
    call: Invocation | None = None
    """What a click or a submitted form asks for, besides saying so in words."""
    instructions: str = ""
    """Added to the agent's persona."""
