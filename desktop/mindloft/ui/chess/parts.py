"""What the tabs of the Chess page are given."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindloft.coach.coach import Answer, Coach
from mindloft.store.settings import Settings
from mindloft.workspace.working_memory.scene import Scene


@dataclass(frozen=True)
class ChessParts:
    coach: Coach
    settings: Settings
    scene: Scene
    sounds: Path
    reword: Callable[[Answer, Callable[[str], None]], Awaitable[None]]
    """Hands over the text again each time that more of the model's wording has been checked."""
    game_finished: Callable[[], Coroutine[Any, Any, None]]
