"""Holding the shortcut that the user chose, in whatever way this desktop allows."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from mindloft.core.errors import InputError
from mindloft.store.settings import Setting, Settings
from mindloft.ui.kit.tasks import launch, watch

SHORTCUT = Setting("quick_ask_shortcut", str, "Ctrl+Alt+Space")
CHOICES = (SHORTCUT.default, "Ctrl+Shift+Space", "Alt+Shift+Space", "Alt+Space")
"""All end in Space, which is in the same place on every keyboard layout. An empty setting means none."""
_INSTEAD = "Choose another, or bind a key to the command “mindloft quick” in your system's keyboard settings."


class GlobalShortcut(QObject):
    pressed = Signal()
    changed = Signal()

    def __init__(self, parent: QObject, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        self._holding: asyncio.Task[None] | None = None
        self.is_held = False
        self.problem = ""
        watch(self, settings.changed, lambda key: self.start() if key == SHORTCUT.key else None)

    def start(self) -> None:
        self._holding = launch(self._hold(self._holding), self._fail)

    async def _hold(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier and earlier.cancel():
            await asyncio.wait([earlier])
        keys, self.problem = self._settings.get(SHORTCUT), ""
        self.changed.emit()
        if keys not in CHOICES:
            return
        async with _holding(keys.split("+")[:-1], self.pressed.emit):
            try:
                self.is_held = True
                self.changed.emit()
                await asyncio.Event().wait()
            finally:
                self.is_held = False

    def _fail(self, reason: str) -> None:
        self.problem = f"{reason} {_INSTEAD}"
        self.changed.emit()


def _holding(modifiers: list[str], pressed: Callable[[], None]) -> AbstractAsyncContextManager[None]:
    """Each way raises InputError, with the reason, if it cannot have the keys."""
    platform = QGuiApplication.platformName()
    if platform == "offscreen":
        raise InputError("There is no desktop.")
    if sys.platform == "win32":
        from mindloft.ui.quick.windows import holding
    elif sys.platform == "darwin":
        from mindloft.ui.quick.mac import holding
    elif platform != "xcb" or os.environ.get("XDG_SESSION_TYPE") == "wayland":
        from mindloft.ui.quick.portal import holding
    else:
        from mindloft.ui.quick.x11 import holding
    return holding(modifiers, pressed)
