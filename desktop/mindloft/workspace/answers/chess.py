"""A chess position in a message, or a question about the last one shown, is answered by the coach's tools."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.coach import lessons
from mindloft.core.errors import ConsentError, InputError, ModelError
from mindloft.core.events import Progress, Reworded, Shown, Step
from mindloft.core.text import plural
from mindloft.foundation.pool import Pool
from mindloft.foundation.scheduler import Scheduler
from mindloft.workspace.situation import Situation

if TYPE_CHECKING:
    from mindloft.coach.coach import Coach
    from mindloft.coach.talk.discussion import Answer, Discussion
    from mindloft.coach.talk.questions import Question

BEST_MOVE, BOARD_FACT = "best_move", "board_fact"
_NOTATION = re.compile(r"[a-h][1-8]\b|[1-8pnbrqkPNBRQK]/[1-8pnbrqkPNBRQK]+/")
_A_WHOLE_START = re.compile(r"\b1\.|/[1-8pnbrqkPNBRQK]+/")
_OF_THE_LAST_REPLY = ("why", "deeper", "back", "restart", "instead", "compare")
_PLAINLY = 0.8
_LONGEST_ASIDE = 6
"""Half-moves. Beside a board, so few with no number are a line to try, and not a new game."""


@dataclass(frozen=True)
class Coaching:
    coach: Callable[[], "Coach"]
    """Built on first use, since most chats never need it."""
    scheduler: Scheduler
    pool: Pool

    async def take(self, situation: Situation) -> bool:
        otherwise_meant = situation.reading.label in ("remember", "code")
        if situation.request.sources_only or (otherwise_meant and not situation.board):
            return False
        started, turn = time.perf_counter(), situation.turn
        try:
            heard = await self._hear(situation)
        except InputError as error:
            return situation.answer(BOARD_FACT, str(error))
        if not heard:
            return False
        tool, answer = heard
        if isinstance(answer, str):
            return situation.answer(BOARD_FACT, answer)
        means = f"with Stockfish, to depth {answer.depth}" if answer.depth else "on the board"
        turn.emit(Step("computed", f"{tool}: {means}", time.perf_counter() - started))
        situation.answer(BEST_MOVE if answer.explanation else BOARD_FACT, answer.text)
        turn.emit(Shown(answer.widget))
        # Only the window can put new words in place of the first.
        if tool == "best" and answer.explanation and situation.request.allowance.can_ask:
            with suppress(ModelError, ConsentError):
                await self._reword(situation, answer)
        return True

    async def _hear(self, situation: Situation) -> tuple[str, "Answer | str"] | None:
        """The tool and its answer. None if the message is for the rest of the agent."""
        talk, text, given = await asyncio.to_thread(_position, situation)
        if not talk and not await asyncio.to_thread(_speaks_of_chess, situation):
            return None
        from mindloft.coach.talk.conversation import FOR_A_NEW_BOARD, TOOLS, Conversation
        from mindloft.coach.talk.questions import OTHER

        coach = self.coach()
        conversation = Conversation(coach, situation.caller)
        question = await conversation.hear(text, FOR_A_NEW_BOARD if given else TOOLS)
        may_be_chess = question.sureness < _PLAINLY and situation.reading.share("chat") < _PLAINLY
        if question.tool == OTHER and may_be_chess and _follows_the_coach(situation):
            question = await conversation.hear(text, tuple(tool for tool in TOOLS if tool != OTHER))
        if question.tool == OTHER:
            return None
        if question.tool == "habits":
            return question.tool, await coach.tell_habits()
        if talk and (given or not _has_moved_on(situation, question)):
            return question.tool, await conversation.answer(talk, question)
        general = question.tool == "lesson" or lessons.named_in(text, of_chess=True)
        lesson = await conversation.lesson(question) if general else None
        return ("lesson", lesson) if lesson else None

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


def _follows_the_coach(situation: Situation) -> bool:
    return bool(situation.previous and situation.previous.route in (BEST_MOVE, BOARD_FACT))


def _has_moved_on(situation: Situation, question: "Question") -> bool:
    """Once the last reply is not the coach's, only a plain question about the board is taken for one."""
    if _follows_the_coach(situation):
        return False
    refers_back = situation.previous and question.tool in _OF_THE_LAST_REPLY and not question.written
    return bool(refers_back) or question.sureness < _PLAINLY


def _speaks_of_chess(situation: Situation) -> bool:
    """Whether the message or the agent names the game, or the message names a lesson."""
    named = "chess" in f"{situation.asked} {situation.agent.name}".casefold()
    return not situation.attachments and (named or bool(lessons.named_in(situation.asked, of_chess=False)))


def _position(situation: Situation) -> tuple["Discussion | None", str, bool]:
    """The board, the question, and whether the message itself gave the board."""
    text, widget = situation.text, situation.board
    seen = [segment.text for segment in situation.scene if segment.source == "chess:"]
    if not (widget or seen or _NOTATION.search(text)):
        return None, text, False
    from mindloft.coach.reading.messages import find_position
    from mindloft.coach.talk.discussion import Discussion

    talk = Discussion.of(widget) if widget else None
    if not talk and seen and (shown := find_position(seen[0])):
        talk = Discussion(shown.board, shown.board.turn)
    aside = talk and not _A_WHOLE_START.search(text) and len(_NOTATION.findall(text)) <= _LONGEST_ASIDE
    if not aside and (given := find_position(text)):
        return Discussion(given.board, given.board.turn), given.question, True
    return talk, text, False
