"""``mindloft serve``."""

import asyncio
from typing import Annotated

from msgspec import Meta

from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.events import Emit
from mindloft.mind import Mind
from mindloft.server import PORT


class Serve(Options):
    port: Annotated[int, Meta(ge=0, le=65535), option("on loopback; 0 picks a free one")] = PORT
    model: Annotated[str | None, option("the model that `default` stands for", path="if it exists")] = None


async def serve(mind: Mind, options: Serve, emit: Emit) -> Report:
    from mindloft.server.hosting import hosting

    async with hosting(
        mind, options.port, await mind.pool.resolve(options.model) if options.model else None
    ) as address:
        emit(address)
        mind.keep_time()
        await asyncio.Event().wait()
    return Report()


COMMANDS = (
    Command("serve", "let other programs use the models and agents, until stopped", Serve, serve, lasts=True),
)
