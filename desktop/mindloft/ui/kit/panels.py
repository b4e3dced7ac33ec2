"""Small assemblies that several pages use."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLayout, QProgressBar, QScrollArea, QSplitter, QStackedWidget, QWidget

from mindloft.core.events import Emit, Event, Progress
from mindloft.ui.kit.controls import (
    Action,
    button,
    caption,
    centred,
    column,
    discard,
    fill,
    frame,
    glyph,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import theme


class Banner(QFrame):
    """A message where something happened, with what can be done about it. Hidden until it has one."""

    def __init__(self, *, closable: bool = True) -> None:
        super().__init__()
        self._icon = glyph("info")
        self.message = label(wrap=True)
        self._actions = row()
        close = [icon_button("x", "Dismiss", self.hide)] if closable else []
        self.setLayout(row(self._icon, self.message, self._actions, *close, pad=(1.5, 1), grow=1))
        self.hide()

    def show_error(self, text: str, actions: dict[str, Action] | None = None) -> None:
        self._present("error", "warning-circle", "danger", text, actions)

    def show_note(self, text: str, actions: dict[str, Action] | None = None) -> None:
        self._present("note", "info", "accent", text, actions)

    def attempt(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Put the last message away, and start work whose failure will be shown here."""
        self.hide()
        return launch(work, self.show_error)

    def _present(self, kind: str, icon: str, tint: str, text: str, actions: dict[str, Action] | None) -> None:
        self.setProperty("kind", kind)
        self.style().polish(self)
        theme().decorate(self._icon, icon, tint)
        self.message.setText(text)
        fill(self._actions, [button(name, action) for name, action in (actions or {}).items()])
        self.show()


class ProgressView(QWidget):
    """What is being waited for, with a bar when there is a fraction to show."""

    def __init__(self) -> None:
        super().__init__()
        self.message = label(kind="muted", wrap=True)
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.lead = label(wrap=True)
        self.setLayout(column(self.lead, self.message, self._bar, gap=0.5))
        self.hide()

    def show_progress(self, progress: Progress | None) -> None:
        self.setVisible(progress is not None)
        if progress:
            self.lead.setText(progress.lead)
            self.lead.setVisible(bool(progress.lead))
            self.message.setText(
                progress.text.rstrip(".") + "…" if progress.fraction is None else progress.text
            )
            self._bar.setVisible(progress.fraction is not None)
            self._bar.setValue(int((progress.fraction or 0) * 1000))


class Activity(QWidget):
    """Runs one long piece of work at a time, with its progress and Cancel, and then says how it went."""

    def __init__(self) -> None:
        super().__init__()
        self._progress = ProgressView()
        self._running = frame("", row(self._progress, button("Cancel", self._cancel), grow=0))
        self._running.hide()
        self.banner = Banner()
        self._task: asyncio.Task[None] | None = None
        self.setLayout(column(self._running, self.banner))

    def start(self, text: str, work: Callable[[Emit], Coroutine[Any, Any, str | None]]) -> None:
        """``work`` may return a note to show."""
        if self._task and not self._task.done():
            self.banner.show_note("Wait for this to finish, or cancel it, first.")
            return

        def follow(event: Event) -> None:
            if isinstance(event, Progress):
                self._progress.show_progress(event)

        async def run() -> None:
            try:
                note = await work(follow)
            finally:
                self._running.hide()
                self.banner.hide()
            if note:
                self.banner.show_note(note)

        self.banner.hide()
        follow(Progress(text))
        self._running.show()
        self._task = launch(run(), self.banner.show_error)

    async def stop(self) -> None:
        if self._task and self._task.cancel():
            await asyncio.wait([self._task])

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()


class Fold(QWidget):
    """A heading that opens to show its content."""

    def __init__(self, title: str, content: QWidget, *, opened: bool = False) -> None:
        super().__init__()
        self.content = content
        self.opened = opened
        self.toggle = button(title, lambda: self.set_open(not self.opened), "fold")
        self.toggle.setIconSize(QSize(14, 14))
        self.setLayout(column(self.toggle, content, gap=0.5))
        self.set_open(opened)

    def set_open(self, opened: bool) -> None:
        self.opened = opened
        self.content.setVisible(opened)
        theme().decorate(self.toggle, "caret-down" if opened else "caret-right")

    def set_title(self, title: str) -> None:
        self.toggle.setText(caption(title))
        self.toggle.setAccessibleName(title)


class Tabs:
    """Buttons that choose among a page's parts. The page lays them out."""

    def __init__(self, names: Iterable[str], choose: Callable[[str], object]) -> None:
        self._named = {name: button(name, partial(choose, name), "quiet") for name in names}
        self.buttons = list(self._named.values())
        for each in self.buttons:
            each.setCheckable(True)

    def mark(self, shown: str) -> None:
        for name, each in self._named.items():
            each.setChecked(name == shown)


class Views(QStackedWidget):
    """A page's list, and at most one view that was opened from it."""

    def __init__(self, home: QWidget) -> None:
        super().__init__()
        self.addWidget(home)

    def open(self, view: QWidget) -> None:
        self.go_home()
        self.setCurrentIndex(self.addWidget(view))
        if self.isVisible():
            view.setFocus()

    def go_home(self) -> None:
        if view := self.widget(1):
            discard(view)
            self.removeWidget(view)


class Split(QSplitter):
    """Two panes with an edge that can be dragged. The ``side`` keeps its width as the window changes."""

    def __init__(self, left: QWidget, right: QWidget, *, side: QWidget, width: int) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._side = side
        for number, pane in enumerate((left, right)):
            self.addWidget(pane)
            self.setStretchFactor(number, 0 if pane is side else 1)
        side.setMinimumWidth(width * 3 // 4)
        side.setMaximumWidth(width * 2)
        self.set_side_width(width)
        self.splitterMoved.connect(self._note_drag)

    def set_side_width(self, width: int) -> None:
        self.side_width = width
        self.setSizes([width, 1] if self.indexOf(self._side) == 0 else [1, width])

    def _note_drag(self) -> None:
        self.side_width = self._side.width()


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def page(title: str, purpose: str, *parts: QWidget | QLayout) -> QLayout:
    """The layout of a plain page: what it is for, and then its parts in one scrolling column."""
    heading = column(label(title, "title"), label(purpose, "muted", wrap=True), gap=0.5)
    return column(scrolling(centred(column(heading, *parts, None, gap=3), pad=(3, 4))))


def section(title: str, *parts: QWidget | QLayout, about: str = "") -> QFrame:
    explanation = [label(about, "muted", wrap=True)] if about else []
    return frame("", column(label(title, "heading"), *explanation, *parts))


def field(name: str, about: str, control: QWidget | QLayout) -> QLayout:
    return row(column(label(name, "strong"), label(about, "small", wrap=True), gap=0), control, gap=3, grow=0)


def card(*parts: QWidget | QLayout) -> QFrame:
    return frame("card", column(*parts, gap=2, pad=(2, 2)))
