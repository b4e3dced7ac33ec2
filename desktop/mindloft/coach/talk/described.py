"""Moves as people say them. A model puts the words into a fixed form, and the board decides the rest."""

import re
from contextlib import suppress
from dataclasses import dataclass

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.reading.moves import parse_typed
from mindloft.coach.talk.questions import KINDS, LETTERED_MOVE, Question
from mindloft.core.errors import InputError

MOST_MOVES = 12
_MOST_SAID = 4
_KIND = "|".join(KINDS)
_FORM = re.compile(
    rf"castles(?: (?P<wing>long|short))?"
    rf"|(?:(?P<file>[a-h])-)?(?:(?P<piece>{_KIND}) )?(?P<deed>takes|checks|moves|to)"
    rf"(?: (?P<victim>{_KIND}))?(?: on)?(?: (?P<square>[a-h][1-8]))?"
)


@dataclass(frozen=True)
class Described:
    words: str
    """A move in notation, or the form: "bishop takes knight on f6", "h-pawn moves", "castles long"."""
    colour: chess.Color | None = None

    @property
    def is_notation(self) -> bool:
        return not _FORM.fullmatch(self.words)

    def matches(self, board: chess.Board) -> list[chess.Move]:
        if not (form := _FORM.fullmatch(self.words)):
            found = _as_written(board, self.words)
            return [move for move in found if board.is_capture(move) or "x" not in self.words.lower()]
        fitting = [move for move in board.legal_moves if _fits(board, move, form)]
        if form["deed"] == "takes" and board.move_stack:
            return [move for move in fitting if move.to_square == board.peek().to_square] or fitting
        return fitting

    def refusal(self, board: chess.Board) -> str:
        if self.is_notation:
            try:
                parse_typed(board, self.words)
            except InputError as error:
                return str(error)
        return f"I find no such move for {pieces.side(board.turn)} here (“{self.words}”)."


def _as_written(board: chess.Board, written: str) -> list[chess.Move]:
    """Where two pieces could make it, both moves."""
    with suppress(InputError):
        return [parse_typed(board, written)]
    if not (short := re.fullmatch(r"([qrbn])x?([a-h][1-8])[+#]?", written.lower())):
        return []
    origins = board.pieces_mask(chess.PIECE_SYMBOLS.index(short[1]), board.turn)
    return list(board.generate_legal_moves(origins, chess.BB_SQUARES[chess.parse_square(short[2])]))


def _fits(board: chess.Board, move: chess.Move, form: re.Match[str]) -> bool:
    if not form["deed"]:
        wings = {"long": board.is_queenside_castling, "short": board.is_kingside_castling}
        return wings.get(form["wing"], board.is_castling)(move)
    taken = pieces.captured_square(board, move)
    found = {
        "file": chess.FILE_NAMES[chess.square_file(move.from_square)],
        "piece": pieces.kind(board, move.from_square),
        "victim": "" if taken is None else pieces.kind(board, taken),
        "square": chess.square_name(move.to_square),
    }
    done = {"takes": taken is not None, "checks": board.gives_check(move)}.get(form["deed"], True)
    return done and all(form[part] in (None, value) for part, value in found.items())


def pattern_for(question: Question) -> str:
    """What a model may write: only the moves, pieces and squares that the message holds."""
    kinds = "|".join(KINDS[kind - 1] for kind in question.kinds)
    squares = "|".join(question.squares)
    files = "".join(re.findall(r"\b([a-h])[- ]?pawn", question.text.lower()))
    movers = [f"(?:{kinds}) "] if kinds else []
    movers += [f"[{files}]-pawn "] if files else []
    victim = f"(?: (?:{kinds}))?" if kinds else ""
    deeds = [
        f"takes{victim}(?: on (?:{squares}))?|to (?:{squares})" if squares else f"takes{victim}",
        "checks",
    ]
    forms = [word.rstrip("+#") for word in question.written]
    forms += [f"(?:{'|'.join(deeds)})", "castles(?: long| short)?"]
    forms += [f"(?:{'|'.join(movers)})(?:{'|'.join(deeds)}|moves)"] if movers else []
    one = f"(?:me|them): (?:{'|'.join(dict.fromkeys(forms))})"
    return f"{one}(?:; {one}){{0,{_MOST_SAID - 1}}}"


def read_forms(said: str, question: Question, user: chess.Color) -> list[Described]:
    """Empty unless all of it fits the pattern, which a server's model is not held to."""
    if not re.fullmatch(pattern_for(question), said):
        return []
    parts = [part.partition(": ") for part in dict.fromkeys(said.split("; "))]
    if not parts[1:]:  # Whose one move it is, the classifier judges better.
        return [Described(parts[0][2], question.colour_meant(user))]
    return [Described(words, user == (who == "me")) for who, _, words in parts]


def as_notated(question: Question, board: chess.Board, user: chess.Color) -> list[Described]:
    """The moves that a message writes out. Beside a move with a letter, "on f7" is only a square."""
    lettered = re.search(LETTERED_MOVE, question.text, re.IGNORECASE)
    moves = [word for word in question.written if not (lettered and is_place(question, board, word))]
    colours = [question.colour_meant(user), *[None] * MOST_MOVES]
    return [Described(word, colour) for word, colour in zip(moves[:MOST_MOVES], colours, strict=False)]


def is_place(question: Question, board: chess.Board, word: str) -> bool:
    """Whether a bare square is no pawn's move: it is occupied, or written as in "on f7" or "the d4 pawn"."""
    if word.lower() not in chess.SQUARE_NAMES:
        return False
    square = chess.parse_square(word.lower())
    just_played = board.move_stack and board.peek().to_square == square and not question.written[1:]
    beside = rf"\b(?:on|to|at|takes|x|{_KIND}) {word}\b|\b{word}[ -](?:{_KIND})"
    return bool(
        (board.piece_at(square) and not just_played) or re.search(beside, question.text, re.IGNORECASE)
    )
