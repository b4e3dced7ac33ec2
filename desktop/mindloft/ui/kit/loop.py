"""Qt's event loop as an asyncio one: qasync, with three of its hazards removed."""

import asyncio
import gc
import math
import sys
from collections.abc import AsyncGenerator, Callable
from contextvars import Context
from typing import Any

import qasync
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, QTimerEvent

_COLLECT_EVERY_MS = 3000
_MODULES_PER_FREEZE = 50


class _Timers(QObject):
    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._handles: dict[int, asyncio.TimerHandle] = {}
        self._ids: dict[int, int] = {}

    def start(self, handle: asyncio.TimerHandle, delay: float) -> None:
        timer_id = self.startTimer(math.ceil(delay * 1000), Qt.TimerType.PreciseTimer)
        self._handles[timer_id], self._ids[id(handle)] = handle, timer_id

    def stop(self, handle: asyncio.TimerHandle) -> None:
        if (timer_id := self._ids.pop(id(handle), None)) is not None:
            self.killTimer(timer_id)
            del self._handles[timer_id]

    def stop_all(self) -> None:
        for handle in list(self._handles.values()):
            self.stop(handle)

    def timerEvent(self, event: QTimerEvent) -> None:
        if handle := self._handles.get(event.timerId()):
            self.stop(handle)
            handle._run()


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    def __init__(self) -> None:
        self._timers = _Timers()
        super().__init__(QCoreApplication.instance())
        # qasync sets no hook, so an abandoned async generator would leave its connection half closed.
        sys.set_asyncgen_hooks(finalizer=self._close_later)
        # Qt crashes if the collector frees one of its objects on another thread, so only this one collects.
        gc.disable()
        self._collector = QTimer(self._timers, interval=_COLLECT_EVERY_MS)
        self._collector.timeout.connect(collect_if_due)
        self._collector.start()

    def call_later(
        self, delay: float, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> asyncio.Handle:
        """qasync keeps a cancelled timer until it is due, and a download cancels thousands a second."""
        if delay <= 0:
            soon: asyncio.Handle = super().call_later(0, callback, *args, context=context)
            return soon
        handle = asyncio.TimerHandle(self.time() + delay, callback, args, self, context)
        self._timers.start(handle, delay)
        return handle

    def close(self) -> None:
        self._collector.stop()
        self._timers.stop_all()
        super().close()

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        self._timers.stop(handle)

    def _close_later(self, generator: AsyncGenerator[Any, Any]) -> None:
        if not self.is_closed():
            self.call_soon_threadsafe(self.create_task, generator.aclose())


class _Collection:
    """What imports make lasts, and searching it for garbage would stall the window, so it is frozen.

    Any garbage frozen with it is never freed. That is little, since there are only so many modules.
    """

    def __init__(self) -> None:
        self._modules = 0

    def __call__(self) -> None:
        if len(sys.modules) >= self._modules + _MODULES_PER_FREEZE:
            self._modules = len(sys.modules)
            gc.freeze()
        elif due := [n for n, count in enumerate(gc.get_count()) if count > gc.get_threshold()[n]]:
            gc.collect(max(due))


collect_if_due = _Collection()
