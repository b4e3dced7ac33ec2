"""A team as its form describes it, and a run of it. Both are stored, so new fields need defaults."""

from typing import Any, Literal

from msgspec import Struct, field

from mindloft.chats.records import new_id
from mindloft.core.errors import InputError
from mindloft.drives.goals import Goal

Form = Literal["pair", "hierarchy", "society"]
WorldTask = Literal["explore", "blocks", "object", "image", "sound"]
Policy = Literal["rule", "model"]
Part = Literal["map", "organising", "coordination"]

USER, MONITOR, EVERYONE = "You", "Monitor", "everyone"
SIZES: dict[Form, range] = {"pair": range(2, 3), "hierarchy": range(1, 9), "society": range(2, 26)}
MOST_ITERATIONS, MOST_HOURS, MOST_PLACES, MOST_MINUTES = 100, 84, 12, 1440


class Expedition(Struct, frozen=True):
    task: WorldTask = "explore"
    seed: int = 0
    policy: Policy = "rule"
    iterations: int = 0
    """With none, the paper's: 5 for exploring, and otherwise 100."""
    trial: int = 0
    """Another start and another goal in the same world."""
    without: Part | None = None

    @property
    def most_iterations(self) -> int:
        return self.iterations or (5 if self.task == "explore" else MOST_ITERATIONS)


class Team(Struct, frozen=True):
    name: str
    form: Form
    agents: tuple[str, ...]
    """Ids. They take the places in turn, and one may take several."""
    size: int = 2
    """Not counting a hierarchy's manager."""
    folders: tuple[str, ...] = ()
    world: Expedition | None = None
    """With none, a hierarchy works on the folders."""
    places: tuple[str, ...] = ("cafe", "library", "market", "park")
    hours: int = 8
    minutes: int = 30
    tokens: int = 200_000
    id: str = field(default_factory=new_id)

    def check(self) -> None:
        sizes, world = SIZES[self.form], self.world or Expedition()
        places = {each.strip().casefold() for each in self.places}
        for holds, problem in (
            (0 < len(self.name.strip()) <= 60, "A team's name needs between 1 and 60 characters."),
            (self.agents, "Choose at least one agent."),
            (
                self.size in sizes,
                f"A {self.form} has {' to '.join(map(str, sorted({sizes[0], sizes[-1]})))} members.",
            ),
            (
                0 < self.minutes <= MOST_MINUTES and self.tokens > 0,
                f"A run can have 1 to {MOST_MINUTES:,} minutes, and needs some tokens.",
            ),
            (0 < self.hours <= MOST_HOURS, f"A society can live for 1 to {MOST_HOURS} hours."),
            (
                0 < len(places) == len(self.places) <= MOST_PLACES
                and all(0 < len(each) <= 30 for each in places),
                f"Name 1 to {MOST_PLACES} different places, of up to 30 characters each.",
            ),
            (
                0 <= world.iterations <= MOST_ITERATIONS,
                f"A world run has up to {MOST_ITERATIONS} iterations.",
            ),
            (
                0 <= world.seed < 2**32 and world.trial >= 0,
                "A seed or a trial is a whole number from 0 up, of at most nine digits.",
            ),
        ):
            if not holds:
                raise InputError(problem)


class Member(Struct):
    name: str
    agent_id: str
    role: str = ""
    boss: str = ""
    """To whom it reports."""
    chat_id: str | None = None
    """Its own, which holds each of its Thoughts."""


class Said(Struct, frozen=True):
    run_id: str
    sender: str
    receiver: str
    text: str


class Run(Struct):
    team: Team
    goal: Goal
    """Its task, budget, state and rulings, so that the Monitor treats it as it does any goal."""
    members: list[Member]
    progress: Any = None
    """What its form needs to go on from the last step."""
    heard: list[str] = []
    """What the user has said, and the team has not yet taken up."""
    answer: str = ""
    figures: dict[str, Any] = {}
    """A world run's, once it has ended."""

    @property
    def id(self) -> str:
        return self.goal.id

    def member(self, name: str) -> Member:
        if found := [each for each in self.members if each.name.casefold() == name.strip().casefold()]:
            return found[0]
        raise InputError(
            f"No member is called “{name}”. There are: {', '.join(each.name for each in self.members)}."
        )
