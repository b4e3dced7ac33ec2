"""Finding the position that a message gives, as a FEN, a list of moves or a whole PGN."""

import re
from dataclasses import dataclass

import chess

from mindloft.coach.reading import pgn
from mindloft.coach.reading.moves import language_of, numbered, parse_move
from mindloft.coach.reading.positions import parse_fen
from mindloft.core.errors import InputError
from mindloft.core.widgets import BoardWidget

FEN = re.compile(
    r"(?<![\w/])(?:[pnbrqkPNBRQK1-8]{1,8}/){7}[pnbrqkPNBRQK1-8]{1,8}(?![\w/])"
    r"(?: +[wb]\b(?: +(?:-|[KQkqA-Ha-h]{1,4}\b)(?: +(?:-|[a-h][36]\b)(?: +(?:-|\d+\b(?!\.\S|\. "
    r"?[a-hKQRBNO]\S*[1-8O]))){0,2})?)?)?"
)
MOVE = (
    r"(?:[a-h][1-8]-?[a-h][1-8][qrbn]?|[KQRBNSLTDCFA♔-♟]?[a-h]?[1-8]?[x:]?[a-h][1-8](?:=?[QRBND])?"
    r"|[O0o]-[O0o](?:-[O0o])?)[+#]?(?![\w-])"
)
_STEP = rf"(?:\d{{1,3}} ?[.…]+ ?)?({MOVE})(?: ?[!?]{{1,2}})?(?: \$\d+)?"
_RUN = re.compile(rf"(?<![\w/.]){_STEP}(?:[,;\s]+{_STEP})*")
_OF_CHESS = re.compile(
    r"\b(chess|moves?|pawns?|opening|pieces?|board|white|black|knights?|bishops?)\b", re.IGNORECASE
)
_LEADING_IN = re.compile(
    r"\b(after|moves?|game|following|played|then|line|opening|is)\b[\s:–—-]*$", re.IGNORECASE
)
_SCANNED = 20_000


@dataclass(frozen=True)
class Given:
    board: chess.Board
    """With the moves that led to it."""
    question: str
    """The rest of the message."""


def find_position(message: str) -> Given | None:
    """Raises InputError for what is plainly meant as a position, and is not one."""
    message = message[:_SCANNED]
    if (start := re.search(r'\[\w+ "[^\n]*"\]|\b1\. ?(?=.*\{)', message, re.DOTALL)) and (
        given := _whole_game(message, start.start())
    ):
        return given
    if fen := FEN.search(message):
        board, rest = parse_fen(fen[0]), f"{message[: fen.start()]} {message[fen.end() :]}"
        runs = [
            each
            for each in _RUN.finditer(rest)
            if re.search(r"\b(after|moves|then)\W*$", rest[: each.start()], re.I) or each[2]
        ]
        return (
            _played(board, runs[0], rest) if runs and _starts_legally(board, runs[0]) else Given(board, rest)
        )
    runs = sorted(_RUN.finditer(message), key=lambda each: -len(each[0]))
    if not runs:
        return None
    count, opens = len(re.findall(MOVE, runs[0][0])), runs[0][0].startswith("1.")
    led_in = _OF_CHESS.search(message) and _LEADING_IN.search(message[: runs[0].start()])
    pieces = re.search(r"[NBRQK♔-♟x]", runs[0][0])
    meant = (
        opens
        or count > 3
        or (count > 1 and (pieces or _OF_CHESS.search(message) or runs[0][0] == message.strip()))
        or led_in
    )
    if meant and (opens or _starts_legally(chess.Board(), runs[0])):
        return _played(chess.Board(), runs[0], message)
    return None


def _whole_game(message: str, start: int) -> Given | None:
    entry = next(pgn.split_games(message[start:]), None)
    if not entry or not re.search(MOVE, entry.movetext):
        return None
    last = max(
        each.end()
        for each in re.finditer(rf"{MOVE}|[)}}]|1-0|0-1|1/2-1/2|\*", entry.movetext.split("\n\n\n")[0])
    )
    movetext = entry.movetext[:last]
    parsed = pgn.parse_game(pgn.Entry(entry.headers, movetext))
    if parsed.error and not entry.headers:
        return None
    board = pgn.require_game(pgn.Entry(entry.headers, movetext)).end().board()
    return Given(board, f"{message[:start]} {message.rpartition(movetext.strip()[-30:])[2]}")


def _starts_legally(board: chess.Board, run: re.Match[str]) -> bool:
    try:
        return bool(parse_move(board, run[1], language_of(re.findall(MOVE, run[0]))))
    except InputError:
        return False


def _played(board: chess.Board, run: re.Match[str], text: str) -> Given:
    tokens = re.findall(MOVE, run[0])
    language = language_of(tokens)
    for token in tokens:
        try:
            board.push(parse_move(board, token, language))
        except InputError as error:
            raise InputError(f"I cannot follow those moves: {numbered(board, str(error))}.") from None
    return Given(board, f"{text[: run.start()]} {text[run.end() :]}")


def board_of(widget: BoardWidget) -> chess.Board:
    """Raises InputError, since a tool may have made the widget."""
    board = parse_fen(widget.fen, chess960=widget.chess960)
    for move in widget.moves:
        board.push(parse_move(board, move))
    return board
