"""Reading a FEN, and saying what is wrong with a position before an engine can choke on it."""

import re

import chess

from mindloft.core.errors import InputError
from mindloft.core.text import shorten

_FAULTS = {
    chess.STATUS_TOO_MANY_KINGS: "a side has more than one king",
    chess.STATUS_PAWNS_ON_BACKRANK: "a pawn stands on the first or the last rank",
    chess.STATUS_TOO_MUCH_MATERIAL: "a side has more pieces than promotions could give it",
    chess.STATUS_OPPOSITE_CHECK: "the side that has just moved is in check",
    chess.STATUS_IMPOSSIBLE_CHECK: "no move could have given that check",
}
_USUAL_START = 518
_ROWS = re.compile(r"(?:[pnbrqkPNBRQK1-8]{1,8}/){7}[pnbrqkPNBRQK1-8]{1,8}")


def parse_fen(text: str, *, chess960: bool = False) -> chess.Board:
    """Missing counters are filled in, and rights that the pieces rule out are dropped. Raises InputError."""
    rows, *rest = text[:300].strip().strip("\"'`").replace("–", "-").replace("_", " ").split() or [""]
    if not _ROWS.fullmatch(rows):
        raise InputError(
            f"“{shorten(text, 80)}” is not a FEN: it needs eight rows of pieces, with / between them."
        )
    turn, castling, passing, clock, number = [*rest, *["-"] * 5][:5]
    if rest[5:] and not re.fullmatch(r"[a-z]\w+", clock):
        raise InputError(f"That FEN has something after its six fields: “{shorten(' '.join(rest[5:]), 40)}”.")
    clock, number = (each if re.fullmatch("[0-9]{1,4}", each) else "0" for each in (clock, number))
    fields = [rows, "w" if turn == "-" else turn.lower(), castling, passing, clock, str(max(int(number), 1))]
    try:
        board = chess.Board(" ".join(fields), chess960=chess960)
    except ValueError as error:
        raise InputError(f"That FEN cannot be read: {str(error).partition(':')[0]}.") from None
    if not chess960 and (re.search("[A-Ha-h]", castling) or _is_shuffled(board)):
        board.chess960 = board.has_chess960_castling_rights()
    board.castling_rights = board.clean_castling_rights()
    if board.status() & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    require_legal(board)
    return board


def _is_shuffled(board: chess.Board) -> bool:
    """Whether the pieces stand as at the start of a game of Chess960, other than the usual one."""
    return chess.BaseBoard(board.board_fen()).chess960_pos() not in (None, _USUAL_START)


def require_legal(board: chess.Board) -> None:
    if board.uci_variant != "chess":
        raise InputError(
            f"That is a game of {board.aliases[0]}. The coach knows standard chess and Chess960."
        )
    status = board.status()
    faults = [
        f"{chess.COLOR_NAMES[each].capitalize()} has no king"
        for each in chess.COLORS
        if not board.pieces(chess.KING, each)
    ]
    faults += [words for flag, words in _FAULTS.items() if status & flag]
    if faults:
        raise InputError(f"That position cannot occur: {'; '.join(faults)}.")
