"""All that a hierarchy needs from the place where it works."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from mindloft.teams.records import Member


@dataclass(frozen=True)
class Option:
    name: str
    words: str
    score: float
    """The gain to be expected, going by the map."""
    aim: Any = None
    plan: str = ""
    """The kind of move, by which the playbook knows it."""


@dataclass(frozen=True)
class Report:
    gain: float
    words: str
    plans: Sequence[str] = ()
    """What brought the gain, where that is not the option's own plan."""


class Environment(Protocol):
    """It holds the dynamic map. Nothing that it tells may rest on what no member has perceived."""

    task: str
    """The key of its plans."""

    @property
    def finished(self) -> bool: ...

    def describe(self) -> str:
        """What has been covered and found."""

    def work(self) -> dict[str, float]:
        """How much is left in each part. Neighbouring parts come together."""

    def outlook(self, part: str, member: Member | None) -> str:
        """What the map shows of a part, in a few words for a planner; with a member, as seen from there."""

    def is_stuck(self, member: Member, part: str) -> bool:
        """Whether its sub-goal in that part has come to an end, or keeps giving nothing."""

    def set_out(self, member: Member) -> None:
        """It has been given a new sub-goal."""

    def observe(self, member: Member) -> str:
        """A few words on where a member is, the other key of its plans."""

    def options(self, member: Member, parts: Sequence[str]) -> list[Option]:
        """A curriculum, the best first. With no parts, from the whole task."""

    def claim(self, member: Member, option: Option) -> None:
        """Keep others from the same work in this round."""

    async def act(self, member: Member, option: Option, skills: Sequence[str]) -> Report:
        """``skills`` are the plans that have worked."""

    def heed(self, said: str) -> str:
        """Take in what the user said, and answer it."""

    def close_round(self) -> object:
        """Returns the state from which it can be built again."""
