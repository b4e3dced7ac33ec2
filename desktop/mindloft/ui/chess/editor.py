"""The dialog in which a position is set up."""

from functools import partial

import chess
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QButtonGroup, QDialog, QToolButton, QWidget

from mindloft.coach.explaining.pieces import side
from mindloft.coach.reading.positions import parse_fen
from mindloft.core.errors import InputError
from mindloft.ui.board.drawing import piece_icon
from mindloft.ui.board.view import BoardView
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, label, line_edit, row
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.theme import GRID, theme

_RIGHTS = {"K": "White, kingside", "Q": "White, queenside", "k": "Black, kingside", "q": "Black, queenside"}


class _Editor(QDialog):
    def __init__(self, parent: QWidget, board: chess.Board) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Mindloft")
        self.board = board.copy(stack=False)
        self._piece = chess.Piece(chess.PAWN, chess.WHITE)
        self._view = BoardView()
        self._view.editing = True
        self._view.setFixedSize(GRID * 48, GRID * 48)
        self._view.touched.connect(self._touch)
        self._turn = Choice("To move", lambda _: self._read_controls())
        self._rights = {key: check_box(words) for key, words in _RIGHTS.items()}
        for box in self._rights.values():
            box.clicked.connect(self._read_controls)
        self._fen, self._problem = line_edit("FEN"), label(kind="danger", wrap=True)
        self._fen.textEdited.connect(self._read_fen)
        self._use = button("Use this position", self.accept, "primary")
        self._palette = QButtonGroup(self)
        trays = [
            row(*(self._tool(chess.Piece(kind, colour)) for kind in chess.PIECE_TYPES), None, gap=0)
            for colour in (True, False)
        ]
        presets = row(
            button("Start", partial(self._show, chess.Board())),
            button("Empty", partial(self._show, chess.Board(None))),
            None,
        )
        about = label(
            "Pick a piece and click its square. Click it again, or right-click, to remove it.",
            "small",
            wrap=True,
        )
        controls = column(
            *trays, about, self._turn, label("May castle", "strong"), *self._rights.values(), presets, None
        )
        buttons = row(self._problem, button("Cancel", self.reject), self._use, grow=0)
        self.setLayout(
            column(
                label("Set up a position", "heading"),
                row(self._view, controls, gap=2),
                self._fen,
                buttons,
                gap=1.5,
                pad=(3, 3),
            )
        )
        self._show(self.board)

    def _tool(self, piece: chess.Piece) -> QToolButton:
        tool = QToolButton()
        tool.setIcon(piece_icon(piece))
        tool.setIconSize(QSize(GRID * 4, GRID * 4))
        tool.setCheckable(True)
        tool.setAccessibleName(f"{side(piece.color)} {chess.piece_name(piece.piece_type)}")
        tool.setChecked(piece == self._piece)
        tool.setStyleSheet(
            f":!checked {{ background: {theme().colours['board_light']}; }} :checked "
            f"{{ background: {theme().colours['board_last']}; }}"
        )
        tool.clicked.connect(lambda: setattr(self, "_piece", piece))
        self._palette.addButton(tool)
        return tool

    def _touch(self, square: int, left: bool) -> None:
        self.board.set_piece_at(
            square, self._piece if left and self.board.piece_at(square) != self._piece else None
        )
        self._read_controls()

    def _read_controls(self) -> None:
        self.board.turn, self.board.ep_square = self._turn.currentData(), None
        self.board.set_castling_fen(
            "".join(key for key, box in self._rights.items() if box.isChecked()) or "-"
        )
        self._show(self.board)

    def _read_fen(self, text: str) -> None:
        if board := self._checked(text):
            self._show(board, typed=True)

    def _checked(self, fen: str) -> chess.Board | None:
        try:
            board, problem = parse_fen(fen, chess960=self.board.chess960), ""
        except InputError as error:
            board, problem = None, str(error)
        self._problem.setText(problem)
        self._use.setEnabled(board is not None)
        return board

    def _show(self, board: chess.Board, *, typed: bool = False) -> None:
        self.board = board.copy(stack=False)
        self._view.present(board)
        self._turn.offer([("White to move", True), ("Black to move", False)], board.turn)
        for key, box in self._rights.items():
            box.setChecked(key in board.castling_xfen())
        if not typed:
            self._fen.setText(board.fen())
            self._checked(board.fen())


async def set_up_position(parent: QWidget, board: chess.Board) -> chess.Board | None:
    editor = _Editor(parent, board)
    return await dialogs.answer(editor, lambda: parse_fen(editor.board.fen(), chess960=editor.board.chess960))
