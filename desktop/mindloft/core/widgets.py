"""What a reply can carry besides words. These are stored with the chat, so new fields need defaults."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from mindloft.core.calls import Approval, Arguments, Invocation, Schema, as_text
from mindloft.core.media import time_of
from mindloft.core.text import shorten

MOST_ROWS = 1000
MOST_IMAGE_BYTES = 8_000_000
_DIFF_LINES = 300
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")


class Source(Struct, frozen=True):
    """A place in a document. The quote is copied from the page by code."""

    file: str
    page: int
    quote: str
    document: str = ""
    time: str = ""
    """For a recording, where the page starts."""

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "time", time_of(self.file, self.page))


class _Widget(Struct, frozen=True, tag_field="kind"):
    """Raising ValueError in ``__post_init__`` marks a spec as bad."""


class TextWidget(_Widget, frozen=True, tag="text"):
    text: str


class TableWidget(_Widget, frozen=True, tag="table"):
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    opened: bool = False
    """A table that is itself the answer starts open. The rows behind a figure start folded."""
    query: str = ""
    """For the rows behind a figure, the model's query, which a follow-up may change."""
    tables: tuple[str, ...] = ()
    """The ids of those that it was put to."""

    @classmethod
    def of(
        cls, title: str, columns: Sequence[str], rows: Sequence[Sequence[str]], *, opened: bool = False
    ) -> "TableWidget":
        title += f" (the first {MOST_ROWS:,} are shown)" * (len(rows) > MOST_ROWS)
        return cls(title, tuple(columns), tuple(map(tuple, rows[:MOST_ROWS])), opened)


class ChartWidget(_Widget, frozen=True, tag="chart"):
    title: str
    labels: tuple[str, ...]
    values: tuple[float, ...]
    style: Literal["bar", "line"] = "bar"

    def __post_init__(self) -> None:
        if not 0 < len(self.labels) == len(self.values) <= MOST_ROWS:
            raise ValueError("a chart needs one value for each label")
        if not all(abs(each) < 1e100 for each in self.values):
            raise ValueError("a chart's values must be finite")


class CardWidget(_Widget, frozen=True, tag="card"):
    title: str
    fields: tuple[tuple[str, str], ...] = ()
    text: str = ""
    link: str = ""


class ChoicesWidget(_Widget, frozen=True, tag="choices"):
    """A click sends the option as the user's message."""

    options: tuple[str, ...]
    calls: tuple[Invocation, ...] = ()
    """Where the options settle which call was meant, the call for each."""


class FormWidget(_Widget, frozen=True, tag="form"):
    """Asks for a tool's arguments. ``values`` holds those that are known."""

    tool: str
    schema: Schema
    values: Arguments = {}


class CheckItem(Struct, frozen=True):
    text: str
    done: bool = False


class ChecklistWidget(_Widget, frozen=True, tag="checklist"):
    title: str
    items: tuple[CheckItem, ...]
    todo: bool = False
    """Whether this is the user's to-do list, which a tick then changes."""


class ProgressWidget(_Widget, frozen=True, tag="progress"):
    title: str
    done: int
    total: int

    def __post_init__(self) -> None:
        if not 0 <= self.done <= self.total > 0:
            raise ValueError("progress runs from nothing to its total")


class CodeWidget(_Widget, frozen=True, tag="code"):
    code: str
    output: str = ""
    ok: bool = True
    language: str = "python"


class DiffWidget(_Widget, frozen=True, tag="diff"):
    title: str
    diff: str

    @classmethod
    def of(cls, title: str, before: str, after: str) -> "DiffWidget":
        """Only the first lines of long texts are compared, since comparing can take quadratic time."""
        import difflib

        old, new = before.splitlines(), after.splitlines()
        same = next(
            (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
        )
        window = slice(max(same - 2, 0), same + _DIFF_LINES)
        lines = list(difflib.unified_diff(old[window], new[window], n=2, lineterm=""))[2:]
        cut = ["…"] * (max(len(old), len(new)) > window.stop)
        return cls(
            title, "\n".join(["…" if each.startswith("@@") else each[:300] for each in lines[1:]] + cut)
        )


class FileWidget(_Widget, frozen=True, tag="file"):
    path: str
    note: str = ""
    change: int | None = None
    """The change to it that can be undone."""
    is_folder: bool = False


class ImageWidget(_Widget, frozen=True, tag="image"):
    """The picture is kept in the message, so that it goes when the chat does."""

    title: str
    data: bytes

    def __post_init__(self) -> None:
        if len(self.data) > MOST_IMAGE_BYTES or not self.data.startswith(_PICTURES):
            raise ValueError("an image must be a PNG, JPEG, GIF or WebP of at most 8 MB")


class AudioWidget(_Widget, frozen=True, tag="audio"):
    """Words that were spoken, with their sound as a WAV file."""

    text: str
    data: bytes

    def __post_init__(self) -> None:
        if len(self.data) > MOST_IMAGE_BYTES or not self.data.startswith(b"RIFF"):
            raise ValueError("a sound must be a WAV file of at most 8 MB")


class BoardWidget(_Widget, frozen=True, tag="board"):
    """A chess position: ``fen``, and then ``moves`` in UCI."""

    fen: str
    moves: tuple[str, ...] = ()
    arrow: str = ""
    chess960: bool = False
    arrows: tuple[str, ...] = ()
    """More of them, such as a plan's."""
    ahead: tuple[str, ...] = ()
    """A line to step through from the position."""
    tried: int = 0
    """How many of the last of ``moves`` were only tried in the conversation."""
    arrow_tried: bool = False
    """Whether the conversation stands after the move of ``arrow``."""
    player: Literal["white", "black", ""] = ""
    depth: int = 0


class ForgetWidget(_Widget, frozen=True, tag="forget"):
    """Offers to forget a memory. Forgetting cannot be undone, so a fuzzy match never does it alone."""

    memory: str


class ApprovalWidget(_Widget, frozen=True, tag="approval"):
    """A call that was waiting for the user when its turn was cut off. Approving it starts a new turn."""

    approval: Approval
    digests: dict[str, str] = {}
    """Of the files that it would touch, by the names in its arguments, as they were when it asked."""
    folders: tuple[str, ...] = ()
    """Those granted for that turn alone, as the one in which a trigger's file arrived is."""
    doubted: bool = False
    """Whether outside text may have chosen its host."""


Widget = (
    TextWidget
    | TableWidget
    | ChartWidget
    | CardWidget
    | ChoicesWidget
    | FormWidget
    | ChecklistWidget
    | ProgressWidget
    | CodeWidget
    | DiffWidget
    | FileWidget
    | ImageWidget
    | AudioWidget
    | BoardWidget
    | ForgetWidget
    | ApprovalWidget
)


def read_widget(spec: object) -> Widget:
    """A spec from outside. One that is bad, or of a kind that we do not know, becomes text."""
    try:
        widget: Widget = msgspec.convert(spec, Widget)
    except msgspec.ValidationError:
        return TextWidget(shorten(as_text(spec), 2000))
    return widget
