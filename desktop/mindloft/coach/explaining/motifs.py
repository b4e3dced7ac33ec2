"""Tactical motifs in a line, under their Lichess theme names. Each comes with words that hold
on the board.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.pieces import (
    RAYS,
    after,
    behind,
    captured_square,
    enemies_attacked,
    is_defended,
    is_loose,
    kind,
    listed,
    name,
    value,
)

ORDER = (
    *("smotheredMate", "backRankMate", "doubleCheck", "fork", "skewer", "discoveredAttack", "trappedPiece"),
    *("hangingPiece", "deflection", "sacrifice", "pin", "promotion"),
)
"""The most telling first."""


@dataclass(frozen=True)
class Motif:
    name: str
    ply: int
    words: str
    """What the move at that ply does, as in "forks the king on e8 and the rook on a8"."""


def find_motifs(course: Course, plies: int, retaking: bool) -> list[Motif]:
    """Among the first ``plies`` moves. ``retaking`` says that the first only takes back what
    was just taken.
    """
    found = [*_mates(course)]
    for ply in range(0, min(plies, len(course.moves)), 2):
        for finder in (
            _fork,
            _pin,
            _skewer,
            _discovery,
            _clearing,
            _trap,
            _deflection,
            _sacrifice,
            _promotion,
        ):
            found += finder(course, ply)
    if not retaking:
        found += _hanging(course)
    earliest = {each.name: each for each in sorted(found, key=lambda each: each.ply)[::-1]}
    return [earliest[each] for each in ORDER if each in earliest]


def _mates(course: Course) -> Iterator[Motif]:
    if not course.mates:
        return
    board, ply = course.boards[-1], len(course.moves) - 1
    king = board.king(board.turn) or 0
    own, around = chess.SquareSet(board.occupied_co[board.turn]), chess.SquareSet(chess.BB_KING_ATTACKS[king])
    home = chess.BB_RANK_1 if board.turn else chess.BB_RANK_8
    if around.issubset(own) and board.checkers() & board.knights:
        yield Motif(
            "smotheredMate", ply, f"is a smothered mate: {name(board, king)} is hemmed in by its own pieces"
        )
    elif chess.BB_SQUARES[king] & home and board.checkers() & home and (around - home).issubset(own):
        yield Motif(
            "backRankMate", ply, f"is a back-rank mate: {name(board, king)} is shut in by its own pieces"
        )


def _fork(course: Course, ply: int) -> Iterator[Motif]:
    board, square = course.boards[ply + 1], course.moves[ply].to_square
    if board.piece_type_at(square) in (None, chess.KING) or board.is_checkmate():
        return
    taken = ply + 1 < len(course.moves) and course.moves[ply + 1].to_square == square
    targets = [
        each
        for each in enemies_attacked(board, square)
        if value(board, each) > 1
        and (value(board, each) > value(board, square) or not is_defended(board, each))
    ]
    if len(targets) > 1 and not (taken and is_loose(board, square)):
        yield Motif("fork", ply, f"forks {listed(name(board, each) for each in targets[:3])}")


def _pin(course: Course, ply: int) -> Iterator[Motif]:
    """One that matters: the pinned piece cannot take what it attacks, or cannot flee."""
    board, colour, moved = course.boards[ply + 1], course.colour, course.moves[ply].to_square
    for pinner in chess.SquareSet(board.occupied_co[colour]):
        for front in enemies_attacked(board, pinner):
            rear = behind(board, pinner, front)
            if rear is None or board.color_at(rear) == colour or value(board, front) >= value(board, rear):
                continue
            pin, ray = (
                f"{name(board, front)} is pinned to {name(board, rear)}",
                chess.SquareSet(chess.ray(pinner, front)),
            )
            absolute, gone = (
                board.piece_type_at(rear) == chess.KING,
                front in [each.to_square for each in course.moves[ply + 2 : ply + 5 : 2]],
            )
            safe = [
                e
                for e in enemies_attacked(board, front)
                if e not in ray
                and (
                    value(board, front) < value(board, e) < 99
                    or not is_defended(board, e)
                    or (e == moved and board.is_check())
                )
            ]
            if (
                pinner == moved
                and (gone or (absolute and is_loose(board, front)))
                and (absolute or value(board, rear) > value(board, pinner))
            ):
                yield Motif("pin", ply, f"pins {name(board, front)} to {name(board, rear)}")
            elif absolute and safe and board.piece_type_at(safe[0]) != chess.KING:
                yield Motif("pin", ply, f"uses a pin: {pin}, and cannot take {name(board, safe[0])}")
            elif (
                absolute
                and (is_loose(board, front) or (gone and front in board.attacks(moved)))
                and not board.is_checkmate()
            ):
                yield Motif("pin", ply, f"uses a pin: {pin}, and is under attack")


def _skewer(course: Course, ply: int) -> Iterator[Motif]:
    if ply + 2 >= len(course.moves):
        return
    board, (move, away, capture) = course.boards[ply + 1], course.moves[ply : ply + 3]
    attacker, front, rear = capture.from_square, away.from_square, capture.to_square
    aimed = board.color_at(attacker) == course.colour and front in board.attacks(attacker)
    if (
        aimed
        and behind(board, attacker, front) == rear != away.to_square
        and value(board, front) >= value(board, rear)
        and board.color_at(rear) != course.colour
    ):
        targets = f"{name(board, front)} to {name(board, rear)}"
        yield Motif(
            "skewer",
            ply,
            f"skewers {targets}"
            if move.to_square == attacker
            else f"lets {name(board, attacker)} skewer {targets}",
        )


def _discovery(course: Course, ply: int) -> Iterator[Motif]:
    before, board, move = course.boards[ply], course.boards[ply + 1], course.moves[ply]
    if before.is_castling(move):
        return
    if len(checkers := board.checkers()) > 1:
        yield Motif(
            "doubleCheck", ply, f"gives double check, from {listed(name(board, each) for each in checkers)}"
        )
    following = course.moves[ply + 2] if ply + 2 < len(course.moves) else None
    for piece in chess.SquareSet(board.occupied_co[course.colour]) - chess.BB_SQUARES[move.to_square]:
        uncovered = [each for each in enemies_attacked(board, piece) if each not in before.attacks(piece)]
        for target in uncovered if board.piece_type_at(piece) in RAYS else ():
            if board.piece_type_at(target) == chess.KING:
                yield Motif("discoveredAttack", ply, f"gives a discovered check from {name(board, piece)}")
            elif following == chess.Move(piece, target) or (
                value(board, target) > value(board, piece) and not is_loose(board, piece)
            ):
                yield Motif(
                    "discoveredAttack",
                    ply,
                    f"makes a discovered attack: {name(board, piece)} now hits {name(board, target)}",
                )


def _clearing(course: Course, ply: int) -> Iterator[Motif]:
    """A discovered attack that needs a second piece to leave the line, as the reply makes it do."""
    if ply + 2 >= len(course.moves):
        return
    board, (move, reply, blow) = course.boards[ply + 1], course.moves[ply : ply + 3]
    path = chess.SquareSet(chess.between(blow.from_square, blow.to_square))
    cleared = move.from_square in path and move.to_square not in (blow.from_square, blow.to_square, *path)
    if (
        cleared
        and course.boards[ply + 2].is_capture(blow)
        and reply.to_square != blow.to_square
        and not course.boards[ply].is_castling(move)
    ):
        yield Motif("discoveredAttack", ply, f"steps out of the way of {name(board, blow.from_square)}")


def _trap(course: Course, ply: int) -> Iterator[Motif]:
    if ply + 2 >= len(course.moves) or (board := course.boards[ply + 1]).is_check():
        return
    reply, capture = course.moves[ply + 1 : ply + 3]
    square = reply.from_square if reply.to_square == capture.to_square else capture.to_square
    if (
        board.color_at(square) != board.turn
        or not 1 < value(board, square) < 99
        or board.is_pinned(board.turn, square)
    ):
        return
    flights = board.generate_legal_moves(chess.BB_SQUARES[square])
    if is_loose(board, square) and all(
        value(board, each.to_square) < value(board, square) and is_loose(after(board, each), each.to_square)
        for each in flights
    ):
        yield Motif("trappedPiece", ply, f"traps {name(board, square)}, which has no safe square")


def _hanging(course: Course) -> Iterator[Motif]:
    board, move = course.boards[0], course.moves[0]
    square = captured_square(board, move)
    if square is not None and value(board, square) > 1 and not is_defended(board, square):
        retaken = course.boards[1].is_attacked_by(not course.colour, square)
        if not retaken and (course.line.mate > 0 or course.gains[min(3, len(course.moves))] > 0):
            yield Motif(
                "hangingPiece",
                0,
                f"takes the undefended {kind(board, square)} on {chess.square_name(square)}",
            )


def _deflection(course: Course, ply: int) -> Iterator[Motif]:
    if ply + 2 >= len(course.moves):
        return
    board, later, (move, reply, blow) = (
        course.boards[ply + 1],
        course.boards[ply + 2],
        course.moves[ply : ply + 3],
    )
    target, guard = blow.to_square, reply.from_square
    forced = reply.to_square == move.to_square or (
        board.is_check() and board.piece_type_at(guard) == chess.KING
    )
    telling = (later.is_capture(blow) and board.piece_at(target)) or course.boards[ply + 3].is_checkmate()
    let_go = (
        target in board.attacks(guard)
        and target not in later.attacks(reply.to_square)
        and target != reply.to_square
    )
    if forced and telling and let_go and not course.boards[ply + 3].is_attacked_by(not course.colour, target):
        yield Motif(
            "deflection",
            ply,
            f"deflects {name(board, guard)} from the defence of {chess.square_name(target)}",
        )


def _sacrifice(course: Course, ply: int) -> Iterator[Motif]:
    if ply + 2 >= len(course.moves) or course.line.centipawns < 0:
        return
    square = course.moves[ply].to_square
    down = course.gains[ply + 3] - min(course.gains[ply], 0)
    if (
        course.moves[ply + 1].to_square == square
        and down <= -2
        and not course.moves[ply].promotion
        and value(course.boards[ply + 1], square) > 1
    ):
        yield Motif("sacrifice", ply, f"sacrifices {name(course.boards[ply + 1], square)}")


def _promotion(course: Course, ply: int) -> Iterator[Motif]:
    if made := course.moves[ply].promotion:
        yield Motif("promotion", ply, f"promotes the pawn to a {chess.piece_name(made)}")
