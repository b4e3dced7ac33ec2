"""How a move improves a position: development, the centre, files, pawns, the king and activity."""

from collections.abc import Iterator

import chess

from mindloft.coach.explaining.pieces import enemies_attacked, is_defended, kind, listed, name, side, value

_CENTRE = chess.SquareSet(chess.BB_CENTER)
_ENDGAME_POINTS = 26
_KINGS_REACH = 3
_WINGS = (*["on the queenside"] * 3, *["in the centre"] * 2, *["on the kingside"] * 3)


def improvements(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    """The most telling first. ``later`` is the board after the move."""
    yield from _blockade(board, move)
    finder = {chess.PAWN: _of_pawn, chess.KING: _of_king, chess.ROOK: _of_rook}.get(
        board.piece_type_at(move.from_square) or 0
    )
    yield from finder(board, move, later) if finder else _of_minor(board, move, later)
    yield from _of_any(board, move, later)


def _blockade(board: chess.Board, move: chess.Move) -> Iterator[str]:
    beyond = move.to_square + (8 if board.turn else -8)
    if (
        beyond in range(64)
        and beyond in board.pieces(chess.PAWN, not board.turn)
        and _is_passed(board, beyond)
    ):
        yield f"blocks the passed pawn on {chess.square_name(beyond)}"


def _is_endgame(board: chess.Board) -> bool:
    officers = chess.SquareSet(board.occupied & ~board.kings & ~board.pawns)
    return sum(value(board, each) for each in officers) <= _ENDGAME_POINTS


def _is_passed(board: chess.Board, square: chess.Square) -> bool:
    colour, file, rank = bool(board.color_at(square)), chess.square_file(square), chess.square_rank(square)
    ahead = (
        each
        for each in board.pieces(chess.PAWN, not colour)
        if (chess.square_rank(each) - rank) * (1 if colour else -1) > 0
    )
    return all(abs(chess.square_file(each) - file) > 1 for each in ahead)


def _squares(squares: chess.SquareSet) -> str:
    return f"the central square{'s' * (len(squares) > 1)} {listed(map(chess.square_name, squares))}"


def _of_pawn(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    colour, square = board.turn, move.to_square
    if move.promotion:
        yield f"promotes the pawn to a {chess.piece_name(move.promotion)}"
        return
    if _is_passed(later, square):
        yield "advances a passed pawn" if _is_passed(board, move.from_square) else "makes a passed pawn"
    if square in _CENTRE and move.from_square not in _CENTRE:
        yield "puts a pawn in the centre"
    for target in later.attacks(square) & later.pieces(chess.PAWN, not colour):
        yield f"challenges {name(later, target)}"
    for friend in later.attacks(square) & later.occupied_co[colour] & _CENTRE:
        yield f"supports {name(later, friend)}"
    for bishop in later.pieces(chess.BISHOP, colour):
        if len(later.attacks(bishop)) > len(board.attacks(bishop)):
            yield f"opens a line for {name(later, bishop)}"
    yield from _of_shelter(board, move, later)
    if eyed := later.attacks(square) & _CENTRE:
        yield f"fights for {_squares(eyed)}"
    for piece in later.pieces(chess.KNIGHT, not colour) | later.pieces(chess.BISHOP, not colour):
        for denied in later.attacks(square) & later.attacks(piece) & ~later.occupied:
            yield f"keeps {name(later, piece)} off {chess.square_name(denied)}"
    if not board.is_capture(move) and not _is_passed(later, square):
        yield from _of_advance(later, square)


def _of_advance(later: chess.Board, square: chess.Square) -> Iterator[str]:
    colour = not later.turn
    ahead = square + (8 if colour else -8)
    if _is_endgame(later) and ahead in later.pieces(chess.PAWN, later.turn):
        yield f"blocks {name(later, ahead)}"
    if (chess.square_rank(square) if colour else 7 - chess.square_rank(square)) > 2:
        yield f"gains space {_WINGS[chess.square_file(square)]}"


def _of_shelter(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    king, home = board.king(board.turn) or 0, chess.BB_RANK_1 if board.turn else chess.BB_RANK_8
    before = chess.SquareSet(chess.BB_KING_ATTACKS[king] & ~home)
    boxed = (
        chess.BB_SQUARES[king] & home
        and before.issubset(board.occupied_co[board.turn])
        and chess.square_file(king) not in (3, 4)
    )
    if boxed and move.from_square in before and not later.is_attacked_by(later.turn, move.from_square):
        yield f"gives the king an escape square on {chess.square_name(move.from_square)}"


def _of_king(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    def remoteness(square: chess.Square) -> int:
        return min(chess.square_manhattan_distance(square, each) for each in _CENTRE)

    if _is_endgame(board):
        other = later.king(later.turn) or 0
        if (
            chess.square_manhattan_distance(move.to_square, other)
            == 2
            == chess.square_distance(move.to_square, other)
        ):
            yield f"takes the opposition against {name(later, other)}"
        if remoteness(move.to_square) < remoteness(move.from_square):
            yield "brings the king towards the centre, where it is strong in an endgame"
        yield from _of_approach(board, move, later)
    elif remoteness(move.to_square) > remoteness(move.from_square):
        yield "moves the king further from the centre, to shelter it"


def _of_approach(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    """The pawns that a king walks towards: passed ones, then the nearest that no enemy pawn guards."""
    steps = {each: chess.square_distance(move.to_square, each) for each in chess.SquareSet(later.pawns)}
    nearer = [
        each
        for each in sorted(steps, key=steps.__getitem__)
        if steps[each] < chess.square_distance(move.from_square, each)
    ]
    for pawn in nearer:
        if _is_passed(board, pawn):
            yield f"brings the king closer to the passed pawn on {chess.square_name(pawn)}"
    for pawn in nearer:
        weak = later.color_at(pawn) == later.turn and not later.attackers(later.turn, pawn) & later.pawns
        if weak and steps[pawn] <= _KINGS_REACH and not _is_passed(board, pawn):
            yield f"brings the king closer to {name(later, pawn)}, which no pawn guards"
            return


def _of_rook(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    file, colour = chess.square_file(move.to_square), board.turn
    pawns = later.pawns & chess.BB_FILES[file]
    if file != chess.square_file(move.from_square) and not pawns & later.occupied_co[colour]:
        doubled = (
            later.attacks_mask(move.to_square) & later.pieces_mask(chess.ROOK, colour) & chess.BB_FILES[file]
        )
        yield (
            f"{'doubles the rooks' if doubled else 'puts the rook'} on the {'half-' * bool(pawns)}open "
            f"{chess.FILE_NAMES[file]}-file"
        )
    if chess.square_rank(move.to_square) == (6 if colour else 1) != chess.square_rank(move.from_square):
        yield (
            f"brings the rook to the {'seventh' if colour else 'second'} rank, deep in "
            f"{side(not colour)}'s position"
        )
    if file in (3, 4) and chess.square_file(move.from_square) not in (3, 4):
        yield f"brings the rook to the central {chess.FILE_NAMES[file]}-file"


def _of_minor(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    colour, square, piece = board.turn, move.to_square, kind(board, move.from_square)
    home = chess.BB_RANK_1 if colour else chess.BB_RANK_8
    if (
        chess.BB_SQUARES[move.from_square] & home
        and not chess.BB_SQUARES[square] & home
        and board.fullmove_number < 20
    ):
        yield f"develops the {piece}"
        if later.has_castling_rights(colour) and _clears_castling(later, move, colour):
            yield "clears the way for castling"
    advanced = (chess.square_rank(square) if colour else 7 - chess.square_rank(square)) > 3
    guards = later.attackers(colour, square) & later.pawns
    flanks = (
        each
        for each in later.pieces(chess.PAWN, not colour)
        if abs(chess.square_file(each) - chess.square_file(square)) == 1
    )
    if (
        piece == "knight"
        and advanced
        and guards
        and all(
            (chess.square_rank(each) - chess.square_rank(square)) * (1 if colour else -1) <= 0
            for each in flanks
        )
    ):
        yield "puts the knight on an outpost, where a pawn supports it"
    reached = later.attacks(square) - board.attacks(move.from_square) - chess.BB_SQUARES[move.from_square]
    if piece != "queen" and (eyed := (reached & _CENTRE) - later.occupied):
        yield f"eyes {_squares(eyed)}"


def _clears_castling(later: chess.Board, move: chess.Move, colour: chess.Color) -> bool:
    king = later.king(colour) or 0
    rooks = chess.SquareSet(later.clean_castling_rights() & later.occupied_co[colour])
    return any(
        move.from_square in chess.SquareSet(gap := chess.between(king, each)) and not gap & later.occupied
        for each in rooks
    )


def _of_any(board: chess.Board, move: chess.Move, later: chess.Board) -> Iterator[str]:
    colour, square, piece = board.turn, move.to_square, kind(board, move.from_square)
    was, now = (
        board.attacks(move.from_square) - board.occupied_co[colour],
        later.attacks(square) - later.occupied_co[colour],
    )
    ring = chess.SquareSet(chess.BB_KING_ATTACKS[later.king(later.turn) or 0])
    if piece not in ("pawn", "king"):
        for target in (
            each for each in enemies_attacked(later, square) if each not in was and value(later, each) < 99
        ):
            yield f"puts pressure on {name(later, target)}"
        if len(now & ring) > len(was & ring):
            yield f"aims the {piece} at the squares around {name(later, later.king(later.turn) or 0)}"
        if len(now) > len(was) + 1:
            yield f"makes the {piece} more active: it now covers {len(now)} squares, up from {len(was)}"
    for friend in (
        (later.attacks(square) - board.attacks(move.from_square)) & later.occupied_co[colour] & ~later.kings
    ):
        exposed = not is_defended(board, friend) and not chess.BB_SQUARES[friend] & chess.BB_BACKRANKS
        if later.is_attacked_by(not colour, friend) or exposed:
            yield f"supports {name(later, friend)}"
    for friend in (
        chess.SquareSet(later.occupied_co[colour] & ~later.pawns & ~later.kings) - chess.BB_SQUARES[square]
    ):
        if len(later.attacks(friend)) > len(board.attacks(friend)) + 1:
            yield f"opens a line for {name(later, friend)}"
