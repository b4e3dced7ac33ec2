"""What the coach says: the plain facts at once, then its own wording, and a box for questions."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import chess
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QWidget

from mindloft.coach.explaining.pointing import mentions
from mindloft.coach.talk.conversation import TOOLS
from mindloft.coach.talk.discussion import Answer, Discussion
from mindloft.coach.talk.questions import Question
from mindloft.core.errors import ConsentError, ModelError
from mindloft.ui.board.pointer import Pointer
from mindloft.ui.chess.bench import Bench
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.kit.controls import column, frame, label, line_edit
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import theme

PAUSE_S = 1.0
"""Before the model is asked, since the user may be stepping through a game."""


class Remarks(QWidget):
    def __init__(self, parts: ChessParts, bench: Bench, *, questions: bool = True) -> None:
        super().__init__()
        self._parts = parts
        self._bench = bench
        self._root = chess.Board()
        self._talk: Discussion | None = None
        self._task: asyncio.Task[None] | None = None
        self._text, self._status = TextView("The coach says"), label(kind="small", wrap=True)
        self._card = frame("card", column(self._text, self._status, gap=0.5, pad=(1.5, 1.25)))
        self._question = line_edit("Ask the coach", "Ask: what if I take? What is my plan?")
        self._question.returnPressed.connect(self._ask)
        self.setLayout(column(self._question, self._card))
        self._question.setVisible(questions)
        bench.went.connect(self._forget_talk)
        Pointer(self._text, bench.view, lambda: self._root)
        self.clear()

    def clear(self) -> None:
        if self._task:
            self._task.cancel()
        self._card.hide()

    def say(self, board: chess.Board, sentences: Sequence[str]) -> None:
        """Words that are to stand as they are."""
        self.clear()
        self._root = board
        self._write(" ".join(sentences), "")

    def present(self, find: Callable[[], Awaitable[Answer | None]], *, waiting: str = "") -> None:
        async def run() -> None:
            if not (answer := await find()):
                self._card.hide()
                return
            self._root = answer.board
            searched = f"Stockfish, depth {answer.depth}." if answer.depth else ""
            self._write(answer.text, searched)
            if not answer.discussion and (answer.explanation or answer.approved is not None):
                await asyncio.sleep(PAUSE_S)
                with suppress(ModelError, ConsentError):
                    await self._parts.reword(
                        answer, lambda text: self._write(text, f"In the coach's words. {searched}")
                    )

        def fail(message: str) -> None:
            self._card.hide()
            self._bench.banner.show_error(message)

        self.clear()
        if waiting:
            self._write(waiting, "")
        self._task = launch(run(), fail)

    def explain_last_move(self) -> None:
        self._converse("", "last")

    def explain_best_move(self) -> None:
        self._converse("", "best")

    def _forget_talk(self) -> None:
        self._talk = None

    def _ask(self) -> None:
        if message := self._question.text().strip():
            self._question.selectAll()
            self._converse(message)

    def _converse(self, message: str, tool: str = "") -> None:
        """The user is the side at the bottom of the board."""
        bench, node = self._bench, self._bench.node
        talk = self._talk or Discussion(bench.board.copy(), bench.view.white_below)

        async def answer() -> Answer | None:
            async with self._parts.converse() as conversation:
                question = Question(message, tool) if tool else await conversation.hear(message, TOOLS)
                said = await conversation.answer(talk, question)
            if bench.node is not node:
                return None
            self._talk = left = said.discussion or talk
            bench.show_aside(left.board, said.arrows if left.board == said.board else ())
            return said

        self.present(answer, waiting="Looking…")

    def _write(self, text: str, status: str) -> None:
        self._text.setCurrentCharFormat(QTextCharFormat())
        self._text.setPlainText(text)
        style, cursor = QTextCharFormat(), QTextCursor(self._text.document())
        style.setForeground(theme().colour("accent"))
        style.setFontWeight(QFont.Weight.DemiBold)
        for each in mentions(text, self._root):
            cursor.setPosition(each.start)
            cursor.setPosition(each.end, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(style)
        self._status.setText(status)
        self._status.setVisible(bool(status))
        self._card.show()
