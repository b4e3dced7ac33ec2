"""The ideas of the endgame that have names, and the two ways in which a lost game is saved."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import Course
from mindloft.coach.lines import WINNING, Line
from mindloft.coach.strategy import pawns, squares
from mindloft.coach.strategy.kings import king_of

_DRAWN, _NEARLY_DRAWN, _PROMISING = 5, 60, 200


def saving_draw(course: Course) -> str:
    """A sentence, if the line ends in stalemate or perpetual check."""
    if abs(course.line.centipawns) > _DRAWN:
        return ""
    if course.boards[-1].is_stalemate():
        return f"After {course.spelled(len(course.moves))}, it is stalemate, and a draw."
    for first in (0, 1, 2):
        checks = [board.is_check() for board in course.boards[first + 1 :: 2]]
        checker = course.boards[first].turn if checks else course.colour
        repeats = len({board.epd() for board in course.boards}) < len(course.boards)
        enough = len(checks) > 3 or (len(checks) > 1 and (repeats or _can_repeat(course, first)))
        if enough and all(checks) and pieces.balance(course.boards[-1], checker) <= 1:
            shown = course.spelled(first + 3)
            return f"After {shown}, {pieces.side(checker)} has a perpetual check, and a draw."
    return ""


def _can_repeat(course: Course, first: int) -> bool:
    """An engine's line stops short of the move that repeats a position."""
    seen = {board.epd() for board in course.boards[first:]}
    last = course.boards[-1]
    return any(pieces.after(last, move).epd() in seen for move in last.legal_moves)


def zugzwang(course: Course, again: Line | None) -> bool:
    """Whether the other side would hold if it could pass. ``again`` is the mover's line if it did."""
    later = course.boards[1]
    if course.line.mate == 2:
        waiting = pieces.passed(later)
        return bool(waiting and not pieces.mate_in_one(waiting))
    winning = course.line.centipawns >= WINNING
    return bool(again and winning and abs(again.centipawns) <= _DRAWN and squares.is_endgame(later))


def ending_ideas(course: Course) -> Iterator[str]:
    """Each as what the line's first move does."""
    board, later = course.boards[:2]
    if board.occupied == board.kings | board.pawns:
        yield from _of_pawn_ending(course)
    if abs(course.line.centipawns) <= _NEARLY_DRAWN:
        if _wrong_bishop(later) == (not course.colour):
            yield "holds the draw against the wrong bishop, which cannot cover the pawn's corner"
        if _philidor(later) == course.colour:
            yield "holds the Philidor position: the rook guards its third rank until the pawn steps onto it"
    elif _lucena(board) == course.colour and course.line.centipawns >= _PROMISING:
        move = course.moves[0]
        if (
            board.piece_type_at(move.from_square) == chess.ROOK
            and pawns.rank_for(course.colour, move.to_square) == 4
        ):
            yield "builds the Lucena bridge: the rook will block the checks once the king steps out"


def named_ending(board: chess.Board, line: Line) -> str:
    """A sentence, if the position is a known one and the engine agrees with the books."""
    drawn = abs(line.centipawns) <= _NEARLY_DRAWN
    leader = (line.centipawns > 0) == board.turn
    if drawn and (attacker := _wrong_bishop(board)) is not None:
        return (
            f"{pieces.side(attacker)} has the wrong bishop: it cannot drive the king from the pawn's corner."
        )
    if drawn and (defender := _philidor(board)) is not None:
        return f"This is the Philidor position, which {pieces.side(defender)} holds along the third rank."
    if abs(line.centipawns) >= _PROMISING and _lucena(board) == leader:
        return f"This is the Lucena position, which {pieces.side(leader)} wins by building a bridge."
    return ""


def _corner_of(colour: chess.Color, pawn: chess.Square) -> chess.Square:
    return chess.square(chess.square_file(pawn), 7 if colour else 0)


def _in_square(board: chess.Board, pawn: chess.Square) -> bool:
    """Whether the enemy king catches a pawn that runs, counting whose move it is."""
    colour = bool(board.color_at(pawn))
    run = min(8 - pawns.rank_for(colour, pawn), 5)
    chase = chess.square_distance(king_of(board, not colour), _corner_of(colour, pawn))
    return chase <= run + (0 if board.turn == colour else 1)


def _key_squares(colour: chess.Color, pawn: chess.Square) -> list[chess.Square]:
    rank, file = pawns.rank_for(colour, pawn), chess.square_file(pawn)
    ranks = {2: (4,), 3: (5,), 4: (6,), 5: (6, 7), 6: (7, 8)}.get(rank, ()) if 0 < file < 7 else ()
    return [
        square
        for square in chess.SQUARES
        if pawns.rank_for(colour, square) in ranks and abs(chess.square_file(square) - file) <= 1
    ]


def _of_pawn_ending(course: Course) -> Iterator[str]:
    (board, later), move, colour = course.boards[:2], course.moves[0], course.colour
    square, score = move.to_square, course.line.centipawns
    own = later.pieces(chess.PAWN, colour)
    if later.piece_type_at(square) == chess.PAWN and score >= _PROMISING:
        had_none = not any(pawns.is_passed(board, pawn) for pawn in board.pieces(chess.PAWN, colour))
        if had_none and pawns.guards(later, not colour, square) and min(course.gains[:5]) < 0:
            yield "starts a breakthrough: pawns are given up so that one gets through"
        elif pawns.is_passed(later, square) and not _in_square(later, square):
            yield "runs, and the enemy king is outside the square of the pawn"
    if later.piece_type_at(square) != chess.KING or score <= -_PROMISING:
        return
    unmoved = pieces.passed(board)
    for pawn in later.pieces(chess.PAWN, not colour):
        if unmoved and pawns.is_passed(later, pawn) and _in_square(later, pawn) > _in_square(unmoved, pawn):
            yield f"steps into the square of the pawn on {chess.square_name(pawn)}, and so catches it"
    if later.pawns.bit_count() == len(own) == 1 and score >= _PROMISING:
        keys = _key_squares(colour, min(own))
        if square in keys and move.from_square not in keys:
            yield "reaches a key square, from which the king sees the pawn through"
    other = king_of(later, later.turn)
    gap = chess.square_distance(square, other)
    if gap == chess.square_manhattan_distance(square, other) and gap in (2, 4):
        yield f"takes the {'distant ' if gap == 4 else ''}opposition against {pieces.name(later, other)}"


def _wrong_bishop(board: chess.Board) -> chess.Color | None:
    """The side that has it, if the other's king is by the corner."""
    for colour in chess.COLORS:
        own, runners = board.occupied_co[colour] & ~board.kings, board.pieces(chess.PAWN, colour)
        bishops = chess.SquareSet(own & board.bishops)
        on_edge = runners.issubset(chess.BB_FILE_A) or runners.issubset(chess.BB_FILE_H)
        alone = not board.occupied_co[not colour] & ~board.kings & ~board.pawns
        if runners and on_edge and alone and len(bishops) == 1 and own == int(bishops | runners):
            corner = _corner_of(colour, min(runners))
            near = chess.square_distance(king_of(board, not colour), corner) <= 2
            if near and not bishops & squares.shade_of(corner):
                return colour
    return None


def _lone_pawn(board: chess.Board) -> tuple[chess.Color, chess.Square] | None:
    """In an ending of rook and pawn against rook."""
    rook_each = all(len(board.pieces(chess.ROOK, colour)) == 1 for colour in chess.COLORS)
    if not (rook_each and board.pawns and board.occupied.bit_count() == 5):
        return None
    pawn = chess.lsb(board.pawns)
    return bool(board.color_at(pawn)), pawn


def _lucena(board: chess.Board) -> chess.Color | None:
    """The side with the pawn."""
    if not (found := _lone_pawn(board)):
        return None
    colour, pawn = found
    in_front = pawns.rank_for(colour, pawn) == 7 and king_of(board, colour) == _corner_of(colour, pawn)
    return colour if in_front and 0 < chess.square_file(pawn) < 7 else None


def _philidor(board: chess.Board) -> chess.Color | None:
    """The side without the pawn."""
    if not (found := _lone_pawn(board)):
        return None
    colour, pawn = found
    blocking = chess.square_distance(king_of(board, not colour), _corner_of(colour, pawn)) <= 1
    rook = min(board.pieces(chess.ROOK, not colour))
    held = pawns.rank_for(not colour, rook) == 3 and pawns.rank_for(colour, pawn) < 6
    return not colour if blocking and held and pawns.rank_for(colour, king_of(board, colour)) < 6 else None
