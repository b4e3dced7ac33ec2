"""What the workers of the senses are asked, and their limits."""

from msgspec import Struct

HEARING = "mindloft.foundation.senses.hearing"
SPEAKING = "mindloft.foundation.senses.speaking"
SEEING = "mindloft.foundation.senses.seeing"
CONVERTING = "mindloft.foundation.senses.converting"
CONVERTED = "converted"
"""The folder, within Whisper's, of the weights that it runs from."""
NOT_FOR_WHISPER = ("torch", "transformers")
"""CTranslate2 would import these if they are there, which takes seconds."""
MOST_HOURS = 3
NO_SPEECH = "no speech was heard in it"


class Sound(Struct, frozen=True):
    """16-bit samples in one channel."""

    samples: bytes
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / self.rate


class Transcribe(Struct, tag=True):
    """Answered with what was heard, or with None if that is surely not English and no ``larger`` is given."""

    folder: str
    source: str | Sound
    language: str
    larger: str
    """The folder of the model for languages other than English."""


class Inspect(Struct, tag=True):
    """See that a file is audio and holds speech, before a model is fetched for it."""

    file: str


class Heard(Struct, frozen=True):
    start: float
    text: str


class Speak(Struct, tag=True):
    file: str
    text: str


class Look(Struct, tag=True):
    folder: str
    picture: bytes
    question: str


class Embed(Struct, tag=True):
    folder: str
    picture: bytes
