"""Measuring a model's speed on this computer. The prompt is ours, so nothing private is involved."""

import secrets

from mindloft.core.events import Event, Progress, Prompted
from mindloft.core.thought import Entry, Section, Segment
from mindloft.foundation.engine import Request
from mindloft.foundation.residents import Lease
from mindloft.foundation.scheduler import Caller, Scheduler
from mindloft.foundation.specs import ModelSpec

_FILLER = "The ferry left the harbour at dawn, and the gulls followed it as far as the lighthouse. "
_WRITTEN_TOKENS = 64


async def measure_speed(scheduler: Scheduler, model: ModelSpec, caller: Caller) -> tuple[float, float]:
    """Return the tokens a second that ``model`` reads and writes."""
    engine = await scheduler.prepare(model, caller)
    if isinstance(engine, Lease):
        await engine.tune(caller.emit, again=True)
    caller.emit(Progress(f"Measuring {model.name}"))
    text = f"Sample {secrets.token_hex(2)}. {_FILLER * 10}Continue this as a story of 300 words."
    read = 0

    def count(event: Event) -> None:
        nonlocal read
        if isinstance(event, Prompted):
            read = sum(span.tokens - span.cached for span in event.spans)

    done = await engine.generate(
        Request((Entry("user", (Segment(Section.TASK, text),)),), _WRITTEN_TOKENS), count
    )
    return round(read / max(done.read_s, 1e-6), 1), round(done.tokens / max(done.write_s, 1e-6), 1)
