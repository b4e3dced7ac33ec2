"""What one line achieves: a mate, material, a motif, or else the purpose of its first move."""

import re
from collections.abc import Iterator

import chess

from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import Course, Gain, gain_of
from mindloft.coach.explaining.motifs import Motif, find_motifs
from mindloft.coach.explaining.purposes import purposes
from mindloft.coach.lines import WINNING, Line
from mindloft.coach.preferences import Skill

DECISIVE = 120
MOST_MOTIFS = 4
_DEEP_PLIES = 7
_FOR_MATERIAL = ("fork", "skewer", "trappedPiece")
"""Beside the point of a line that mates."""
_LONGEST_LINE = {"beginner": 5, "club": 9}
_A_PLACE = re.compile(r"\b[a-h](?:[1-8]\b|-file)")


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
        if line.centipawns >= DECISIVE and line.mate <= 0:  # Its reason may lie beyond the first gain.
            plies = max(plies + 2, _DEEP_PLIES if self.gain else len(course.moves))
        tactical = line.mate > 0 or self.gain or line.centipawns >= DECISIVE or line.moves[0].promotion
        retaking = owed >= pieces.value(board, line.moves[0].to_square) > 0
        self.motifs: list[Motif] = find_motifs(course, plies, retaking)[:MOST_MOTIFS] if tactical else []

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
        if self.course.line.mate > 0:
            near = [each for each in near if each.name not in _FOR_MATERIAL]
        elif not near and not self.decisive and self.course.line.centipawns >= WINNING:
            near = [each for each in self.motifs if each.name == "promotion" and each.ply < self._longest]
        return min(near, key=lambda each: (not each.name.endswith("Mate"), each.ply), default=None)

    def sentences(self) -> Iterator[str]:
        course, chief, mate = self.course, self.chief, self.course.line.mate
        if mate == 1:
            yield f"{self.san} {chief.words if chief and chief.name.endswith('Mate') else 'is checkmate'}."
            if not (chief and chief.name.endswith("Mate")):
                yield _why_mate(course.boards[1])
        elif mate > 1:
            told_below = chief and chief.ply == len(course.moves) - 1
            shown = course.mates and len(course.moves) <= self._longest and not told_below
            yield f"{self.san} forces mate in {mate}" + (
                f": {course.spelled(len(course.moves))}." if shown else "."
            )
            yield from [self.tell(chief)] if chief else []
        elif self.gain:
            yield from self._winning(self.gain, chief)
        else:
            yield from self._quiet(chief)

    @property
    def reason(self) -> str:
        """The one thing that the move itself does."""
        chief = self.chief
        return chief.words if chief and not chief.ply else next(iter(_two_reasons(self.course)), "")

    def _quiet(self, chief: Motif | None) -> Iterator[str]:
        reasons = [self.reason] if chief else _two_reasons(self.course)
        if any(reasons):
            joint = ", and " if "," in reasons[0] or " and " in reasons[0] else " and "
            yield f"{self.san} {joint.join(reasons)}."
        elif self.course.moves[1:]:
            yield f"{self.san} is a quiet move, and the engine expects {self.course.spelled(3)}."
        yield from [self.tell(chief)] if chief and chief.ply else []

    def _winning(self, gain: Gain, chief: Motif | None) -> Iterator[str]:
        course, words = self.course, gain.words
        if gain.plies == 1:
            prize = pieces.name(self._board, pieces.taken(self._board, course.moves[0]))
            yield self.tell(chief) if chief else f"{self.san} wins {prize}."
            return
        lead = "" if chief and not chief.ply else next(purposes(self._board, course.moves[0]), "")
        yield from [f"{self.san} {lead}."] * bool(lead)
        yield from [self.tell(chief)] if chief else []
        crowning = next((each for each in self.motifs if each.name == "promotion"), None)
        if crowning and crowning != chief and crowning.ply == gain.plies - 1:
            yield self.tell(crowning)
        else:
            yield f"After {course.spelled(gain.plies)}, {pieces.side(course.colour)} has won {words}."

    def tell(self, motif: Motif) -> str:
        course = self.course
        move = course.boards[motif.ply].san(course.moves[motif.ply])
        return f"After {course.spelled(motif.ply)}, " * bool(motif.ply) + f"{move} {motif.words}."


def _two_reasons(course: Course) -> list[str]:
    """The second must be about some other square or file than the first. A piece that is about to be
    exchanged gets none, since it will not stay to do anything.
    """
    board, (move, *following) = course.boards[0], course.moves
    first, *rest = [*purposes(board, move), *_journey(course)] or [""]
    if board.is_capture(move) and following and following[0].to_square == move.to_square:
        return [first]
    named = set(_A_PLACE.findall(first))
    second = next((each for each in rest if each != first and not named & set(_A_PLACE.findall(each))), "")
    for deed in ("attacks ", "puts pressure on ", "supports "):
        if first.startswith(deed) and second.startswith(deed):
            return [f"{first} and {second.removeprefix(deed)}"]
    return [each for each in (first, second) if each]


def _journey(course: Course) -> Iterator[str]:
    """Where a knight or a bishop goes next in the engine's line."""
    move = course.moves[0]
    piece = pieces.kind(course.boards[0], move.from_square)
    for onward in course.moves[2:3] if piece in ("knight", "bishop") else ():
        if onward.from_square == move.to_square and onward.to_square != move.from_square:
            yield f"is a step on the {piece}'s way to {chess.square_name(onward.to_square)}"


def _why_mate(board: chess.Board) -> str:
    king = board.king(board.turn) or 0
    near = [each for each in board.checkers() if chess.square_distance(each, king) == 1]
    guards = board.attackers(not board.turn, near[0]) if near else None
    trapped = f"{pieces.name(board, king).capitalize()} has no square to go to"
    if not guards:
        return f"{trapped}, and nothing can stop the check."
    return f"{trapped}, and {pieces.name(board, near[0])} is covered by {pieces.name(board, guards.pop())}."


def _just_lost(board: chess.Board, move: chess.Move) -> int:
    """What the last move took on the square that this one takes on."""
    if not board.move_stack or board.peek().to_square != move.to_square:
        return 0
    before = board.copy(stack=1)
    last = before.pop()
    return pieces.value(before, last.to_square) if before.is_capture(last) else 0
