"""The Lessons tab: openings, endings and ideas, each with lines to play through."""

from functools import partial

import chess
import chess.pgn
from PySide6.QtWidgets import QWidget

from mindloft.coach import lessons
from mindloft.coach.lessons import Lesson
from mindloft.ui.chess.bench import Bench
from mindloft.ui.chess.moves import MovesView
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.chess.remarks import Remarks
from mindloft.ui.kit.controls import Choice, button, column, fill, label


class LessonsTab(QWidget):
    def __init__(self, parts: ChessParts) -> None:
        super().__init__()
        self._lessons = {lesson.title: lesson for lesson in lessons.lessons()}
        self._bench = bench = Bench(parts, lambda: chess.COLORS)
        self._text, self._says, self._lines = label(wrap=True), label(kind="muted", wrap=True), column(gap=0)
        self._remarks = Remarks(parts, bench)
        choice = Choice("Lesson", lambda title: self._open(self._lessons[str(title)]))
        choice.setMinimumContentsLength(12)
        groups = {
            name.capitalize(): [(lesson.title, lesson.title) for lesson in lessons.group(name)]
            for name in lessons.GROUPS
        }
        first = lessons.lessons()[0]
        choice.offer_groups(groups, first.title)
        self.setLayout(
            bench.beside(choice, self._text, self._lines, self._says, self._remarks, MovesView(bench))
        )
        self.setFocusProxy(bench)
        bench.moved.connect(self._play)
        bench.went.connect(self._remarks.clear)
        self._open(first)

    def _open(self, lesson: Lesson) -> None:
        self._text.setText(lesson.text.strip())
        buttons = [
            button(line.name, partial(self._show_line, lesson, number), "fold", "play")
            for number, line in enumerate(lesson.lines)
        ]
        fill(self._lines, buttons)
        self._show_line(lesson, 0)

    def _show_line(self, lesson: Lesson, number: int) -> None:
        """From its start, to be stepped through."""
        line, game = (
            lesson.lines[number],
            chess.pgn.Game.from_board(chess.Board(lesson.fen or chess.STARTING_FEN)),
        )
        node: chess.pgn.GameNode = game
        for written, san in zip(line.moves.split(), line.sans, strict=True):
            nags = [chess.pgn.NAG_MISTAKE] if written.endswith("?") else []
            node = node.add_variation(node.board().parse_san(san), nags=nags)
        self._says.setText(f"{line.name}: {line.says}")
        self._bench.go(game, lesson.player == "white")

    def _play(self, move: chess.Move) -> None:
        node = self._bench.node
        known = node.has_variation(move)
        self._bench.go(node.variation(move) if known else node.add_variation(move))
        if not known:
            self._remarks.explain_last_move()
