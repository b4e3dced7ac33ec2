"""The Piper voices that an agent can have."""

import unicodedata
from dataclasses import dataclass

REPOSITORY = "rhasspy/piper-voices"


@dataclass(frozen=True)
class Voice:
    id: str
    name: str
    size: int

    @property
    def file(self) -> str:
        """Within the repository."""
        region, speaker, quality = self.id.split("-")
        return f"{region[:2]}/{region}/{speaker}/{quality}/{self.id}.onnx"


VOICES = (
    Voice("en_US-ljspeech-medium", "LJ (American, higher)", 64_000_000),
    Voice("en_US-bryce-medium", "Bryce (American, lower)", 64_000_000),
    Voice("en_GB-cori-high", "Cori (British, higher)", 114_000_000),
)


def can_say(text: str) -> bool:
    """Whether most of its letters are Latin. The voices are English, and spell out any others."""
    letters = [unicodedata.name(letter, "") for letter in text if letter.isalpha()]
    return 2 * sum("LATIN" in name for name in letters) >= len(letters)


def find_voice(voice_id: str) -> Voice:
    """One that we do not know, as in an agent from a later version, is the first."""
    return next((each for each in VOICES if each.id == voice_id), VOICES[0])
