"""Choosing the one or two things that matter about a move, and saying them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import Course, Gain, gain_of, traded
from mindloft.coach.explaining.motifs import Motif, find_motifs
from mindloft.coach.explaining.purposes import purposes
from mindloft.coach.lines import FAULTS, Grade, Line, grade
from mindloft.coach.preferences import Skill

_LONGEST_LINE = {"beginner": 5, "club": 9}
_DECISIVE, _DEEP_PLIES = 120, 7
_MOST_MOTIFS = 4
_GLOSSES = {
    "fork": "A fork is one piece attacking two at once.",
    "pin": "A pinned piece cannot move away without exposing a more valuable one.",
    "skewer": "In a skewer, the piece in front must move, and the one behind it falls.",
    "discoveredAttack": "In a discovered attack, one piece steps aside to let another strike.",
    "deflection": "A deflection draws a defender away from its job.",
}
_A_PLACE = re.compile(r"\b[a-h](?:[1-8]\b|-file)")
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


class Point:
    """What a line achieves for the side that starts it."""

    def __init__(self, board: chess.Board, line: Line, skill: Skill) -> None:
        self._board = board
        self._longest = _LONGEST_LINE[skill]
        self.course = course = Course(board, line)
        self.san = board.san(line.moves[0])
        self.gain: Gain | None = None if line.mate > 0 else gain_of(course)
        owed = _just_lost(board, line.moves[0])
        if self.gain and self.gain.points <= owed:
            self.gain = None
        plies = len(course.moves) if line.mate > 0 else self.gain.plies if self.gain else 1
        if line.centipawns >= _DECISIVE and line.mate <= 0:  # Its reason may lie beyond the first gain.
            plies = max(plies + 2, _DEEP_PLIES if self.gain else len(course.moves))
        tactical = line.mate > 0 or self.gain or line.centipawns >= _DECISIVE or line.moves[0].promotion
        retaking = owed >= pieces.value(board, line.moves[0].to_square) > 0
        self.motifs: list[Motif] = find_motifs(course, plies, retaking)[:_MOST_MOTIFS] if tactical else []

    @property
    def decisive(self) -> bool:
        return self.course.line.mate > 0 or self.gain is not None

    @property
    def names(self) -> tuple[str, ...]:
        mate = self.course.line.mate
        return (*[f"mateIn{min(mate, 5)}"] * (mate > 0), *(each.name for each in self.motifs))

    @property
    def chief(self) -> Motif | None:
        """The motif to speak of: a named mate, or else the earliest within what is shown."""
        shown = len(self.course.moves) if self.course.line.mate > 0 else self.gain.plies if self.gain else 1
        near = [each for each in self.motifs if each.ply < min(shown, self._longest)]
        return min(near, key=lambda each: (not each.name.endswith("Mate"), each.ply), default=None)

    def sentences(self) -> Iterator[str]:
        course, chief, mate = self.course, self.chief, self.course.line.mate
        if mate == 1:
            yield f"{self.san} {chief.words if chief and chief.name.endswith('Mate') else 'is checkmate'}."
            if not (chief and chief.name.endswith("Mate")):
                yield _why_mate(course.boards[1])
        elif mate > 1:
            shown = course.mates and len(course.moves) <= self._longest
            yield f"{self.san} forces mate in {mate}" + (
                f": {course.spelled(len(course.moves))}." if shown else "."
            )
            yield from [self.tell(chief)] if chief else []
        elif self.gain:
            yield from self._winning(self.gain, chief)
        else:
            reasons = [chief.words] if chief else _two_reasons(self._board, course.moves[0])
            if reasons:
                joint = ", and " if "," in reasons[0] or " and " in reasons[0] else " and "
                yield f"{self.san} {joint.join(reasons)}."
            elif course.moves[1:]:
                yield f"{self.san} is a quiet move, and the engine expects {course.spelled(3)}."

    def _winning(self, gain: Gain, chief: Motif | None) -> Iterator[str]:
        course, words = self.course, gain.words
        if gain.plies == 1:
            yield (
                self.tell(chief)
                if chief
                else f"{self.san} wins {pieces.name(self._board, _taken(self._board, course.moves[0]))}."
            )
            return
        lead = "" if chief and not chief.ply else next(purposes(self._board, course.moves[0]), "")
        yield from [f"{self.san} {lead}."] * bool(lead)
        yield from [self.tell(chief)] if chief else []
        yield f"After {course.spelled(gain.plies)}, {pieces.side(course.colour)} has won {words}."

    def tell(self, motif: Motif) -> str:
        course = self.course
        move = course.boards[motif.ply].san(course.moves[motif.ply])
        return f"After {course.spelled(motif.ply)}, " * bool(motif.ply) + f"{move} {motif.words}."


def _two_reasons(board: chess.Board, move: chess.Move) -> list[str]:
    """The second must be about some other square or file than the first."""
    first, *rest = [*purposes(board, move)] or [""]
    named = set(_A_PLACE.findall(first))
    second = next((each for each in rest if each != first and not named & set(_A_PLACE.findall(each))), "")
    if first.startswith("attacks ") and second.startswith("attacks "):
        return [f"{first} and {second.removeprefix('attacks ')}"]
    return [each for each in (first, second) if each]


def _why_mate(board: chess.Board) -> str:
    king = board.king(board.turn) or 0
    near = [each for each in board.checkers() if chess.square_distance(each, king) == 1]
    guards = board.attackers(not board.turn, near[0]) if near else None
    trapped = f"{pieces.name(board, king).capitalize()} has no square to go to"
    if not guards:
        return f"{trapped}, and nothing can stop the check."
    return f"{trapped}, and {pieces.name(board, near[0])} is covered by {pieces.name(board, guards.pop())}."


def _taken(board: chess.Board, move: chess.Move) -> chess.Square:
    square = pieces.captured_square(board, move)
    return move.to_square if square is None else square


def _just_lost(board: chess.Board, move: chess.Move) -> int:
    """What the last move took on the square that this one takes on."""
    if not board.move_stack or board.peek().to_square != move.to_square:
        return 0
    before = board.copy(stack=1)
    last = before.pop()
    return pieces.value(before, last.to_square) if before.is_capture(last) else 0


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
        names = (*names, *(each.name for each in later))[: _MOST_MOTIFS + 1]
        if (soon := [each for each in later if 0 < each.ply <= 4]) and len(sentences) < 3:
            sentences.append(f"The capture does not help: a{aside.tell(soon[0])[1:]}")
    if played.mate < 0 and judged == "best":
        sentences.append(f"Even so, {pieces.side(not board.turn)} can force mate.")
    elif best.mate > 0 and played.mate <= 0:
        sentences.append(
            f"It misses {board.san(best.moves[0])}, which "
            + ("is checkmate." if best.mate == 1 else f"forces mate in {best.mate}.")
        )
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
        [f"{san} is {_JUDGED[judged]}."],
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
        return [*sentences, *refutation, f"{better.san} was better."], f"allowed {kind}", reply.chief
    reasons = list(better.sentences())
    if reasons and reasons[0].startswith(f"{better.san} "):
        reasons[0] = f"Better was {better.san}, which{reasons[0].removeprefix(better.san)}"
    else:
        reasons.insert(0, f"{better.san} was better.")
    if better.decisive:
        kind = "mate" if best.mate > 0 else better.chief.name if better.chief else "material"
        return [*sentences, *reasons], f"missed {kind}", better.chief
    return [*sentences, *_answered(board, played), *reasons], "position", None


def _answered(board: chess.Board, played: Line) -> list[str]:
    """What the other side gets to do, where it wins nothing yet."""
    later = board.copy(stack=1)
    later.push(played.moves[0])
    purpose = next(purposes(later, played.moves[1]), "") if played.moves[1:] else ""
    return [f"After {board.san(played.moves[0])}, {later.san(played.moves[1])} {purpose}."] if purpose else []


def obvious_reply(board: chess.Board, line: Line) -> chess.Move | None:
    """A capture that the other side is offered and does not make. The tactic is often in why not."""
    if line.centipawns < _DECISIVE or line.mate or not line.moves[1:]:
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
        or not pieces.is_defended(board, _taken(board, each))
    ]
    return max(looks_good, key=lambda each: pieces.value(board, each.to_square), default=None)
