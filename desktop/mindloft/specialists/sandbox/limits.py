"""What every sandbox enforces, and what it reports."""

from dataclasses import dataclass

SECONDS = 10.0
MEMORY_BYTES = 512_000_000
OUTPUT_CHARACTERS = 20_000

OUT_OF_TIME = "TimeoutError: stopped at the time limit"
OUT_OF_MEMORY = "MemoryError: stopped at the limit on memory"
TOO_MUCH_OUTPUT = f"Stopped after printing {OUTPUT_CHARACTERS:,} characters"


@dataclass(frozen=True)
class Outcome:
    output: str
    error: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.output.rstrip(), self.error.rstrip()]))
