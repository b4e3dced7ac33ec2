"""The board as a widget: it shows a position, and turns drags and clicks into moves."""

from collections.abc import Collection, Sequence

import chess
from PySide6.QtCore import QEasingCurve, QPointF, QSize, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mindloft.coach.explaining.pointing import Mention
from mindloft.ui.board.drawing import Arrow, Artist, Grid

PROMOTIONS = (chess.QUEEN, chess.KNIGHT, chess.ROOK, chess.BISHOP)
_SLIDE_MS = 160
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -9999, Qt.Key.Key_Down: 9999}


class BoardView(QWidget):
    moved = Signal(chess.Move)
    stepped = Signal(int)
    flipped = Signal()
    touched = Signal(int, bool)
    """For an editor: a square, and whether with the left button."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Chess board")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.board = chess.Board()
        self.white_below = True
        self.coordinates = True
        self.editing = False
        self.premove: chess.Move | None = None
        self.promoting: chess.Move | None = None
        self._players: Collection[chess.Color] = ()
        self._shown: Sequence[Arrow] = ()
        self._drawn: list[Arrow] = []
        self._pointed: Mention | None = None
        self._selected: chess.Square | None = None
        self._held_at: QPointF | None = None
        self._drawing_from: chess.Square | None = None
        self._was_selected = self._dropped = False
        self._slide = QVariantAnimation(self, duration=_SLIDE_MS, startValue=0.0, endValue=1.0)
        self._slide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._slide.valueChanged.connect(lambda: self.update())

    @property
    def grid(self) -> Grid:
        side = max(min(self.width(), self.height()) // 8, 1)
        return Grid((self.width() - side * 8) // 2, (self.height() - side * 8) // 2, side, self.white_below)

    def present(self, board: chess.Board, players: Collection[chess.Color] = ()) -> None:
        """``players`` are the sides that the user may move. One whose turn it is not makes premoves."""
        advanced = bool(board.move_stack) and board.move_stack[:-1] == self.board.move_stack
        if board != self.board:
            self._shown, self._drawn, self.promoting, self._pointed = (), [], None, None
            self._slide.stop()
            if advanced and not self._dropped:
                self._slide.start()
        self.board, self._players, self._dropped = board.copy(), players, False
        if self._selected is not None and not self._is_own(self._selected):
            self._selected = self._held_at = None
        self.premove = self.premove if players else None
        self.setAccessibleDescription(board.fen())
        self.update()

    def show_arrows(self, arrows: Sequence[Arrow]) -> None:
        self._shown = arrows
        self.update()

    def point(self, mention: Mention | None) -> None:
        """Show a move or a square of some text, on the board as it would then stand."""
        if mention != self._pointed:
            self._pointed = mention
            self.update()

    def flip(self) -> None:
        self.white_below = not self.white_below
        self.update()
        self.flipped.emit()

    def take_premove(self) -> chess.Move | None:
        move, self.premove = self.premove, None
        self.update()
        return self._legal(move.from_square, move.to_square, move.promotion) if move else None

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 240)

    def paintEvent(self, event: QPaintEvent) -> None:
        board, grid = self._pointed.board if self._pointed else self.board, self.grid
        with QPainter(self) as painter:
            artist = Artist(painter, grid)
            artist.squares(coordinates=self.coordinates)
            self._paint_marks(artist, board)
            self._paint_pieces(artist, board, grid)
            if mention := self._pointed:
                move = mention.move
                artist.arrow(
                    (move.from_square, move.to_square) if move else (mention.square or 0,) * 2, "accent"
                )
            for arrow in () if mention else (*self._shown, *self._drawn):
                artist.arrow(arrow)
            if self.promoting:
                artist.choices(self._choices())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        square, left = self.grid.square_at(event.position()), event.button() == Qt.MouseButton.LeftButton
        if move := self.promoting:
            piece, self.promoting = self._choices().get(square) if left and square is not None else None, None
            if piece:
                self._commit(chess.Move(move.from_square, move.to_square, piece.piece_type))
        elif not left:
            self._drawing_from, self._selected, self._held_at, self.premove = square, None, None, None
        elif square is not None:
            self._drawn, self.premove = [], None
            if self._selected is None or not self._try(self._selected, square):
                self._was_selected = square == self._selected
                self._selected = square if self._is_own(square) else None
                self._held_at = event.position() if self._is_own(square) else None
        if square is not None:
            self.touched.emit(square, left)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held_at is not None:
            self._held_at = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        square, start, held = (
            self.grid.square_at(event.position()),
            self._drawing_from,
            self._held_at is not None,
        )
        self._drawing_from = self._held_at = None
        if start is not None and square is not None and not self.editing:
            self._drawn = (
                [each for each in self._drawn if each != (start, square)]
                if (start, square) in self._drawn
                else [*self._drawn, (start, square)]
            )
        elif held and self._selected is not None and (square != self._selected or self._was_selected):
            self._dropped = True
            self._dropped = square is not None and self._try(self._selected, square) and self._dropped
            self._selected = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, move = Qt.Key(event.key()), self.promoting
        if move and event.text() and event.text().lower() in "qnrb":
            self.promoting = None
            self._commit(
                chess.Move(move.from_square, move.to_square, chess.PIECE_SYMBOLS.index(event.text().lower()))
            )
        elif key == Qt.Key.Key_Escape and (move or self.premove or self._selected is not None):
            self.promoting = self.premove = self._selected = None
        elif key in _STEPS:
            self.stepped.emit(_STEPS[key])
        elif key == Qt.Key.Key_F:
            self.flip()
        else:
            super().keyPressEvent(event)
        self.update()

    def _is_own(self, square: chess.Square) -> bool:
        colour = self.board.color_at(square)
        return colour in self._players and (colour == self.board.turn or len(self._players) == 1)

    def _legal(
        self, start: chess.Square, end: chess.Square, promotion: int | None = None
    ) -> chess.Move | None:
        """The king may be taken to its square or onto its rook, to castle."""
        try:
            return self.board.find_move(start, end, promotion)
        except chess.IllegalMoveError:
            return None

    def _try(self, start: chess.Square, end: chess.Square) -> bool:
        board = self.board
        if board.color_at(start) == board.turn:
            move = self._legal(start, end)
        else:
            promoting = board.piece_type_at(start) == chess.PAWN and chess.square_rank(end) in (0, 7)
            move = (
                chess.Move(start, end, chess.QUEEN if promoting else None)
                if _could_ever(board, start, end)
                else None
            )
        if move:
            self._selected = None
            if move.promotion:
                self.promoting = move
            else:
                self._commit(move)
        return bool(move)

    def _commit(self, move: chess.Move) -> None:
        if self.board.color_at(move.from_square) == self.board.turn:
            self.moved.emit(move)
        else:
            self.premove = move

    def _choices(self) -> dict[chess.Square, chess.Piece]:
        assert self.promoting
        colour = bool(self.board.color_at(self.promoting.from_square))
        return {
            self.promoting.to_square + n * (-8 if colour else 8): chess.Piece(kind, colour)
            for n, kind in enumerate(PROMOTIONS)
        }

    def _paint_marks(self, artist: Artist, board: chess.Board) -> None:
        for move, name in (
            (board.peek() if board.move_stack else None, "board_last"),
            (self.premove, "accent"),
        ):
            for square in (move.from_square, move.to_square) if move else ():
                artist.wash(square, name)
        if (king := board.king(board.turn)) is not None and board.is_check():
            artist.glow(king)
        if self._selected is not None and not self._pointed:
            artist.wash(self._selected, "board_hint", 0.4)
            for square in {
                each.to_square for each in board.generate_legal_moves(chess.BB_SQUARES[self._selected])
            }:
                artist.dot(square, occupied=board.piece_at(square) is not None)

    def _paint_pieces(self, artist: Artist, board: chess.Board, grid: Grid) -> None:
        """The one that is held or sliding goes on top."""
        sliding = (
            board.peek()
            if self._slide.state() == QVariantAnimation.State.Running and board.move_stack
            else None
        )
        lifted = self._selected if self._held_at is not None else sliding.to_square if sliding else None
        for square, piece in sorted(board.piece_map().items(), key=lambda each: each[0] == lifted):
            rect = grid.rect(square)
            if square == lifted and self._held_at is not None:
                rect.moveCenter(self._held_at)
            elif square == lifted and sliding:
                rect.translate(
                    (grid.rect(sliding.from_square).center() - rect.center())
                    * (1 - self._slide.currentValue())
                )
            artist.piece(piece, rect)


def _could_ever(board: chess.Board, start: chess.Square, end: chess.Square) -> bool:
    """For a premove: whether the piece could go there if the other side's next move allowed it."""
    piece, alone = board.piece_at(start), chess.Board(None)
    if not piece or start == end:
        return False
    alone.set_piece_at(start, piece)
    alone.turn = piece.color
    castling = (
        piece.piece_type == chess.KING and board.has_castling_rights(piece.color) and start // 8 == end // 8
    )
    return (
        castling
        or end in alone.attacks(start)
        or any(each.to_square == end for each in alone.pseudo_legal_moves)
    )
