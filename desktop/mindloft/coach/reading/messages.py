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
_AFTER_A_FEN = re.compile(r"\b(after|moves|then)\W*$", re.IGNORECASE)
_LEAD_CHARACTERS = 80
_HEADER = re.compile(r'\[\w+ "(?:(?!\[\w+ ")[^\n])*"\]')
_FIRST_MOVE = re.compile(r"\b1\.")


@dataclass(frozen=True)
class Given:
    board: chess.Board
    """With the moves that led to it."""
    question: str
    """The rest of the message."""


def find_position(message: str) -> Given | None:
    """Raises InputError for what is plainly meant as a position, and is not one."""
    if (start := _start_of_game(message)) is not None and (given := _whole_game(message, start)):
        return given
    if fen := FEN.search(message):
        board, rest = parse_fen(fen[0]), f"{message[: fen.start()]} {message[fen.end() :]}"
        runs_on = (run for run in _RUN.finditer(rest) if run[2] or _AFTER_A_FEN.search(_lead(run)))
        first = next(runs_on, None)
        return _played(board, first, rest) if first and _starts_legally(board, first) else Given(board, rest)
    runs = sorted(_RUN.finditer(message), key=lambda each: -len(each[0]))
    if not runs:
        return None
    count, opens = len(re.findall(MOVE, runs[0][0])), runs[0][0].startswith("1.")
    led_in = _OF_CHESS.search(message) and _LEADING_IN.search(_lead(runs[0]))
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


def _lead(run: re.Match[str]) -> str:
    """The words just before some moves."""
    return run.string[max(run.start() - _LEAD_CHARACTERS, 0) : run.start()]


def _start_of_game(message: str) -> int | None:
    """Where a PGN begins: at a header, or at a first move that a comment follows."""
    found = (_HEADER.search(message), _FIRST_MOVE.search(message, 0, message.rfind("{") + 1))
    return min((match.start() for match in found if match), default=None)


def _whole_game(message: str, start: int) -> Given | None:
    entry = next(pgn.split_games(message[start:]), None)
    written = entry.movetext.lstrip().split("\n\n\n")[0] if entry else ""
    if not entry or not re.search(MOVE, written):
        return None
    last = max(token.end() for token in re.finditer(rf"{MOVE}|[)}}]|1-0|0-1|1/2-1/2|\*", written))
    movetext = written[:last]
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
    if len(tokens) > pgn.MOST_PLIES:
        raise InputError(f"That game is longer than the limit of {pgn.MOST_PLIES:,} half-moves.")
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
