"""What a member of a society asks of its model. What that writes is what the member says and does."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.prompts import opening, prompt
from mindloft.foundation.notation import literally
from mindloft.teams.crew import Crew
from mindloft.teams.records import Member
from mindloft.teams.society.minds import DAWN, PERIOD_HOURS, PERIODS, Recollection, Slot, clock, listed
from mindloft.workspace.situation import Situation

_SPEECH, _DOING = r'[A-Z][^\n"“”*]{2,300}', r"[a-zA-Z'-]{1,14}( [a-zA-Z'-]{1,14}){0,7}\."
_THOUGHT = r"I[ '][^\n.]{8,200}\."
_NO_CHANGE = "No change."
_CLEAR_YES = 1.0
"""In log-odds."""


@dataclass(frozen=True)
class Thinker:
    crew: Crew
    member: Member
    persona: str
    hour: int

    async def plan_day(self, memories: Sequence[Recollection]) -> list[Slot]:
        places = self._places
        pattern = r"\n".join(self._slot_pattern([period]) for period in PERIODS)
        written = await self._ask("day", memories, f"Places: {', '.join(places)}", pattern, 80)
        planned = read_slots(written, places)
        return [planned.get(period, Slot(places[0], "pass the time")) for period in range(len(PERIODS))]

    async def plan_hours(self, period: int, slot: Slot) -> list[str]:
        times = [f"{DAWN + period * PERIOD_HOURS + hour}:00" for hour in range(PERIOD_HOURS)]
        pattern = r"\n".join(f"At {time}, I {_DOING}" for time in times)
        written = await self.crew.complete(
            self.member, "society.hours", _line(period, slot), pattern, tokens=80
        )
        return [doing.strip(" .") for doing in re.findall(r"\d:00\W+(?:I )?(.+)", written)]

    async def take_in(self, said: str, source: str, first: int) -> tuple[str, dict[int, Slot]]:
        """Its note of some news, and the change, if any, that it makes to the periods from ``first`` on.

        Shown its plan as well, a small model keeps to that whatever it hears.
        """
        places, choices = self._places, [literally(_NO_CHANGE)]
        if PERIODS[first:]:
            choices.append(self._slot_pattern(PERIODS[first:]))
        pattern = rf'News: [A-Z][^\n"“”]{{5,200}}\n({"|".join(choices)})'
        text = f"{self._who}\nPlaces: {', '.join(places)}\n{source} says: “{said}”"
        written = await self.crew.complete(self.member, "society.taking_in", text, pattern, 90)
        noted = written.partition("\n")[0]
        changes = {period: slot for period, slot in read_slots(written, places).items() if period >= first}
        return noted.removeprefix("News: ") if noted.startswith("News: ") else "", changes

    async def greet(self, other: Member, now: Slot, news: Sequence[Recollection]) -> str:
        return await self._speak(f"At the {now.place}, you meet {other.name}.", other, news)

    async def answer(self, other: Member, said: str, news: Sequence[Recollection]) -> str:
        return await self._speak(f"{other.name} says: “{said}”", other, news)

    async def _speak(self, scene: str, other: Member, news: Sequence[Recollection]) -> str:
        """The memory stands last, or a small model only echoes what was said to it."""
        noted = "\n".join(f"- {memory.gist}" if memory.gist else listed([memory]) for memory in news)
        asked = (
            prompt("society.telling", news=noted, other=other.name) if news else prompt("society.chatting")
        )
        return await self.crew.complete(
            self.member, "society.talk", f"{self._who}\n{scene}\n{asked}", _SPEECH, 80
        )

    async def reflect(self, memories: Sequence[Recollection]) -> str:
        return await self._ask("reflect", memories, "What do you conclude?", _THOUGHT, 40)

    async def recount(self, question: str, memories: Sequence[Recollection]) -> str:
        return await self._ask("interview", memories, f"Question: {question}", _SPEECH, 80)

    async def takes_for_news(self, said: str) -> bool:
        async def weigh(own: Situation) -> str:
            log_odds = await self.crew.scheduler.weigh(own.caller, opening("society.news"), asked)
            return "Yes." if log_odds > _CLEAR_YES else "No."

        asked = prompt("society.is_news", said=said)
        return await self.crew.think(self.member, asked, weigh) == "Yes."

    @property
    def _who(self) -> str:
        return f"You are {self.member.name}. {self.persona}".strip()

    @property
    def _places(self) -> list[str]:
        """In an order of its own, since a small model favours the first."""
        places = self.crew.run.team.places
        return random.Random(f"{self.member.name}{self.hour}").sample(places, len(places))

    def _slot_pattern(self, periods: Sequence[str]) -> str:
        places = "|".join(map(literally, self._places))
        return f"({'|'.join(period.title() for period in periods)}): at the ({places}), to {_DOING}"

    async def _ask(
        self, entry: str, memories: Sequence[Recollection], scene: str, pattern: str, tokens: int
    ) -> str:
        text = f"{self._who}\nIt is {clock(self.hour)}. You remember:\n{listed(memories)}\n{scene}"
        return await self.crew.complete(self.member, f"society.{entry}", text, pattern, tokens)


def _line(period: int, slot: Slot) -> str:
    return f"{PERIODS[period].title()}: at the {slot.place}, to {slot.doing}."


def read_slots(written: str, places: Sequence[str]) -> dict[int, Slot]:
    """By period. A server is not held to the pattern, so a line that names no place is left out."""
    slots = {}
    for line in written.splitlines():
        period, _, rest = line.strip("-* ").partition(":")
        where, _, doing = rest.partition(", to ")
        named = [place for place in places if place.casefold() in where.casefold()]
        if period.casefold() in PERIODS and named:
            slot = Slot(max(named, key=len), doing.strip(" .,") or "pass the time")
            slots[PERIODS.index(period.casefold())] = slot
    return slots
