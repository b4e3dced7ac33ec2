"""A society's hours: each member plans, goes somewhere, sees who is there, talks, and reflects."""

import math
import random
from collections import defaultdict
from itertools import combinations

import msgspec

from mindloft.agents.profiles import Agents
from mindloft.core.text import plural, shorten
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.memory.relevance import LIKELY, chance
from mindloft.teams.crew import Crew, together
from mindloft.teams.records import EVERYONE, USER, Member, Run, Team
from mindloft.teams.society import minds
from mindloft.teams.society.minds import (
    DAY_HOURS,
    PERIOD_HOURS,
    PERIODS,
    Life,
    Recollection,
    Slot,
    Town,
    clock,
)
from mindloft.teams.society.thinking import Thinker

TOWNSPERSON = "A townsperson"
_RECALLED = 3
_PLANNING, _REFINING, _SPEAKING = (80, 45), (20, 45), (130, 25)
"""Tokens read and written by each kind of call; for speech, with the hearer's thoughts about it."""


def estimate(team: Team, speed: tuple[float, float]) -> float:
    """In seconds, from the tokens a second that the model reads and writes."""
    days, periods = math.ceil(team.hours / DAY_HOURS), math.ceil(team.hours / PERIOD_HOURS)
    talks = min(0.5 * team.hours, days * (team.size - 1))
    calls = ((_PLANNING, 2 * days), (_REFINING, periods), (_SPEAKING, talks))
    return team.size * sum(count * (read / speed[0] + written / speed[1]) for (read, written), count in calls)


def town_of(run: Run) -> Town:
    if run.progress:
        return msgspec.convert(run.progress, Town)
    return Town({member.name: Life() for member in run.members})


class Society:
    def __init__(self, crew: Crew, agents: Agents, encoders: Encoders) -> None:
        self._crew = crew
        self._agents = agents
        self._encoders = encoders
        self._run = crew.run
        self._town = town_of(crew.run)

    async def work(self) -> None:
        crew, town, run = self._crew, self._town, self._run
        await self._encoders.provide(DEFAULT_EMBEDDER, crew.situation.turn.emit)
        if not town.stories:
            await self._be_told(run.goal.text, run.members[:1])
        while town.hour < run.team.hours:
            for said in crew.take_heard():
                await self._be_told(said, run.members)
            await together([self._go_about(member) for member in run.members])
            await together([self._talk(*pair) for pair in self._meet()])
            if (town.hour + 1) % DAY_HOURS == 0 or town.hour + 1 == run.team.hours:
                await together([self._reflect(member) for member in run.members])
            town.hour += 1
            await crew.step(town, f"It is {clock(town.hour)}.")
        crew.end("done", f"The clock ran for {plural(run.team.hours, 'hour')}.", self._spread())

    async def interview(self, member: Member, question: str) -> tuple[str, list[Recollection]]:
        """It leaves no memory, so asking changes nothing."""
        await self._encoders.provide(DEFAULT_EMBEDDER, self._crew.situation.turn.emit)
        recalled = await self._life(member).recall(question, self._town.hour, _RECALLED + 1, self._encoders)
        return await (await self._thinker(member)).recount(question, recalled), recalled

    def _life(self, member: Member) -> Life:
        return self._town.lives[member.name]

    async def _thinker(self, member: Member) -> Thinker:
        agent = await self._agents.find(member.agent_id)
        return Thinker(self._crew, member, shorten(" ".join(agent.persona.split()), 160), self._town.hour)

    async def _be_told(self, said: str, otherwise: list[Member]) -> None:
        """What starts with a member's name and a colon is for that member alone."""
        name, colon, rest = said.partition(":")
        named = [one for one in self._run.members if colon and one.name.casefold() == name.strip().casefold()]
        self._town.stories += 1
        for member in named or otherwise:
            text = shorten(rest.strip() if named else said, 500)
            news = Recollection(self._town.hour, text, minds.NEWS, TOWNSPERSON, self._town.stories)
            self._life(member).memories.append(news)
            self._crew.say(USER, member.name, text)
            if self._town.hour % DAY_HOURS:  # At dawn it has yet to plan.
                await self._take_in(member, news, self._town.hour)

    async def _go_about(self, member: Member) -> None:
        """The day is planned in outline at dawn, and a period by the hour when it begins or changes."""
        life, hour, thinker = self._life(member), self._town.hour, await self._thinker(member)
        period, within = divmod(hour % DAY_HOURS, PERIOD_HOURS)
        if not period and not within:
            life.day = await thinker.plan_day(life.uppermost(hour, _RECALLED))
        slot = life.day[period]
        if not within or not life.hours:
            life.hours = await thinker.plan_hours(period, slot) or [slot.doing]
        life.now = Slot(slot.place, life.hours[min(within, len(life.hours) - 1)])
        if hour % DAY_HOURS == minds.LUNCH:  # The town's custom, and nobody's choice.
            life.now = Slot(self._run.team.places[0], "have lunch")

    def _meet(self) -> list[tuple[Member, Member]]:
        """Everyone sees who shares their place, and talks to at most one of them in the hour."""
        hour, present, pairs = self._town.hour, defaultdict(list), list[tuple[Member, Member]]()
        for member in random.Random(hour).sample(self._run.members, len(self._run.members)):
            if now := self._life(member).now:
                present[now.place].append(member)
        for place, here in present.items():
            for member in here:
                others = ", ".join(sorted(other.name for other in here if other is not member)) or "nobody"
                sight, memories = f"At the {place} I saw {others}.", self._life(member).memories
                if all(memory.text != sight for memory in memories):
                    memories.append(Recollection(hour, sight, minds.SIGHT))
            for pair in combinations(here, 2):
                is_free = not any(member in busy for busy in pairs for member in pair)
                if is_free and self._have_words(*pair):
                    pairs.append(pair)
        return pairs

    def _have_words(self, first: Member, second: Member) -> bool:
        """Two people talk once a day, and again if one has since heard what it took for news."""
        last, hour = self._life(first).last_heard(second.name), self._town.hour
        memories = [*self._life(first).memories, *self._life(second).memories]
        has_news = any(memory.importance == minds.NEWS and memory.hour > last for memory in memories)
        return has_news or last < hour - hour % DAY_HOURS

    async def _talk(self, first: Member, second: Member) -> None:
        hour, now = self._town.hour, self._life(first).now
        assert now
        news = self._life(first).news_for(second.name, hour)
        said = await (await self._thinker(first)).greet(second, now, news)
        recalled = self._life(second).news_for(first.name, hour)
        reply = await (await self._thinker(second)).answer(first, said, recalled)
        self._crew.say(first.name, second.name, f"({clock(hour)}, {now.place}) {said}")
        self._crew.say(second.name, first.name, reply)
        await self._hear(second, first, said)
        await self._hear(first, second, reply)

    async def _hear(self, hearer: Member, speaker: Member, said: str) -> None:
        thinker, hour = await self._thinker(hearer), self._town.hour
        heard = Recollection(hour, said, minds.TALK, speaker.name)
        if await thinker.takes_for_news(said):
            story = await self._trace(said, speaker, hearer)
            gist = await self._take_in(hearer, heard, hour + 1)
            heard = msgspec.structs.replace(heard, importance=minds.NEWS, story=story, gist=gist)
        self._life(hearer).memories.append(heard)

    async def _trace(self, said: str, speaker: Member, hearer: Member) -> int:
        """Which of the user's pieces of news was passed on, among those that only the speaker had; or 0."""
        known, had = ({memory.story for memory in self._life(one).memories} for one in (speaker, hearer))
        memories = (memory for life in self._town.lives.values() for memory in life.memories)
        texts = {
            old.story: old.text for old in memories if old.source == TOWNSPERSON and old.story in known - had
        }
        judged = dict(zip(texts, await self._encoders.judge(said, list(texts.values())), strict=True))
        best = max(judged, key=judged.__getitem__, default=0)
        return best if best and chance(judged[best]) > LIKELY else 0

    async def _take_in(self, member: Member, heard: Recollection, next_hour: int) -> str:
        """It may change its plans from that hour on. Returns its note of the news."""
        life, thinker = self._life(member), await self._thinker(member)
        first = next_hour % DAY_HOURS // PERIOD_HOURS if next_hour % DAY_HOURS else len(PERIODS)
        gist, changes = await thinker.take_in(heard.text, heard.source, first)
        for period, slot in changes.items():
            if slot.place != life.day[period].place:
                change = f"(Changes plans: the {PERIODS[period]} at the {slot.place}, to {slot.doing}.)"
                self._crew.say(member.name, EVERYONE, change)
                life.hours = [] if period == first else life.hours
            life.day[period] = slot
        return gist

    async def _reflect(self, member: Member) -> None:
        life, hour = self._life(member), self._town.hour
        thought = await (await self._thinker(member)).reflect(life.uppermost(hour, _RECALLED))
        life.memories.append(Recollection(hour, thought, minds.THOUGHT))

    def _spread(self) -> str:
        heard = sorted(
            (memory.hour, name, memory.source)
            for name, life in self._town.lives.items()
            for memory in life.memories
            if memory.story == 1 and memory.source != TOWNSPERSON
        )
        lines = [f"- {name} heard it from {source} at {clock(hour)}." for hour, name, source in heard]
        reached = f"The news reached {len(heard)} of the other {len(self._run.members) - 1}."
        return "\n".join([reached, "", *lines]).strip()
