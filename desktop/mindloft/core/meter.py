"""Progress with the time left, at a rate that a display can follow."""

import time
from collections import deque

from mindloft.core.events import Emit, Progress
from mindloft.core.text import format_size, format_wait

_INTERVAL_S = 0.25
_SAMPLES = 80


class Meter:
    def __init__(self, emit: Emit, label: str, total_bytes: int = 0) -> None:
        self._emit = emit
        self._label = label
        self._total_bytes = total_bytes
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)

    def update(self, fraction: float) -> None:
        now = time.monotonic()
        if self._samples and now - self._samples[-1][0] < _INTERVAL_S and fraction < 1:
            return
        self._samples.append((now, fraction))
        parts = []
        if self._total_bytes:
            parts.append(f"{format_size(fraction * self._total_bytes)} of {format_size(self._total_bytes)}")
        since, start = self._samples[0]
        if now - since > 1 and start < fraction < 1:
            parts.append(f"{format_wait((1 - fraction) * (now - since) / (fraction - start))} left")
        self._emit(Progress(f"{self._label}: {', '.join(parts)}" if parts else self._label, min(fraction, 1)))
