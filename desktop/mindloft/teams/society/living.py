"""A society's hours: each member plans, goes somewhere, sees who is there, talks, and reflects."""

import math
import random
import re
from collections import defaultdict

import msgspec

from mindloft.agents.profiles import Agents
from mindloft.core.prompts import prompt
from mindloft.core.text import plural, shorten
from mindloft.foundation.notation import literally
from mindloft.memory.words import content_words
from mindloft.teams.crew import Crew, together
from mindloft.teams.records import USER, Member, Run, Team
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
    listed,
)

TOWNSPERSON = "A townsperson"
_SPEECH, _DOING = r'[A-Z][^\n"*]{5,300}', r"[a-z'-]{1,14}( [a-z'-]{1,14}){0,7}\."
_RECALLING = r'I (heard|remember) [^\n"*]{5,300}'
_KEPT_SHARE = 0.6
_PLANNING, _REFINING, _SPEAKING = (170, 45), (130, 45), (150, 32)
"""Tokens read and written by each kind of call."""


def estimate(team: Team, speed: tuple[float, float]) -> float:
    """In seconds, from the tokens a second that the model reads and writes. Most members talk in most
    hours.
    """
    days, periods = math.ceil(team.hours / DAY_HOURS), math.ceil(team.hours / PERIOD_HOURS)
    calls = ((_PLANNING, days), (_REFINING, periods), (_SPEAKING, 0.5 * team.hours + days))
    return team.size * sum(count * (read / speed[0] + written / speed[1]) for (read, written), count in calls)


def town_of(run: Run) -> Town:
    return (
        msgspec.convert(run.progress, Town)
        if run.progress
        else Town({each.name: Life() for each in run.members})
    )


class Society:
    def __init__(self, crew: Crew, agents: Agents) -> None:
        self._crew = crew
        self._agents = agents
        self._run = crew.run
        self._town = town_of(crew.run)

    async def work(self) -> None:
        crew, town, run = self._crew, self._town, self._run
        if not town.stories:
            self._hear(run.goal.text, run.members[:1])
        while town.hour < run.team.hours:
            for said in crew.take_heard():
                self._hear(said, run.members)
            await together([self._go_about(each) for each in run.members])
            await together([self._talk(*pair) for pair in self._meet() if self._have_words(*pair)])
            if (town.hour + 1) % DAY_HOURS == 0 or town.hour + 1 == run.team.hours:
                await together([self._reflect(each) for each in run.members])
            town.hour += 1
            await crew.step(town, f"It is {clock(town.hour)}.")
        crew.end("done", f"The clock ran for {plural(run.team.hours, 'hour')}.", self._spread())

    async def interview(self, member: Member, question: str) -> tuple[str, list[Recollection]]:
        """It leaves no memory, so asking changes nothing.

        A small model denies having heard anything, and then names it. So where a memory bears on the
        question, the answer must open by recalling.
        """
        recalled = self._town.lives[member.name].recall(question, self._town.hour, 4)
        known = any(content_words(question) & each.cues for each in recalled)
        otherwise = "" if known else f" {prompt('teams.unheard')}"
        asked = prompt("teams.interview", memories=listed(recalled), question=question, otherwise=otherwise)
        return await self._say(member, asked, 80, _RECALLING if known else _SPEECH), recalled

    def _hear(self, said: str, otherwise: list[Member]) -> None:
        """What starts with a member's name and a colon is for that member alone."""
        name, colon, rest = said.partition(":")
        named = [
            each for each in self._run.members if colon and each.name.casefold() == name.strip().casefold()
        ]
        self._town.stories += 1
        for member in named or otherwise:
            text = shorten(rest if named else said, 500)
            news = Recollection(self._town.hour, text, minds.NEWS, TOWNSPERSON, self._town.stories)
            self._town.lives[member.name].memories.append(news)
            self._crew.say(USER, member.name, text)

    async def _say(self, member: Member, text: str, tokens: int, pattern: str = _SPEECH) -> str:
        agent = await self._agents.find(member.agent_id)
        persona = f"You are {member.name}, who lives in a small town. {shorten(agent.persona, 240)}"
        return await self._crew.write(member, text, tokens, pattern, persona)

    async def _go_about(self, member: Member) -> None:
        """The day is planned in outline at dawn, and each period in detail when it begins. A period ends
        with a break that all take at the first place.
        """
        life, hour, places = self._town.lives[member.name], self._town.hour, self._run.team.places
        period, within = divmod(hour % DAY_HOURS, PERIOD_HOURS)
        if not period and not within:
            pattern = r"\n".join(
                f"{each.title()}: at the ({'|'.join(map(literally, places))}), to {_DOING}"
                for each in PERIODS
            )
            order = random.Random(f"{member.name}{hour}").sample(places, len(places))
            asked = prompt("teams.day", places=", ".join(order), memories=listed(life.recall("", hour, 2)))
            lines = [*(await self._say(member, asked, 80, pattern)).splitlines(), *[""] * len(PERIODS)]
            life.day = [_slot(line, order) for line in lines[: len(PERIODS)]]
        slot = life.day[period]
        if not within:
            times = [f"{minds.DAWN + period * PERIOD_HOURS + n}:00" for n in range(PERIOD_HOURS - 1)]
            asked = prompt(
                "teams.hours",
                period=PERIODS[period],
                place=slot.place,
                doing=slot.doing,
                hours=", ".join(times),
            )
            written = await self._say(
                member, asked, 80, r"\n".join(f"At {each}, I {_DOING}" for each in times)
            )
            life.hours = re.findall(r"\d:00\W+(?:I )?(.+)", written)
        if within == PERIOD_HOURS - 1:
            life.now = Slot(places[0], "take a break")
            return
        life.now = Slot(
            slot.place, life.hours[within].strip(" .") if within < len(life.hours) else slot.doing
        )

    def _meet(self) -> list[tuple[Member, Member]]:
        """Everyone sees who shares their place. Those with something to tell find a listener first."""
        town, present, pairs = self._town, defaultdict(list), []
        for member in random.Random(town.hour).sample(self._run.members, len(self._run.members)):
            if now := town.lives[member.name].now:
                present[now.place].append(member)
        for place, here in present.items():
            for member in here:
                others = ", ".join(sorted(each.name for each in here if each is not member)) or "nobody"
                sight, memories = f"At the {place} I saw {others}.", town.lives[member.name].memories
                if all(each.text != sight for each in memories):
                    memories.append(Recollection(town.hour, sight, minds.SIGHT))
            while len(here) > 1:
                ways = [(one, other) for one in here for other in here if one is not other]
                pairs.append(
                    pair := max(ways, key=lambda way: bool(town.lives[way[0].name].news_for(way[1].name)))
                )
                here[:] = [each for each in here if each not in pair]
        return pairs

    def _have_words(self, speaker: Member, listener: Member) -> bool:
        """Two people make small talk once a day."""
        life, dawn = self._town.lives[speaker.name], self._town.hour - self._town.hour % DAY_HOURS
        talked = any(each.source == listener.name and each.hour >= dawn for each in life.memories)
        return bool(life.news_for(listener.name)) or not talked

    async def _talk(self, speaker: Member, listener: Member) -> None:
        """A telling that loses the news gives way to the words that the speaker remembers."""
        hour, (own, other) = self._town.hour, (self._town.lives[each.name] for each in (speaker, listener))
        assert own.now
        news, scene = own.news_for(listener.name), {"time": clock(hour), "place": own.now.place}
        memory = news.text if news else f"you came here to {own.now.doing}."
        said = await self._say(speaker, prompt("teams.tell", other=listener.name, memory=memory, **scene), 60)
        if news:
            first = self._first_telling(news)
            said = said if len(first & content_words(said)) >= _KEPT_SHARE * len(first) else news.text
            own.shared.append((listener.name, news.story))
            other.shared.append((speaker.name, news.story))
        reply = await self._say(listener, prompt("teams.answer", other=speaker.name, said=said, **scene), 40)
        fresh = news and all(each.story != news.story for each in other.memories)
        importance, story = (news.importance, news.story) if news and fresh else (minds.TALK, 0)
        other.memories.append(Recollection(hour, said, importance, speaker.name, story))
        own.memories.append(Recollection(hour, reply, minds.TALK, listener.name))
        self._crew.say(speaker.name, listener.name, f"({clock(hour)}, {own.now.place}) {said}")
        self._crew.say(listener.name, speaker.name, reply)

    def _first_telling(self, news: Recollection) -> set[str]:
        tellings = (
            each for life in self._town.lives.values() for each in life.memories if each.story == news.story
        )
        return content_words(next(each for each in tellings if each.source == TOWNSPERSON).text)

    async def _reflect(self, member: Member) -> None:
        life, hour = self._town.lives[member.name], self._town.hour
        thought = await self._say(
            member,
            prompt("teams.reflect", memories=listed(life.recall("", hour, 4))),
            40,
            r"I[ '][^\n.]{8,200}\.",
        )
        life.memories.append(Recollection(hour, thought, minds.THOUGHT))

    def _spread(self) -> str:
        heard = sorted(
            (each.hour, name, each.source)
            for name, life in self._town.lives.items()
            for each in life.memories
            if each.story == 1 and each.source != TOWNSPERSON
        )
        lines = [f"- {name} heard it from {source} at {clock(hour)}." for hour, name, source in heard]
        return "\n".join(
            [f"The news reached {len(heard)} of the other {len(self._run.members) - 1}.", "", *lines]
        ).strip()


def _slot(line: str, places: list[str]) -> Slot:
    """A server is not held to the pattern, so a line that names no place gets the first."""
    place = max(
        (each for each in places if each.casefold() in line.partition(", to ")[0].casefold()),
        key=len,
        default=places[0],
    )
    return Slot(place, line.partition(", to ")[2].strip(" .,") or "pass the time")
