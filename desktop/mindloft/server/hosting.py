"""Starting and ending the server within the process that owns the data folder."""

import asyncio
import os
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from mindloft.core.errors import InputError
from mindloft.core.events import Listening
from mindloft.foundation.specs import ModelSpec
from mindloft.mind import Mind
from mindloft.server.app import Api
from mindloft.server.completing import Completer
from mindloft.store.secrets import KeyringError, Secrets

_TOKEN = "server token"


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are for the command or the window to handle."""
        yield


async def _token(keyring: Secrets) -> str:
    """The same from run to run where there is a keyring, so that an editor need be set up only once."""
    try:
        token = os.environ.get("MINDLOFT_TOKEN") or await keyring.get(_TOKEN)
        if not token:
            token = f"ml-{secrets.token_urlsafe(24)}"
            await keyring.put(_TOKEN, token)
    except KeyringError as error:
        raise KeyringError(
            f"{error} The server's token is kept there, unless MINDLOFT_TOKEN is set."
        ) from None
    return token


@asynccontextmanager
async def hosting(mind: Mind, port: int, model: ModelSpec | None = None) -> AsyncIterator[Listening]:
    """Port 0 takes any that is free. ``model`` takes the chat model's place."""
    token = await _token(mind.secrets)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used, perhaps because it is taken. Choose another."
        ) from error
    port = listener.getsockname()[1]
    completer = Completer(
        mind.agents, mind.pool, mind.scheduler, mind.settings, mind.workshop.finder, mind.incognito, model
    )
    api = Api(completer, mind.encoders, lambda: mind.long_term.index.embedder, port, token)
    config = uvicorn.Config(
        api,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",
        proxy_headers=False,
    )
    config.load()
    server = _Server(config)
    server.lifespan = config.lifespan_class(config)
    try:
        await server.startup([listener])  # Its main loop only polls for signals, so it is left out.
        yield Listening(f"http://127.0.0.1:{port}/v1", token)
    finally:
        for each in getattr(server, "servers", []):
            each.close()
        listener.close()
        for connection in list(server.server_state.connections):
            connection.transport.abort()  # type: ignore[union-attr, unused-ignore]
        for task in (running := list(server.server_state.tasks)):
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
