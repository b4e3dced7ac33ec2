"""What the user has told the coach."""

from typing import Literal

from msgspec import Struct

from mindloft.store.settings import Setting

Skill = Literal["beginner", "club"]

LEVELS = {
    400: "Just learning",
    700: "Beginner",
    1000: "Casual",
    1350: "Improving",
    1600: "Club",
    2000: "Strong club",
    2400: "Master",
    3000: "Full strength",
}
"""By a rough rating. Those below 1350 are our own weakening, and have not been rated."""


class Preferences(Struct, frozen=True):
    skill: Skill = "club"
    sounds: bool = True
    coordinates: bool = True
    comments: bool = True
    remember_mistakes: bool = False
    players: tuple[str, ...] = ()
    """The names under which the user plays."""
    puzzles: str = ""
    tablebases: str = ""
    """A folder."""
    puzzle_rating: int = 1000


PREFERENCES = Setting("chess", Preferences, Preferences())
ENGINE_FILE = Setting("chess_engine", str, "")
