"""The one interface behind which every specialist stands."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mindloft.core.calls import Arguments, Invocation, Schema, ToolSpec
from mindloft.core.effects import RULES, Effect, Rules
from mindloft.core.events import Emit, ignore
from mindloft.core.widgets import Widget


@dataclass(frozen=True)
class Result:
    text: str
    """What the model and the command line read."""
    data: Any = None
    """The same as JSON, for a later call to use and for the planner to lay out."""
    widgets: tuple[Widget, ...] = ()
    answer: str = ""
    """A whole reply, in Markdown that code wrote. With one, no model need word the result."""
    undo: tuple[Invocation, ...] = ()
    """The calls that would take this one back."""
    is_own: bool = False
    """Whether it holds only the user's own words, though its tool might have given strangers'."""


def together(results: Sequence[Result]) -> Result:
    """For a call that did several things of one kind."""
    return Result(
        "\n".join(result.text for result in results),
        answer=" ".join(result.answer for result in results),
        undo=tuple(call for result in results for call in result.undo),
        is_own=all(result.is_own for result in results),
    )


@dataclass(frozen=True)
class Prepared:
    """A change that has been worked out, and not yet made."""

    preview: str
    """What would change: a sentence, and then lines that start with - or +. Empty if nothing would."""
    apply: Callable[[], Awaitable[Result]]


@dataclass(frozen=True)
class RunContext:
    """On whose behalf a tool runs. Cancellation reaches it as asyncio's own."""

    agent_id: str
    chat_id: str | None = None
    private: bool = False
    folders: tuple[Path, ...] = ()
    """Those that the user granted."""
    emit: Emit = field(default=ignore)
    tools_off: frozenset[str] = frozenset()
    """The groups that this agent, or any above it, may not use."""
    above: tuple[str, ...] = ()
    """The agents that this one is working for, outermost first. It may do only what each of them may."""
    doubted: bool = False
    """Whether outside text may have chosen the host of this call."""
    message_id: str | None = None
    """The user's message that this call answers."""
    project_id: str | None = None
    model_id: str = ""
    """The model that was chosen for this turn, if any."""
    shelves: tuple[str, ...] | None = None
    """For an agent that is tried from its form: the scopes whose documents stand in for its own."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Schema
    run: Callable[[Arguments, RunContext], Awaitable[Result]]
    """Given valid arguments. Raises a MindloftError that a model or a user can act on."""
    group: str
    """A family of built-in tools, or the name of the source that the user added."""
    effect: Effect
    needs: str = ""
    """Another group that must be on, since this tool reaches what that one does."""
    host: Callable[[Arguments], str] = field(default=lambda _: "")
    """Where a call with these arguments sends data."""
    check: Callable[[Arguments, RunContext], object] = field(default=lambda *_: None)
    """Raises if the call is bound to be refused, so that nobody is asked to approve it."""
    lacks: Callable[[RunContext], str] = field(default=lambda _: "")
    """What the user must do before it can be used, in a sentence; empty if it is ready."""
    composed: tuple[str, ...] = ()
    """The arguments that a model words itself. Any other must come from the conversation."""
    prepare: Callable[[Arguments, RunContext], Awaitable[Prepared]] | None = None
    """With this, the user is shown what a call would change, and just that is applied."""
    made_of: Callable[[Arguments], Sequence[str]] | None = None
    """The tools whose work a call does. Leave for all of those is leave for it."""
    is_offered: bool = True
    """If not, a model gets it only when the user names it, since some other part writes its calls."""
    timeout_s: float = 30.0
    examples: str = ""
    """Words that people use for it. They help to rank the tools, and no model reads them."""

    @property
    def rules(self) -> Rules:
        return RULES[self.effect]

    def parts(self, arguments: Arguments) -> Sequence[str]:
        return self.made_of(arguments) if self.made_of else [self.name]

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.parameters)
