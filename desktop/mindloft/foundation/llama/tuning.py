"""Finding the thread counts at which this computer reads and writes fastest. Runs in the worker."""

import time
from collections.abc import Sequence

from mindloft.core.events import Progress
from mindloft.core.workers.child import Channel
from mindloft.foundation.llama import jobs, native

_ROUNDS, _READ_TOKENS, _WRITTEN_TOKENS = 2, 32, 6
_CLEAR_GAIN = 0.95
"""Timings are noisy, so the first count stands unless another takes less than this share of its time."""


def tune(context: native.Context, counts: Sequence[int], channel: Channel) -> jobs.Threads | None:
    """None if it was cancelled. Either way the sequence is left empty."""
    reading, writing = dict.fromkeys(counts, float("inf")), dict.fromkeys(counts, float("inf"))
    chosen, tries = None, [*counts] * _ROUNDS
    try:
        for done, count in enumerate(tries):
            channel.emit(Progress("Finding the best number of threads", done / len(tries)))
            context.use_threads(count, count)
            context.keep(0)
            started = time.perf_counter()
            with context.interruptible(channel.pulse):
                context.read(range(100, 100 + _READ_TOKENS))
            read = time.perf_counter()
            for token in range(100, 100 + _WRITTEN_TOKENS):
                if channel.pulse():
                    return None
                context.read([token])
            reading[count] = min(reading[count], read - started)
            writing[count] = min(writing[count], time.perf_counter() - read)
        chosen = jobs.Threads(_best(reading), _best(writing))
        return chosen
    finally:
        context.keep(0)
        context.use_threads(*((chosen.reading, chosen.writing) if chosen else (counts[0], counts[0])))


def _best(seconds: dict[int, float]) -> int:
    usual, fastest = next(iter(seconds)), min(seconds, key=seconds.__getitem__)
    return fastest if seconds[fastest] < seconds[usual] * _CLEAR_GAIN else usual
