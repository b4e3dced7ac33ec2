"""How one turn is to be answered, and what it may do."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mindloft.agents.agent import Agent
from mindloft.agents.triggers import Trigger
from mindloft.core.calls import Approval, Invocation, Verdict
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.specs import ModelSpec

if TYPE_CHECKING:
    from mindloft.core.tools import RunContext
    from mindloft.workspace.situation import Situation


@dataclass(frozen=True)
class Allowance:
    """What is allowed in this turn, on top of what the agent always may do."""

    tools: tuple[str, ...] = ()
    """Names or glob patterns."""
    hosts: tuple[str, ...] = ()
    folders: tuple[Path, ...] = ()
    can_ask: bool = False
    """Whether someone is there to approve a call. If not, it is declined."""


@dataclass(frozen=True)
class Order:
    """Makes a message a goal."""

    show_plan: bool = False
    """Whether to wait until the user has approved the plan."""
    most_steps: int | None = None
    learn: bool = False
    workflow: str = ""
    """Whose steps to follow, in place of planning."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    text: str = ""
    """The goal, where it is not the message itself."""


@dataclass(frozen=True)
class Superior:
    """The turn on whose behalf another agent is working."""

    context: "RunContext"
    ask: Callable[[Approval], Awaitable[Verdict]]
    read_outside: bool


@dataclass(frozen=True)
class TurnRequest:
    options: ReplyOptions
    model: ModelSpec | None = None
    agent: str | None = None
    """By name or id. With none, the chat's own agent answers."""
    attachments: tuple[Path, ...] = ()
    sources_only: bool = False
    route_only: bool = False
    allowance: Allowance = Allowance()
    call: Invocation | None = None
    """What a click or a submitted form asks for, besides saying so in words."""
    verdict: Verdict | None = None
    """The button that was pressed on an approval that has outlived a restart."""
    instructions: str = ""
    """Added to the agent's persona."""
    draft: Agent | None = None
    """An agent as it stands in its form, unsaved."""
    shelves: tuple[str, ...] | None = None
    """With a draft: the scopes that hold its form's documents. Its folders are then the allowance's alone."""
    project_id: str | None = None
    """For a new chat."""
    quotes: bool = False
    """Whether the message holds text from another program, which is not the user's own word."""
    reworks: bool = False
    """Whether the message is a text with what to do to it, which needs no memory, file or tool."""
    start: str = ""
    """The words of a reply that was cut short, to go on from."""
    order: Order | None = None
    trigger: Trigger | None = None
    """Whose response this turn is."""
    chain: tuple[str, ...] = ()
    """The triggers that led to this turn, each by setting off the next."""
    superior: Superior | None = None
    spoken: bool = False
    """Whether the message was dictated."""
    under: str | None = None
    """The chat for which a new one is started. That one is left out of lists, and goes when this does."""
    work: "Callable[[Situation], Awaitable[None]] | None" = None
    """Takes the turn in place of the router."""
