"""Choosing the one or two things that matter about a move, and saying them."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import traded
from mindloft.coach.explaining.motifs import Motif
from mindloft.coach.explaining.point import DECISIVE, MOST_MOTIFS, Point
from mindloft.coach.explaining.purposes import purposes
from mindloft.coach.lines import FAULTS, WINNING, Grade, Line, grade
from mindloft.coach.preferences import Skill

_GLOSSES = {
    "fork": "A fork is one piece attacking two at once.",
    "pin": "A pinned piece cannot move away without exposing a more valuable one.",
    "skewer": "In a skewer, the piece in front must move, and the one behind it falls.",
    "discoveredAttack": "In a discovered attack, one piece steps aside to let another strike.",
    "deflection": "A deflection draws a defender away from its job.",
}
_JUDGED = {"inaccuracy": "an inaccuracy", "mistake": "a mistake", "blunder": "a blunder"}


@dataclass(frozen=True)
class Explanation:
    board: chess.Board
    best: Line
    line: Line
    """It starts with the move explained."""
    grade: Grade
    sentences: tuple[str, ...]
    motifs: tuple[str, ...]
    """The mover's own."""
    fault: str = ""
    """For a bad move, the kind of thing that it allowed or missed, as in ``allowed fork``."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def explain(
    board: chess.Board,
    best: Line,
    played: Line,
    skill: Skill,
    tempting: Line | None = None,
    accepted: Line | None = None,
) -> Explanation:
    """``tempting`` is the line of an obvious move that the best one is to be set against. ``accepted`` is the
    played move's line if the other side makes the obvious capture, which the engine avoids.
    """
    judged, own = grade(best, played), Point(board, played, skill)
    if judged in FAULTS:
        sentences, fault, chief = _fault(board, best, played, judged, skill)
        return Explanation(board, best, played, judged, (*sentences, *_gloss(chief, skill)), own.names, fault)
    sentences, names = list(own.sentences()), own.names
    if accepted and (aside := Point(board, accepted, skill)).decisive:
        later = [each for each in aside.motifs if each.name not in names]
        names = (*names, *(each.name for each in later))[: MOST_MOTIFS + 1]
        if (soon := [each for each in later if 0 < each.ply <= 4]) and len(sentences) < 3:
            sentences.append(f"The capture does not help: a{aside.tell(soon[0])[1:]}")
    if played.mate < 0 and judged == "best":
        sentences.append(f"Even so, {pieces.side(not board.turn)} can force mate.")
    elif best.mate > 0 and played.mate <= 0:
        sentences.append(
            f"It misses {board.san(best.moves[0])}, which "
            + ("is checkmate." if best.mate == 1 else f"forces mate in {best.mate}.")
        )
    elif played.centipawns <= -WINNING and not played.mate:
        sentences.append(f"Even so, {pieces.side(not board.turn)} is winning.")
    elif tempting and len(sentences) < 3 and grade(best, tempting) in FAULTS[1:]:
        sentences += _why_not(board, tempting, skill)
    sentences = sentences or [f"{own.san} is a legal move."]
    return Explanation(board, best, played, judged, (*sentences, *_gloss(own.chief, skill)), names)


def _gloss(motif: Motif | None, skill: Skill) -> list[str]:
    return [_GLOSSES[motif.name]] if motif and skill == "beginner" and motif.name in _GLOSSES else []


def _punishment(board: chess.Board, line: Line, skill: Skill) -> Point | None:
    later = board.copy(stack=1)
    later.push(line.moves[0])
    point = Point(later, line.reply, skill) if line.moves[1:] else None
    return point if point and point.decisive else None


def _refuted(board: chess.Board, line: Line, reply: Point) -> Iterator[str]:
    """Counted from before the move, so that what it took is set against what it loses."""
    san, chief, mate = board.san(line.moves[0]), reply.chief, reply.course.line.mate
    whole = pieces.spelled(board, line.moves[: 1 + (reply.gain.plies if reply.gain else 0)])
    if mate > 0:
        shown = f": {pieces.spelled(board, line.moves[: 2 * mate])}" * (reply.course.mates and mate < 4)
        yield f"It allows mate in {mate}{shown}." if mate > 1 else f"After {san}, {reply.san} is checkmate."
        return
    lost = traded(board, line.moves[: 1 + (reply.gain.plies if reply.gain else 0)], not board.turn)
    hanging, took = chief and chief.name == "hangingPiece", board.is_capture(line.moves[0])
    if chief and chief.ply == 0 and not (hanging and took and lost):
        yield f"After {san}, {reply.san} {chief.words}."
    if lost and not (hanging and not took):
        yield f"After {whole}, {pieces.side(not board.turn)} has won {lost}."


def _why_not(board: chess.Board, tempting: Line, skill: Skill) -> list[str]:
    reply = _punishment(board, tempting, skill)
    told = list(_refuted(board, tempting, reply))[-1:] if reply else []
    san = board.san(tempting.moves[0])
    return [f"The tempting {san} fails: {each[0].lower()}{each[1:].replace(':', ', with')}" for each in told]


def _fault(
    board: chess.Board, best: Line, played: Line, judged: Grade, skill: Skill
) -> tuple[list[str], str, Motif | None]:
    san, better, reply = (
        board.san(played.moves[0]),
        Point(board, best, skill),
        _punishment(board, played, skill),
    )
    sentences, refutation = (
        [f"{san} is {_JUDGED[judged]}{_outlook(board, best, played)}."],
        list(_refuted(board, played, reply)) if reply else [],
    )
    if pieces.after(board, played.moves[0]).is_stalemate():
        return (
            [*sentences, "It gives stalemate, which is a draw.", f"{better.san} was better."],
            "allowed stalemate",
            None,
        )
    if reply and refutation and not (better.course.line.mate > 0 >= reply.course.line.mate):
        kind = "mate" if reply.course.line.mate > 0 else reply.chief.name if reply.chief else "material"
        instead = f"{better.san} was better" + (f": it {better.reason}." if better.reason else ".")
        overlooked = _overlooked(board, played) if len(refutation) == 1 and kind != "mate" else []
        return [*sentences, *overlooked, *refutation, instead], f"allowed {kind}", reply.chief
    reasons = list(better.sentences())
    if reasons and reasons[0].startswith(f"{better.san} "):
        reasons[0] = f"Better was {better.san}, which{reasons[0].removeprefix(better.san)}"
    else:
        reasons.insert(0, f"{better.san} was better.")
    if better.decisive:
        kind = "mate" if best.mate > 0 else better.chief.name if better.chief else "material"
        return [*sentences, *reasons], f"missed {kind}", better.chief
    return [*sentences, *_answered(board, played), *reasons], "position", None


def _outlook(board: chess.Board, best: Line, played: Line) -> str:
    """What a bad move means for the game, where that is plain."""
    if played.centipawns >= WINNING:
        return f", though {pieces.side(board.turn)} is still winning"
    if played.centipawns <= -WINNING < 2 * best.centipawns and not played.mate:
        return f", and {pieces.side(not board.turn)} is now winning"
    return ""


def _overlooked(board: chess.Board, played: Line) -> list[str]:
    """The piece that the reply takes was in danger already."""
    move, reply = played.moves[:2]
    own = board.color_at(reply.to_square) == board.turn and reply.to_square != move.from_square
    if (
        own
        and not board.is_check()
        and not board.is_capture(move)
        and pieces.is_loose(board, reply.to_square)
    ):
        return [f"It ignores the attack on {pieces.name(board, reply.to_square)}."]
    return []


def _answered(board: chess.Board, played: Line) -> list[str]:
    """What the other side gets to do, where it wins nothing yet."""
    later = board.copy(stack=1)
    later.push(played.moves[0])
    purpose = next(purposes(later, played.moves[1]), "") if played.moves[1:] else ""
    return [f"After {board.san(played.moves[0])}, {later.san(played.moves[1])} {purpose}."] if purpose else []


def obvious_reply(board: chess.Board, line: Line) -> chess.Move | None:
    """A capture that the other side is offered and does not make. The tactic is often in why not."""
    if line.centipawns < DECISIVE or line.mate or not line.moves[1:]:
        return None
    later, square = pieces.after(board, line.moves[0]), line.moves[0].to_square
    takers = list(later.generate_legal_captures(to_mask=chess.BB_SQUARES[square]))
    if takers and line.moves[1] not in takers:
        return min(takers, key=lambda each: pieces.value(later, each.from_square))
    return tempting_move(later, line.moves[1])


def tempting_move(board: chess.Board, best: chess.Move) -> chess.Move | None:
    """The capture that most players would look at first."""
    captures = [
        each for each in board.generate_legal_captures() if each != best and each.to_square != best.to_square
    ]
    looks_good = [
        each
        for each in captures
        if pieces.value(board, each.to_square) > pieces.value(board, each.from_square)
        or not pieces.is_defended(board, pieces.taken(board, each))
    ]
    return max(looks_good, key=lambda each: pieces.value(board, each.to_square), default=None)
