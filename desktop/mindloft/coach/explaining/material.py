"""What a line wins or loses, once its exchanges are over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.lines import WINNING, Line

_PAWNS_WORTH = 70
_FURTHEST, _KEPT_PLIES = 14, 6
_SURE_PLIES, _CLEAR_PLIES, _CLEAR_CENTIPAWNS = 5, 8, 150


class Course:
    """A line with the board before each of its moves, and after the last."""

    def __init__(self, board: chess.Board, line: Line) -> None:
        self.line = line
        self.colour = board.turn
        self.moves = line.moves[: 2 * line.mate - 1 if line.mate > 0 else _FURTHEST]
        self.retaken = _just_lost(board, line.moves[0])
        """The points that the last move took on the square that the line's first move takes on."""
        self.boards = [board.copy(stack=False)]
        for move in self.moves:
            self.boards.append(pieces.after(self.boards[-1], move))
        start = pieces.balance(board, self.colour)
        self.gains = [pieces.balance(each, self.colour) - start for each in self.boards]

    @property
    def mates(self) -> bool:
        """Whether it is whole, down to the mate."""
        return self.line.mate > 0 and self.boards[-1].is_checkmate()

    @property
    def stays(self) -> bool:
        """Whether the first move is anything but a capture that is answered by taking back."""
        retaken = len(self.moves) > 1 and self.moves[1].to_square == self.moves[0].to_square
        return not (retaken and self.boards[0].is_capture(self.moves[0]))

    def is_calm(self, ply: int) -> bool:
        """Whether nothing is about to be taken back after this many moves."""
        board = self.boards[ply]
        if ply < len(self.moves):
            move = self.moves[ply]
            if ply == self.despair and move.to_square != self.moves[ply - 1].to_square:
                return True
            return self.gains[ply + 1] >= self.gains[ply] and (
                board.turn == self.colour or not board.is_capture(move)
            )
        return board.turn == self.colour or not any(
            board.generate_legal_captures(to_mask=chess.BB_SQUARES[self.moves[-1].to_square])
        )

    @cached_property
    def despair(self) -> int:
        """The ply at which a side that is already a piece down gives up more with no need, as engines do
        when they are lost. With no such move, the line's length.
        """
        for ply in range(3, len(self.moves) - 1, 2):
            board, move = self.boards[ply], self.moves[ply]
            waiting = pieces.passed(board)
            forced = not waiting or pieces.mate_in_one(waiting) or pieces.is_loose(board, move.from_square)
            thrown = self.moves[ply + 1].to_square == move.to_square and self.gains[ply + 2] > self.gains[ply]
            if thrown and not forced and max(self.gains[ply], pieces.balance(board, self.colour)) >= 3:
                return ply
        return len(self.moves)

    def own_moves(self, plies: int) -> Iterator[tuple[chess.Board, chess.Move]]:
        """The mover's later moves within so many plies, each with the board before it."""
        return zip(self.boards[2 : plies + 1 : 2], self.moves[2 : plies + 1 : 2], strict=False)

    def journey(self) -> list[chess.Square]:
        """The squares that the first move's piece goes to, until it takes, is taken or is driven."""
        squares = [self.moves[0].to_square]
        for board, move in self.own_moves(_FURTHEST - 4):
            if board.color_at(squares[-1]) != self.colour:
                break
            if move.from_square == squares[-1]:
                if board.is_capture(move) or board.is_check():
                    break
                squares.append(move.to_square)
        return squares

    def spelled(self, plies: int) -> str:
        return pieces.spelled(self.boards[0], self.moves[:plies])


@dataclass(frozen=True)
class Gain:
    points: int
    plies: int
    words: str
    """Such as "a rook for a knight"."""


def gain_of(course: Course, margin: int) -> Gain | None:
    """The most that is won and then kept. A line's far end is guesswork, so a pawn counts only if it comes
    soon, and anything late only if the engine sees a clear advantage.

    ``margin`` is by how many centipawns the side is better off than if this line had not been open to it.
    """
    clear = max(course.line.centipawns, margin) >= _CLEAR_CENTIPAWNS
    horizon = min(_CLEAR_PLIES if clear else _SURE_PLIES, course.despair)
    calm = [ply for ply in range(1, len(course.boards)) if course.is_calm(ply)]
    settled = [
        ply for ply in calm if course.boards[ply].turn != course.colour or not course.boards[ply].is_check()
    ]
    kept = {
        ply: min(
            course.gains[later]
            for later in settled
            if ply <= later <= ply + _KEPT_PLIES
            and (later == ply or course.boards[later].turn != course.colour)
        )
        for ply in settled
        if ply <= horizon
    }
    first = next(
        (
            ply
            for ply in kept
            if kept[ply] >= max(2, max(kept.values()) - 1) and kept[ply] == course.gains[ply]
        ),
        None,
    )
    first = first or next(
        (
            ply
            for ply in kept
            if ply <= (_SURE_PLIES if margin >= _PAWNS_WORTH else 3) and 1 <= kept[ply] == course.gains[ply]
        ),
        None,
    )
    if not first or not _is_believed(course, first, margin):
        return None
    while (
        first > 1
        and course.gains[first - 1] == course.gains[first]
        and not course.boards[first - 1].is_capture(course.moves[first - 1])
    ):
        first -= 1
    return Gain(course.gains[first], first, traded(course.boards[0], course.moves[:first], course.colour))


def _is_believed(course: Course, ply: int, margin: int) -> bool:
    """Whether the line goes on past a gain, and its score is nearer to having it than to lacking it.

    Unless the score bears it out in full, the gain must also last to the line's end.
    """
    score, points = course.line.centipawns, course.gains[ply]
    if len(course.moves) < ply + 2 and score < WINNING:
        return False
    if points == 1 and _was_offered(course, ply):
        return False
    lead = 100 * pieces.balance(course.boards[ply], course.colour)
    if score < min(lead, 250) and max(course.gains[-3:]) < points:
        return False
    return score >= min(lead - 50 * points, 250) or margin >= min(_PAWNS_WORTH * points, 250)


def _was_offered(course: Course, ply: int) -> bool:
    """Whether the last thing taken by then had just been pushed there freely, as in a gambit."""
    last = max(number for number in range(ply) if course.gains[number + 1] > course.gains[number])
    if not last or course.moves[last - 1].to_square != course.moves[last].to_square:
        return False
    board, offer = course.boards[last - 1], course.moves[last - 1]
    return not (board.is_capture(offer) or board.is_check() or pieces.is_loose(board, offer.from_square))


def traded(board: chess.Board, moves: Sequence[chess.Move], colour: chess.Color) -> str:
    """What a side has won by these moves, net; empty if that is nothing."""
    end = board.copy(stack=False)
    for move in moves:
        end.push(move)
    if pieces.balance(end, colour) <= pieces.balance(board, colour):
        return ""
    if any(each.promotion for each in moves):  # A count of pieces would be hard to follow.
        return "material"
    net = {
        chess.piece_name(kind): sum(
            sign * (len(board.pieces(kind, side)) - len(end.pieces(kind, side)))
            for side, sign in ((colour, -1), (not colour, 1))
        )
        for kind in reversed(chess.PIECE_TYPES)
    }
    won, given = (
        [pieces.counted(n * sign, name) for name, n in net.items() if n * sign > 0] for sign in (1, -1)
    )
    return pieces.listed(won) + (f" for {pieces.listed(given)}" if given else "")


def _just_lost(board: chess.Board, move: chess.Move) -> int:
    """What the last move took on the square that this one takes on."""
    if not board.move_stack or board.peek().to_square != move.to_square:
        return 0
    before = board.copy(stack=1)
    last = before.pop()
    return pieces.value(before, last.to_square) if before.is_capture(last) else 0
