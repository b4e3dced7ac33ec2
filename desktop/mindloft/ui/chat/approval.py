"""The card that asks before a call writes, runs or sends anything, with its arguments or its effect."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QShortcut, QSyntaxHighlighter
from PySide6.QtWidgets import QApplication, QWidget

from mindloft.core.calls import Approval, Verdict
from mindloft.core.effects import RULES
from mindloft.core.text import revealed
from mindloft.lui.perception import decided
from mindloft.specialists.titles import tool_title
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.kit.controls import ElidedLabel, button, code_box, column, fill, frame, glyph, label, row
from mindloft.ui.kit.theme import theme
from mindloft.ui.widgets.showing import DIFF_TINTS
from mindloft.workspace.turn import Turn

_MOST_LINES = 9


class ApprovalCard(QWidget):
    """It takes the focus, on No, so that a key which was meant for something else allows nothing."""

    def __init__(self, conversation: Conversation, composer: Composer, *, can_remember: bool) -> None:
        super().__init__()
        self._conversation = conversation
        self._composer = composer
        self._can_remember = can_remember
        self._shown: tuple[Turn | None, list[Approval]] = (None, [])
        self._column = column()
        self.setLayout(self._column)
        self.hide()
        conversation.changed.connect(self._follow)
        conversation.progressed.connect(self._follow)
        QShortcut(QKeySequence("Ctrl+Return"), self, autoRepeat=False).activated.connect(self._allow_first)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Whoever starts to type is writing a message, such as yes."""
        if event.text().isprintable() and event.text().strip():
            self._composer.setFocus()
            self._composer.edit.insertPlainText(event.text())
        else:
            event.ignore()

    def _follow(self) -> None:
        turn, waiting = self._conversation.turn, self._conversation.waiting
        if (turn, waiting) == self._shown:
            return
        self._shown = (turn, waiting)
        focused = QApplication.focusWidget()
        had_focus = focused is not None and self.isAncestorOf(focused)
        hint = "Ctrl+Enter allows it once"
        cards = [
            verdict_card(
                approval, partial(self._decide, approval), can_remember=self._can_remember, hint=hint
            )
            for approval in waiting
        ]
        fill(self._column, cards)
        self.setVisible(bool(waiting))
        is_idle = focused is None or (
            self._composer.edit is focused and self._composer.edit.document().isEmpty()
        )
        if cards and self.isVisible() and (had_focus or is_idle):
            cards[0].show()
            cards[0].setFocus(Qt.FocusReason.TabFocusReason)
        elif had_focus:
            self._composer.setFocus()

    def _allow_first(self) -> None:
        for approval in self._shown[1][:1]:
            self._decide(approval, "once")

    def _decide(self, approval: Approval, verdict: Verdict) -> None:
        if turn := self._shown[0]:
            turn.decide(approval.id, verdict)
        else:
            self._conversation.intents.perceived.emit(decided(verdict))


def approval_card(turn: Turn, approval: Approval, *, can_remember: bool) -> QWidget:
    return verdict_card(approval, partial(turn.decide, approval.id), can_remember=can_remember)


def verdict_card(
    approval: Approval, decide: Callable[[Verdict], object], *, can_remember: bool, hint: str = ""
) -> QWidget:
    effect = RULES[approval.effect].words.format(host=approval.host)
    asking = f"Allow “{tool_title(approval.call.tool)}”?" + (f" It {effect}." if effect else "")
    heading = row(glyph("shield-check", "accent"), label(asking, "strong", wrap=True), grow=1)
    warning = [label(approval.warning, "danger", wrap=True)] if approval.warning else []
    offered = can_remember and not RULES[approval.effect].always_asks
    always = [button("Always for this agent", partial(decide, "always"))] if offered else []
    no = button("No", partial(decide, "no"))
    once = button("Allow once", partial(decide, "once"), "primary")
    buttons = row(ElidedLabel(hint, "small"), no, once, *always, grow=0)
    card = frame("card", column(heading, *warning, *_details(approval), buttons, pad=(1.5, 1.5)))
    card.setFocusProxy(no)
    return card


def _details(approval: Approval) -> list[QWidget]:
    """What would change, where that has been worked out. Otherwise the call's own arguments."""
    if not approval.preview:
        return [code_box("Exact details", revealed(approval.call.listing) or "(no details)", _MOST_LINES)]
    extent, _, lines = approval.preview.partition("\n")
    box = code_box("What would change", revealed(lines), _MOST_LINES)
    _Tinting(box.document())
    return [label(extent, wrap=True), box]


class _Tinting(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if tint := DIFF_TINTS.get(text[:1]):
            self.setFormat(0, self.currentBlock().length(), QColor(theme().colours[tint]))
