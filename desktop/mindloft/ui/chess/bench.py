"""A board with its players, its controls and a place in a game's tree. Each tab has one."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import chess
import chess.pgn
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from mindloft.coach.explaining.pieces import balance, side
from mindloft.coach.preferences import PREFERENCES
from mindloft.coach.reading.moves import parse_typed
from mindloft.core.errors import InputError
from mindloft.ui.board.gauges import ScoreBar
from mindloft.ui.board.view import BoardView
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.kit import sounds
from mindloft.ui.kit.controls import ElidedLabel, button, column, frame, icon_button, label, line_edit, row
from mindloft.ui.kit.panels import Banner, scrolling
from mindloft.ui.kit.tasks import launch, watch
from mindloft.ui.kit.theme import GRID, SIZES

_FAR = 9999


class Bench(QWidget):
    moved = Signal(chess.Move)
    went = Signal()
    digressed = Signal()

    def __init__(self, parts: ChessParts, players: Callable[[], Collection[chess.Color]]) -> None:
        """``players`` gives the sides that the user may move where the bench now stands."""
        super().__init__()
        self._parts = parts
        self._players = players
        self.node: chess.pgn.GameNode = chess.pgn.Game()
        self.board = chess.Board()
        """The node's position. The view shows another while the coach is trying a line."""
        self.view, self.banner = BoardView(), Banner()
        self.bar = ScoreBar(self.view)
        self.bar.hide()
        self.clocks: list[float] = []
        self._names, self._clocks = (
            [ElidedLabel(kind="strong") for _ in "12"],
            [label(kind="clock") for _ in "12"],
        )
        self._typed = line_edit("Type a move", "Type a move")
        self._typed.setMaximumWidth(GRID * 26)
        self._typed.returnPressed.connect(self._read_typed)
        steps = (
            ("caret-double-left", "First move", -_FAR),
            ("caret-left", "Move back", -1),
            ("caret-right", "Move forward", 1),
            ("caret-double-right", "Last move", _FAR),
        )
        buttons = [icon_button(icon, name, partial(self.step, by)) for icon, name, by in steps]
        self._return = button("Back to the game", lambda: self.go(self.node), "primary")
        self._return.hide()
        controls = row(
            self._typed,
            self._return,
            None,
            *buttons,
            icon_button("arrows-down-up", "Flip the board", self.view.flip),
            gap=0,
        )
        above, below = (
            row(name, clock, grow=0) for name, clock in zip(self._names, self._clocks, strict=True)
        )
        self._middle = frame("", column(above, row(self.bar, self.view, gap=0.5), below, controls, gap=0.5))
        self.setLayout(row(self._middle, pad=(2, 1)))
        self.setFocusProxy(self.view)
        self.view.moved.connect(self.moved)
        self.view.stepped.connect(self.step)
        self.view.flipped.connect(self.show_players)
        watch(self, parts.settings.changed, lambda key: self._present() if key == PREFERENCES.key else None)

    @property
    def is_aside(self) -> bool:
        return self.view.board != self.board

    def show_aside(self, board: chess.Board, moves: Sequence[chess.Move]) -> None:
        """Show a position of the conversation, with arrows. The game stays as it is."""
        self.view.present(board, self._players() if board == self.board else ())
        self.view.show_arrows([(move.from_square, move.to_square) for move in moves])
        self._return.setVisible(self.is_aside)
        self._typed.setVisible(not self.is_aside)
        self.digressed.emit()

    def beside(self, *parts: QWidget | QLayout) -> QLayout:
        """The layout of a tab: this, and a panel of ``parts``. One that expands takes the spare room."""
        stack = column(self.banner, *parts, gap=1.5, pad=(2, 1.5))
        stack.addStretch(0)
        panel = frame("inspector", column(scrolling(frame("", stack))))
        panel.setFixedWidth(SIZES["inspector_width"] + GRID * 5)
        return row(self, panel, gap=0, grow=0)

    def go(self, node: chess.pgn.GameNode, white_below: bool | None = None) -> None:
        forward, before = node.parent is self.node, self.board
        self.node = node
        self.view.white_below = self.view.white_below if white_below is None else white_below
        self.banner.hide()
        self._present()
        if forward and node.move and self._parts.coach.preferences.sounds:
            now = self.board
            sound: sounds.Sound = (
                "end"
                if now.is_game_over()
                else "check"
                if now.is_check()
                else "capture"
                if before.is_capture(node.move)
                else "move"
            )
            launch(sounds.play(self._parts.sounds, sound), lambda _: None)
        self.went.emit()

    def step(self, by: int) -> None:
        node = self.node
        for _ in range(abs(by)):
            if not (following := node.next() if by > 0 else node.parent):
                break
            node = following
        if node is not self.node or self.is_aside:
            self.view.premove = None
            self.go(node)

    def show_players(self) -> None:
        headers, below = self.node.game().headers, self.view.white_below
        for colour, name, clock in zip((not below, below), self._names, self._clocks, strict=True):
            lead, player = balance(self.board, colour), headers.get(side(colour), "?")
            name.setText((side(colour) if player in ("?", "") else player) + f"   +{lead}" * (0 < lead < 90))
            clock.setVisible(bool(self.clocks))
            left = self.clocks[colour] if self.clocks else 0
            clock.setText(f"{int(left // 60)}:{int(left % 60):02}" if left >= 10 else f"0:{left:04.1f}")

    def showEvent(self, event: QShowEvent) -> None:
        if not self.is_aside:
            self._present()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The names and controls keep to the board's own width."""
        self._middle.setMaximumWidth(max(self.height() - GRID * 12, GRID * 40))

    def _present(self) -> None:
        self.view.coordinates = self._parts.coach.preferences.coordinates
        self.board = self.node.board()
        self.view.present(self.board, self._players())
        self._return.hide()
        self._typed.show()
        self.show_players()
        if self.isVisible():
            self._parts.scene.show(f"I am looking at the chess position {self.board.fen()}", "chess:")

    def _read_typed(self) -> None:
        try:
            if self.board.turn not in self._players():
                raise InputError("It is not your move.")
            move = parse_typed(self.board, self._typed.text())
        except InputError as error:
            self.banner.show_error(str(error))
            return
        self._typed.clear()
        self.moved.emit(move)
