"""Questions about a position that are answered by counting and looking."""

import re
from collections.abc import Callable

import chess

from mindloft.coach.explaining.pieces import balance, captured_square, is_loose, listed, name, side
from mindloft.core.text import plural

_KINDS = "pawn|knight|bishop|rook|queen|king"
_SQUARE = "[a-h][1-8]"
_MOVE_NUMBER = r"\b(?:on|at) move (\d{1,3})\b"


def answer_fact(board: chess.Board, question: str) -> str:
    """Empty if the question is of no kind that is known here."""
    question = re.sub(r"(?<=the)(?=white|black)", " ", question.lower())
    for pattern, answer in _ANSWERS:
        if re.search(pattern, question, re.DOTALL):
            return answer(board, question)
    return ""


def status(board: chess.Board) -> str:
    if board.is_checkmate():
        return f"It is checkmate, and {side(not board.turn)} has won."
    if board.is_stalemate():
        return f"It is stalemate, a draw: {side(board.turn)} has no legal move, and is not in check."
    if board.is_insufficient_material():
        return "It is a draw: neither side has enough material to mate."
    if checkers := board.checkers():
        return (
            f"{side(board.turn)} is to move, and is in check from "
            f"{listed(name(board, each) for each in checkers)}, but it is not checkmate."
        )
    return f"{side(board.turn)} is to move, and is not in check."


def _colours(question: str) -> list[chess.Color]:
    """In the order that the question gives them."""
    return [
        each == "white" for each in dict.fromkeys(re.findall(r"\b(white|black)(?!-square| square)", question))
    ]


def _kinds(question: str) -> list[chess.PieceType]:
    return [
        chess.PIECE_NAMES.index(each)
        for each in dict.fromkeys(re.findall(rf"\b({_KINDS})(?!side)", question))
    ]


def _captures(board: chess.Board) -> list[tuple[chess.Piece, chess.Square]]:
    replay, found = board.root(), []
    for move in board.move_stack:
        if (square := captured_square(replay, move)) is not None and (piece := replay.piece_at(square)):
            found.append((piece, square))
        replay.push(move)
    return found


def _called(piece: chess.Piece) -> str:
    return f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}"


def _about_captures(board: chess.Board, question: str) -> str:
    if not board.move_stack:
        return "A position alone does not say what was captured. Give the moves that led to it."
    takers = re.search(r"\b(?:did|has|have|by) (white|black)\b(?! (?:lose|lost))", question)
    colours = [takers[1] != "white"] if takers else _colours(question) or list(chess.COLORS)
    kinds = _kinds(question) or chess.PIECE_TYPES
    taken = [each for each in _captures(board) if each[0].color in colours and each[0].piece_type in kinds]
    which = "such " * (len(colours) < 2 or bool(_kinds(question)))
    if not taken:
        return f"None: there were 0 {which}captures."
    if re.search(r"how many|number of", question):
        return f"There {'was' if len(taken) == 1 else 'were'} {plural(len(taken), f'{which}capture')}."
    if order := re.search(r"\b(last|latest|recent|first)\b", question):
        piece, square = taken[0 if order[1] == "first" else -1]
        return (
            f"The {'first' if order[1] == 'first' else 'last'} {which}piece captured was a "
            f"{_called(piece)}, on {chess.square_name(square)}."
        )
    return (
        "These were captured, in order: "
        f"{listed(f'a {_called(piece)} on {chess.square_name(square)}' for piece, square in taken)}."
    )


def _count(board: chess.Board, question: str) -> str:
    colours, kinds = _colours(question), _kinds(question)

    def holding(mask: chess.Bitboard) -> str:
        masks = {
            chess.piece_name(each): board.pieces_mask(each, True) | board.pieces_mask(each, False)
            for each in kinds
        }
        return listed(
            plural((each & mask).bit_count(), noun)
            for noun, each in (masks or {"piece": board.occupied}).items()
        )

    if not colours and not re.search(r"\b(each|both|per) (side|player|colou?r)", question):
        return (
            f"There {'is' if holding(board.occupied).startswith('1 ') else 'are'} "
            f"{holding(board.occupied)} on the board."
        )
    return (
        ", and ".join(
            f"{side(each)} has {holding(board.occupied_co[each])}" for each in colours or (True, False)
        )
        + "."
    )


def _where(board: chess.Board, question: str) -> str:
    sentences = []
    for colour in _colours(question) or (True, False):
        for kind in _kinds(question):
            squares, called = (
                [*map(chess.square_name, board.pieces(kind, colour))],
                _called(chess.Piece(kind, colour)),
            )
            where = (
                f"The {called}{'s are' if squares[1:] else ' is'} on {listed(squares)}."
                if squares
                else f"There is no {called} on the board."
            )
            sentences.append(where)
    return " ".join(sentences)


def _on_square(board: chess.Board, question: str) -> str:
    square = re.findall(rf"\b{_SQUARE}\b", question)[0]
    piece = board.piece_at(chess.parse_square(square))
    return f"A {_called(piece)} stands on {square}." if piece else f"Nothing stands on {square}."


def _attackers(board: chess.Board, question: str) -> str:
    square = chess.parse_square(re.findall(rf"\b{_SQUARE}\b", question)[0])
    covering = ((each, [name(board, one) for one in board.attackers(each, square)]) for each in (True, False))
    return " ".join(
        f"{side(each)} covers {chess.square_name(square)} with {listed(names or ['nothing'])}."
        for each, names in covering
    )


def _castling(board: chess.Board, question: str) -> str:
    def rights(colour: chess.Color) -> str:
        wings = ["kingside"] * board.has_kingside_castling_rights(colour) + [
            "queenside"
        ] * board.has_queenside_castling_rights(colour)
        now = colour == board.turn and wings and not any(board.generate_castling_moves())
        right = f"the right to castle {listed(wings)}" if wings else "no right to castle"
        return f"{side(colour)} has {right}{', but cannot on this move' * bool(now)}."

    return " ".join(map(rights, _colours(question) or (True, False)))


def material(board: chess.Board, question: str = "") -> str:
    lead = balance(board, chess.WHITE)
    return (
        f"{side(lead > 0)} is ahead by {plural(abs(lead), 'point')} of material."
        if lead
        else "Material is level."
    )


def _loose(board: chess.Board, question: str) -> str:
    loose = [
        f"{side(bool(board.color_at(each)))}'s {name(board, each)[4:]}"
        for each in chess.SquareSet(board.occupied & ~board.kings)
        if is_loose(board, each)
    ]
    return (
        f"Attacked, and either undefended or attacked by something cheaper: {listed(loose)}."
        if loose
        else "Nothing is attacked and undefended, or attacked by something cheaper."
    )


def _last_move(board: chess.Board, question: str) -> str:
    if not board.move_stack:
        return "A position alone does not say what the last move was."
    before = board.copy()
    move = before.pop()
    return f"The last move was {before.san(move)}, by {side(before.turn)}."


def _numbered_move(board: chess.Board, question: str) -> str:
    number, replay, played = int(re.findall(_MOVE_NUMBER, question)[0]), board.root(), []
    for move in board.move_stack:
        if replay.fullmove_number == number and replay.turn in (_colours(question) or chess.COLORS):
            played.append(f"{side(replay.turn)} played {replay.san(move)}")
        replay.push(move)
    return f"{listed(played)} on move {number}." if played else "The moves given do not include that one."


def _legal_moves(board: chess.Board, question: str) -> str:
    moves = sorted(map(board.san, board.legal_moves))
    return (
        f"{side(board.turn)} has {plural(len(moves), 'legal move')}"
        + f": {', '.join(moves)}" * bool(moves and "how many" not in question)
        + "."
    )


def _length(board: chess.Board, question: str) -> str:
    count = len(board.move_stack)
    return (
        f"That is {plural(count, 'half-move')}, and it is now move {board.fullmove_number}."
        if count
        else f"It is move {board.fullmove_number}."
    )


_ANSWERS: tuple[tuple[str, Callable[[chess.Board, str], str]], ...] = (
    (
        r"\bcaptures\b|(how many|which|what|last|first)\b.*\b(captured|taken|lost|lose|capture\b(?! "
        r"(is|should)))",
        _about_captures,
    ),
    (
        rf"\b(what|which move) (did|was)\b(?!.*\b(best|better|miss\w*)\b).{{0,30}}\bplay(ed)? {_MOVE_NUMBER}",
        _numbered_move,
    ),
    (r"(legal|possible|available) moves", _legal_moves),
    (r"how many (half-?)?(moves|plies)(?!.*mate)", _length),
    (rf"(how many|count|number of)\b.*\b({_KINDS}|pieces|men)", _count),
    (
        rf"\b(attack|defend|protect|guard|cover)\w*.*\b{_SQUARE}\b|\b{_SQUARE} (is )?(attack|defend|protect)",
        _attackers,
    ),
    (
        r"(\bwhere(?! (should|can|to|do))|position of|location of|locate|(which|what) "
        rf"squares?)\b(?!.*\b(should|best|go)\b).*\b({_KINDS})(?!side)",
        _where,
    ),
    (
        rf"\b(what|which|anything|who|there)\b(?! (if|about|happens)).*\b(on|at|occupies|square) {_SQUARE}\b",
        _on_square,
    ),
    (r"\b(can|may|able|allowed|rights?)\b.*\bcastl|castling rights", _castling),
    (r"(more|ahead in|up|down|how much|the) material|material (balance|count)", material),
    (r"\b(hanging|undefended|en prise)\b", _loose),
    (
        r"whose (turn|move)|who(?:'s| is)? (to move|moves|won)|which side (is to|moves|won)|\bin "
        r"check\b|\bis (this|it|that) (a )?(check|stale)?mate|stalemate|game over",
        lambda board, _: status(board),
    ),
    (r"\b(what|which)\b.{0,12}\blast move", _last_move),
    (
        r"\b(give|what|show|write|get|convert|tell)\b[^,.:]{0,20}\bfen\b(?! ?[-:,])\W*(after|for|of|$)",
        lambda board, _: f"The FEN is `{board.fen()}`.",
    ),
)
