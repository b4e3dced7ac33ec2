"""What each member of a society remembers and plans. None of it enters the user's own memory."""

from collections.abc import Sequence

from msgspec import Struct

from mindloft.foundation.encoders.encoders import Encoders
from mindloft.memory.relevance import PLAUSIBLE, chance

DAWN, DAY_HOURS = 9, 12
LUNCH = 12 - DAWN
PERIODS = ("morning", "afternoon", "evening")
PERIOD_HOURS = DAY_HOURS // len(PERIODS)
NEWS, THOUGHT, TALK, SIGHT = 9, 5, 3, 1
"""How much each kind of memory matters. Whether talk was news is for its hearer's model to say."""
_FADING, _RECENCY_WEIGHT = 0.95, 0.5
_RELEVANCE_WEIGHT = 2.0
_MOST_JUDGED = 40


class Recollection(Struct, frozen=True):
    hour: int
    text: str
    importance: int
    source: str = ""
    """Who said it; empty for what the member saw or thought."""
    story: int = 0
    """Shared by every telling of one piece of news. It serves to trace that, and no member acts on it."""
    gist: str = ""
    """Of news, as its hearer noted it: with names, since it would take the teller's "I" for its own."""

    def standing(self, hour: int) -> float:
        return _RECENCY_WEIGHT * _FADING ** (hour - self.hour) + self.importance / NEWS


class Slot(Struct, frozen=True):
    place: str
    doing: str


class Life(Struct):
    memories: list[Recollection] = []
    day: list[Slot] = []
    """One for each period."""
    hours: list[str] = []
    """The activities of this period."""
    now: Slot | None = None

    def uppermost(self, hour: int, count: int) -> list[Recollection]:
        """By importance and recency, oldest first."""
        return self._in_order(sorted(self.memories, key=lambda memory: memory.standing(hour))[-count:])

    async def recall(self, about: str, hour: int, count: int, encoders: Encoders) -> list[Recollection]:
        """By relevance too, which is judged as it is for the user's own memory.

        Small talk has to bear on the question, or a small model makes an answer of it.
        """
        candidates = self.uppermost(hour, _MOST_JUDGED)
        judged = await encoders.judge(about, [memory.text for memory in candidates])
        weights = {
            memory: memory.standing(hour) + _RELEVANCE_WEIGHT * chance(log_odds)
            for memory, log_odds in zip(candidates, judged, strict=True)
            if memory.importance == NEWS or chance(log_odds) > PLAUSIBLE
        }
        return self._in_order(sorted(weights, key=weights.__getitem__)[-count:])

    def news_for(self, other: str, hour: int) -> list[Recollection]:
        """The uppermost, if any. Shown small talk again, a small model repeats it to everyone."""
        news = [memory for memory in self.memories if memory.importance == NEWS and memory.source != other]
        return sorted(news, key=lambda memory: memory.standing(hour))[-1:]

    def last_heard(self, name: str) -> int:
        """The hour; -1 for never."""
        return max((memory.hour for memory in self.memories if memory.source == name), default=-1)

    def _in_order(self, memories: Sequence[Recollection]) -> list[Recollection]:
        return sorted(memories, key=self.memories.index)


class Town(Struct):
    lives: dict[str, Life]
    hour: int = 0
    stories: int = 0


def clock(hour: int) -> str:
    day, own = divmod(hour, DAY_HOURS)
    return f"{DAWN + own}:00 on day {day + 1}" if day else f"{DAWN + own}:00"


def listed(memories: Sequence[Recollection]) -> str:
    """Each saying stands in quotation marks after its speaker, so that its "I" is not taken for one's own."""
    lines = [
        f"- At {clock(memory.hour)}, {memory.source} told you: “{memory.text}”"
        if memory.source
        else f"- {memory.text}"
        for memory in memories
    ]
    return "\n".join(lines or ["- Nothing yet."])
