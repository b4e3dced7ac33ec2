"""Telling from loudness when someone starts to speak, and when they have finished."""

import math
from array import array
from collections import deque

from mindloft.foundation.senses.jobs import Sound

FRAME_S = 0.03
END_S = 1.0
MOST_S = 120.0
_ONSET_FRAMES = 4
_LEAD_FRAMES = 20
"""Kept from before the start, so that the first word is whole."""
_FAINTEST, _OVER_NOISE = 0.004, 3.0
_NOISE_FRAMES = 130


def loudness(frame: bytes) -> float:
    """From 0 to 1, with any steady offset taken out."""
    samples = array("h", frame)[::4]
    mean = sum(samples) / len(samples)
    return math.sqrt(sum((each - mean) ** 2 for each in samples) / len(samples)) / 32768


class Utterance:
    """The room's noise is taken to be the quietest of the last few seconds."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._size = 2 * int(rate * FRAME_S)
        self._pending = b""
        self._frames: list[bytes] = []
        self._recent: deque[float] = deque(maxlen=_NOISE_FRAMES)
        self._loud = self._quiet = 0
        self.least = _FAINTEST
        """What is softer than this is never speech."""
        self.level = self.peak = 0.0
        self.started = False

    @property
    def quiet_s(self) -> float:
        return self._quiet * FRAME_S

    @property
    def full(self) -> bool:
        return len(self._frames) * FRAME_S >= MOST_S

    @property
    def ended(self) -> bool:
        return self.started and (self.quiet_s >= END_S or self.full)

    @property
    def sound(self) -> Sound:
        return Sound(b"".join(self._frames), self._rate)

    def feed(self, samples: bytes) -> None:
        self._pending += samples
        while len(self._pending) >= self._size:
            frame, self._pending = self._pending[: self._size], self._pending[self._size :]
            self._frames.append(frame)
            self.level = loudness(frame)
            self._recent.append(self.level)
            loud = self.level > max(self.least, _FAINTEST, min(self._recent) * _OVER_NOISE)
            self._loud, self._quiet = (
                (self._loud + 1, 0) if loud else (max(self._loud - 1, 0), self._quiet + 1)
            )
            self.started |= self._loud >= _ONSET_FRAMES
            self.peak = max(self.peak, self.level)

    def forget_the_quiet(self) -> None:
        """For a wait that may be long."""
        if not self.started:
            del self._frames[:-_LEAD_FRAMES]

    def start_over(self) -> None:
        self.started, self._loud, self.peak = False, 0, 0.0
        self.forget_the_quiet()
