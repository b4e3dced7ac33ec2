"""Turns that wait for approval, with no model involved."""

from dataclasses import replace

from mindloft.core.calls import Invocation
from tests.support.helpers import turn_request, until

APPEND = Invocation("append_file", {"path": "notes.txt", "content": "hello"})


async def asking(mind, call=APPEND, chat="test", **changes):
    """A turn that has come to wait for approval of ``call``."""
    request = replace(turn_request(can_ask=True), call=call, **changes)
    turn = await mind.stream.send("Add hello to my notes", request, chat)
    await until(lambda: turn.waiting)
    return turn


async def left_waiting(mind, call=APPEND, chat="test", **changes):
    """The reply of such a turn, as quitting leaves it."""
    turn = await asking(mind, call, chat, **changes)
    await mind.stream.suspend()
    return turn.reply
