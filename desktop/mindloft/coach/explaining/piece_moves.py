"""What the move of a knight, bishop, rook or queen does for the position."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.pieces import enemies_attacked, is_defended, is_loose, kind, name, side, value
from mindloft.coach.strategy import kings, pawns, squares

_OPENING_MOVES = 20
_TIMES = {2: "twice", 3: "three times", 4: "four times"}


def of_piece(course: Course) -> Iterator[str]:
    """The most telling first."""
    piece = course.boards[0].piece_type_at(course.moves[0].from_square)
    if piece == chess.KNIGHT:
        yield from _outposts(course)
    if piece in (chess.ROOK, chess.QUEEN):
        yield from _seventh_rank(course)
    yield from _developing(course)
    if piece in (chess.ROOK, chess.QUEEN):
        yield from _files(course)
    if piece in (chess.BISHOP, chess.QUEEN):
        yield from _diagonals(course)
    yield from _pressing(course)
    yield from serving(course)
    yield from placing(course)


def piling_up(course: Course) -> Iterator[str]:
    """A target that now has more attackers than defenders."""
    (board, later), move = course.boards[:2], course.moves[0]
    for target in enemies_attacked(later, move.to_square):
        attackers, defenders = (len(later.attackers(by, target)) for by in (course.colour, later.turn))
        fresh = attackers > len(board.attackers(course.colour, target))
        solid = pawns.guards(later, later.turn, target) or later.piece_type_at(target) == chess.KING
        if fresh and attackers > defenders > 0 and attackers in _TIMES and not solid:
            yield f"attacks {name(later, target)}, which is now hit {_TIMES[attackers]}"


def _outposts(course: Course) -> Iterator[str]:
    (board, later), move = course.boards[:2], course.moves[0]
    colour = course.colour
    if squares.is_outpost(later, colour, move.to_square) and not is_loose(later, move.to_square):
        yield "puts the knight on an outpost, where no pawn can chase it"
        return
    ahead = [square for square in course.journey()[1:] if squares.is_outpost(later, colour, square)]
    gained = later.attacks(move.to_square) - board.attacks(move.from_square) - later.occupied
    near = [
        square
        for square in gained
        if square != move.from_square
        and squares.is_outpost(later, colour, square)
        and pawns.guards(later, colour, square)
    ]
    if ahead:
        yield f"sends the knight towards the outpost on {chess.square_name(ahead[0])}"
    elif near:
        yield f"gives the knight a way to the outpost on {chess.square_name(near[0])}"


def _seventh_rank(course: Course) -> Iterator[str]:
    later, move = course.boards[1], course.moves[0]
    ranks = [pawns.rank_for(course.colour, square) for square in (move.from_square, move.to_square)]
    if ranks[1] == 7 != ranks[0]:
        piece = kind(later, move.to_square)
        whose = "the seventh rank" if course.colour else "its seventh rank"
        yield f"brings the {piece} to {whose}, behind {side(later.turn)}'s lines"


def _developing(course: Course) -> Iterator[str]:
    (board, later), move = course.boards[:2], course.moves[0]
    colour, piece = course.colour, kind(board, move.from_square)
    left_home = pawns.rank_for(colour, move.from_square) == 1 < pawns.rank_for(colour, move.to_square)
    if not left_home or piece == "rook" or board.fullmove_number >= _OPENING_MOVES:
        return
    if piece != "queen" and (board.fullmove_number > 1 or board.occupied.bit_count() > 28):
        yield f"develops the {piece}"
    king = kings.king_of(later, colour)
    for rook in chess.SquareSet(later.clean_castling_rights() & later.occupied_co[colour]):
        gap = chess.SquareSet(chess.between(king, rook))
        if move.from_square in gap and not gap & later.occupied:
            yield "clears the way for castling"
            return


def _files(course: Course) -> Iterator[str]:
    later, move = course.boards[1], course.moves[0]
    colour, square, piece = course.colour, move.to_square, kind(later, move.to_square)
    file = chess.BB_FILES[chess.square_file(square)]
    openness = squares.openness(later, colour, square)
    if openness and not chess.BB_SQUARES[move.from_square] & file:
        partners = later.attacks(square) & file & (later.rooks | later.queens) & later.occupied_co[colour]
        if partners:
            yield f"doubles on the {openness} {pawns.file_name(square)}"
        elif piece == "rook" or (openness == "open" and pawns.rank_for(colour, square) < 4):
            yield f"puts the {piece} on the {openness} {pawns.file_name(square)}"
    for pawn in later.attacks(square) & file & later.pawns if piece == "rook" else ():
        owner = bool(later.color_at(pawn))
        if pawns.is_passed(later, pawn) and pawns.rank_for(owner, square) < pawns.rank_for(owner, pawn):
            yield f"gets the rook behind the passed pawn on {chess.square_name(pawn)}"


def _diagonals(course: Course) -> Iterator[str]:
    (board, later), move = course.boards[:2], course.moves[0]
    piece = kind(later, move.to_square)
    if (
        piece == "bishop"
        and squares.hindering(board, move.from_square)
        and not squares.hindering(later, move.to_square)
    ):
        yield "gets the bad bishop outside its own pawns"
    left = squares.diagonal_name(move.from_square, move.to_square)
    fresh = [diagonal for diagonal in squares.open_diagonals(later, move.to_square) if diagonal != left]
    if fresh and (piece == "bishop" or move.to_square in kings.besiegers(later, later.turn)):
        yield f"puts the {piece} on the open {fresh[0]}"


def _pressing(course: Course) -> Iterator[str]:
    (board, later), move = course.boards[:2], course.moves[0]
    before, now = kings.besiegers(board, later.turn), kings.besiegers(later, later.turn)
    if len(now) > max(len(before), 1) and later.pieces(chess.QUEEN, course.colour):
        yield f"brings another piece to bear on {name(later, kings.king_of(later, later.turn))}"
    for target in later.attacks(move.to_square) & later.pieces(chess.PAWN, later.turn):
        if target not in board.attacks(move.from_square) and not pawns.guards(later, later.turn, target):
            if pawns.is_isolated(later, target):
                yield f"puts pressure on the isolated pawn on {chess.square_name(target)}"
            elif pawns.is_backward(later, target):
                yield f"puts pressure on the backward pawn on {chess.square_name(target)}"
            elif pawns.rank_for(later.turn, target) > 2:
                yield f"puts pressure on {name(later, target)}"


def serving(course: Course) -> Iterator[str]:
    """What it does for the side's other pieces."""
    (board, later), move = course.boards[:2], course.moves[0]
    covered = later.attacks(move.to_square) - board.attacks(move.from_square)
    for pawn in later.pieces(chess.PAWN, later.turn):
        near = pawns.is_passed(later, pawn) and pawns.rank_for(later.turn, pawn) > 5
        if near and pawn + pawns.step_of(later.turn) in covered:
            yield f"holds back the passed pawn on {chess.square_name(pawn)}"
    for friend in covered & later.occupied_co[course.colour] & ~later.kings:
        if later.is_attacked_by(later.turn, friend) and not pawns.guards(later, course.colour, friend):
            yield f"{'supports' if is_defended(board, friend) else 'defends'} {name(later, friend)}"
    for earlier, following in course.own_moves(4):
        if following.from_square == move.to_square or not later.piece_at(following.from_square):
            continue
        pushed = earlier.piece_type_at(following.from_square) == chess.PAWN and not earlier.is_capture(
            following
        )
        way = chess.SquareSet(chess.between(following.from_square, following.to_square))
        helps = following.to_square in covered or move.from_square in way
        if pushed and helps and pawns.struck_from(later, course.colour, following.to_square):
            yield f"prepares a pawn break on {chess.square_name(following.to_square)}"
        elif move.from_square in (*way, following.to_square) and value(later, following.from_square) < 99:
            yield f"makes way for {name(later, following.from_square)}"


def placing(course: Course) -> Iterator[str]:
    later, move = course.boards[1], course.moves[0]
    piece, (_, *onward) = kind(later, move.to_square), course.journey()
    if move.to_square in chess.SquareSet(chess.BB_CENTER):
        yield f"centralises the {piece}"
    if onward and move.from_square not in onward and piece in ("knight", "bishop", "queen"):
        yield f"is a step on the {piece}'s way to {chess.square_name(onward[0])}"
