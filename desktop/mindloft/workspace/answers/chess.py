"""A chess position in a message, or a question about the last one shown, is answered by computing."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.core.errors import ConsentError, InputError, ModelError
from mindloft.core.events import Progress, Reworded, Shown, Step
from mindloft.core.text import plural
from mindloft.core.widgets import BoardWidget
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Scheduler
from mindloft.workspace.situation import Situation

if TYPE_CHECKING:
    import chess

    from mindloft.coach.coach import Answer, Coach

BEST_MOVE, BOARD_FACT = "best_move", "board_fact"
_MAYBE_CHESS = re.compile(r"[a-h][1-8]\b|[1-8pnbrqkPNBRQK]/[1-8pnbrqkPNBRQK]+/")
_OF_HABITS = re.compile(
    r"\b(mistakes?|blunders?|weakness\w*)\b.*\b(chess|my games)\b|\bchess (mistakes|weakness)", re.IGNORECASE
)
_OF_THIS_POSITION = re.compile(
    r"\b(here|this position|the position|white|black|best move|next move|last move|threat\w*|whose"
    r"|which side|winning|on the board|captured)\b"
    r"|[a-h][1-8]\b|\b[O0]-[O0]|^(why|why not|how so|explain( that| it)?)\W*$|^where\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Coaching:
    coach: Callable[[], "Coach"]
    """Built on first use, since most chats never need it."""
    scheduler: Scheduler
    pool: Pool

    async def take(self, situation: Situation) -> bool:
        if situation.reading.label in ("remember", "code") or situation.request.sources_only:
            return False
        if _OF_HABITS.search(situation.asked) and re.search(r"\b(I|my)\b", situation.asked):
            return situation.answer(BOARD_FACT, await self.coach().tell_habits())
        started, turn = time.perf_counter(), situation.turn
        try:
            if not (found := await asyncio.to_thread(_position, situation)):
                return False
            board, question, given = found
            answer = await self.coach().answer(board, question, turn.emit, surely=given)
        except InputError as error:
            return situation.answer(BOARD_FACT, str(error))
        if not answer:
            return False
        told = answer.explanation
        turn.emit(
            Step("computed", "with Stockfish" if told else "on the board", time.perf_counter() - started)
        )
        situation.answer(BEST_MOVE if told else BOARD_FACT, answer.text)
        shown = answer.board if told else board
        played = tuple(each.uci() for each in shown.move_stack)
        turn.emit(
            Shown(
                BoardWidget(
                    shown.root().fen(), played, told.line.moves[0].uci() if told else "", shown.chess960
                )
            )
        )
        if (
            told and situation.request.allowance.can_ask
        ):  # Only the window can put new words in place of the first.
            with suppress(ModelError, ConsentError):
                await self._reword(situation, answer)
        return True

    async def _reword(self, situation: Situation, answer: "Answer") -> None:
        from mindloft.coach.voice import word

        turn, model = situation.turn, situation.caller.model or self.pool.chat_model
        if not model.installed:
            return
        started = time.perf_counter()
        turn.emit(Progress(f"Putting it in {situation.agent.name}'s words"))
        worded = await word(
            self.scheduler,
            situation.caller,
            situation.agent,
            answer.board,
            answer.sentences,
            answer.good,
            lambda text: turn.emit(Reworded(text)),
        )
        turn.credit(model)
        turn.emit(Reworded(worded.text))
        detail = f"{plural(worded.kept, 'sentence')} passed, {len(worded.dropped)} did not"
        turn.emit(Step("checked", detail, time.perf_counter() - started))


def _position(situation: Situation) -> tuple["chess.Board", str, bool] | None:
    """The board, the question, and whether the message itself gave the board."""
    earlier = [
        each
        for each in (situation.previous.widgets if situation.previous else ())
        if isinstance(each, BoardWidget)
    ]
    seen = [each.text for each in situation.scene if each.source == "chess:"]
    if not (earlier or seen or _MAYBE_CHESS.search(situation.text)):
        return None
    from mindloft.coach.reading.messages import board_of, find_position

    following_up = (earlier or seen) and _OF_THIS_POSITION.search(situation.asked.strip())
    given = find_position(situation.text)
    if given and not (following_up and len(given.board.move_stack) == 1 and "1." not in situation.text):
        return given.board, given.question, True
    if not following_up:
        return None
    shown = None if earlier else find_position(seen[0])
    return (shown.board if shown else board_of(earlier[0])), situation.text, False
