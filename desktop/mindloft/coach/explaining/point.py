"""What one line achieves: a mate, material, a motif, or else the purpose of its first move."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import chess

from mindloft.coach.explaining import contrast, pieces
from mindloft.coach.explaining.endings import ending_ideas, saving_draw
from mindloft.coach.explaining.evidence import DECISIVE
from mindloft.coach.explaining.material import Course, Gain, gain_of
from mindloft.coach.explaining.motifs import Motif, find_motifs
from mindloft.coach.explaining.purposes import ideas, purposes
from mindloft.coach.explaining.standing import mate_length
from mindloft.coach.lines import WINNING, Line
from mindloft.coach.preferences import Skill

MOST_MOTIFS = 4
_DEEP_PLIES, _CHANGE_PLIES = 7, 4
_MODEST_POINTS = 2
"""Beside a larger gain, nothing else about a move matters."""
_FOR_MATERIAL = ("fork", "skewer", "trappedPiece")
"""Beside the point of a line that mates."""
_LONGEST_LINE = {"beginner": 5, "club": 9}
_A_PLACE = re.compile(r"\b[a-h](?:[1-8]\b|-file)")


class Point:
    """What a line achieves for the side that starts it."""

    def __init__(
        self, board: chess.Board, line: Line, skill: Skill, margin: int = 0, rivals: Sequence[Line] = ()
    ) -> None:
        """``margin`` is as for ``gain_of``. ``rivals`` are the lines of worse moves."""
        self._rivals = [Course(board, rival) for rival in rivals]
        self._board = board
        self._longest = _LONGEST_LINE[skill]
        self.course = course = Course(board, line)
        self.san = board.san(line.moves[0])
        self.gain: Gain | None = None if line.mate > 0 else gain_of(course, margin)
        owed = course.retaken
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
            yield f"{self.san} forces {mate_length(course.line)}" + (
                f": {course.spelled(len(course.moves))}." if shown else "."
            )
            if idea := next(ending_ideas(course), ""):
                yield f"{self.san} {idea}."
            elif chief:
                yield self.tell(chief)
        elif self.gain:
            yield from self._winning(self.gain, chief)
        else:
            yield from self._quiet(chief)

    @property
    def reason(self) -> str:
        """The one thing that the move itself does."""
        chief = self.chief
        return chief.words if chief and not chief.ply else next(iter(_reasons(self.course, self._rivals)), "")

    @property
    def _idea(self) -> list[str]:
        """What the move does in the long run, if the piece is there to stay and that is not its reason."""
        course = self.course
        if course.boards[0].is_capture(course.moves[0]) or course.moves[0].promotion:
            return []
        return [idea for idea in islice(ideas(course), 1) if idea != self.reason]

    def _quiet(self, chief: Motif | None) -> Iterator[str]:
        course = self.course
        draw = saving_draw(course)
        reasons = (
            [self.reason] if draw else [self.reason, *self._idea] if chief else _reasons(course, self._rivals)
        )
        if reasons := list(filter(None, reasons)):
            joint = ", and " if "," in reasons[0] or " and " in reasons[0] else " and "
            yield f"{self.san} {joint.join(reasons)}."
        elif course.moves[1:]:
            yield f"{self.san} is a quiet move, and the engine expects {course.spelled(3)}."
        if draw:
            yield draw
        elif chief and chief.ply:
            yield self.tell(chief)
        elif price := contrast.sacrifice(course):
            yield from price
        elif not reasons or any(map(chess.Board.is_capture, course.boards, course.moves[:2])):
            yield from filter(
                None, [contrast.lasting_change(course, self._rivals, course.colour, _CHANGE_PLIES)]
            )

    def _winning(self, gain: Gain, chief: Motif | None) -> Iterator[str]:
        course, words = self.course, gain.words
        if gain.plies == 1:
            prize = pieces.name(self._board, pieces.taken(self._board, course.moves[0]))
            yield self.tell(chief) if chief else f"{self.san} wins {prize}."
            return
        lead = "" if chief and not chief.ply else next(purposes(course), "")
        modest = self._idea if gain.points <= _MODEST_POINTS else []
        if reasons := list(dict.fromkeys(filter(None, [lead, *modest]))):
            yield f"{self.san} {', and '.join(reasons)}."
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


def _reasons(course: Course, rivals: Sequence[Course]) -> list[str]:
    """One or two, passing over those that are as true of a worse move.

    The second must be about some other square or file than the first. A piece that is about to be
    exchanged gets none, since it will not stay to do anything.
    """
    found = list(dict.fromkeys(purposes(course)))
    shared = {reason for rival in rivals for reason in purposes(rival)}
    first, *rest = [reason for reason in found if reason not in shared] or found[:1] or [""]
    if not course.stays:
        return [first]
    named = set(_A_PLACE.findall(first))
    lasting = list(ideas(course))
    apart = [reason for reason in rest if not named & set(_A_PLACE.findall(reason))]
    second = next(iter([reason for reason in apart if reason in lasting[:1]] or apart), "")
    mover = f"the {pieces.kind(course.boards[0], course.moves[0].from_square)}"
    if first.startswith((f"rescues {mover}", f"develops {mover}")):
        second = second.replace(f"puts {mover}", "puts it").replace(f"centralises {mover}", "centralises it")
    for deed in ("attacks ", "puts pressure on ", "supports "):
        if first.startswith(deed) and second.startswith(deed) and "," not in first:
            return [f"{first} and {second.removeprefix(deed)}"]
    return [reason for reason in (first, second) if reason]


def _why_mate(board: chess.Board) -> str:
    king = board.king(board.turn) or 0
    near = [each for each in board.checkers() if chess.square_distance(each, king) == 1]
    guards = board.attackers(not board.turn, near[0]) if near else None
    trapped = f"{pieces.name(board, king).capitalize()} has no square to go to"
    if not guards:
        return f"{trapped}, and nothing can stop the check."
    return f"{trapped}, and {pieces.name(board, near[0])} is covered by {pieces.name(board, guards.pop())}."
