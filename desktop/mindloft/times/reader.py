"""Reading a time from any words. What the notation does not take whole, a model writes in it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from mindloft.core.errors import AmbiguousError, ConsentError, ModelError
from mindloft.core.events import Progress, ignore
from mindloft.core.language import NAMES, current
from mindloft.core.prompts import opening
from mindloft.core.tools import RunContext
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import REPLY_OPTIONS, Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.residents import Lease
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.store.settings import Settings
from mindloft.times.accounting import lost_in_filling, with_english_names
from mindloft.times.days import TwoWaysError, days_of
from mindloft.times.form import Form
from mindloft.times.notation import UnreadError, parse, try_parse

WAIT_S = 300.0
"""For a tool that reads times. The first time, a local model has the opening to read."""
_TOKENS = 40
_OPENING = "times.filling"
_IN_FIGURES = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?/\d\d?")

PATTERN = "[A-Za-z0-9][A-Za-z0-9 :/.']{0,90}"
"""Held to the notation word by word, a small model is pushed off what it meant, and writes another time."""


@dataclass(frozen=True)
class TimeReader:
    scheduler: Scheduler
    pool: Pool
    settings: Settings

    async def read(self, words: str, context: RunContext, argument: str = "when") -> Form:
        """Raises TimeError unless the form accounts for all the words, and AmbiguousError for a date such
        as 3/4, to have the user choose.
        """
        written = await self._in_notation(words, context)
        form = parse(written)
        try:
            if form.swappable:
                days_of(form, date.today())
        except TwoWaysError as error:
            options = [_IN_FIGURES.sub(f"{day.day} {day:%B %Y}", written, count=1) for day in error.days]
            raise AmbiguousError(argument, options) from None
        return form

    async def _in_notation(self, words: str, context: RunContext) -> str:
        try:
            parse(words)
        except UnreadError:
            filled = await self._fill(words, context) if words.strip() else ""
            if not try_parse(filled) or lost_in_filling(words, filled):
                raise
            return filled
        return words

    async def prepare(self) -> None:
        """Make the opening's snapshot, so that the first time in other words does not wait for it."""

        async def read(assignment: Assignment) -> None:
            if isinstance(assignment.engine, Lease):
                await assignment.engine.prime(opening(_OPENING), lambda: None, ignore)

        await self.scheduler.run(Task.ACT, Caller("", self.settings.get(REPLY_OPTIONS), ignore), read)

    async def _fill(self, words: str, context: RunContext) -> str:
        """Empty with no model at hand. None is downloaded for this."""

        async def ask(assignment: Assignment) -> str:
            text = f"{NAMES[current()]}: {with_english_names(words)}"
            return await assignment.complete(opening(_OPENING), text, Shape(pattern=PATTERN), _TOKENS)

        model = self.pool.get(context.model_id)
        if self.pool.candidates(Task.ACT, model)[0].installed:
            context.emit(Progress("Reading the time"))
            caller = Caller(
                context.agent_id, self.settings.get(REPLY_OPTIONS), context.emit, model, private=True
            )
            with suppress(ModelError, ConsentError):
                return await self.scheduler.run(Task.ACT, caller, ask)
        return ""
