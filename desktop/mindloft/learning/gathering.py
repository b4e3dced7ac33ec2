"""Gathering samples to train on. The user sees them all before anything is trained."""

import random
import sqlite3
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.chats.records import new_id
from mindloft.core.errors import InputError
from mindloft.core.meter import Meter
from mindloft.core.prompts import prompt
from mindloft.drives.workflows import Workflows
from mindloft.foundation.engine import Request
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.foundation.specs import ModelSpec
from mindloft.foundation.training.weights import listing_of
from mindloft.learning.examples import LONGEST_TEXT, Examples
from mindloft.learning.trainings import Sample, Training, Trainings
from mindloft.learning.trials import hold_out, opening_thought
from mindloft.memory.documents.store import Documents, Passage
from mindloft.memory.scopes import SHARED, of_agent
from mindloft.memory.words import content_words, sentences
from mindloft.store.database import Database
from mindloft.workspace.plans.wording import describe_steps

if TYPE_CHECKING:
    from mindloft.coach.coach import Coach

SOURCES = ("chats", "workflows", "teacher", "documents", "chess")
FEWEST_SAMPLES, MOST_MADE, MOST_PASSES = 10, 2000, 20
_HELD_OUT = 0.2
_DISTRACTORS, _WITHOUT_ITS_PASSAGE = 2, 0.2
_NOT_STATED = "Not in the passages."
_TEACHER_TOKENS = 300


@dataclass(frozen=True)
class Syllabus:
    student: ModelSpec
    sources: Sequence[str]
    count: int = 40
    """Of samples from each source that has to make them."""
    passes: int = 2
    teacher: ModelSpec | None = None
    """It also writes the questions over documents. With none, the agent's own model does."""


_QUESTION = r"(What|When|Where|Who|Which|Why|How|Does|Do|Is|Are|Can)[^\n?:]{8,200}\?"

Grouped = tuple[str, Sample]
"""Samples of one group are held out together, or not at all."""


@dataclass(frozen=True)
class Recaller:
    database: Database
    trainings: Trainings
    examples: Examples
    workflows: Workflows
    documents: Documents
    scheduler: Scheduler
    coach: Callable[[], "Coach"]

    async def prepare(self, agent: Agent, syllabus: Syllabus, caller: Caller) -> Training:
        _check(syllabus)
        sources = tuple(dict.fromkeys(syllabus.sources))
        training = Training(
            new_id(), agent.id, listing_of(syllabus.student).id, time.time(), sources, syllabus.passes
        )
        caller = changed(caller, model=syllabus.teacher or caller.model, adapter="")
        makers = {
            "chats": self._chats,
            "workflows": self._workflows,
            "teacher": self._teacher,
            "documents": self._documents,
            "chess": self._chess,
        }
        found = [each for name in sources for each in await makers[name](agent, syllabus.count, caller)]
        taught, held = hold_out(found, _HELD_OUT, lambda each: each[0])
        if len(found) < FEWEST_SAMPLES or not held:
            raise InputError(
                f"Training needs {FEWEST_SAMPLES} different samples, and those sources gave {len(found)}."
            )
        samples = [
            replace(sample, id=new_id(), training_id=training.id, held_out=side is held)
            for side in (taught, held)
            for _, sample in side
        ]
        await self.trainings.add(training, samples)
        return training

    async def _chats(self, agent: Agent, count: int, caller: Caller) -> list[Grouped]:
        found = await self.examples.of(agent.id)
        return [(e.asked, Sample("", "", e.asked, e.wanted, example_id=e.id)) for e in found if e.wanted]

    async def _workflows(self, agent: Agent, count: int, caller: Caller) -> list[Grouped]:
        found = []
        for each in await self.workflows.all():
            steps = "\n".join(f"{n}. {text}" for n, text in enumerate(describe_steps(each, each.examples), 1))
            found.append(
                (each.name, Sample("", "", f"How do you do this? {each.request(each.examples)}", steps))
            )
        return found

    async def _teacher(self, agent: Agent, count: int, caller: Caller) -> list[Grouped]:
        def openings(db: sqlite3.Connection) -> list[tuple[str, str]]:
            """Only a chat's first message makes sense by itself."""
            return db.execute(
                "SELECT asked.id, asked.text FROM messages asked JOIN "
                "messages reply ON reply.parent_id = asked.id "
                "JOIN chats ON chats.id = asked.chat_id WHERE asked.parent_id IS NULL AND asked.agent_id = ? "
                "AND reply.route = 'chat' AND under IS NULL AND length(asked.text) <= ? GROUP BY asked.text "
                "ORDER BY asked.number DESC LIMIT ?",
                (agent.id, LONGEST_TEXT, count),
            ).fetchall()

        questions, meter, found = (
            await self.database.run(openings),
            Meter(caller.emit, "Asking the teacher"),
            [],
        )
        for number, (key, asked) in enumerate(questions):
            meter.update(number / len(questions))

            async def answer(assignment: Assignment, asked: str = asked) -> str:
                thought = opening_thought(assignment.engine.profile, agent, asked)
                done = await assignment.generate(Request(thought, _TEACHER_TOKENS))
                return done.text.strip() * (done.ending == "stop")

            if wanted := await self.scheduler.run(Task.REPLY, caller, answer):
                found.append((asked, Sample("", "", asked, wanted, message_id=key)))
        return found

    async def _documents(self, agent: Agent, count: int, caller: Caller) -> list[Grouped]:
        """The model writes only the question. The answer is the document's own sentence."""
        chance, visible = random.Random(0), await self.documents.all([SHARED, of_agent(agent.id)])
        keys = sorted(await self.documents.keys([each.id for each in visible]))
        passages = await self.documents.passages(chance.sample(keys, min(len(keys), count * 3)))
        facts = [
            (each, said) for each in passages for said in sentences(each.text) if len(content_words(said)) > 3
        ]
        meter, found = Meter(caller.emit, "Writing questions over your documents"), []
        for number, (passage, said) in enumerate(chosen := chance.sample(facts, min(len(facts), count))):
            meter.update(number / len(chosen))
            lead = passage.text[: passage.text.find(said)][-200:]
            shown = f"From {passage.document.name}: {lead}\nLast sentence: {said}"
            text = f"{shown}\n\n{prompt('learning.question')}"
            asked = await self.scheduler.write(caller, text, 40, _QUESTION, Task.ACT)
            if asked.endswith("?") and content_words(asked) & content_words(said):
                found.append((passage.text, _among_distractors(asked, said, passage, passages, chance)))
        return found

    async def _chess(self, agent: Agent, count: int, caller: Caller) -> list[Grouped]:
        from mindloft.learning import positions

        chance, meter = random.Random(0), Meter(caller.emit, "Asking the engine")
        found: list[Grouped] = []
        while len(found) < count:
            meter.update(len(found) / count)
            board = positions.random_game(chance, chance.randrange(8, 24))
            told, fen = await self.coach().explain(board, emit=caller.emit), board.fen()
            facts = (positions.place_fact(board, chance), positions.capture_fact(board, chance))
            best = board.san(told.best.moves[0])
            pairs = [
                *((each.question, each.sentence) for each in facts),
                (f"What is the best move in the position {fen}?", best),
                (f"Why is {best} a good move in the position {fen}?", told.text),
            ]
            found += [(fen, Sample("", "", *pair)) for pair in pairs]
        return found[:count]


def _check(syllabus: Syllabus) -> None:
    if not syllabus.sources or set(syllabus.sources) - set(SOURCES):
        raise InputError(f"Choose what to train on, from: {', '.join(SOURCES)}.")
    if not (0 < syllabus.count <= MOST_MADE and 0 < syllabus.passes <= MOST_PASSES):
        raise InputError(f"A source can make 1 to {MOST_MADE:,} samples, for 1 to {MOST_PASSES} passes.")
    if "teacher" in syllabus.sources and syllabus.teacher in (None, syllabus.student):
        raise InputError("Choose a teacher: a larger model than the one that is to be trained.")


def _among_distractors(
    asked: str, said: str, own: Passage, passages: Sequence[Passage], chance: random.Random
) -> Sample:
    others = [each for each in passages if said not in each.text]
    given = chance.sample(others, min(len(others), _DISTRACTORS))
    if answerable := not given or chance.random() > _WITHOUT_ITS_PASSAGE:
        given.insert(chance.randint(0, len(given)), own)
    text = "".join(f"[{each.document.name}, page {each.page}]\n{each.text}\n\n" for each in given)
    origins = " ".join({each.document.id for each in [own, *given]})
    return Sample("", "", asked, said if answerable else _NOT_STATED, text, document_ids=origins)
