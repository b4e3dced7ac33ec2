"""What the tabs of the Chess page are given."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindloft.coach.coach import Coach
from mindloft.coach.talk.conversation import Conversation
from mindloft.coach.talk.discussion import Answer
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
    converse: Callable[[], AbstractAsyncContextManager[Conversation]]
    game_finished: Callable[[], Coroutine[Any, Any, None]]
