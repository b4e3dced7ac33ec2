"""The scrolling column of messages. It holds widgets for a page or so of them, however long the chat."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

from mindloft.chats.messages import Shown
from mindloft.ui.chat.message import Intents, MessageView, QuestionView, ReplyView
from mindloft.ui.kit.controls import button, centred, column, discard
from mindloft.ui.kit.theme import GRID


class Transcript(QScrollArea):
    earlier = Signal()
    later = Signal()

    def __init__(self, intents: Intents) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Conversation")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._intents = intents
        self.views: dict[str, MessageView] = {}
        self._messages = column(gap=1.5)
        self._earlier = button("Show earlier messages", self._ask_earlier, "quiet")
        self._later = button("Show later messages", self.later.emit, "quiet")
        self.setWidget(centred(column(self._earlier, self._messages, self._later, None), pad=(3, 2)))
        self._following = True
        self._anchor: str | None = None
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(self.keep_place)
        bar.actionTriggered.connect(self._scrolled_by_user)

    def present(self, branch: list[Shown], *, more_after: bool, forgotten: set[str]) -> None:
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
        latest_id = branch[-1].message.id if branch and not more_after else None
        for message_id, reply in self.views.items():
            if isinstance(reply, ReplyView):
                reply.place(latest=message_id == latest_id, forgotten=forgotten)
        self._earlier.setVisible(bool(branch and branch[0].message.parent_id))
        self._later.setVisible(more_after)

    def follow(self, message_id: str | None = None) -> None:
        """Keep a message in view, or with None the end, until the user scrolls."""
        self._following, self._anchor = message_id is None, message_id
        self.keep_place()

    def keep_place(self) -> None:
        bar = self.verticalScrollBar()
        if self._following:
            bar.setValue(bar.maximum())
        elif (view := self.views.get(self._anchor or "")) and (content := self.widget()):
            bar.setValue(view.mapTo(content, view.rect().topLeft()).y() - GRID * 6)

    def _scrolled_by_user(self) -> None:
        bar = self.verticalScrollBar()
        self._following, self._anchor = bar.sliderPosition() >= bar.maximum() - GRID, None

    def _ask_earlier(self) -> None:
        first = self._messages.itemAt(0)
        self.follow(widget.objectName() if first and (widget := first.widget()) else None)
        self.earlier.emit()
