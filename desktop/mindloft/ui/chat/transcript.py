"""The scrolling column of messages. It holds widgets for a few pages of them, however long the chat."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QScrollBar

from mindloft.chats.messages import Shown
from mindloft.chats.records import Message
from mindloft.core.events import Progress
from mindloft.ui.chat.intents import Intents
from mindloft.ui.kit.controls import button, centred, column, discard
from mindloft.ui.kit.theme import GRID

if TYPE_CHECKING:
    from mindloft.ui.chat.message import MessageView

_FROM_TOP = GRID * 6


class Transcript(QScrollArea):
    earlier = Signal()
    later = Signal()
    latest = Signal()

    def __init__(self, intents: Intents) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Conversation")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._intents = intents
        self.views: dict[str, MessageView] = {}
        self._messages = column(gap=1.5)
        self._earlier = button("Show earlier messages", lambda: self._ask(self.earlier), "quiet")
        self._later = button("Show later messages", lambda: self._ask(self.later), "quiet")
        self.setWidget(centred(column(self._earlier, self._messages, self._later, None), pad=(3, 2)))
        self._jump = button("Jump to latest", self.latest.emit, "floating", "arrow-down")
        self._jump.setParent(self)
        self._jump.hide()
        self._following = True
        self._anchor: str | None = None
        self._offset = _FROM_TOP
        """How far below the top of the view the anchor is held."""
        self._query = ""
        self._asked = False
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(self.keep_place)
        bar.valueChanged.connect(self._offer_jump)
        bar.actionTriggered.connect(self._scrolled_by_user)
        bar.sliderReleased.connect(self._scrolled_by_user)

    def present(self, branch: list[Shown], *, more_after: bool, forgotten: set[str]) -> None:
        """The views are imported here, so that the window's first paint does not wait for the renderer."""
        from mindloft.ui.chat.question import QuestionView
        from mindloft.ui.chat.reply import ReplyView

        wanted = {shown.message.id: shown.message for shown in branch}
        for message_id, old in list(self.views.items()):
            reworded = isinstance(old, QuestionView) and wanted.get(message_id) != old.shown.message
            if message_id in wanted and not reworded:
                continue
            self._messages.removeWidget(self.views.pop(message_id))
            discard(old)
        for position, shown in enumerate(branch):
            if existing := self.views.get(shown.message.id):
                if existing.shown != shown:
                    existing.present(shown)
                continue
            view = (QuestionView if shown.message.role == "user" else ReplyView)(shown, self._intents)
            self.views[shown.message.id] = view
            self._messages.insertWidget(position, view)
        self.views = {message_id: self.views[message_id] for message_id in wanted}
        latest_id = branch[-1].message.id if branch and not more_after else None
        for message_id, reply in self.views.items():
            if isinstance(reply, ReplyView):
                reply.place(latest=message_id == latest_id, forgotten=forgotten)
            elif isinstance(reply, QuestionView):
                reply.show_pictures()
        self._earlier.setVisible(bool(branch and branch[0].message.parent_id))
        self._later.setVisible(more_after)
        self._asked = False
        self._offer_jump()

    def draw(self, reply: Message, progress: Progress | None) -> None:
        """Bring a reply that is being written up to date, if it is in view."""
        from mindloft.ui.chat.reply import ReplyView

        if isinstance(view := self.views.get(reply.id), ReplyView):
            view.draw(reply, progress)

    def follow(self, message_id: str | None = None, query: str = "") -> None:
        """Keep a message in view, or with None the end, until the user scrolls. The query is marked."""
        for view in self.views.values() if self._query else ():
            view.mark("")
        self._following, self._anchor, self._offset = message_id is None, message_id, _FROM_TOP
        self._query = query
        self.keep_place()

    def keep_place(self) -> None:
        bar = self.verticalScrollBar()
        if self._following:
            bar.setValue(bar.maximum())
        elif view := self.views.get(self._anchor or ""):
            found_at = view.mark(self._query) if self._query and self._offset == _FROM_TOP else 0
            bar.setValue(self._top_of(view) + found_at - self._offset)
        self._offer_jump()

    def turn_page(self, *, down: bool) -> None:
        actions = QScrollBar.SliderAction
        self.verticalScrollBar().triggerAction(
            actions.SliderPageStepAdd if down else actions.SliderPageStepSub
        )

    def edit_last_question(self) -> None:
        from mindloft.ui.chat.question import QuestionView

        questions = [view for view in self.views.values() if isinstance(view, QuestionView)]
        if questions and self._later.isHidden():
            self.follow(questions[-1].shown.message.id)
            questions[-1].start_editing()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._offer_jump()

    def _top_of(self, view: "MessageView") -> int:
        content = self.widget()
        return view.mapTo(content, view.rect().topLeft()).y() if content else 0

    def _offer_jump(self) -> None:
        bar, size = self.verticalScrollBar(), self._jump.sizeHint()
        far = not self._following and bar.maximum() - bar.value() > self.height() // 3
        self._jump.setVisible(far or not self._later.isHidden())
        self._jump.resize(size)
        self._jump.move((self.width() - size.width()) // 2, self.height() - size.height() - GRID)

    def _scrolled_by_user(self) -> None:
        bar = self.verticalScrollBar()
        at_end, at_start = bar.sliderPosition() >= bar.maximum() - GRID, bar.sliderPosition() <= GRID
        self._following, self._anchor = at_end and self._later.isHidden(), None
        if bar.isSliderDown():  # The slider would jump away from under the mouse.
            return
        if at_start and not self._earlier.isHidden():
            self._ask(self.earlier)
        elif at_end and not self._later.isHidden():
            self._ask(self.later)

    def _ask(self, more: SignalInstance) -> None:
        """Hold the first message in view where it is, while others come and go around it."""
        top = self.verticalScrollBar().sliderPosition()
        seen = (view for view in self.views.values() if self._top_of(view) + view.height() > top)
        if view := next(seen, None):
            self._following, self._anchor = False, view.shown.message.id
            self._offset, self._query = self._top_of(view) - top, ""
        if not self._asked:
            self._asked = True
            more.emit()
