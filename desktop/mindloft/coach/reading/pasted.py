"""Reading whatever was pasted: a FEN, or one game."""

import chess.pgn

from mindloft.coach.reading import pgn
from mindloft.coach.reading.messages import FEN
from mindloft.coach.reading.positions import parse_fen, require_legal
from mindloft.core.errors import InputError


def read_pasted(text: str) -> chess.pgn.Game:
    if FEN.match(text.strip()) or (text.count("/") > 2 and "[" not in text and "." not in text):
        return chess.pgn.Game.from_board(parse_fen(text))
    entries = list(pgn.split_games(text))
    if len(entries) != 1:
        raise InputError(f"That holds {len(entries)} games. Paste one, or save them and open the file.")
    game = pgn.require_game(entries[0])
    require_legal(game.board())
    return game
