"""Having a turn in another chat work for this one, with no more leave than this one has."""

import asyncio

from mindloft.chats.records import Message
from mindloft.core.events import CallStarted, Cited, Emit, Event, Notice, Output, Progress, Prompted
from mindloft.workspace.request import Superior, TurnRequest
from mindloft.workspace.situation import Situation
from mindloft.workspace.turn import Turn

DEEPEST = 2
WAIT_S = 86_400.0
"""The other turn may be waiting for the user's approval. Its model calls have limits of their own."""


def on_behalf_of(above: Situation, agent_id: str) -> TurnRequest:
    own = above.request
    superior = Superior(
        above.context, own.superior.ask if own.superior else above.turn.ask, above.read_outside
    )
    return TurnRequest(
        own.options, own.model, agent_id, allowance=own.allowance, chain=own.chain, superior=superior
    )


async def delegate(turn: Turn, emit: Emit) -> Message:
    """Wait for its reply. Its model calls count against the budget of the turn above, and it stops with
    that.
    """

    def relay(event: Event) -> None:
        if isinstance(event, CallStarted | Prompted | Output | Progress | Cited | Notice):
            emit(event)

    try:
        with turn.events.listening(relay):
            return await turn.wait()
    except asyncio.CancelledError:
        turn.stop()
        await turn.wait()
        raise
