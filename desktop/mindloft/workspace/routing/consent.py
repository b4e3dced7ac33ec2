"""Reading a typed answer to a question that waits for a yes or a no."""

from dataclasses import dataclass

from mindloft.workspace.routing.intents import Classifier

_SURE = 0.75
_MOST_WORDS = 6


@dataclass(frozen=True)
class Consent:
    classifier: Classifier

    async def __call__(self, text: str) -> bool | None:
        """None for anything but a short, plain answer, since a yes lets something happen."""
        plain = text.strip(" .!").casefold()
        if plain in ("yes", "no"):
            return plain == "yes"
        if len(plain.split()) > _MOST_WORDS or "?" in plain:
            return None
        reading = await self.classifier.read(text)
        return reading.label == "yes" if max(reading.share("yes"), reading.share("no")) > _SURE else None
