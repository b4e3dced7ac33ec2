"""The card that asks before a call writes, runs or sends anything, with its exact arguments."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.core.calls import Approval
from mindloft.core.effects import RULES
from mindloft.core.text import revealed
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.kit.controls import button, code_box, column, fill, frame, glyph, label, row
from mindloft.workspace.turn import Turn

_MOST_LINES = 9


class ApprovalCard(QWidget):
    def __init__(self, conversation: Conversation, *, can_remember: bool) -> None:
        super().__init__()
        self._conversation = conversation
        self._can_remember = can_remember
        self._shown: list[Approval] = []
        self._column = column()
        self.setLayout(self._column)
        self.hide()
        conversation.changed.connect(self._follow)
        conversation.progressed.connect(self._follow)

    def _follow(self) -> None:
        turn = self._conversation.turn
        waiting = turn.waiting if turn else []
        if waiting != self._shown:
            self._shown = waiting
            fill(
                self._column,
                [approval_card(turn, each, can_remember=self._can_remember) for each in waiting]
                if turn
                else [],
            )
            self.setVisible(bool(waiting))


def approval_card(turn: Turn, approval: Approval, *, can_remember: bool) -> QWidget:
    arguments = code_box("Exact arguments", revealed(approval.call.listing) or "(no arguments)", _MOST_LINES)
    effect = RULES[approval.effect].words.format(host=approval.host)
    heading = row(
        glyph("shield-check", "accent"),
        label(f"Allow {approval.call.tool}? It {effect}.", "strong", wrap=True),
        grow=1,
    )
    warning = [label(approval.warning, "danger", wrap=True)] if approval.warning else []
    decide = partial(turn.decide, approval.id)
    always = [button("Always for this agent", partial(decide, "always"))] if can_remember else []
    buttons = row(
        None,
        button("No", partial(decide, "no")),
        *always,
        button("Once", partial(decide, "once"), "primary"),
    )
    return frame("card", column(heading, *warning, arguments, buttons, pad=(1.5, 1.5)))
