"""Whisper, without the repeated work. Only the hearing worker imports this."""

from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from numpy.typing import NDArray


class Whisper(WhisperModel):  # type: ignore[misc]
    """Encodes a sound's first 30 seconds once. The library does so to tell the language, and again for words.

    Encoding is most of the time that a dictated sentence takes.
    """

    _last: tuple[NDArray[np.float32], Any] | None = None

    def detect_language(self, *, features: NDArray[np.float32], **settings: Any) -> Any:
        """Transcribing leaves out the last frame, so this must too if the two are to share their work."""
        return super().detect_language(features=features[..., :-1], **settings)

    def encode(self, features: NDArray[np.float32]) -> Any:
        if not self._last or not np.array_equal(self._last[0], features):
            self._last = features, super().encode(features)
        return self._last[1]
