"""What stands under a reply's words: its sources and its widgets."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.chats.records import Message
from mindloft.core.text import shorten
from mindloft.core.widgets import ForgetWidget, Source, Widget
from mindloft.ui.kit.controls import ElidedLabel, button, column, frame, row
from mindloft.ui.kit.panels import Fold
from mindloft.ui.kit.table import table_view

_SOURCES_IN_VIEW = 3


def reply_extras(
    reply: Message, open_source: Callable[[Source], object], forget: Callable[[str], object]
) -> list[QWidget]:
    parts = [_widget(widget, forget) for widget in reply.widgets]
    sources = [_source(source, open_source) for source in reply.sources]
    if len(sources) > _SOURCES_IN_VIEW:
        return [*parts, Fold(f"{len(sources)} sources", frame("", column(*sources, gap=0.5)))]
    return [*parts, *sources]


def _source(source: Source, open_source: Callable[[Source], object]) -> QWidget:
    link = button(f"{shorten(source.file, 28)}, p. {source.page}", partial(open_source, source), "source")
    return frame("", row(link, ElidedLabel(f"“{shorten(source.quote, 200)}”", "small"), grow=1))


def _widget(widget: Widget, forget: Callable[[str], object]) -> QWidget:
    if isinstance(widget, ForgetWidget):
        return frame(
            "", row(button("Review and forget…", partial(forget, widget.memory), icon="trash"), None)
        )
    return Fold(shorten(widget.title, 50), table_view(widget.title, widget.columns, widget.rows))
