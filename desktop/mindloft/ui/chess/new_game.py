"""The choices for a new game."""

import random

import chess
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mindloft.coach.explaining.standing import status
from mindloft.coach.match import Match, Terms
from mindloft.coach.preferences import LEVELS
from mindloft.core.errors import InputError
from mindloft.ui.chess.editor import set_up_position
from mindloft.ui.kit.controls import Choice, button, column, form, label
from mindloft.ui.kit.tasks import ShowError, launch

_CLOCKS = ((0, 0), (3, 2), (5, 0), (10, 5), (15, 10), (30, 0))
"""Minutes, and seconds a move."""


class NewGame(QWidget):
    begun = Signal(Match)

    def __init__(self, show_error: ShowError) -> None:
        super().__init__()
        self.position = chess.Board()
        """Where the editor starts."""
        offers: dict[str, list[tuple[str, object]]] = {
            "Colour": [("White", "white"), ("Black", "black"), ("Either", "either")],
            "Opponent": [
                (f"{name} (about {rating})" if rating < max(LEVELS) else name, rating)
                for rating, name in LEVELS.items()
            ],
            "Clock": [
                (f"{minutes} min + {more} s" if minutes else "None", n)
                for n, (minutes, more) in enumerate(_CLOCKS)
            ],
            "Start from": [
                ("The usual position", "usual"),
                ("Shuffled (Chess960)", "960"),
                ("A position of mine…", "own"),
            ],
        }
        self._choices = {name: Choice(name, lambda _: None) for name in offers}
        for name, options in offers.items():
            self._choices[name].setMinimumContentsLength(12)
            self._choices[name].offer(options, 1000 if name == "Opponent" else None)
        start = button("Start the game", lambda: launch(self._begin(), show_error), "primary")
        self.setLayout(column(label("New game", "heading"), form(self._choices), start))

    async def _begin(self) -> None:
        colour, rating, clock, origin = (each.currentData() for each in self._choices.values())
        board = chess.Board.from_chess960_pos(random.randrange(960)) if origin == "960" else chess.Board()
        if origin == "own":
            if not (own := await set_up_position(self, self.position)):
                return
            board = self.position = own
        if board.is_game_over():
            raise InputError(status(board))
        minutes, increment = _CLOCKS[clock]
        white = random.random() < 0.5 if colour == "either" else colour == "white"
        self.begun.emit(
            Match.begin(board, Terms(white, rating, increment, [minutes * 60.0] * 2 * bool(minutes)))
        )
