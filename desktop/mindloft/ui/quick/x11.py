"""A global shortcut on X11. Only these keys are grabbed: nothing else that is typed reaches us."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from importlib import import_module

from mindloft.core.errors import InputError


@asynccontextmanager
async def holding(modifiers: list[str], pressed: Callable[[], None]) -> AsyncIterator[None]:
    await asyncio.to_thread(import_module, "Xlib.display")
    from Xlib import XK, X, error
    from Xlib.display import Display

    mask = sum({"Ctrl": X.ControlMask, "Alt": X.Mod1Mask, "Shift": X.ShiftMask}[name] for name in modifiers)
    try:
        display = Display()
    except error.DisplayError:
        raise InputError("The display does not let Mindloft listen for a shortcut.") from None

    def read_events() -> None:
        kinds = [display.next_event().type for _ in range(display.pending_events())]
        if X.KeyPress in kinds:
            pressed()

    with closing(display):
        refusal, space = error.CatchError(error.BadAccess), display.keysym_to_keycode(XK.XK_space)
        for locks in (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask):  # Caps Lock and Num Lock.
            display.screen().root.grab_key(
                space, mask | locks, False, X.GrabModeAsync, X.GrabModeAsync, refusal
            )
        display.sync()
        if refusal.get_error():
            raise InputError("Another program already uses this shortcut.")
        loop = asyncio.get_running_loop()
        loop.add_reader(display.fileno(), read_events)
        try:
            yield
        finally:
            loop.remove_reader(display.fileno())
