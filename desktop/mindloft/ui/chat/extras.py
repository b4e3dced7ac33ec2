"""What stands under a reply's words: its widgets, its calls and its sources."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.chats.records import Message
from mindloft.core.calls import Invocation, ToolCall
from mindloft.core.media import spell_place
from mindloft.core.text import shorten
from mindloft.core.widgets import ApprovalWidget, AudioWidget, ForgetWidget, Source, Widget
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import ElidedLabel, button, code_box, column, frame, glyph, label, row
from mindloft.ui.kit.panels import Fold
from mindloft.ui.widgets.acting import Perceive
from mindloft.ui.widgets.rendering import render

_SOURCES_IN_VIEW = 3


class ForgetOffer(QWidget):
    def __init__(self, widget: ForgetWidget, forget: Callable[[str], object]) -> None:
        super().__init__()
        self.memory = widget.memory
        self._review = button("Review and forget…", partial(forget, widget.memory), icon="trash")
        self._gone = frame("", row(glyph("check"), label("Forgotten", "muted"), gap=0.5))
        self.setLayout(row(self._review, self._gone, None))
        self._gone.hide()

    def set_forgotten(self, forgotten: bool) -> None:
        self._review.setVisible(not forgotten)
        self._gone.setVisible(forgotten)


def reply_extras(
    reply: Message,
    open_source: Callable[[Source], object],
    forget: Callable[[str], object],
    perceive: Perceive,
    play: Callable[[AudioWidget], object],
) -> list[QWidget]:
    def view(widget: Widget) -> QWidget:
        if isinstance(widget, AudioWidget):
            return frame("", row(button("Play", partial(play, widget), icon="speaker-high"), None))
        return ForgetOffer(widget, forget) if isinstance(widget, ForgetWidget) else render(widget, perceive)

    # A request for approval stands above the composer.
    parts = [view(widget) for widget in reply.widgets if not isinstance(widget, ApprovalWidget)]
    if reply.calls:
        parts.append(_calls(reply.calls))
    sources = [_source(source, open_source) for source in reply.sources]
    if len(sources) > _SOURCES_IN_VIEW:
        return [*parts, Fold(f"{len(sources)} sources", frame("", column(*sources, gap=0.5)))]
    return [*parts, *sources]


def _source(source: Source, open_source: Callable[[Source], object]) -> QWidget:
    link = button(
        shorten(source.file, 28) + spell_place(source.file, source.page).removeprefix(source.file),
        partial(open_source, source),
        "source",
    )
    return frame("", row(link, ElidedLabel(f"“{shorten(source.quote, 200)}”", "small"), grow=1))


def _calls(calls: tuple[ToolCall, ...]) -> QWidget:
    text = "\n\n".join(
        f"{Invocation(each.tool, each.arguments)}\n{each.status}: {each.result}" for each in calls
    )
    used = dict.fromkeys(call.tool for call in calls if call.status == "done")
    tried = dict.fromkeys(call.tool for call in calls if call.tool not in used)
    title = ". ".join(
        f"{verb}: {', '.join(map(tool_title, tools))}"
        for verb, tools in (("Used", used), ("Tried", tried))
        if tools
    )
    return Fold(shorten(title, 60), code_box("Calls", text, 10))
