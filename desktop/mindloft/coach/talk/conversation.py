"""Answering a message about the board, or about chess, with the tool that it calls for."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

import chess

from mindloft.coach import lessons
from mindloft.coach.coach import Coach
from mindloft.coach.explaining.pieces import after
from mindloft.coach.lessons import Lesson
from mindloft.coach.talk import outlook
from mindloft.coach.talk.dangers import DangerTools
from mindloft.coach.talk.described import Described
from mindloft.coach.talk.discussion import PARAGRAPH, Answer, Discussion, plain
from mindloft.coach.talk.facts import FACTS
from mindloft.coach.talk.moves import MoveTools, back
from mindloft.coach.talk.questions import OTHER, Question
from mindloft.core.errors import InputError
from mindloft.foundation.scheduler import Caller

_OF_MOVES = ("try", "instead", "compare")
_WITH_ENGINE = (
    *_OF_MOVES,
    "best",
    "why",
    "last",
    "threat",
    "loose",
    "king",
    "plan",
    "mate",
    "score",
    "deeper",
)
FOR_A_NEW_BOARD = (
    *(tool for tool in _WITH_ENGINE if tool not in ("instead", "deeper")),
    "structure",
    "opening",
    *FACTS,
)
TOOLS = (*FOR_A_NEW_BOARD, "instead", "deeper", "back", "restart", "lesson", "habits", OTHER)
UNKNOWN = (
    "I say only what I can work out on the board. Ask for the best move, what happens after a move, the "
    "threat, what is loose, the kings, the pawns or the plans."
)
_LEAST_LOG_ODDS = 2.5
_SURELY_GENERAL = 0.8


@dataclass(frozen=True)
class Conversation:
    coach: Coach
    caller: Caller

    async def hear(self, message: str, tools: tuple[str, ...]) -> Question:
        if not any(map(str.isalnum, message)):
            return Question(message, OTHER if OTHER in tools else "best")
        question = await self.coach.listener.question(message, tools)
        doubtful = question.tool == "lesson" and question.sureness < _SURELY_GENERAL
        if doubtful and not await self.lesson(question):
            return await self.hear(message, tuple(tool for tool in tools if tool != "lesson"))
        return question

    async def answer(self, talk: Discussion, question: Question) -> Answer:
        """A move that cannot be made is answered with the reason, and leaves the board as it was."""
        try:
            return await self._run(talk, question)
        except InputError as error:
            return Answer(talk.board, (str(error),), discussion=talk)

    async def lesson(self, question: Question) -> Answer | None:
        """The one that is named, or else one that answers the question."""
        found = lessons.named_in(question.text, of_chess=True) or await self._likeliest_lesson(question.text)
        return teach(found) if found else None

    async def _run(self, talk: Discussion, question: Question) -> Answer:
        tool, analyst, skill = question.tool, self.coach.analyst, self.coach.preferences.skill
        moving, dangers = MoveTools(analyst, skill), DangerTools(analyst, skill)
        colour = question.colour_meant(talk.user)
        if tool in FACTS:
            return plain(talk, [FACTS[tool](talk, question)])
        if tool in ("back", "restart"):
            return back(talk, all_the_way=tool == "restart")
        if tool == "structure":
            return outlook.structure(talk, question)
        if tool not in _WITH_ENGINE:
            return await self._from_knowledge(talk, question)
        await self.coach.engine.provide(self.caller.emit)
        if tool in _OF_MOVES or (tool in ("why", "last") and question.written):
            return await self._about_moves(talk, question, moving)
        tools: dict[str, Callable[[], Awaitable[Answer]]] = {
            "best": lambda: moving.best(talk, colour),
            "why": lambda: moving.why(talk),
            "last": lambda: moving.last(_at_last_move_of(talk, colour)),
            "deeper": lambda: moving.deeper(talk),
            "threat": lambda: dangers.threat(talk, question),
            "loose": lambda: dangers.loose(talk, question),
            "king": lambda: dangers.king(talk, question),
            "mate": lambda: dangers.mate(talk, question),
            "score": lambda: outlook.score(analyst, talk),
            "plan": lambda: outlook.plan(analyst, talk, question),
        }
        return await tools[tool]()

    async def _from_knowledge(self, talk: Discussion, question: Question) -> Answer:
        if question.tool == "opening":
            name = await self.coach.opening(talk.board)
            return plain(talk, [f"This is the {name}." if name else "I have no name for this opening."])
        if question.tool == "habits":
            return plain(talk, [await self.coach.tell_habits()])
        if question.tool == "lesson":
            return await self.lesson(question) or plain(talk, ["I have no lesson on that.", UNKNOWN])
        return plain(talk, [UNKNOWN])

    async def _about_moves(self, talk: Discussion, question: Question, moving: MoveTools) -> Answer:
        moves = await self.coach.listener.moves(question, talk, self.caller)
        if not moves:
            raise InputError("Which move do you mean? Write it as in Nf3.")
        if question.tool == "compare" or _are_alternatives(talk.board, moves):
            return await moving.compare(talk, moves)
        looking_back = question.tool in ("why", "last") or not (moves[1:] or moves[0].matches(talk.board))
        if looking_back and moves[0].is_notation and _was_just_played(talk, moves[0]):
            return await moving.last(talk)
        if question.tool == "why" and talk.suggested in moves[0].matches(talk.board):
            return await moving.why(talk)
        return await moving.attempt(talk, moves, instead=question.tool == "instead")

    async def _likeliest_lesson(self, text: str) -> Lesson | None:
        if not self.coach.listener.encoders.ready:
            return None
        known = await asyncio.to_thread(lessons.lessons)
        odds = await self.coach.listener.encoders.judge(text, [lesson.summary for lesson in known])
        best = max(range(len(known)), key=odds.__getitem__)
        return known[best] if odds[best] > _LEAST_LOG_ODDS else None


def teach(lesson: Lesson) -> Answer:
    """The board shows the moves that all of an opening's lines share, or where an ending starts."""
    board = chess.Board(lesson.fen or chess.STARTING_FEN)
    sentences = [f"{lesson.title}. {lesson.text.strip()}"]
    played = [moves_of_line(lesson, line.sans) for line in lesson.lines]
    for line, moves in zip(lesson.lines, played, strict=True):
        sentences += [PARAGRAPH, f"{line.name}: {board.variation_san(moves)}. {line.says}"]
    for san in lesson.opening_moves:
        board.push_san(san)
    shown = plain(Discussion(board, lesson.player == "white"), sentences)
    return replace(shown, ahead=tuple(played[0][len(board.move_stack) :]))


def moves_of_line(lesson: Lesson, sans: list[str]) -> list[chess.Move]:
    board = chess.Board(lesson.fen or chess.STARTING_FEN)
    return [board.push_san(san) for san in sans]


def _are_alternatives(board: chess.Board, moves: list[Described]) -> bool:
    """Whether two moves can each be made here, and the second cannot answer the first."""
    if len(moves) != 2 or not (first := moves[0].matches(board)) or not moves[1].matches(board):
        return False
    return not moves[1].matches(after(board, first[0]))


def _was_just_played(talk: Discussion, move: Described) -> bool:
    return bool(talk.board.move_stack) and talk.board.peek() in move.matches(talk.back().board)


def _at_last_move_of(talk: Discussion, colour: chess.Color | None) -> Discussion:
    return talk.back() if colour == talk.board.turn and talk.board.move_stack[1:] else talk
