"""Whether agents may reflect, and for how long each day."""

from msgspec import Struct

from mindloft.store.settings import Setting

MOST_MINUTES = 120


class Reflecting(Struct, frozen=True):
    allowed: bool = False
    minutes: int = 5


REFLECTING = Setting("reflecting", Reflecting, Reflecting())
SPENT: Setting[tuple[str, float]] = Setting("reflected", tuple[str, float], ("", 0.0))
"""A day, and the seconds used on it."""
