"""The card that asks before a call writes, runs or sends anything, with its exact arguments."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.core.calls import Approval, Verdict
from mindloft.core.effects import RULES
from mindloft.core.text import revealed
from mindloft.lui.perception import decided
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.kit.controls import button, code_box, column, fill, frame, glyph, label, row
from mindloft.workspace.turn import Turn

_MOST_LINES = 9


class ApprovalCard(QWidget):
    def __init__(self, conversation: Conversation, *, can_remember: bool) -> None:
        super().__init__()
        self._conversation = conversation
        self._can_remember = can_remember
        self._shown: tuple[Turn | None, list[Approval]] = (None, [])
        self._column = column()
        self.setLayout(self._column)
        self.hide()
        conversation.changed.connect(self._follow)
        conversation.progressed.connect(self._follow)

    def _follow(self) -> None:
        turn, waiting = self._conversation.turn, self._conversation.waiting
        if (turn, waiting) != self._shown:
            self._shown = (turn, waiting)
            fill(self._column, [self._card(turn, approval) for approval in waiting])
            self.setVisible(bool(waiting))

    def _card(self, turn: Turn | None, approval: Approval) -> QWidget:
        if turn:
            return approval_card(turn, approval, can_remember=self._can_remember)
        perceived = self._conversation.intents.perceived
        return verdict_card(
            approval, lambda verdict: perceived.emit(decided(verdict)), can_remember=self._can_remember
        )


def approval_card(turn: Turn, approval: Approval, *, can_remember: bool) -> QWidget:
    return verdict_card(approval, partial(turn.decide, approval.id), can_remember=can_remember)


def verdict_card(approval: Approval, decide: Callable[[Verdict], object], *, can_remember: bool) -> QWidget:
    arguments = code_box("Exact arguments", revealed(approval.call.listing) or "(no arguments)", _MOST_LINES)
    effect = RULES[approval.effect].words.format(host=approval.host)
    heading = row(
        glyph("shield-check", "accent"),
        label(f"Allow {approval.call.tool}? It {effect}.", "strong", wrap=True),
        grow=1,
    )
    warning = [label(approval.warning, "danger", wrap=True)] if approval.warning else []
    offered = can_remember and not RULES[approval.effect].always_asks
    always = [button("Always for this agent", partial(decide, "always"))] if offered else []
    buttons = row(
        None,
        button("No", partial(decide, "no")),
        *always,
        button("Once", partial(decide, "once"), "primary"),
    )
    return frame("card", column(heading, *warning, arguments, buttons, pad=(1.5, 1.5)))
