"""The typed events of a turn. The chat view, inspector, command line and saved trace all read these."""

from collections.abc import Callable

from msgspec import Struct

from mindloft.core.calls import ToolCall
from mindloft.core.thought import Span, Thought
from mindloft.core.widgets import Source, Widget


class Progress(Struct, frozen=True, tag=True):
    """What is being waited for. Shown while it lasts, and never stored."""

    text: str
    fraction: float | None = None
    lead: str = ""
    """What has been found so far, such as the likeliest quote. It stays in view until the reply starts."""


class Score(Struct, frozen=True):
    """Why something was recalled. It names a memory by its source, so that no trace holds the text."""

    source: str
    total: float
    relevance: float
    recency: float | None = None
    importance: float | None = None
    label: str = ""


class Step(Struct, frozen=True, tag=True):
    """A finished piece of work."""

    name: str
    detail: str
    seconds: float
    scores: tuple[Score, ...] = ()
    shows: str = ""
    """The source of the words that it yielded. They stand only in the Thought, where erasing reaches them."""


class Notice(Struct, frozen=True, tag=True):
    """Something the user should know about this reply, kept beside it."""

    text: str


class CallStarted(Struct, frozen=True, tag=True):
    task: str
    model: str
    remote: bool
    thought: Thought = ()


class Prompted(Struct, frozen=True, tag=True):
    """The exact prompt of the current call. A later one in the same call corrects the counts."""

    spans: tuple[Span, ...]
    estimated: bool = False


class Output(Struct, frozen=True, tag=True):
    """Raw output of the current call, reasoning and markers included."""

    text: str
    tokens: int = 1


class Text(Struct, frozen=True, tag=True):
    """The next piece of the visible reply."""

    text: str


class Reasoning(Struct, frozen=True, tag=True):
    text: str


class Retracted(Struct, frozen=True, tag=True):
    """The visible text so far turned out to be reasoning."""


class Reworded(Struct, frozen=True, tag=True):
    """The whole visible reply, in other words."""

    text: str


class Routed(Struct, frozen=True, tag=True):
    route: str


class Cited(Struct, frozen=True, tag=True):
    source: Source


class Shown(Struct, frozen=True, tag=True):
    widget: Widget


class Called(Struct, frozen=True, tag=True):
    call: ToolCall


class Asking(Struct, frozen=True, tag=True):
    """The calls that wait for approval have changed."""


class Listening(Struct, frozen=True, tag=True):
    """``serve`` is ready."""

    url: str
    token: str


Event = (
    Routed
    | Called
    | Asking
    | Listening
    | Cited
    | Shown
    | Progress
    | Step
    | Notice
    | CallStarted
    | Prompted
    | Output
    | Text
    | Reasoning
    | Retracted
    | Reworded
)
Emit = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for work that nobody watches."""
