"""The tools about danger: threats, loose pieces, the kings and mate. Only the last names the best move."""

from dataclasses import dataclass, replace

import chess

from mindloft.coach.analysis import Analyst
from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.material import Course
from mindloft.coach.explaining.pieces import listed, name, side
from mindloft.coach.explaining.point import Point
from mindloft.coach.explaining.purposes import purposes
from mindloft.coach.explaining.standing import as_sentence, mate_length, status, verdict
from mindloft.coach.explaining.threats import spell_threat
from mindloft.coach.lines import WINNING, Line
from mindloft.coach.preferences import Skill
from mindloft.coach.strategy import kings
from mindloft.coach.talk.discussion import PARAGRAPH, Answer, Discussion, explained, plain
from mindloft.coach.talk.moves import MoveTools
from mindloft.coach.talk.questions import Question

_MOST_PIECES = 3


@dataclass(frozen=True)
class DangerTools:
    analyst: Analyst
    skill: Skill

    async def threat(self, talk: Discussion, question: Question) -> Answer:
        board, best = talk.board, await self.analyst.best(talk.board)
        colour = question.colour_meant(talk.user)
        colour = not board.turn if colour is None else colour
        if colour != board.turn and board.is_check():
            return plain(talk, [status(board), "That is the threat to meet first."])
        line, threat = await self._threat_by(board, colour, best)
        sentences = [f"{side(colour)} threatens {threat}."]
        if colour == board.turn and threat:
            sentences = [f"It is {side(colour)}'s move, and the threat is {threat}."]
        if not threat:
            sentences = [f"I see no threat by {side(colour)} to mate or to win material at once."]
            if line and (colour != talk.user or colour != board.turn):
                mover = board if colour == board.turn else pieces.after(board, chess.Move.null())
                purpose = next(purposes(Course(mover, line)), "")
                idea = f"{side(colour)}'s next idea is {mover.san(line.moves[0])}"
                sentences.append(f"{idea}, which {purpose}." if purpose else f"{idea}.")
        arrows = line.moves[:1] if line and threat else ()
        if colour == talk.user and not board.is_check():
            _, against = await self._threat_by(board, not colour, best)
            sentences.append(f"{side(not colour)} threatens {against or 'nothing at once'}.")
        return replace(plain(talk, sentences, best.depth), arrows=arrows)

    async def loose(self, talk: Discussion, question: Question) -> Answer:
        board, colour = talk.board, question.colour_meant(talk.user)
        if asked := _pieces_meant(talk, question, colour):
            sentences = [sentence for square in asked for sentence in _safety(board, square)]
            colour = bool(board.color_at(asked[0]))
        else:
            colour = talk.user if colour is None else colour
            sentences = [*_loose(board, colour), PARAGRAPH, *_loose(board, not colour)]
        best = await self.analyst.best(board)
        if colour == talk.user or colour == board.turn:
            _, threat = await self._threat_by(board, not colour, best)
            if threat or (asked and not board.is_check()):
                found = f"threatens {threat}" if threat else "has no way to win material at once"
                sentences.append(f"By the engine, {side(not colour)} {found}.")
        return plain(talk, sentences, best.depth)

    async def king(self, talk: Discussion, question: Question) -> Answer:
        board, colour = talk.board, question.colour_meant(talk.user)
        colour = talk.user if colour is None else colour
        best = await self.analyst.best(board)
        own, other = kings.peril(board, colour), kings.peril(board, not colour)
        if best.mate:
            judgement = as_sentence(verdict(best, board.turn))
        elif not board.queens:
            judgement = "With the queens off, a king usually matters more as an active piece."
        elif abs(own - other) < 2:
            judgement = "On these counts, neither king is much safer than the other."
        else:
            judgement = f"On these counts, {side(colour if own < other else not colour)}'s king is the safer."
        line, threat = await self._threat_by(board, not talk.user, best)
        mating = [f"{side(not talk.user)} threatens {threat}."] if threat and line and line.mate > 0 else []
        described = [*kings.describe(board, colour), PARAGRAPH, *kings.describe(board, not colour), PARAGRAPH]
        overall = [] if best.mate else [f"Overall, {verdict(best, board.turn)}."]
        return plain(talk, [*described, judgement, *mating, *overall], best.depth)

    async def mate(self, talk: Discussion, question: Question) -> Answer:
        board, best = talk.board, await self.analyst.best(talk.board)
        if not best.mate and abs(best.centipawns) >= WINNING:
            await self.analyst.deepen(board)
            best = await self.analyst.best(board)
        if best.mate:
            told = await MoveTools(self.analyst, self.skill).explain(board, None)
            lead = f"{side(board.turn == (best.mate > 0))} has {mate_length(best)}."
            return explained(told, [lead, *told.sentences], replace(talk, suggested=best.moves[0]))
        sentences = [f"I find no forced mate for either side, at depth {best.depth}."]
        line, threat = await self._threat_by(board, not board.turn, best)
        if threat and line and line.mate > 0:
            sentences.append(f"But {side(not board.turn)} threatens {threat}.")
        return plain(talk, [*sentences, as_sentence(verdict(best, board.turn))], best.depth)

    async def _threat_by(
        self, board: chess.Board, colour: chess.Color, best: Line
    ) -> tuple[Line | None, str]:
        """That side's line if it moved now, and what it wins, if anything."""
        if colour != board.turn:
            again = await self.analyst.if_passed(board, -best.centipawns)
            return again, spell_threat(board, again, -best.centipawns, self.skill)
        others = await self.analyst.others(board)
        margin = best.centipawns - min((line.centipawns for line in others), default=best.centipawns)
        point = Point(board, best, self.skill, margin)
        if best.mate > 0:
            return best, point.san if best.mate == 1 else f"{point.san}, with {mate_length(best)}"
        return (
            best,
            f"{point.course.spelled(point.gain.plies)}, winning {point.gain.words}" if point.gain else "",
        )


def _pieces_meant(talk: Discussion, question: Question, colour: chess.Color | None) -> list[chess.Square]:
    board = talk.board
    if named := [square for square in map(chess.parse_square, question.squares) if board.piece_at(square)]:
        return named[:_MOST_PIECES]
    kinds = [kind for kind in question.kinds if kind not in (chess.PAWN, chess.KING)]
    owner = talk.user if colour is None else colour
    return [square for kind in kinds for square in board.pieces(kind, owner)][:_MOST_PIECES]


def _safety(board: chess.Board, square: chess.Square) -> list[str]:
    owner = bool(board.color_at(square))
    attackers, defenders = (
        listed([name(board, piece) for piece in board.attackers(colour, square)] or ["nothing"])
        for colour in (not owner, owner)
    )
    piece = f"{side(owner)}'s {name(board, square).removeprefix('the ')}"
    sentences = [f"{piece} is attacked by {attackers}, and defended by {defenders}."]
    mover = board if board.turn == owner else pieces.passed(board)
    if mover and not mover.is_check() and 1 < pieces.value(board, square) < 99:
        flights = [
            chess.square_name(move.to_square)
            for move in mover.generate_legal_moves(chess.BB_SQUARES[square])
            if not pieces.is_loose(pieces.after(mover, move), move.to_square)
        ]
        if len(flights) <= 2:
            sentences.append(
                f"It can go only to {listed(flights)} without loss." if flights else "It has no safe square."
            )
    return sentences


def _is_outnumbered(board: chess.Board, square: chess.Square) -> bool:
    owner = bool(board.color_at(square))
    return len(board.attackers(not owner, square)) > len(board.attackers(owner, square))


def _loose(board: chess.Board, colour: chess.Color) -> list[str]:
    own = chess.SquareSet(board.occupied_co[colour] & ~board.kings)
    hanging = [
        name(board, square)
        for square in own
        if pieces.is_loose(board, square) or _is_outnumbered(board, square)
    ]
    unguarded = [
        name(board, square)
        for square in own
        if not pieces.is_defended(board, square) and not board.is_attacked_by(not colour, square)
    ]
    in_danger = "attacked more often than defended, or by something cheaper"
    first = f"Nothing of {side(colour)}'s is {in_danger}."
    if hanging:
        first = f"Of {side(colour)}'s, {in_danger}: {listed(hanging)}."
    return [first, f"Undefended, though not attacked: {listed(unguarded)}."] if unguarded else [first]
