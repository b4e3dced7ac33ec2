"""The tools about moves: the best one, trying a line, comparing two, and going back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import chess

from mindloft.coach.analysis import Analyst
from mindloft.coach.explaining import pieces
from mindloft.coach.explaining.explanation import JUDGED, Explanation, explain
from mindloft.coach.explaining.standing import as_sentence, status, verdict
from mindloft.coach.lines import FAULTS, about_equal, grade, spell_score
from mindloft.coach.preferences import Skill
from mindloft.coach.talk.described import Described
from mindloft.coach.talk.discussion import PARAGRAPH, Answer, Discussion, explained, plain
from mindloft.core.errors import InputError

_EXPECTED_PLIES = 4


@dataclass(frozen=True)
class MoveTools:
    analyst: Analyst
    skill: Skill

    async def explain(self, board: chess.Board, move: chess.Move | None) -> Explanation:
        return explain(board, await self.analyst.evidence(board, move), self.skill)

    async def best(self, talk: Discussion, colour: chess.Color | None) -> Answer:
        place = talk if colour is None else next(iter(talk.places_for(colour)), talk)
        told = await self.explain(place.board, None)
        board, move = place.board, told.best.moves[0]
        lead = [*_setting(talk, place), f"The best move is {board.san(move)}."]
        equals = [board.san(other) for other in told.equals]
        also = [f"{pieces.listed(equals)} {'are' if equals[1:] else 'is'} about as good."] if equals else []
        return explained(told, [*lead, *told.sentences, *also], replace(place, suggested=move))

    async def why(self, talk: Discussion) -> Answer:
        """Of the move just suggested or tried, or else the best."""
        if talk.tried and not talk.suggested and talk.board.peek():
            return await self.last(talk)
        told = await self.explain(talk.board, talk.suggested)
        sentences = [*_lead(told), *told.sentences, *_expected(told)]
        others = await self.analyst.others(talk.board)
        if worse := next((line for line in others if not about_equal(told.line, line)), None):
            score = spell_score(worse, talk.board.turn)
            sentences.append(
                f"By comparison, the engine gives {score} after {talk.board.san(worse.moves[0])}."
            )
        return explained(told, sentences, replace(talk, suggested=told.line.moves[0]))

    async def last(self, talk: Discussion) -> Answer:
        if not talk.board.move_stack or not talk.board.peek():
            return plain(talk, ["A position alone does not say what the last move was."])
        told = await self.explain(talk.back().board, talk.board.peek())
        return explained(
            told, [*_lead(told), *told.sentences, *_expected(told)], replace(talk, suggested=None)
        )

    async def deeper(self, talk: Discussion) -> Answer:
        of_tried = bool(talk.tried and not talk.suggested and talk.board.peek())
        board = talk.back().board if of_tried else talk.board
        before = await self.analyst.best(board)
        further = await self.analyst.deepen(board)
        answer = await (self.last(talk) if of_tried else self.best(talk, None))
        now, earlier = await self.analyst.best(board), await self.analyst.line_of(board, before.moves[0])
        looked = f"I searched to depth {now.depth}, up from {before.depth}"
        if not further:
            lead = f"Depth {now.depth} is as far as I search."
        elif about_equal(now, earlier):
            lead = f"{looked}, and {board.san(before.moves[0])} holds up."
        else:
            lead = f"{looked}, and changed my mind about {board.san(before.moves[0])}."
        return replace(answer, sentences=(lead, *answer.sentences))

    async def attempt(self, talk: Discussion, moves: Sequence[Described], *, instead: bool) -> Answer:
        """Play a line, and judge its last move. Raises InputError for a move that cannot be made."""
        first, move = await self._place(talk, moves[0], instead=instead)
        place, notes = first, _setting(talk, first)
        for described in moves[1:]:
            board = place.board
            judged = grade(await self.analyst.best(board), await self.analyst.line_of(board, move))
            flaw = f", which is {JUDGED[judged]}" if judged in FAULTS else ""
            notes.append(f"{pieces.side(board.turn)} plays {board.san(move)}{flaw}.")
            place = place.play(move)
            if not described.matches(place.board) and any(place.board.legal_moves):
                reply = (await self.analyst.best(place.board)).moves[0]
                if described.matches(place.play(reply).board):
                    notes.append(f"The engine answers {place.board.san(reply)}.")
                    place = place.play(reply)
            if not (fitting := described.matches(place.board)):
                raise InputError(" ".join([*notes, described.refusal(place.board)]))
            move = await self.analyst.choose(place.board, fitting)
        told = await self.explain(place.board, move)
        return explained(told, [*notes, *_lead(told), *told.sentences, *_expected(told)], place.play(move))

    async def compare(self, talk: Discussion, moves: Sequence[Described]) -> Answer:
        """One move alone is set beside the one just tried, or else the best."""
        place, one = await self._place(talk, moves[0], instead=False)
        if moves[1:]:
            both = [at for at in (place, *talk.places_for(place.board.turn)) if moves[1].matches(at.board)]
            if not (both := [at for at in both if moves[0].matches(at.board)]):
                raise InputError(moves[1].refusal(place.board))
            place = both[0]
            one, other = [
                await self.analyst.choose(place.board, move.matches(place.board)) for move in moves[:2]
            ]
        elif len(place.board.move_stack) < len(talk.board.move_stack):
            other = talk.board.move_stack[len(place.board.move_stack)]
        else:
            other = (await self.analyst.best(place.board)).moves[0]
        if one == other or not other:
            return await self.attempt(talk, moves[:1], instead=False)
        board = place.board
        await self.analyst.line_of(board, other)
        told = [await self.explain(board, move) for move in (one, other)]
        better, worse = sorted(told, key=lambda explanation: -explanation.line.centipawns)
        names = [board.san(explanation.line.moves[0]) for explanation in (better, worse)]
        scores = " against ".join(
            spell_score(explanation.line, board.turn) for explanation in (better, worse)
        )
        lead = f"{names[0]} is better than {names[1]}: {scores}, counted for White."
        if about_equal(better.line, worse.line):
            lead = f"{names[0]} and {names[1]} are about equally good: {scores}, counted for White."
        sentences = [*_setting(talk, place), lead, PARAGRAPH, *better.sentences, PARAGRAPH, *worse.sentences]
        arrows = (better.line.moves[0], worse.line.moves[0])
        left = replace(place, suggested=arrows[0])
        return Answer(board, tuple(sentences), arrows=arrows, depth=better.line.depth, discussion=left)

    async def _place(
        self, talk: Discussion, move: Described, *, instead: bool
    ) -> tuple[Discussion, chess.Move]:
        """Where the move can be made. The side that was heard is tried first, and then the other."""
        colour = talk.board.turn if move.colour is None else move.colour
        if move.colour is None and talk.tried and (instead or not move.is_notation):
            colour = not talk.board.turn if instead else talk.user
        own, other = (talk.places_for(side, instead=instead) for side in (colour, not colour))
        misheard = other[:1] if move.is_notation else []
        for place in (*own[:1], *(other[:1] if move.colour is None else ()), *own[1:], *misheard):
            fitting = move.matches(place.board)
            done = talk.board.move_stack[len(place.board.move_stack) :][:1]
            if fitting := [option for option in fitting if option not in done] or fitting:
                return place, await self.analyst.choose(place.board, fitting)
        raise InputError(move.refusal((own or [talk])[0].board))


def back(talk: Discussion, *, all_the_way: bool) -> Answer:
    plies = talk.tried if all_the_way else min(1, len(talk.board.move_stack))
    if not plies:
        return plain(talk, ["This is the position that we started from.", status(talk.board)])
    earlier = talk.back(plies)
    if earlier.tried and not earlier.board.peek():
        earlier = earlier.back()
    undone = _spelled(earlier.board, talk.board.move_stack[len(earlier.board.move_stack) :])
    return plain(earlier, [f"I have taken back {undone}.", status(earlier.board)])


def _spelled(board: chess.Board, moves: Sequence[chess.Move]) -> str:
    return pieces.spelled(board, moves).replace("-- ", "").removesuffix(" --")


def _setting(talk: Discussion, place: Discussion) -> list[str]:
    """Says so if an answer is about another position than the one on show."""
    shown, meant = talk.board.move_stack, place.board.move_stack
    if len(meant) < len(shown):
        return [f"Go back to before {_spelled(place.board, shown[len(meant) :])}."]
    if len(meant) == len(shown):
        return []
    if not meant[-1]:
        return [f"Suppose that it were {pieces.side(place.board.turn)}'s move."]
    return [f"Suppose that {pieces.side(talk.board.turn)} plays {talk.board.san(meant[-1])}."]


def _lead(told: Explanation) -> list[str]:
    board, move = told.board, told.line.moves[0]
    if told.grade in FAULTS or told.line.mate == 1:
        return []
    san, best = board.san(move), board.san(told.best.moves[0])
    if told.grade == "best":
        return [f"{san} is the best move."]
    if about_equal(told.best, told.line):
        return [f"{san} is about as good as {best}."]
    return [f"{san} is playable, though the engine prefers {best}."]


def _expected(told: Explanation) -> list[str]:
    line, board = told.line, told.board
    if line.mate or len(line.moves) < 2:
        return []
    if f"when {verdict(line, board.turn)}" in told.text:
        return []
    if pieces.spelled(board, line.moves[:2]) in told.text:
        return [as_sentence(f"with best play after {board.san(line.moves[0])}, {verdict(line, board.turn)}")]
    shown = pieces.spelled(board, line.moves[:_EXPECTED_PLIES])
    return [f"The engine expects {shown}, when {verdict(line, board.turn)}."]
