"""Having the calculator finish an answer from documents. The model only says which figures to combine."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from mindloft.core.errors import ModelUnavailableError, ToolError
from mindloft.core.events import Step
from mindloft.core.language import detect
from mindloft.core.thought import Entry, Section
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.scheduler import Assignment
from mindloft.specialists.builtin.arithmetic import evaluate
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.figures import readings_of, written_figures
from mindloft.workspace.working_memory.builder import Brief

_COUNTS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "12", "24", "52", "60", "100", "365")
"""What people write in words, or leave to be known, as in "per year"."""
_MOST_FIGURES = 100
_OPERAND = re.compile(r"\d(?:[\d.,\s]*\d)?")
_SUM_TOKENS = 40
_SIGNS = {"*": "×", "/": "÷", "-": "−"}

Figures = dict[str, Decimal]


@dataclass(frozen=True)
class Sum:
    expression: str
    value: Decimal

    @property
    def result(self) -> str:
        return f"{self.value:.2f}".removesuffix(".00")

    @property
    def line(self) -> str:
        return f"{self.expression.translate(str.maketrans(_SIGNS))} = **{self.result}**"


def figures_of(texts: Iterable[str]) -> Figures:
    """Each as it is written, and plainly. One such as 1.450 is read in its text's language."""
    found: Figures = {}
    for text in texts:
        preferred = 0 if detect(text) == "en" else -1
        for written in written_figures(text):
            if readings := readings_of(written):
                found.setdefault(written, readings[preferred])
                found.setdefault(str(readings[preferred]), readings[preferred])
    return dict(islice(found.items(), _MOST_FIGURES))


def pattern_for(figures: Figures) -> str:
    """A sum over the figures, or one of them alone."""
    number = f"({'|'.join(written.replace('.', '[.]') for written in [*figures, *_COUNTS])})"
    term = rf"({number}|\({number} [-+*/] {number}\))"
    return rf"{term}( [-+*/] {term}){{0,4}}"


def read_sum(written: str, figures: Figures) -> Sum | None:
    """None unless it is a real sum that takes at least one of the figures, and comes to something."""
    expression = written.partition("=")[0].strip()
    operands = _OPERAND.findall(expression)
    if len(operands) < 2 or figures.keys().isdisjoint(operands):
        return None
    if not re.fullmatch(pattern_for(figures), expression):
        return None
    expression = _OPERAND.sub(lambda match: str(figures.get(match[0], match[0])), expression)
    try:
        value = Decimal(str(float(evaluate(expression))))
    except (ToolError, OverflowError):
        return None
    return Sum(expression, value) if value else None


async def work_out(
    speaker: Speaker, situation: Situation, brief: Brief, answer: str, known: Iterable[str]
) -> Sum | None:
    """The request follows the answer, so the passages are not read again."""
    turn, started = situation.turn, time.perf_counter()
    figures = figures_of(known)

    async def ask(assignment: Assignment) -> str:
        thought = (
            *await speaker.thought(situation, brief, assignment),
            Entry.of("assistant", Section.DIALOG, answer, f"message:{turn.reply.id}"),
            Entry.of("user", Section.TASK, assignment.engine.profile.prompt("sum"), "prompt:sum"),
        )
        shape = Shape(pattern=rf"{pattern_for(figures)}( =)?")
        request = Request(thought, _SUM_TOKENS, cache_key=situation.chat_id, shape=shape)
        return (await assignment.generate(request)).text

    try:
        worked = read_sum(await speaker.scheduler.run(brief.task, situation.caller, ask), figures)
    except ModelUnavailableError:
        return None
    if worked:
        turn.emit(Step("computed", "a sum of the figures that were read", time.perf_counter() - started))
    return worked
