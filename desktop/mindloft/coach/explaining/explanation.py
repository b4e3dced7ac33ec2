"""Choosing the one or two things that matter about a move, and saying them."""

from collections.abc import Iterator
from dataclasses import dataclass

import chess

from mindloft.coach.explaining import faults, pieces
from mindloft.coach.explaining.endings import zugzwang
from mindloft.coach.explaining.evidence import Evidence
from mindloft.coach.explaining.motifs import Motif
from mindloft.coach.explaining.point import MOST_MOTIFS, Point
from mindloft.coach.explaining.standing import mate_length
from mindloft.coach.explaining.threats import threat_made, threat_met
from mindloft.coach.lines import FAULTS, WINNING, Grade, Line, about_equal, grade
from mindloft.coach.preferences import Skill

_GLOSSES = {
    "fork": "A fork is one piece attacking two at once.",
    "pin": "A pinned piece cannot move away without exposing a more valuable one.",
    "skewer": "In a skewer, the piece in front must move, and the one behind it falls.",
    "discoveredAttack": "In a discovered attack, one piece steps aside to let another strike.",
    "deflection": "A deflection draws a defender away from its job.",
}
JUDGED = {"inaccuracy": "an inaccuracy", "mistake": "a mistake", "blunder": "a blunder"}
_ENOUGH_SENTENCES = 3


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
    refutation: tuple[str, ...] = ()
    """Those of the sentences that say what a bad move allows, and do not name the better one."""
    equals: tuple[chess.Move, ...] = ()
    """Other moves that are known to be about as good as the best."""

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def explain(board: chess.Board, evidence: Evidence, skill: Skill) -> Explanation:
    best, played = evidence.best, evidence.played
    judged = grade(best, played)
    worse = [
        line
        for line in evidence.others
        if not about_equal(played, line) and line.centipawns < played.centipawns
    ]
    next_best = max((line.centipawns for line in evidence.others), default=played.centipawns)
    own = Point(board, played, skill, played.centipawns - next_best, worse)
    if judged in FAULTS:
        fault = faults.find_fault(board, evidence, skill)
        verdict = f"{own.san} is {JUDGED[judged]}{faults.outlook(board, best, played)}."
        said = (verdict, *fault.refutation, *fault.remedy, *_gloss(fault.chief, skill))
        return Explanation(board, best, played, judged, said, own.names, fault.kind, tuple(fault.refutation))
    sentences, names = [*own.sentences(), *_forcing(own, evidence, skill)], own.names
    if evidence.accepted and (aside := Point(board, evidence.accepted, skill)).decisive:
        later = [motif for motif in aside.motifs if motif.name not in names]
        names = (*names, *(motif.name for motif in later))[: MOST_MOTIFS + 1]
        soon = [motif for motif in later if 0 < motif.ply <= 4]
        if soon and len(sentences) < _ENOUGH_SENTENCES:
            sentences.append(f"The capture does not help: a{aside.tell(soon[0])[1:]}")
    sentences += _caveat(board, evidence, skill, room=len(sentences) < _ENOUGH_SENTENCES)
    said = (*(sentences or [f"{own.san} is a legal move."]), *_gloss(own.chief, skill))
    equals = tuple(line.moves[0] for line in evidence.others if about_equal(best, line))
    return Explanation(board, best, played, judged, said, names, equals=equals)


def _gloss(motif: Motif | None, skill: Skill) -> list[str]:
    return [_GLOSSES[motif.name]] if motif and skill == "beginner" and motif.name in _GLOSSES else []


def _forcing(own: Point, evidence: Evidence, skill: Skill) -> Iterator[str]:
    mover, other = pieces.side(own.course.colour), pieces.side(not own.course.colour)
    if zugzwang(own.course, evidence.threat):
        yield f"{other} is in zugzwang after {own.san}: having to move is what loses."
    if own.decisive:
        return
    if met := threat_met(own, evidence.danger, skill):
        yield f"It also meets a threat: {other} was threatening {met}."
    if made := threat_made(own, evidence.threat, skill):
        yield f"With {own.san}, {mover} threatens {made}."


def _caveat(board: chess.Board, evidence: Evidence, skill: Skill, *, room: bool) -> list[str]:
    best, played, tempting = evidence.best, evidence.played, evidence.tempting
    other = pieces.side(not board.turn)
    if played.mate < 0:
        return [f"Even so, {other} can force mate."]
    if best.mate > 0 and played.mate <= 0:
        outcome = "is checkmate" if best.mate == 1 else f"forces {mate_length(best)}"
        return [f"It misses {board.san(best.moves[0])}, which {outcome}."]
    if played.centipawns <= -WINNING:
        return [f"Even so, {other} is winning."]
    if not (tempting and room and grade(best, tempting) in FAULTS[1:]):
        return []
    reply = faults.punishment(board, tempting, skill, best.centipawns - tempting.centipawns)
    told = list(faults.refuted(board, tempting, reply))[-1:] if reply else []
    san = board.san(tempting.moves[0])
    return [f"The tempting {san} fails: {why[0].lower()}{why[1:].replace(':', ', with')}" for why in told]
