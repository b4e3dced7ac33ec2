"""What each member of a society remembers and plans. None of it enters the user's own memory."""

from collections.abc import Sequence

from msgspec import Struct

from mindloft.memory.words import content_words

DAWN, DAY_HOURS = 9, 12
PERIODS = ("morning", "afternoon", "evening")
PERIOD_HOURS = DAY_HOURS // len(PERIODS)
NEWS, THOUGHT, TALK, SIGHT = 9, 5, 3, 1
"""How much each kind of memory matters."""
_FADING = 0.95


class Recollection(Struct, frozen=True):
    hour: int
    text: str
    importance: int
    source: str = ""
    """Who said it; empty for what the member saw or thought."""
    story: int = 0
    """Shared by every telling of one piece of news, by which it is traced."""

    @property
    def cues(self) -> set[str]:
        """The words that bring it to mind."""
        return content_words(f"{self.text} {'news' * bool(self.story)}")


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
    shared: list[tuple[str, int]] = []
    """Who is known to have which story."""

    def recall(self, about: str, hour: int, count: int) -> list[Recollection]:
        """By recency, importance and relevance, oldest first."""
        asked = content_words(about)

        def weight(each: Recollection) -> float:
            relevance = len(asked & each.cues) / max(len(asked), 1)
            return 0.5 * _FADING ** (hour - each.hour) + each.importance / NEWS + relevance

        return sorted(sorted(self.memories, key=weight)[-count:], key=lambda each: each.hour)

    def news_for(self, other: str) -> Recollection | None:
        untold = [each for each in self.memories if each.story and (other, each.story) not in self.shared]
        return max(untold, key=lambda each: (each.importance, each.hour), default=None)


class Town(Struct):
    lives: dict[str, Life]
    hour: int = 0
    stories: int = 0


def clock(hour: int) -> str:
    day, own = divmod(hour, DAY_HOURS)
    return f"{DAWN + own}:00" + f" on day {day + 1}" * bool(day)


def listed(memories: Sequence[Recollection]) -> str:
    lines = "".join(f"- {f'{each.source} told you: ' * bool(each.source)}{each.text}\n" for each in memories)
    return f"You remember:\n{lines}\n" * bool(lines)
