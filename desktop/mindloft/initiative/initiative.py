"""An agent looks at what is new, with consent and within the day's budget. Only the user's click acts."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

from mindloft.agents.agent import Agent
from mindloft.calendars.diary import Diary
from mindloft.core.errors import InputError, MindloftError
from mindloft.core.events import Emit, Progress, ignore
from mindloft.core.tools import Result, RunContext, together
from mindloft.drives.feeds import Headline, fetch_feed
from mindloft.drives.reminders import Reminders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.network import is_forbidden
from mindloft.initiative.budgets import Budgets
from mindloft.initiative.dates import Dates
from mindloft.initiative.events import Events
from mindloft.initiative.headlines import headline_leads
from mindloft.initiative.judge import Judge
from mindloft.initiative.leads import AHEAD, Lead
from mindloft.initiative.suggestions import Suggestion, Suggestions
from mindloft.learning.consent import DailyBudget
from mindloft.learning.school import School
from mindloft.memory.scopes import SHARED, of_agent
from mindloft.memory.words import content_words
from mindloft.specialists.builtin.web import WEB
from mindloft.specialists.toolbox import run_tool
from mindloft.specialists.workshop import Workshop
from mindloft.store.database import Database

LOOK_EVERY_S = 600.0
_FEEDS_EVERY_S = 6 * 3600
_MOST_MEMORIES, _MOST_HEADLINES = 500, 10
_ALIKE = 0.6


class Initiative:
    def __init__(
        self, database: Database, school: School, diary: Diary, workshop: Workshop, reminders: Reminders
    ) -> None:
        self.suggestions = Suggestions(database)
        self.budget = DailyBudget(school.settings)
        self._school = school
        self._diary = diary
        self._workshop = workshop
        self._reminders = reminders
        self._fetched: dict[str, tuple[float, list[Headline]]] = {}
        self._alarm: asyncio.TimerHandle | None = None

    def keep_looking(self) -> None:
        """Whenever the app is idle, every few minutes. With nothing new, a look asks no model."""
        self._alarm = asyncio.get_running_loop().call_later(LOOK_EVERY_S, self._queue)

    def rest(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    async def look_now(self, agent: Agent, emit: Emit) -> None:
        """Ahead of other idle work, for which it would otherwise spend its time waiting."""
        with self._school.idle.paused():
            await self.look(agent, emit)

    async def look(self, agent: Agent, emit: Emit) -> None:
        """Safe to interrupt and repeat. What the day's budget does not reach is left for tomorrow."""
        if not agent.notices:
            raise InputError(f"{agent.name} has not been allowed to look for things to suggest.")
        if not self.budget.seconds_left:
            raise InputError(
                "Today's time for thinking has been used. It can be raised in Labs, under Reflection."
            )
        judge = Judge(self._school.foundation.scheduler, self._school.caller(agent, emit), agent)
        async with self.budget.spending():
            now = datetime.now()
            sees_events = "reminders" not in agent.tools_off
            events = Events(
                judge, await self._diary.seen_by(agent.id, now, now + AHEAD) if sees_events else []
            )
            await self._renew_clashes(agent, events.clashes())
            leads = [
                *await self._in_library(judge),
                *events.leads(),
                *headline_leads(judge, await self._headlines(agent)),
            ]
            unseen = await self.suggestions.unseen(agent.id, [lead.digest for lead in leads])
            new = list({lead.digest: lead for lead in leads if lead.digest in unseen}.values())
            for number, lead in enumerate(new):
                emit(Progress("Looking at what is new", number / len(new)))
                await self.suggestions.keep(
                    agent.id, lead.digest, await self._worth_showing(await lead.follow())
                )

    async def accept(self, suggestion: Suggestion) -> Result:
        """The click is the approval. A reminder whose time has passed meanwhile is left out."""
        context, results = RunContext(suggestion.agent_id), []
        for call in suggestion.calls:
            if call.tool != "set_reminder" or call.arguments["when"] > date.today().isoformat():
                results.append(
                    await run_tool(await self._workshop.toolbox.get(call.tool), call.arguments, context)
                )
        await self.suggestions.settle(suggestion.id, "accepted")
        return together(results)

    async def dismiss(self, suggestion: Suggestion) -> None:
        """Nothing that is much like it is suggested again."""
        await self.suggestions.settle(suggestion.id, "dismissed")
        waiting = await self.suggestions.in_state("open")
        await self.suggestions.withdraw([other.id for other in await self._like(waiting, [suggestion])])

    def _queue(self) -> None:
        self._school.idle.add("", "noticing", self._look_for_all)
        self.keep_looking()

    async def _look_for_all(self) -> None:
        for agent in await self._school.agents.all():
            if agent.notices and self.budget.seconds_left and self._has_its_model(agent):
                await self.look(agent, ignore)

    def _has_its_model(self, agent: Agent) -> bool:
        """None is downloaded for this."""
        model = self._school.caller(agent, ignore).model
        return bool(model and model.installed)

    async def _in_library(self, judge: Judge) -> list[Lead]:
        long_term, scopes = self._school.long_term, [SHARED, of_agent(judge.agent.id)]
        memories = await long_term.memories.current_facts(scopes, _MOST_MEMORIES)
        statements = [
            stored
            for stored in await long_term.tables.visible(scopes)
            if stored.roles.is_statement and not long_term.row_files.is_missing(stored)
        ]
        dates = Dates(long_term.documents, judge).leads(await long_term.documents.all(scopes), memories)
        return [*Budgets(long_term, judge, statements).leads(memories), *dates]

    async def _headlines(self, agent: Agent) -> list[Headline]:
        if is_forbidden() or not self._school.settings.get(WEB).enabled or "web" in agent.tools_off:
            return []
        for feed in agent.feeds:
            if abs(time.time() - self._fetched.get(feed, (0.0, []))[0]) > _FEEDS_EVERY_S:
                self._fetched[feed] = (time.time(), [])
                with suppress(MindloftError):  # The briefing names a feed that cannot be read.
                    self._fetched[feed] = (time.time(), await fetch_feed(feed, self._school.agents.feed_keys))
        return [headline for feed in agent.feeds for headline in self._fetched[feed][1][:_MOST_HEADLINES]]

    async def _renew_clashes(self, agent: Agent, clashes: Sequence[Suggestion]) -> None:
        shown = [
            own
            for own in await self.suggestions.in_state("open")
            if own.kind == "clash" and own.agent_id == agent.id
        ]
        await self.suggestions.withdraw(list({own.id for own in shown} - {clash.id for clash in clashes}))
        await self.suggestions.keep(agent.id, "clashes", await self._worth_showing(clashes))

    async def _worth_showing(self, found: Sequence[Suggestion]) -> list[Suggestion]:
        """Not what the user has in hand already, nor the like of what they dismissed."""
        if not found:
            return []
        in_hand = [
            *await self._workshop.lists.open_tasks(),
            *await self._reminders.texts(),
        ]
        unwanted = await self._like(found, await self.suggestions.in_state("dismissed"))
        return [one for one in found if one not in unwanted and not _is_in_hand(one, in_hand)]

    async def _like(self, found: Sequence[Suggestion], dismissed: Sequence[Suggestion]) -> list[Suggestion]:
        """A clash is like another only if it is between the same two events."""
        import numpy as np

        encoders = self._school.foundation.encoders
        same = [one for one in found if any(one.text == other.text for other in dismissed)]
        found, dismissed = ([one for one in side if one.kind != "clash"] for side in (found, dismissed))
        if not found or not dismissed or not encoders.has(DEFAULT_EMBEDDER):
            return same
        texts = [f"{one.source}: {one.quote}" for one in (*found, *dismissed)]
        vectors = np.frombuffer(await encoders.embed(DEFAULT_EMBEDDER, texts), np.float32).reshape(
            len(texts), -1
        )
        likeness = (vectors[: len(found)] @ vectors[len(found) :].T).max(axis=1)
        return [*same, *(one for one, score in zip(found, likeness, strict=True) if score > _ALIKE)]


def _is_in_hand(suggestion: Suggestion, texts: Sequence[str]) -> bool:
    task = content_words(" ".join(suggestion.calls[0].arguments.get("items", ())))
    return bool(task) and any(
        len(task & (own := content_words(text))) >= max(2, len(own) * 2 // 3) for text in texts
    )
