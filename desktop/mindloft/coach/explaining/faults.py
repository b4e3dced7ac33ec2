"""Why a move is bad: what it allows or misses, set beside the better one."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from mindloft.coach.explaining import contrast, pieces
from mindloft.coach.explaining.endings import saving_draw
from mindloft.coach.explaining.evidence import Evidence
from mindloft.coach.explaining.material import Course, traded
from mindloft.coach.explaining.motifs import Motif
from mindloft.coach.explaining.piece_moves import placing
from mindloft.coach.explaining.point import Point
from mindloft.coach.explaining.purposes import purposes
from mindloft.coach.explaining.standing import mate_length, verdict
from mindloft.coach.explaining.threats import spell_threat, threat_made, threat_met
from mindloft.coach.lines import WINNING, Line
from mindloft.coach.preferences import Skill

_DRAWBACK_PLIES, _SHOWN_PLIES, _MOST_DRAWBACKS = 5, 6, 2


@dataclass(frozen=True)
class Fault:
    kind: str
    """What it allowed or missed, as in ``allowed fork``."""
    refutation: list[str]
    """These do not give the better move away."""
    remedy: list[str]
    chief: Motif | None = None


def find_fault(board: chess.Board, evidence: Evidence, skill: Skill) -> Fault:
    best, played = evidence.best, evidence.played
    margin, course = best.centipawns - played.centipawns, Course(board, played)
    better = Point(board, best, skill, margin, [played])
    briefly = [f"{better.san} was better" + (f": it {better.reason}." if better.reason else ".")]
    if course.boards[1].is_stalemate():
        return Fault("allowed stalemate", ["It gives stalemate, which is a draw."], briefly)
    if draw := saving_draw(course):
        return Fault("allowed stalemate" if course.boards[-1].is_stalemate() else "position", [draw], briefly)
    reply = punishment(board, played, skill, margin)
    refutation = list(refuted(board, played, reply)) if reply else []
    if reply and refutation and not (best.mate > 0 >= reply.course.line.mate):
        kind = "mate" if reply.course.line.mate > 0 else reply.chief.name if reply.chief else "material"
        overlooked = _overlooked(board, evidence) if len(refutation) == 1 and kind != "mate" else []
        return Fault(f"allowed {kind}", [*overlooked, *refutation], briefly, reply.chief)
    remedy = list(better.sentences())
    if remedy and remedy[0].startswith(f"{better.san} "):
        remedy[0] = f"Better was {better.san}, which{remedy[0].removeprefix(better.san)}"
    else:
        remedy.insert(0, f"{better.san} was better.")
    if better.decisive:
        kind = "mate" if best.mate > 0 else better.chief.name if better.chief else "material"
        return Fault(f"missed {kind}", [], remedy, better.chief)
    if threat := threat_made(better, evidence.threat, skill):
        remedy.append(f"With {better.san}, {pieces.side(board.turn)} threatens {threat}.")
    elif threat := threat_met(better, evidence.danger, skill):
        remedy.append(
            f"That would have met a threat: {pieces.side(not board.turn)} was threatening {threat}."
        )
    drawbacks = [
        *(_overlooked(board, evidence) or _given_up(course, better.course)),
        *_conceded(course, better.course, evidence.follow_up, skill),
    ]
    drawbacks = drawbacks[:_MOST_DRAWBACKS]
    if played.moves[2:] and (not drawbacks or played.centipawns <= -WINNING // 2 < best.centipawns):
        drawbacks.append(
            f"The engine continues {course.spelled(_SHOWN_PLIES)}, when {verdict(played, board.turn)}."
        )
    return Fault("position", drawbacks, remedy)


def punishment(board: chess.Board, line: Line, skill: Skill, margin: int) -> Point | None:
    later = board.copy(stack=1)
    later.push(line.moves[0])
    point = Point(later, line.reply, skill, margin) if line.moves[1:] else None
    return point if point and point.decisive else None


def refuted(board: chess.Board, line: Line, reply: Point) -> Iterator[str]:
    """Counted from before the move, so that what it took is set against what it loses."""
    san, chief, mate = board.san(line.moves[0]), reply.chief, reply.course.line.mate
    if mate == 1:
        yield f"After {san}, {reply.san} is checkmate."
        return
    if mate > 1:
        shown = (
            f": {pieces.spelled(board, line.moves[: 2 * mate])}" if reply.course.mates and mate < 4 else ""
        )
        yield f"It allows {mate_length(line)}{shown}."
        return
    moves = line.moves[: 1 + (reply.gain.plies if reply.gain else 0)]
    lost = traded(board, moves, not board.turn)
    hanging, took = chief and chief.name == "hangingPiece", board.is_capture(line.moves[0])
    if chief and chief.ply == 0 and not (hanging and took):
        yield f"After {san}, {reply.san} {chief.words}."
    if lost and not (hanging and not took):
        yield f"After {pieces.spelled(board, moves)}, {pieces.side(not board.turn)} has won {lost}."


def outlook(board: chess.Board, best: Line, played: Line) -> str:
    """What a bad move means for the game, where that is plain."""
    if played.proven and not played.centipawns:
        return ", and the tablebase now gives a draw"
    if played.centipawns >= WINNING:
        return f", though {pieces.side(board.turn)} is still winning"
    if played.centipawns <= -WINNING < 2 * best.centipawns and not played.mate:
        return f", and {pieces.side(not board.turn)} is now winning"
    return ""


def _overlooked(board: chess.Board, evidence: Evidence) -> list[str]:
    """The piece that the reply takes was in danger already, or the move takes its guard away."""
    move, *replies = evidence.played.moves
    if board.is_check() or board.is_capture(move) or not replies:
        return []
    target = replies[0].to_square
    if board.color_at(target) == board.turn and target != move.from_square:
        if pieces.is_loose(board, target):
            return [f"It ignores the attack on {pieces.name(board, target)}."]
        later = pieces.after(board, move)
        if target in board.attacks(move.from_square) - later.attacks(move.to_square):
            return [f"It takes a guard away from {pieces.name(board, target)}."]
    return []


def _given_up(played: Course, better: Course) -> Iterator[str]:
    """What the move itself throws away, and the better one keeps."""
    (board, later), move, colour = played.boards[:2], played.moves[0], played.colour
    castled = board.is_castling(move) or not later.pieces(chess.QUEEN, not colour)
    if not castled and not later.has_castling_rights(colour) and better.boards[1].has_castling_rights(colour):
        yield "It gives up the right to castle."
    for square in board.attacks(move.from_square) & later.occupied_co[colour] & ~later.kings:
        left = square != move.to_square and pieces.is_loose(later, square)
        if left and not pieces.is_loose(board, square) and not pieces.is_loose(better.boards[1], square):
            yield f"It takes a guard away from {pieces.name(later, square)}."
            return


def _conceded(played: Course, better: Course, follow_up: Line | None, skill: Skill) -> Iterator[str]:
    """What the other side gets after this move, and would not after the better one."""
    if len(played.moves) < 2:
        return
    later, reply = played.boards[1], played.moves[1]
    answer = Course(later, played.line.reply)
    retaking = not played.stays or later.is_check() or later.is_castling(reply)
    purpose = "" if retaking else next(purposes(answer), "")
    ruled_out = contrast.is_ruled_out(better.boards[1], reply) and not contrast.is_ruled_out(later, reply)
    quiet = not later.is_capture(reply)  # After a capture, a threat is only an exchange half done.
    threat = spell_threat(played.boards[2], follow_up, -played.line.centipawns, skill) if quiet else ""
    change = contrast.lasting_change(played, [better], later.turn, _DRAWBACK_PLIES)
    telling = purpose and better.moves[1:2] != (reply,) and purpose not in placing(answer)
    if threat and not (telling and purpose.startswith("attacks")):
        yield f"After {played.spelled(2)}, {pieces.side(later.turn)} threatens {threat}."
    elif telling:
        room = "; the better move leaves no room for that" if ruled_out and quiet else ""
        yield f"After {played.spelled(1)}, {later.san(reply)} {purpose}{room}."
    if change:
        yield change
