"""Sitting the test: an agent in a room of its own, or a model with nothing round it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path
from typing import Protocol

import chess
from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.records import new_id
from mindloft.coach.coach import Coach
from mindloft.core.errors import InputError, ModelError
from mindloft.core.events import ignore
from mindloft.core.meter import Meter
from mindloft.foundation.options import Task
from mindloft.foundation.parts import Foundation
from mindloft.foundation.scheduler import Caller, Scheduler
from mindloft.learning.cognition import marking
from mindloft.learning.cognition.cosmic import read_paper
from mindloft.learning.cognition.exams import Exam, Exams, Mark
from mindloft.learning.cognition.paper import built_in
from mindloft.learning.cognition.questions import Paper, Probe, Puzzle
from mindloft.memory.long_term import LongTerm
from mindloft.memory.scopes import SHARED
from mindloft.workspace.delegating import delegate
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.stream import ThoughtStream

USUAL_QUESTIONS, MOST_QUESTIONS = 20, 100
_REPLY_TOKENS = 100
_BRIEFLY = "Give the answer first, in one or two sentences."


@dataclass(frozen=True)
class Room:
    agents: Agents
    long_term: LongTerm
    stream: ThoughtStream
    folder: Path
    """For the test's documents."""


OpenRoom = Callable[[], AbstractAsyncContextManager[Room]]


class Candidate(Protocol):
    async def answer(self, probe: Probe) -> str: ...


@dataclass(frozen=True)
class _Bare:
    scheduler: Scheduler
    caller: Caller

    async def answer(self, probe: Probe) -> str:
        """It has no memory between chats, so what was told is lost on it."""
        text = "\n\n".join(filter(None, [probe.lead and f"Earlier: {probe.lead}", probe.question, _BRIEFLY]))
        return await self.scheduler.write(self.caller, text, _REPLY_TOKENS, task=Task.REPLY)


@dataclass(frozen=True)
class _Whole:
    room: Room
    turn_request: TurnRequest
    heard: set[str] = field(default_factory=set)

    async def answer(self, probe: Probe) -> str:
        for each in probe.told:
            if each not in self.heard:
                self.heard.add(each)
                await self._say(each, None)
        chat = new_id()
        if probe.lead:
            await self._say(probe.lead, chat)
        return await self._say(probe.question, chat)

    async def _say(self, text: str, chat: str | None) -> str:
        reply = await delegate(await self.room.stream.send(text, self.turn_request, chat), ignore)
        if reply.error:
            raise ModelError(reply.error)
        return reply.text


@dataclass(frozen=True)
class Examiner:
    exams: Exams
    foundation: Foundation
    coach: Callable[[], Coach]
    open_room: OpenRoom

    async def examine(
        self, agent: Agent | None, caller: Caller, count: int, data: Path | None = None, seed: int = 0
    ) -> Exam:
        """With no agent, the caller's model is tested bare. ``count`` is of questions on each faculty."""
        if not (0 if data else 1) <= count <= MOST_QUESTIONS:
            raise InputError(f"A test has 1 to {MOST_QUESTIONS} questions on each faculty.")
        model = caller.model or self.foundation.pool.chat_model
        await self.coach().engine.provide(caller.emit)
        paper = await (
            asyncio.to_thread(read_paper, data, count) if data else built_in(self.coach().engine, count, seed)
        )
        await self.foundation.scheduler.prepare(model, caller)
        exam = Exam(new_id(), time.time(), agent.name if agent else "", model.name, paper.name, [])
        meter, total = (
            Meter(caller.emit, f"Testing {exam.subject}"),
            len(paper.probes) + 2 * len(paper.puzzles),
        )
        async with self._seated(agent, changed(caller, emit=ignore), paper) as candidate:
            for probe in paper.probes:
                meter.update(len(exam.marks) / total)
                answer = await candidate.answer(probe)
                exam.marks.append(
                    Mark(probe.faculty, probe.question, answer, probe.expected, marking.mark(probe, answer))
                )
            for puzzle in paper.puzzles:
                meter.update(len(exam.marks) / total)
                exam.marks += [await self._explain(candidate, puzzle), await self._solve(candidate, puzzle)]
        await self.exams.save(exam)
        return exam

    @asynccontextmanager
    async def _seated(self, agent: Agent | None, caller: Caller, paper: Paper) -> AsyncIterator[Candidate]:
        if not agent:
            yield _Bare(self.foundation.scheduler, changed(caller, adapter=""))
            return
        async with self.open_room() as room:
            for name, text in paper.documents.items():
                (path := room.folder / name).write_text(text, "utf-8")
                await room.long_term.intake.take_in(await room.long_term.shelves.add(path, SHARED), ignore)
            own = replace(agent, name=await room.agents.free_name(agent.name), triggers=())
            await room.agents.save(own)
            options = caller.options.changed(creativity=0.0, reply_length=_REPLY_TOKENS)
            yield _Whole(
                room, TurnRequest(options, caller.model, own.id, draft=replace(own, name=agent.name))
            )

    async def _explain(self, candidate: Candidate, puzzle: Puzzle) -> Mark:
        board = puzzle.board
        question = f"Why is {board.san(puzzle.line[0])} the best move in the position {board.fen()}?"
        answer = await candidate.answer(Probe("reasoning", question, ""))
        key = board.variation_san(puzzle.line)
        return Mark("reasoning", question, answer, key, marking.grade(puzzle, answer) / 5)

    async def _solve(self, candidate: Candidate, puzzle: Puzzle) -> Mark:
        """It plays against the engine's defence, for up to twice the moves that are needed."""
        board, engine, played = puzzle.board.copy(), self.coach().engine, 0
        key = board.variation_san(puzzle.line)
        mark = Mark("anticipation", _asking(board), "", key, 0.0, first_move=False)
        while played < 2 * puzzle.moves and not board.is_game_over():
            answer = await candidate.answer(Probe("anticipation", _asking(board), ""))
            mark.answer = f"{mark.answer}\n{answer}".strip()
            if not (move := marking.move_in(board, answer)):
                break
            if not played:
                mark.first_move = await asyncio.to_thread(marking.is_best, puzzle, move)
            board.push(move)
            played += 1
            if board.is_checkmate():
                mark.score = min(puzzle.moves / played, 1)
            elif not board.is_game_over():
                board.push((await engine.analyse(board))[0].moves[0])
        return mark


def _asking(board: chess.Board) -> str:
    return f"What is the best move in the chess position {board.fen()}?"
