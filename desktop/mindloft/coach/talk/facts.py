"""The tools that answer by counting and looking."""

import re
from collections.abc import Callable

import chess

from mindloft.coach.explaining import standing
from mindloft.coach.explaining.pieces import captured_square, listed, name, side
from mindloft.coach.reading.moves import parse_typed
from mindloft.coach.talk.discussion import Discussion
from mindloft.coach.talk.questions import Question
from mindloft.core.errors import InputError
from mindloft.core.text import plural

_NO_HISTORY = "A position alone does not say that. Give the moves that led to it."


def _called(piece: chess.Piece) -> str:
    return f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}"


def _taken(board: chess.Board, question: Question) -> list[tuple[chess.Piece, chess.Square]]:
    replay, found = board.root(), []
    for move in board.move_stack:
        if (
            move
            and (square := captured_square(replay, move)) is not None
            and (piece := replay.piece_at(square))
        ):
            found.append((piece, square))
        replay.push(move)
    return [pair for pair in found if pair[0].piece_type in (question.kinds or chess.PIECE_TYPES)]


def _spell_taken(taken: list[tuple[chess.Piece, chess.Square]]) -> str:
    return listed(
        [f"a {_called(piece)} on {chess.square_name(square)}" for piece, square in taken] or ["nothing"]
    )


def captures(talk: Discussion, question: Question) -> str:
    if not talk.board.move_stack:
        return _NO_HISTORY
    taken = _taken(talk.board, question)
    if len(question.colours) == 1:
        colour = question.colours[0]
        won, lost = ([pair for pair in taken if pair[0].color == owner] for owner in (not colour, colour))
        gains, losses = (f"{len(pieces)} ({_spell_taken(pieces)})" for pieces in (won, lost))
        return f"{side(colour)} has taken {gains}, and lost {losses}."
    if not taken:
        return "None: there were 0 captures."
    verb = "were" if taken[1:] else "was"
    return f"There {verb} {plural(len(taken), 'capture')}: {_spell_taken(taken)}."


def last_capture(talk: Discussion, question: Question) -> str:
    if not talk.board.move_stack:
        return _NO_HISTORY
    if not (taken := _taken(talk.board, question)):
        return "None: there were 0 captures."
    if question.colours:
        last = {piece.color: (piece, square) for piece, square in taken}
        return " ".join(
            f"The last that {side(not owner)} took was {_spell_taken([last[owner]])}." for owner in last
        )
    piece, square = taken[-1]
    return f"The last piece captured was a {_called(piece)}, on {chess.square_name(square)}."


def _holding(board: chess.Board, question: Question, mask: chess.Bitboard) -> str:
    masks = {
        chess.piece_name(kind): board.pieces_mask(kind, chess.WHITE) | board.pieces_mask(kind, chess.BLACK)
        for kind in question.kinds
    }
    return listed(plural((own & mask).bit_count(), noun) for noun, own in (masks or {"piece": mask}).items())


def count(talk: Discussion, question: Question) -> str:
    if question.colour_meant(talk.user) is not None or question.colours:
        return count_each(talk, question)
    held = _holding(talk.board, question, talk.board.occupied)
    return f"There {'is' if held.startswith('1 ') else 'are'} {held} on the board."


def count_each(talk: Discussion, question: Question) -> str:
    board, colours = talk.board, question.colours or chess.COLORS
    held = (
        f"{side(colour)} has {_holding(board, question, board.occupied_co[colour])}" for colour in colours
    )
    return f"{', and '.join(held)}."


def where(talk: Discussion, question: Question) -> str:
    sentences = []
    for colour in question.colours or chess.COLORS:
        for kind in question.kinds or chess.PIECE_TYPES:
            squares = [*map(chess.square_name, talk.board.pieces(kind, colour))]
            called = _called(chess.Piece(kind, colour))
            if squares:
                sentences.append(f"The {called}{'s are' if squares[1:] else ' is'} on {listed(squares)}.")
            elif question.kinds:
                sentences.append(f"There is no {called} on the board.")
    return " ".join(sentences)


def covering(board: chess.Board, square: chess.Square) -> list[str]:
    names = {
        colour: [name(board, piece) for piece in board.attackers(colour, square)] for colour in chess.COLORS
    }
    return [
        f"{side(colour)} covers {chess.square_name(square)} with {listed(own or ['nothing'])}."
        for colour, own in names.items()
    ]


def on_square(talk: Discussion, question: Question) -> str:
    if not question.squares:
        return "Which square? Name it, as in e4."
    square = chess.parse_square(question.squares[0])
    piece = talk.board.piece_at(square)
    occupant = f"A {_called(piece)}" if piece else "Nothing"
    return " ".join([f"{occupant} stands on {question.squares[0]}.", *covering(talk.board, square)])


def castling(talk: Discussion, question: Question) -> str:
    board = talk.board

    def rights(colour: chess.Color) -> str:
        held = {
            "kingside": board.has_kingside_castling_rights(colour),
            "queenside": board.has_queenside_castling_rights(colour),
        }
        if not (wings := [wing for wing, has in held.items() if has]):
            return f"{side(colour)} has no right to castle."
        right = f"{side(colour)} has the right to castle {listed(wings)}"
        if colour != board.turn:
            return f"{right}."
        now = [board.san(move) for move in board.generate_castling_moves()]
        return (
            f"{right}, and can play {' or '.join(now)} now." if now else f"{right}, but cannot on this move."
        )

    return " ".join(map(rights, question.colours or (talk.user, not talk.user)))


def played(talk: Discussion, question: Question) -> str:
    """The move with the number that the question gives, or else the last one."""
    board, replay, moves = talk.board, talk.board.root(), []
    if not board.move_stack:
        return f"It is move {board.fullmove_number}. {_NO_HISTORY}"
    for move in board.move_stack:
        moves.append((replay.fullmove_number, replay.turn, replay.san_and_push(move)))
    if not (number := re.search(r"\b(\d{1,3})(?:st|nd|rd|th)?\b", question.text)):
        _, colour, san = moves[-1]
        length = f"That makes {plural(len(moves), 'half-move')}, and it is now move {board.fullmove_number}."
        return f"The last move was {san}, by {side(colour)}. {length}"
    wanted = [
        f"{side(colour)} played {san}"
        for count, colour, san in moves
        if count == int(number[1]) and colour in (question.colours or chess.COLORS)
    ]
    return f"{listed(wanted)} on move {number[1]}." if wanted else "The moves given do not include that one."


def legal(talk: Discussion, question: Question) -> str:
    board = talk.board
    if not question.written:
        moves = sorted(map(board.san, board.legal_moves))
        return f"{side(board.turn)} has {plural(len(moves), 'legal move')}: {', '.join(moves) or 'none'}."
    try:
        return f"Yes, {board.san(parse_typed(board, question.written[0]))} is legal."
    except InputError as error:
        return f"No: {error}"


FACTS: dict[str, Callable[[Discussion, Question], str]] = {
    "where": where,
    "square": on_square,
    "count": count,
    "count_each": count_each,
    "captures": captures,
    "last_capture": last_capture,
    "castling": castling,
    "played": played,
    "legal": legal,
    "material": lambda talk, _: standing.material(talk.board),
    "status": lambda talk, _: standing.status(talk.board),
    "fen": lambda talk, _: f"The FEN is `{talk.board.fen()}`.",
}
