"""The notes that stand in for old turns.

A small model that rewrites its own notes garbles facts, and then copies them unchanged for ever. So notes
only grow: code copies what the user said about themselves word for word, and the model sums up
each new stretch.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from mindloft.core.text import shorten
from mindloft.foundation.engine import Engine

_SAID = "The user said: "
_SENTENCE = re.compile(r"(?<=[.!?])(?<!\bDr\.)(?<!\bM[rs]\.)(?<!\bSt\.)\s+|(?<=[。！？])|\n")
_PERSONAL = re.compile(
    r"\b(i|my|mine|we|our|remember|call me|always|never"
    r"|ich|mein\w*|wir|unser\w*|je|j'\w+|mon|ma|mes|nous|notre"
    r"|yo|mi|mis|soy|tengo|vivo|me llamo|eu|meu|minha|sou|tenho|moro|io|mio|mia|sono)\b|我|私",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(please )?(tell|give|write|list|explain|show|how|what|why|can|could)\b", re.IGNORECASE
)
_LONGEST_QUOTE = 240
_MOST_QUOTES_A_MESSAGE = 6
_MOST_LINES = 80


def personal_statements(message: str) -> list[str]:
    """The sentences in which the user speaks of themselves or gives a standing instruction."""
    sentences = (each.strip() for each in _SENTENCE.split(message.partition("```")[0][:2000]))
    statements = (each for each in sentences if not each.endswith(("?", "？")) and not _REQUEST.match(each))
    return [each for each in statements if _PERSONAL.search(each)]


@dataclass
class Notes:
    quotes: list[str] = field(default_factory=list)
    stretches: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str) -> "Notes":
        lines = [line for line in text.splitlines() if line.strip()]
        return cls(
            [each for each in lines if each.startswith(_SAID)],
            [each for each in lines if not each.startswith(_SAID)],
        )

    def __str__(self) -> str:
        return "\n".join([*self.quotes, *self.stretches])

    def quote(self, messages: Iterable[str]) -> None:
        for message in messages:
            for sentence in personal_statements(message)[:_MOST_QUOTES_A_MESSAGE]:
                if (line := f"{_SAID}“{shorten(sentence, _LONGEST_QUOTE)}”") not in self.quotes:
                    self.quotes.append(line)

    def add_stretch(self, summary: str) -> None:
        line = " ".join(each for each in summary.splitlines() if _SAID not in each)
        if (line := " ".join(line.split())) and line not in self.stretches:
            self.stretches.append(line)

    async def trim(self, engine: Engine, budget: int) -> None:
        """Drop lines from the middle, where they matter least, until the rest fit in ``budget`` tokens."""
        for lines in (self.quotes, self.stretches):
            del lines[_MOST_LINES // 2 : -_MOST_LINES // 2]
        lines = [*self.quotes, *self.stretches]
        size = {line: tokens + 1 for line, tokens in zip(lines, await engine.count(lines), strict=True)}
        while sum(size[line] for line in (*self.quotes, *self.stretches)) > budget:
            crowding = sum(size[line] for line in self.quotes) > budget * 2 // 3
            lines = self.quotes if crowding or not self.stretches else self.stretches
            del lines[(len(lines) - 1) // 2]
