"""Calls that are known without a model: a click, an answer to a waiting question, or a whole fixed form."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from mindloft.core.calls import Invocation, Verdict
from mindloft.core.language import tr
from mindloft.core.widgets import ChoicesWidget, ForgetWidget
from mindloft.drives.reminder_sentences import reminder_call
from mindloft.memory.words import sentences, words
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.calls import Intent
from mindloft.workspace.policies.undoing import UNDO, undoing
from mindloft.workspace.routing.consent import Consent
from mindloft.workspace.routing.intents import Classifier
from mindloft.workspace.routing.parsers import find_shortcut
from mindloft.workspace.routing.waiting import resume, waiting_for
from mindloft.workspace.situation import Situation

_REMEMBER = re.compile(r"(?:please )?remember(?: that |(?: this)?: ?)(?P<fact>.+)", re.IGNORECASE | re.DOTALL)
_ADD = re.compile(
    r"add [\"'“]?(?P<path>(?:~?/|[A-Za-z]:\\).+?)[\"'”]?(?: to my documents)?\.?"
    r"|(?:keep|remember) this (?:file|picture|recording)\.?",
    re.IGNORECASE,
)
_FORGET = re.compile(r"forget (?:that |about )?(?P<about>\S+ .{1,200})", re.IGNORECASE)
_PRONOUNS = {"it", "that", "this", "them", "those", "these", "him", "her", "one", "there", "then"}
"""A reminder's text with one of these is not accounted for, where there are earlier turns to refer to."""


def opens_with_remember(message: str) -> bool:
    """The documented order, however many sentences follow it."""
    return bool(_REMEMBER.fullmatch(message.strip())) and "?" not in message


def fact_to_remember(message: str) -> str:
    """Of "Remember that…" with one sentence that is no question, or of "Remember:" with anything."""
    if not (match := _REMEMBER.fullmatch(message.strip())):
        return ""
    fact = match["fact"].strip()
    whole = ":" in message[: match.start("fact")] or len(sentences(fact)) == 1
    return fact if whole and not fact.endswith("?") else ""


@dataclass(frozen=True)
class Shortcuts:
    toolbox: Toolbox
    permissions: Permissions
    classifier: Classifier
    find_errand: Callable[[Situation], Awaitable[Invocation | None]]
    """Finds an order that names another agent."""

    async def find(self, situation: Situation) -> list[Intent] | str:
        """The calls to make, or the whole reply. Empty if the message has to be understood."""
        request = situation.request
        if request.sources_only:
            return []
        if request.call and request.call.tool == UNDO:
            return await undoing(situation, self.toolbox, clicked=True) or "There is nothing here to undo."
        if request.call:
            return [await self._intent(situation, request.call)]
        if situation.is_users_own and (answered := await self._answer_to_question(situation)):
            return answered
        call = (
            await asyncio.to_thread(find_shortcut, situation.text)
            or await self.find_errand(situation)
            or _file_to_add(situation)
            or await self._with_free_text(situation)
        )
        if not call:
            return []
        # "Remember that…" is the consent to remember it. A helper's message may pass on outside text.
        consented = call.tool in ("remember", "add_document") and not (
            request.superior and situation.read_outside
        )
        return [await self._intent(situation, call, approved=consented)]

    async def _intent(self, situation: Situation, call: Invocation, *, approved: bool = False) -> Intent:
        """A helper's message was written by a model, whatever parser reads it."""
        tool = await self.toolbox.get(call.tool)
        return Intent(tool, call, dictated=not situation.request.superior, approved=approved)

    async def _answer_to_question(self, situation: Situation) -> list[Intent] | str:
        widgets = situation.previous.widgets if situation.previous else ()
        for choices in (widget for widget in widgets if isinstance(widget, ChoicesWidget)):
            if call := dict(zip(choices.options, choices.calls, strict=False)).get(situation.text):
                return [await self._intent(situation, call)]
        offers = [widget for widget in widgets if isinstance(widget, ForgetWidget)]
        asked = offers or waiting_for(situation) or situation.request.verdict
        if not asked or not (verdict := await self._verdict(situation)):
            return []
        if resumed := await resume(situation, verdict, self.toolbox, self.permissions):
            return resumed if isinstance(resumed, str) else [resumed]
        if not offers:
            return "Nothing is waiting for your approval."
        if verdict == "no":
            return tr("I have kept it.")
        calls = [Invocation("forget_memory", {"id": offer.memory}) for offer in offers]
        return [await self._intent(situation, call, approved=True) for call in calls]

    async def _verdict(self, situation: Situation) -> Verdict | None:
        if situation.request.verdict:
            return situation.request.verdict
        agreed = await Consent(self.classifier)(situation.text)
        return None if agreed is None else "once" if agreed else "no"

    async def _with_free_text(self, situation: Situation) -> Invocation | None:
        """A second request could hide in a reminder's or a fact's own words, so the classifier has a veto."""
        fact = fact_to_remember(situation.text)
        call = Invocation("remember", {"fact": fact}) if fact else reminder_call(situation.text)
        if forget := _FORGET.fullmatch(situation.text):  # It only offers to, so a wrong match costs little.
            call = Invocation("forget", {"about": forget["about"]})
        if not call:
            return None
        if situation.previous and _PRONOUNS & set(words(call.arguments.get("text", ""))):
            return None
        reading = await self.classifier.read(situation.asked)
        return None if reading.has_several or (forget and reading.label != "remember") else call


def _file_to_add(situation: Situation) -> Invocation | None:
    match = _ADD.fullmatch(situation.text.strip())
    if not match or (match["path"] and not os.path.exists(os.path.expanduser(match["path"]))):  # noqa: PTH110, PTH111 - never raise
        return None
    return Invocation("add_document", {"path": match["path"] or ""})
