"""Choosing a turn's policy. The cheapest sure thing decides: a parser, the classifier, then a model."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindloft.core.events import Step
from mindloft.core.tools import Tool
from mindloft.desk.desk import Desk
from mindloft.foundation.options import Task
from mindloft.foundation.pool import Pool
from mindloft.foundation.specs import LocalModel
from mindloft.specialists.families import FAMILIES, unavailable
from mindloft.specialists.sandbox.python import RUN_PYTHON
from mindloft.workspace.answers.reports import Reporter, Unmet
from mindloft.workspace.answers.scope import is_about_the_whole, listed_across_files
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.clerk.clerk import Clerk
from mindloft.workspace.loop import Policy
from mindloft.workspace.policies.choosing import Choices
from mindloft.workspace.policies.clerking import Clerking, files_just_shown, follows_a_text_file, last_file
from mindloft.workspace.policies.coding import Coding, code_to_run
from mindloft.workspace.policies.direct import Direct
from mindloft.workspace.policies.guided import Guided
from mindloft.workspace.policies.native import Native
from mindloft.workspace.policies.plain import Plain
from mindloft.workspace.routing.clauses import with_second_order
from mindloft.workspace.routing.intents import Classifier, Reading
from mindloft.workspace.routing.labels import CHESS, WORDS_ALONE, route_of
from mindloft.workspace.routing.offers import Offers
from mindloft.workspace.routing.signs import FILE, LINK, read_signs
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.recall import sure_memories
from mindloft.workspace.working_memory.state import State

_LIKELIER, _PLAIN, _SURE = 0.5, 0.7, 0.9
_CHANGING = ("reminders", "calendar", "todo", "remember", "files", "cannot")
_NEEDING_A_TOOL = ("reminders", "todo", "remember", "files", "calendar", "image", "agents")
_OF_THE_CHAT = ("follow_up", "reminders", "calendar", "todo")
_LONG, _MOST_HEAD_WORDS = 160, 20
_UNLIKELY, _POSSIBLE = 0.3, 0.15
_MOST_CALLS = {"guided": 6, "native": 6, "capable": 20}


@dataclass(frozen=True)
class Router:
    classifier: Classifier
    offers: Offers
    state: State
    speaker: Speaker
    pool: Pool
    desk: Desk

    async def read(self, situation: Situation) -> None:
        """Have the classifier read the message. What a parser finds in it rules some labels in or out."""
        situation.wishes = await self.classifier.wishes(situation.prose)
        if situation.request.sources_only:
            situation.reading = Reading({"documents": 1.0}, 0.0)
            return
        signs = read_signs(situation.asked)
        reading = await self._classify(signs.to_classify)
        if reading.corrected:
            situation.reading = reading
        elif read_signs(situation.text).code or code_to_run(situation):
            situation.reading = Reading({"code": 1.0}, 0.0)
        else:
            labels = set(reading.odds) - set(CHESS)
            if signs.position:  # It is about that position, unless it is surely something else.
                labels = {*CHESS, *(label for label in ("remember", "code") if reading.share(label) > _PLAIN)}
            total = reading.share(*labels) or 1
            situation.reading = replace(
                reading, odds={label: reading.share(label) / total for label in labels}
            )

    async def _classify(self, text: str) -> Reading:
        """In "Keep this: …" the request stands before the colon, and what follows it would drown it out."""
        reading = await self.classifier.read(text)
        head, colon, _ = text.partition(": ")
        if reading.corrected:
            return reading
        if not colon or not 2 < len(head.split()) <= _MOST_HEAD_WORDS:
            return await with_second_order(reading, text, self.classifier)
        of_head = await self.classifier.read(f"{head}:")
        return of_head if of_head.label == "remember" else reading

    async def foretell(self, situation: Situation, reporter: Reporter) -> str:
        """The route that the turn is likely to take, with no model asked."""
        label = situation.reading.label
        if label in CHESS:
            return label
        if await self.offers.called_for(situation):
            return "tool"
        if label in ("code", "remember"):
            return label
        if await reporter.research.is_for_tables():
            return "documents"
        if not await self._is_plain(situation, reporter):
            return route_of(label)
        found = (
            situation.request.sources_only or situation.attachments or await reporter.research.has_answer()
        )
        return "documents" if found else "chat"

    async def choose(self, situation: Situation, reporter: Reporter) -> Policy:
        started, reading = time.perf_counter(), situation.reading
        policy = await self._policy(situation, reporter)
        sureness = "as you corrected" if reading.corrected else f"{reading.share(reading.label):.0%} sure"
        detail = f"to the {type(policy).__name__.lower()} policy: {reading.label}, {sureness}"
        situation.turn.emit(Step("routed", detail, time.perf_counter() - started))
        return policy

    async def _policy(self, situation: Situation, reporter: Reporter) -> Policy:
        reading = situation.reading
        if (
            situation.request.sources_only
            or situation.abridged
            or (reading.corrected and reading.label == "chat")
        ):
            return Plain(reporter)
        model = self.pool.candidates(Task.ACT, situation.caller.model)[0]
        lead = self.pool.abilities.of(model)
        if called_for := await self.offers.called_for(situation):
            return await self._model_policy(situation, reporter, lead, called_for)
        clerk = Clerk(self.desk, situation)
        if await _may_be_work_on_files(situation, clerk) and (
            clerking := await Clerking.offer(clerk, self.offers.toolbox, reporter)
        ):
            return clerking
        if await reporter.research.is_for_tables():
            return Plain(reporter)
        if reading.share("code") > (_SURE if situation.is_follow_up else _LIKELIER):
            return Coding(situation, self.speaker, await self.offers.toolbox.get(RUN_PYTHON))
        if lead == "guided" and isinstance(model, LocalModel) and _only_follows_passages(situation):
            return Plain(reporter)
        # A capable model chooses for itself, unless files were attached to be read.
        if (lead != "capable" or situation.attachments) and await self._is_plain(situation, reporter):
            return Plain(reporter)
        remedy = await self._remedy(situation)
        if (
            remedy
            and reading.label != "web"
            and reading.share(reading.label) > _PLAIN
            and not reading.has_several
        ):
            return Direct([], reporter, Unmet(["do that yet"], remedy=remedy))
        return await self._model_policy(situation, reporter, lead, [])

    async def _is_plain(self, situation: Situation, reporter: Reporter) -> bool:
        reading = situation.reading
        if _names_something_to_open(situation):
            return False
        # A word problem is better worked in words than in one sum, and a choice would read it all twice.
        is_long = len(situation.text) > _LONG and not LINK.search(situation.asked)
        if is_long and reading.share(*_NEEDING_A_TOOL) < _UNLIKELY:
            return True
        if _is_a_task_on_its_own_text(situation):
            return True
        if _answers_in_its_own_way(situation):
            return True
        if await _wants_recall_or_reading(situation, reporter):
            return True
        if _leans_on_earlier_turns(situation):
            return _is_a_remark(situation)
        if _asks_for_several_things(situation):
            return False
        if reading.share(*WORDS_ALONE) >= _PLAIN and reading.label != "documents":
            return True
        if situation.documents and listed_across_files(situation.asked):
            return True
        # A question about the user's files can sound like any other.
        if reading.share(*_CHANGING) > _UNLIKELY and not FILE.search(situation.asked):
            return False
        return await _needs_no_looking_up(situation, reporter)

    async def _model_policy(
        self, situation: Situation, reporter: Reporter, lead: str, called_for: Sequence[Tool]
    ) -> Policy:
        offer = await self.offers.make(situation, called_for, whole_families=lead != "guided")
        with_files = "files" in offer.possible
        notes = [] if offer.only_files_answer else await self.state.notes(situation, with_files=with_files)
        situation.read_outside |= any(note.group == "files" for note in notes)
        unmet = Unmet(remedy=await self._remedy(situation))
        choices = Choices(situation, offer, self.offers.toolbox, reporter, _MOST_CALLS[lead], unmet)

        def guided() -> Policy:
            return Guided(choices, notes, self.speaker.scheduler)

        if lead == "guided":
            return guided()
        return Native(
            choices, notes, self.speaker, self.pool.abilities, capable=lead == "capable", when_refused=guided
        )

    async def _remedy(self, situation: Situation) -> str:
        """What the user could do to get the tool that the message seems to want."""
        tools = {tool.name: tool for tool in await self.offers.toolbox.all()}
        if situation.reading.label == "image" and "generate_image" not in tools:
            return "Pictures need an image server. Add one in Automations, under Tools."
        if situation.reading.label == "files" and not situation.documents:
            return unavailable(tools["read_file"], situation.context)
        if situation.reading.label == "web" or LINK.search(situation.asked):
            return unavailable(tools["web_search"], situation.context)
        return ""


async def _may_be_work_on_files(situation: Situation, clerk: Clerk) -> bool:
    """Only then is a model asked, which costs a few seconds."""
    reading = situation.reading
    if not situation.context.folders or situation.attachments:
        return False
    if follows_a_text_file(situation) and reading.label != "files" and not FILE.search(situation.asked):
        return False
    # The clerk sees only the message, and would take the "it" of "move it to 3" for every file.
    follows_no_file = situation.recent and not files_just_shown(situation)
    is_on_something_else = reading.label in _OF_THE_CHAT and follows_no_file
    if "desk" in situation.wishes and not is_on_something_else:
        return True
    is_on_files = reading.share("files") > _POSSIBLE and not (
        FILE.search(situation.asked) or is_on_something_else
    )
    may_edit = reading.may_act and reading.label not in ("reminders", "calendar")
    if may_edit and last_file(situation):
        return True
    return (is_on_files and await clerk.has_more_than_text()) or (
        may_edit and await clerk.knows_a_file_in(situation.asked)
    )


async def _needs_no_looking_up(situation: Situation, reporter: Reporter) -> bool:
    """A question to the user's files that finds little as it was typed is left to a model to look up."""
    is_theirs = situation.reading.label == "documents"
    if not situation.documents:
        return is_theirs
    if situation.attachments or await reporter.research.has_answer(surely=not is_theirs):
        return True
    return is_theirs and situation.is_remark


def _asks_for_several_things(situation: Situation) -> bool:
    """Given passages and a calculator for one long question, a small model invents a sum."""
    reading = situation.reading
    only_asks = reading.share("documents") > _SURE and not reading.may_act
    return reading.has_several and reading.share("chat", "code") < _PLAIN and not only_asks


async def _wants_recall_or_reading(situation: Situation, reporter: Reporter) -> bool:
    """A remembered fact, an earlier chat, or a document to be read whole. None needs a choice of tool."""
    reading = situation.reading
    if sure_memories(situation) and not reading.may_act and reading.label in ("documents", "web"):
        return True
    if reading.share("reminders", "todo", "calendar", "files") > _UNLIKELY:
        return False
    if "past_talk" in situation.wishes:
        return situation.reading.share("documents") < _LIKELIER
    return is_about_the_whole(situation.wishes) and bool((await reporter.research.for_message()).to_cover)


def _only_follows_passages(situation: Situation) -> bool:
    """Such a follow-up is reworded for its search, and needs no choice of tool."""
    wants_more = situation.reading.has_several or _names_something_to_open(situation)
    return situation.follows_passages and not wants_more


def _answers_in_its_own_way(situation: Situation) -> bool:
    """An agent that was taught to sort "cancel my order" must sort it, and not say that it cannot cancel."""
    has_no_tools = all(
        group in situation.context.tools_off for groups in FAMILIES.values() for group in groups
    )
    was_taught = situation.examples.quoted or situation.examples.exchanges
    return has_no_tools or (bool(was_taught) and situation.reading.label in ("cannot", "web"))


def _is_a_task_on_its_own_text(situation: Situation) -> bool:
    """An order to sort "this list", with a list below it, is not about the to-do list."""
    reading = situation.reading
    if not situation.brings_own_text or situation.is_follow_up or LINK.search(situation.asked):
        return False
    return reading.share(*_NEEDING_A_TOOL, "units", "dates") < _PLAIN


def _is_a_remark(situation: Situation) -> bool:
    """What sounds like an order only by its subject, as "last time we had to cancel" does, is one too."""
    reading = situation.reading
    if reading.may_act or situation.was_asked:
        return reading.share("chat", "no") >= _PLAIN
    return reading.share("chat", "no", "cannot", "remember") >= _LIKELIER


def _leans_on_earlier_turns(situation: Situation) -> bool:
    """Besides what a call left behind, an offer that the last reply made in words can be taken up."""
    takes_offer = situation.was_asked and situation.reading.label == "yes"
    return not situation.attachments and (situation.is_follow_up or takes_offer)


def _names_something_to_open(situation: Situation) -> bool:
    """A file in a granted folder, which no plain chat could know of; or one that the library lacks."""
    names = FILE.findall(situation.asked)
    if any(os.path.isfile(folder / name) for folder in situation.context.folders for name in names):  # noqa: PTH113 - never raises
        return True
    in_library = {document.name.casefold() for document in situation.documents}
    return situation.reading.share("files") > _UNLIKELY and any(n.casefold() not in in_library for n in names)
