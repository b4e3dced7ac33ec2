"""Having a model say the plain facts in an agent's voice. No sentence is shown before it has been checked."""

import functools
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import chess

from mindloft.agents.agent import Agent
from mindloft.coach.explaining.checking import Checker
from mindloft.coach.explaining.wording import pattern_of
from mindloft.core.events import Event, Output, Progress, Prompted
from mindloft.core.folders import RESOURCES
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler

_SPARE_TOKENS = 30
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


@dataclass(frozen=True)
class Worded:
    text: str
    """A fact that no sentence was true to stands in its plain form."""
    kept: int = 0
    dropped: tuple[str, ...] = ()


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}) {line}" for number, line in enumerate(lines, 1))


@functools.cache
def _opening() -> Thought:
    prompt = tomllib.loads((RESOURCES / "prompts" / "coach.toml").read_text("utf-8"))
    entries = [Entry.of("system", Section.INSTRUCTIONS, prompt["instructions"], "prompt:coach")]
    for example in prompt["examples"]:
        entries.append(Entry.of("user", Section.INSTRUCTIONS, _numbered(example["facts"]), "prompt:coach"))
        entries.append(
            Entry.of("assistant", Section.INSTRUCTIONS, _numbered(example["said"]), "prompt:coach")
        )
    return tuple(entries)


def sift(said: str, board: chess.Board, facts: Sequence[str], good: bool | None) -> Worded:
    """A remark that claims nothing keeps its place before the fact that follows it."""
    checker, shown = Checker(board, facts, good=good), list(facts)
    sentences = [
        each
        for part in _SENTENCE_END.split(said)
        if (each := re.sub(r"^\d\) ?", "", part.replace("*", "").strip()))
    ]
    remarks: list[str] = []
    told: set[int] = set()
    dropped = []
    for sentence in sentences:
        number = checker.fact_told(sentence)
        if number is not None and number not in told:
            told.add(number)
            shown[number], remarks = " ".join([*remarks, sentence]), []
        elif sentence[-1] in ".!" and checker.claims_nothing(sentence, feeling=not told):
            remarks.append(sentence)
        else:
            dropped.append(sentence)
    return Worded(" ".join([*shown, *remarks]), len(sentences) - len(dropped), tuple(dropped))


async def word(
    scheduler: Scheduler,
    caller: Caller,
    agent: Agent,
    board: chess.Board,
    facts: Sequence[str],
    good: bool | None,
    show: Callable[[str], None] = lambda _: None,
) -> Worded:
    """``show`` gets the whole text each time that a line of the model's has been checked."""
    said = ""

    def follow(event: Event) -> None:
        nonlocal said
        if isinstance(event, Output):
            said += event.text
            if "\n" in event.text:
                show(sift(said.rpartition("\n")[0], board, facts, good).text)
        if isinstance(event, Prompted | Output | Progress):
            caller.emit(event)

    async def ask(assignment: Assignment) -> str:
        voice = Segment(Section.AGENT_PROFILE, f"{agent.profile[:600]}\n\n", f"agent:{agent.id}")
        thought = (*_opening(), Entry("user", (voice, Segment(Section.TASK, _numbered(facts), "coach:"))))
        tokens = sum(await assignment.engine.count(facts)) * 3 // 2 + _SPARE_TOKENS
        request = Request(
            thought, tokens, shape=Shape(pattern=pattern_of(facts, good)), primer=len(_opening())
        )
        return (await assignment.generate(request, follow)).text

    return sift(await scheduler.run(Task.REPLY, caller, ask), board, facts, good)
