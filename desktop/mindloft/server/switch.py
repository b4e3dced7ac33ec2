"""The server as a setting of the window: it runs for as long as that is on."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from mindloft.core.changes import Notifier
from mindloft.core.errors import MindloftError
from mindloft.core.events import Listening
from mindloft.store.settings import Setting, Settings

SERVING = Setting("serving", bool, False)


class Switch:
    def __init__(
        self, settings: Settings, host: Callable[[], AbstractAsyncContextManager[Listening]]
    ) -> None:
        self._settings = settings
        self._host = host
        self.address: Listening | None = None
        self.error = ""
        self.changed: Notifier[None] = Notifier()

    async def run(self) -> None:
        """Follow the setting until cancelled."""
        flipped = asyncio.Event()
        with self._settings.changed.listening(lambda key: flipped.set() if key == SERVING.key else None):
            while True:
                flipped.clear()
                try:
                    if self._settings.get(SERVING):
                        async with self._host() as address:
                            self._show(address)
                            await flipped.wait()
                    self._show(None)
                except MindloftError as error:
                    self._show(None, str(error))
                await flipped.wait()

    def _show(self, address: Listening | None, error: str = "") -> None:
        self.address, self.error = address, error
        self.changed.notify(None)
