"""A global shortcut on Windows."""

import ctypes
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from ctypes import wintypes
from typing import Any

from PySide6.QtCore import QAbstractNativeEventFilter, QCoreApplication

from mindloft.core.errors import InputError

_MODIFIERS = {"Alt": 0x1, "Ctrl": 0x2, "Shift": 0x4}
_MOD_NOREPEAT, _VK_SPACE, _WM_HOTKEY, _OUR_ID = 0x4000, 0x20, 0x0312, 1


class _Listener(QAbstractNativeEventFilter):
    def __init__(self, pressed: Callable[[], None]) -> None:
        super().__init__()
        self._pressed = pressed

    def nativeEventFilter(self, kind: Any, address: Any) -> tuple[bool, int]:
        message = wintypes.MSG.from_address(int(address))
        is_ours = message.message == _WM_HOTKEY and message.wParam == _OUR_ID
        if is_ours:
            self._pressed()
        return is_ours, 0


@asynccontextmanager
async def holding(modifiers: list[str], pressed: Callable[[], None]) -> AsyncIterator[None]:
    app, listener = QCoreApplication.instance(), _Listener(pressed)
    assert app
    user32 = ctypes.windll.user32  # type: ignore[attr-defined, unused-ignore]
    if not user32.RegisterHotKey(
        None, _OUR_ID, sum(map(_MODIFIERS.__getitem__, modifiers)) | _MOD_NOREPEAT, _VK_SPACE
    ):
        raise InputError("Another program already uses this shortcut.")
    app.installNativeEventFilter(listener)
    try:
        yield
    finally:
        app.removeNativeEventFilter(listener)
        user32.UnregisterHotKey(None, _OUR_ID)
