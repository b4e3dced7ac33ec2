"""Where a conversation about a position stands, and what the coach answers in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import chess

from mindloft.coach import lines
from mindloft.coach.explaining.explanation import Explanation
from mindloft.coach.explaining.pieces import after
from mindloft.coach.reading.messages import board_of
from mindloft.core.widgets import BoardWidget

PARAGRAPH = "\n\n"
"""Among an answer's sentences, it starts a new paragraph."""
_AHEAD_PLIES = 8


@dataclass(frozen=True)
class Discussion:
    board: chess.Board
    user: chess.Color
    tried: int = 0
    """How many of the board's last moves were only tried in this conversation."""
    suggested: chess.Move | None = None
    """The move that the last answer proposed here."""

    @classmethod
    def of(cls, widget: BoardWidget) -> "Discussion":
        """Raises InputError, since a tool may have made the widget."""
        board = board_of(widget)
        user = widget.player == "white" if widget.player else board.turn
        arrow = next((move for move in board.legal_moves if move.uci() == widget.arrow), None)
        shown = cls(board, user, min(max(widget.tried, 0), len(board.move_stack)), arrow)
        return shown.play(arrow) if arrow and widget.arrow_tried else shown

    def play(self, move: chess.Move) -> "Discussion":
        board = self.board.copy()
        board.push(move)
        return Discussion(board, self.user, self.tried + 1)

    def back(self, plies: int = 1) -> "Discussion":
        board = self.board.copy()
        for _ in range(plies):
            board.pop()
        return Discussion(board, self.user, max(self.tried - plies, 0))

    def places_for(self, colour: chess.Color, *, instead: bool = False) -> list["Discussion"]:
        """Where a move by that side may be meant, the likeliest first."""
        board, earlier = self.board, range(1, min(max(self.tried, 2), len(self.board.move_stack)) + 1)
        before = [place for place in map(self.back, earlier) if place.board.turn == colour]
        if board.turn == colour:
            return [*before[:1], self, *before[1:]] if instead and self.tried > 1 else [self, *before]
        onward = [self.play(self.suggested)] if self.suggested else []
        if not board.is_check() and any(after(board, chess.Move.null()).legal_moves):
            onward.append(self.play(chess.Move.null()))
        if self.suggested and not instead:
            return [*onward[:1], *before[:1], *onward[1:], *before[1:]]
        return [*before[:1], *onward, *before[1:]] if instead or self.tried else [*onward, *before]


@dataclass(frozen=True)
class Answer:
    board: chess.Board
    """The position that its moves start from."""
    sentences: tuple[str, ...]
    explanation: Explanation | None = None
    approved: bool | None = None
    """The verdict on a move, where only its words were kept."""
    arrows: tuple[chess.Move, ...] = ()
    ahead: tuple[chess.Move, ...] = ()
    """A line to step through from the board."""
    depth: int = 0
    """Of the search behind it, if there was one."""
    discussion: Discussion | None = None
    """As it leaves the conversation."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences).replace(f" {PARAGRAPH} ", PARAGRAPH)

    @property
    def good(self) -> bool | None:
        """Whether the move explained deserves praise, or regret. One in a lost position gets neither."""
        if not (told := self.explanation):
            return self.approved
        if told.grade in lines.FAULTS:
            return False
        return None if told.line.centipawns <= -lines.WINNING else True

    @property
    def widget(self) -> BoardWidget:
        talk = self.discussion or Discussion(self.board, self.board.turn)
        went_on = len(talk.board.move_stack) > len(self.board.move_stack)
        arrow = talk.board.peek() if went_on else talk.suggested
        return BoardWidget(
            self.board.root().fen(),
            tuple(move.uci() for move in self.board.move_stack),
            arrow.uci() if arrow else "",
            self.board.chess960,
            arrows=tuple(move.uci() for move in self.arrows if move != arrow),
            ahead=tuple(move.uci() for move in self.ahead),
            tried=max(talk.tried - 1, 0) if went_on else talk.tried,
            arrow_tried=went_on,
            player="white" if talk.user else "black",
            depth=self.depth,
        )


def plain(talk: Discussion, sentences: Sequence[str], depth: int = 0) -> Answer:
    """An answer that leaves the board as it is, and shows no move."""
    return Answer(talk.board, tuple(sentences), depth=depth, discussion=replace(talk, suggested=None))


def explained(told: Explanation, sentences: Sequence[str], talk: Discussion) -> Answer:
    moves = told.line.moves
    return Answer(
        told.board,
        tuple(sentences),
        told,
        arrows=moves[:1],
        ahead=moves[:_AHEAD_PLIES],
        depth=told.line.depth,
        discussion=talk,
    )
