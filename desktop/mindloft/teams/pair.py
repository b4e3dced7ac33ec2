"""A pair, after CAMEL: one member instructs and the other works, until the outcome has been checked."""

import re
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from mindloft.chats.records import Message
from mindloft.core.prompts import prompt
from mindloft.core.text import plural, shorten
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import State
from mindloft.foundation.scheduler import Question
from mindloft.specialists.sandbox.python import RUN_PYTHON
from mindloft.teams import faults
from mindloft.teams.crew import Crew
from mindloft.teams.faults import Form
from mindloft.teams.records import MONITOR, Member
from mindloft.workspace.plans import telling
from mindloft.workspace.plans.mentions import file_names
from mindloft.workspace.request import Order
from mindloft.workspace.routing.programs import checks_in

MOST_ROUNDS, MOST_FAULTS = 5, 3
_SENTENCES = r"[A-Z][^\n]{8,400}"
_WHAT_IS_WANTED = Question(
    "Does the task work on the user's files and folders, or does it only need writing?",
    ("files", "writing"),
    (("Put the photos in a folder of their own.", "files"), ("Think of a name for a bakery.", "writing")),
)


class Progress(Struct):
    sharpened: str = ""
    rounds: int = 0
    faults: list[str] = []
    result: str = ""
    problem: str = ""
    working: bool = False
    """Whether the worker has a goal under way, which a restart must resume and not begin again."""
    forms: list[Form] | None = None
    """What the task asks of the form of prose, once that has been read."""


@dataclass(frozen=True)
class Finding:
    """With no state, the work goes on."""

    state: State | None
    words: str


class Pair:
    def __init__(self, crew: Crew, goals: Goals) -> None:
        self._crew = crew
        self._goals = goals
        self._instructor, self._worker = crew.run.members
        self._progress = msgspec.convert(crew.run.progress or {}, Progress)

    @property
    def _task(self) -> str:
        return self._crew.run.goal.text

    async def work(self) -> None:
        crew, progress = self._crew, self._progress
        if not progress.sharpened:
            progress.sharpened = await self._specify()
            await crew.step(progress, "The task is specified.")
        while progress.rounds < MOST_ROUNDS and len(progress.faults) < MOST_FAULTS:
            if heard := crew.take_heard():
                crew.run.goal.text = "\n".join([self._task, *heard])
                progress.problem = progress.result and " ".join(heard)
                progress.rounds, progress.working, progress.forms = 0, False, None
            finding = await self._round()
            progress.rounds += 1
            if finding.state and not crew.run.heard:
                crew.run.goal.spent.steps += 1
                crew.run.progress = msgspec.to_builtins(progress)
                crew.end(finding.state, finding.words, progress.result)
                return
            progress.problem = finding.words
            await crew.step(progress, finding.words, "replan")
        why = (
            f"The talk went astray: {', '.join(progress.faults)}."
            if len(progress.faults) >= MOST_FAULTS
            else progress.problem
        )
        crew.end(
            "failed", f"It was not done after {plural(progress.rounds, 'round')}. {why}", progress.result
        )

    async def _specify(self) -> str:
        """The request itself always goes along, so a sharper wording can add but never lose.

        It must open with the request's own word, or a small model carries the task out instead.
        """
        opening = re.match(r"[A-Za-z]+ ", self._task)
        pattern = rf"{opening[0].capitalize()}[^\n]{{8,400}}" if opening else _SENTENCES
        sharpened = await self._crew.write(
            self._instructor, prompt("teams.specify", task=self._task), 70, pattern
        )
        sharpened = sharpened if set(file_names(sharpened)) <= set(file_names(self._task)) else ""
        self._crew.say("Specifier", self._instructor.name, sharpened or self._task)
        return sharpened or self._task

    async def _round(self) -> Finding:
        crew, progress = self._crew, self._progress
        if progress.working or await self._is_about_files():
            return await self._on_files()
        instruction = await self._instruct()
        shown = f"{self._task}\n\n{instruction}" if instruction != self._task else instruction
        reply = await crew.turn(self._worker, shown, instructions=prompt("teams.worker"))
        crew.say(self._worker.name, self._instructor.name, reply.text)
        if not reply.calls and faults.is_echo(reply.text, instruction):
            return self._send_back(faults.ECHO)
        finding = self._on_code(reply) if checks_in(self._task) else await self._on_prose(reply.text)
        # Good work may well read like an order or like thanks, so only what falls short is looked into.
        falls_short = not finding.state and not reply.calls
        if falls_short and (fault := await faults.workers_fault(reply.text, self._choose)):
            return self._send_back(fault)
        progress.result = reply.text
        return finding

    def _send_back(self, fault: str) -> Finding:
        self._object(self._worker, fault)
        return Finding(None, f"The reply was {fault}, and not the work itself.")

    async def _choose(self, question: Question, text: str) -> str:
        return await self._crew.choose(self._instructor, question, text)

    async def _is_about_files(self) -> bool:
        if not self._crew.situation.context.folders:
            return False
        return bool(file_names(self._task)) or await self._choose(_WHAT_IS_WANTED, self._task) == "files"

    async def _instruct(self) -> str:
        progress = self._progress
        if progress.problem:
            asked = prompt(
                "teams.correct",
                task=self._task,
                result=shorten(progress.result, 800),
                problem=progress.problem,
            )
        else:
            asked = prompt(
                "teams.instruct",
                task=self._task,
                sharpened="" if progress.sharpened == self._task else progress.sharpened,
            )
        instruction = await self._crew.write(self._instructor, asked, 90, _SENTENCES)
        self._crew.say(self._instructor.name, self._worker.name, instruction)
        if fault := await faults.instructors_fault(instruction, self._choose):
            self._object(self._instructor, fault)
            return progress.problem or self._task
        return f"{instruction} {progress.problem}".strip()

    def _object(self, member: Member, fault: str) -> None:
        self._progress.faults.append(fault)
        self._crew.say(MONITOR, member.name, f"That was {fault}, and does not count.")

    async def _on_files(self) -> Finding:
        """The worker pursues a goal in the user's own words, and its checks decide."""
        crew, progress, worker = self._crew, self._progress, self._worker
        earlier = await self._goals.latest(worker.chat_id)
        if progress.working and earlier:
            reply = None if earlier.ended else await crew.turn(worker, telling.RUN)
        else:
            crew.say(self._instructor.name, worker.name, self._task)
            if not worker.chat_id:
                await crew.think(worker, self._task, _ready)
            progress.working = True
            await crew.step(progress, f"{worker.name} has its instruction.")
            reply = await crew.turn(worker, self._task, order=Order())
        goal = await self._goals.latest(worker.chat_id)
        assert goal
        progress.result = reply.text if reply else goal.outcome
        crew.say(worker.name, self._instructor.name, progress.result)
        progress.working = goal.state == "paused"
        if not progress.working:
            await self._goals.stop(goal if goal.state != "confirming" else None)
        if goal.state == "failed" and not goal.effects and goal.outcome != progress.problem:
            return Finding(None, goal.outcome)
        waiting = (
            goal.state == "stopped" and goal.rulings[-2].verdict == "ask the user"
            if goal.rulings[1:]
            else False
        )
        return Finding("asking" if waiting else goal.state, goal.outcome)

    def _on_code(self, reply: Message) -> Finding:
        runs = [
            call for call in reply.calls if call.tool == RUN_PYTHON and "assert " in call.arguments["code"]
        ]
        if runs and runs[-1].status == "done":
            return Finding(
                "done", f"The code passed the task's {plural(len(checks_in(self._task)), 'assert')}."
            )
        if runs and runs[-1].status == "declined":
            return Finding("paused", f"The code could not be tested. {runs[-1].result}")
        return Finding(
            None,
            shorten(runs[-1].result.strip().rpartition("\n")[2], 200) if runs else "It gave no Python code.",
        )

    async def _on_prose(self, text: str) -> Finding:
        if self._progress.forms is None:
            self._progress.forms = await faults.read_forms(self._task, self._choose)
        checks = self._progress.forms
        if problems := [problem for form in checks if (problem := form.problem(text))]:
            return Finding(None, " ".join(problems))
        question = Question(prompt("teams.review"), ("complete", "missing"))
        review = await self._choose(question, f"Task: {self._task}\n\nResult: {shorten(text, 2000)}")
        if review == "missing" and not self._progress.rounds:
            return Finding(None, "A part of the task is missing.")
        if checks and review != "missing":
            return Finding(
                "done", f"{plural(len(checks), 'check')} of its form passed. No check can judge what it says."
            )
        return Finding("confirming", "No check applies to this, so please look at it.")


async def _ready(situation: object) -> str:
    return "Ready."
