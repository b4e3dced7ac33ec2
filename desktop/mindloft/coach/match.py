"""A game against the engine: its terms, its clocks, and every way in which it can end."""

import time

import chess
import chess.pgn
from msgspec import Struct

from mindloft.coach.explaining.pieces import side
from mindloft.coach.preferences import LEVELS

_ENDINGS = {
    chess.Termination.CHECKMATE: "checkmate",
    chess.Termination.STALEMATE: "stalemate",
    chess.Termination.INSUFFICIENT_MATERIAL: "insufficient material",
    chess.Termination.SEVENTYFIVE_MOVES: "the 75-move rule",
    chess.Termination.FIVEFOLD_REPETITION: "fivefold repetition",
}


class Terms(Struct):
    """Stored with the game, so that it can be resumed."""

    white: bool
    """Whether the user has White."""
    rating: int
    increment: int = 0
    clocks: list[float] = []
    """Seconds left for Black and for White; none for a game without clocks."""


class Match:
    def __init__(self, game: chess.pgn.Game, terms: Terms) -> None:
        self.game = game
        self.terms = terms
        self.board = game.end().board()
        self._since: float | None = None
        """When the running clock was last read. None while it stands still."""

    @classmethod
    def begin(cls, board: chess.Board, terms: Terms) -> "Match":
        game, names = chess.pgn.Game(), ("You", f"Stockfish, {LEVELS[terms.rating].lower()}")
        game.setup(board.copy(stack=False))
        game.headers.update(Event="Game in Mindloft", Date=time.strftime("%Y.%m.%d"))
        game.headers["White"], game.headers["Black"] = names if terms.white else names[::-1]
        return cls(game, terms)

    @property
    def over(self) -> bool:
        return self.game.headers["Result"] != "*"

    @property
    def users_turn(self) -> bool:
        return not self.over and self.board.turn == self.terms.white

    @property
    def outcome(self) -> str:
        result, how = self.game.headers["Result"], self.game.headers.get("Termination", "")
        return f"Drawn by {how}." if result == "1/2-1/2" else f"{side(result == '1-0')} won by {how}."

    @property
    def claim(self) -> str:
        """The draw that the user could claim now, if any."""
        board = self.board
        if not self.users_turn:
            return ""
        return (
            "threefold repetition"
            if board.can_claim_threefold_repetition()
            else "the 50-move rule" * board.can_claim_fifty_moves()
        )

    def run_clock(self, running: bool) -> None:
        """Charge the side to move for the time gone. A clock starts once both sides have moved."""
        now, clocks = time.monotonic(), self.terms.clocks
        if self._since is not None and not self.over:
            clocks[self.board.turn] = max(clocks[self.board.turn] - (now - self._since), 0)
            if not clocks[self.board.turn]:
                helpless = self.board.has_insufficient_material(not self.board.turn)
                self.end(
                    None if helpless else not self.board.turn,
                    "time against insufficient material" if helpless else "time",
                )
        self._since = now if running and clocks and len(self.board.move_stack) > 1 and not self.over else None

    def play(self, move: chess.Move) -> None:
        self.run_clock(False)
        if self.over:
            return
        node = self.game.end().add_variation(move)
        if clocks := self.terms.clocks:
            clocks[self.board.turn] += self.terms.increment
            node.set_clock(round(clocks[self.board.turn]))
        self.board.push(move)
        if outcome := self.board.outcome():
            self.end(outcome.winner, _ENDINGS[outcome.termination])
        self.run_clock(True)

    def take_back(self) -> None:
        """To the user's last turn, which also reopens a game that had ended."""
        self.run_clock(False)
        own = [
            ply
            for ply in range(len(self.board.move_stack))
            if (self.board.root().turn == self.terms.white) == (ply % 2 == 0)
        ]
        while own and len(self.board.move_stack) > own[-1]:
            last = self.game.end()
            assert last.parent
            last.parent.remove_variation(last)
            self.board.pop()
        self.game.headers["Result"] = "*"
        self.game.headers.pop("Termination", None)
        self.terms.clocks = [each or 30.0 for each in self.terms.clocks]
        self.run_clock(True)

    def end(self, winner: chess.Color | None, how: str) -> None:
        self.game.headers["Result"] = "1/2-1/2" if winner is None else "1-0" if winner else "0-1"
        self.game.headers["Termination"] = how
