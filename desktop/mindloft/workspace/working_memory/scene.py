"""What the user is looking at and has just done, so that "what does this mean?" needs no pasting."""

import time
from collections import deque

from mindloft.core.thought import Section, Segment

_FRESH_S = 1800
_MOST_ACTIONS = 4


class Scene:
    """Held only in memory. Whoever shows something says so here."""

    def __init__(self) -> None:
        self._view: tuple[float, Segment] | None = None
        self._actions: deque[tuple[float, Segment]] = deque(maxlen=_MOST_ACTIONS)

    def show(self, words: str, source: str) -> None:
        """``source`` names what is shown, so that erasing that also blanks it in stored Thoughts."""
        self._view = (time.monotonic(), Segment(Section.SCENE, f"- {words}\n", source))

    def note(self, action: str, source: str = "scene:") -> None:
        """``action`` is in the past tense, as in "opened lease.pdf"."""
        self._actions.append((time.monotonic(), Segment(Section.SCENE, f"- I {action}.\n", source)))

    def clear(self) -> None:
        self._view = None
        self._actions.clear()

    def segments(self) -> tuple[Segment, ...]:
        known = [*self._actions, self._view] if self._view else self._actions
        return tuple(segment for at, segment in known if time.monotonic() - at < _FRESH_S)
