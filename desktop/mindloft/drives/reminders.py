"""Reminders: the tools that keep them, and the messages that plainly ask for one."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from mindloft.agents.triggers import Say, Schedule, Trigger
from mindloft.agents.validation import LONGEST_NAME
from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import InputError, ToolError
from mindloft.core.text import literal, shorten
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import ChoicesWidget
from mindloft.drives import login, recurrence
from mindloft.drives.timetable import Armed, Timetable
from mindloft.drives.when import find_when, read_when
from mindloft.memory.words import content_words

GROUP = "reminders"
AT_LOGIN = "Start Mindloft at login"

_POLITE = r"(?:(?:hey|hi|ok|please)[,!]? )*(?:(?:can|could|will|would) you (?:please )?)?"
_ASKING = re.compile(
    rf"{_POLITE}(?P<before>(?:on|at|in|every|each|tomorrow|tonight|today|next|this)\b[^.?!]{{0,60}}? )?"
    r"(?:remind me|(?:set|add|create) (?:me )?a reminder(?: for me)?(?: for)?)\b:?(?P<rest>.*)",
    re.IGNORECASE,
)
_RECALLING = re.compile(r" ?,? ?(?:again,? )?(?:wh\w+|how|of|about|if)\b", re.IGNORECASE)
_LISTING = re.compile(
    rf"{_POLITE}(?:(?:show|list|what are)(?: me)? (?:all )?(?:my |the )?reminders|(?:what|which|any) "
    r"reminders\b.*)\W*",
    re.IGNORECASE,
)
_CANCELLING = re.compile(
    rf"{_POLITE}(?:cancel|delete|remove) (?:my|the|that) (?P<about>.*reminder.*?)\W*", re.IGNORECASE
)


class Remind(Parameters):
    """Remind the user of something at a time, or again and again."""

    text: str
    when: Annotated[str, about("Such as Friday at 9, in 20 minutes, or every day at 7:30")]


class Show(Parameters):
    """List the user's reminders."""


class Cancel(Parameters):
    """Cancel a reminder."""

    about: str


class Login(Parameters):
    """Start Mindloft in the tray at each login, so that reminders come on time."""


def reminder_call(message: str) -> Invocation | None:
    """With no ``when`` where the message gives none. "Remind me what I said" asks for no reminder."""
    message = " ".join(message.split())
    if message == AT_LOGIN or _LISTING.fullmatch(message):
        return Invocation("start_at_login" if message == AT_LOGIN else "list_reminders", {})
    if match := _CANCELLING.fullmatch(message):
        return Invocation("cancel_reminder", {"about": match["about"]})
    if not (match := _ASKING.fullmatch(message)) or re.match(
        r" ?(wh\w+|how)\b", match["rest"], re.IGNORECASE
    ):
        return None
    words = f"{match['before'] or ''} {match['rest']}".strip(" .?!")
    try:
        found = _find_time(words)
    except InputError:  # The tool says what is wrong with it.
        return Invocation("set_reminder", {"text": words, "when": words})
    if not found:
        return None if _RECALLING.match(match["rest"]) else Invocation("set_reminder", {"text": _tidy(words)})
    schedule, rest = found
    span = re.search(
        r"(?i)\b(?:in|after) (?:half an |a couple of |\S+? ?)(?:sec|min|hour|hr)\w*(?:,? (?:and "
        r")?(?:\S+ ?min\w*|a half))?",
        words,
    )
    when = (
        span[0]
        if span and schedule.zone == recurrence.ELAPSED and not schedule.every
        else recurrence.spell(schedule)
    )
    return Invocation("set_reminder", {"text": _tidy(rest), "when": when})


def _find_time(words: str) -> tuple[Schedule, str] | None:
    """A time before "to" is the reminder's. Any after it may belong to the errand: "to
    book Friday's table".
    """
    head, *tail = re.split(r"\b(?<!quarter )(?=(?:to|that|about)\b)", words, maxsplit=1)
    if tail and (found := find_when(head, time.time())) and not re.search(r"\bat \d", tail[0]):
        return found[0], f"{found[1]} {tail[0]}"
    return find_when(words, time.time())


def _tidy(words: str) -> str:
    words = re.sub(r"^[\s,:]*(?:please )?(?:to|that|about|of)\b|,? please$", "", words.strip(" ,.:")).strip(
        " ,.:"
    )
    return words[:1].upper() + words[1:] or "Reminder"


def _when(armed: Armed) -> str:
    cause, soonest = armed.trigger.cause, recurrence.spell_moment(armed.due or 0, time.time())
    return (
        f"{recurrence.spell(cause)}, next {soonest}"
        if isinstance(cause, Schedule) and cause.every
        else soonest
    )


@dataclass(frozen=True)
class Reminders:
    timetable: Timetable
    home: Path
    is_ticking: Callable[[], bool]

    def tools(self) -> list[Tool]:
        return [
            declare("set_reminder", Remind, self.set, GROUP, effect="organise", composed=("text",)),
            declare("list_reminders", Show, self.show, GROUP, effect="none"),
            declare("cancel_reminder", Cancel, self.cancel, GROUP, effect="organise"),
            declare("start_at_login", Login, self.at_login, GROUP, effect="configure"),
        ]

    async def all(self) -> list[Armed]:
        return [each for each in await self.timetable.upcoming() if each.reminder]

    async def due(self) -> list[tuple[float, str]]:
        return [(each.due or 0, each.trigger.name) for each in await self.all()]

    async def set(self, given: Remind, context: RunContext) -> Result:
        text = " ".join(given.text.split()) or "Reminder"
        trigger = Trigger(shorten(text, LONGEST_NAME), read_when(given.when, time.time()), Say(literal(text)))
        await self.timetable.remind(context.agent_id, trigger)
        when = _when(await self.timetable.find(trigger.id))
        caveat = " It comes while Mindloft is open, or when it next opens." * (not self.is_ticking())
        offer = (ChoicesWidget((AT_LOGIN,)),) * (not login.starts_at_login())
        return Result(
            f"Set for {when}: {text}", None, offer, f"I will remind you **{when}**: {literal(text)}.{caveat}"
        )

    async def show(self, given: Show, context: RunContext) -> Result:
        lines = [f"{each.trigger.name}, {_when(each)}" for each in await self.all()]
        none = "You have no reminders."
        return Result(
            "\n".join(lines) or none, answer="\n".join(f"- {literal(each)}" for each in lines) or none
        )

    async def cancel(self, given: Cancel, context: RunContext) -> Result:
        reminders, asked = await self.all(), content_words(given.about) - {"reminder"}
        fits = [len(asked & content_words(f"{each.trigger.name} {_when(each)}")) for each in reminders]
        best = [
            each for each, fit in zip(reminders, fits, strict=True) if fit == max(fits) and (fit or not asked)
        ]
        if len(best) != 1:
            names = "; ".join(each.trigger.name for each in best)
            raise ToolError(f"That could be any of: {names}." if best else "There is no such reminder.")
        await self.timetable.cancel(best[0])
        words = f"I cancelled “{best[0].trigger.name}”."
        return Result(words, answer=literal(words))

    async def at_login(self, given: Login, context: RunContext) -> Result:
        login.start_at_login(self.home, True)
        words = "Mindloft will start in the tray when you log in. Settings can switch that off."
        return Result(words, answer=words)
