"""A global shortcut on macOS. As in the rest of the window, Ctrl stands for Command."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager


@asynccontextmanager
async def holding(modifiers: list[str], pressed: Callable[[], None]) -> AsyncIterator[None]:
    from quickmachotkey import constants, mask, quickHotKey

    def handle() -> None:  # The library sets attributes on this, which a bound method would refuse.
        pressed()

    keys = {"Ctrl": constants.cmdKey, "Alt": constants.optionKey, "Shift": constants.shiftKey}
    held = quickHotKey(
        virtualKey=constants.kVK_Space, modifierMask=mask(*(keys[name] for name in modifiers))
    )(handle)
    try:
        yield
    finally:
        held.unregister()
