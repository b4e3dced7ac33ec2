"""Sentences spoken by Piper and heard by Whisper, and questions about drawn receipts and screenshots."""

import asyncio
import json
import random
import re
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from benchmarks.specimens import Specimen, specimens
from mindloft.core.events import ignore
from mindloft.foundation.senses.voices import VOICES
from mindloft.mind import Mind


def words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


def word_errors(said: str, heard: str) -> int:
    """The fewest words to add, drop or change."""
    row = list(range(len(words(heard)) + 1))
    for position, word in enumerate(words(said), 1):
        above, row = row, [position]
        for column, other in enumerate(words(heard)):
            row.append(min(above[column] + (word != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def sentences(data: Path, count: int) -> list[str]:
    """Things that people asked an assistant. Those with numbers are left out, as either spelling is right."""
    asked = [text for text, _ in json.loads((data / "clinc150" / "data_full.json").read_bytes())["test"]]
    return random.Random(9).sample(
        [each for each in asked if len(each.split()) > 5 and not re.search(r"\d", each)], count
    )


async def round_trip(mind: Mind, text: str, voice: str) -> list[float]:
    sound = await mind.senses.speak(f"{text.capitalize()}.", voice, ignore)
    started = time.perf_counter()
    heard = " ".join(each.text for each in await mind.senses.transcribe(sound, ignore))
    if errors := word_errors(text, heard):
        print(f"{text}\n  heard as: {heard}")
    return [errors, len(words(text)), time.perf_counter() - started, sound.seconds]


async def question(mind: Mind, specimen: Specimen) -> bool:
    answer = (await run_command(mind, "ask", text=specimen.question, attach=str(specimen.path)))["answer"]
    print(f"{specimen.question} ({specimen.answer}) {answer}", flush=True)
    return bool(re.search(rf"(?<![\d.]){re.escape(specimen.answer)}(?!\d)", answer, re.IGNORECASE))


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, said = Journal("senses", arguments), sentences(arguments.data, 9 if arguments.quick else 30)
    async with fresh_mind(arguments.model) as mind:
        await round_trip(mind, "this loads both models", "")
        rows = [
            await journal.item(text, partial(round_trip, mind, text, VOICES[n % len(VOICES)].id))
            for n, text in enumerate(said)
        ]
        errors, count, taken, length = map(sum, zip(*rows, strict=True))
        report(f"word error rate over {len(rows)} sentences", errors / count, at_most=0.1)
        report("seconds to transcribe a second of speech", taken / length, at_most=1)
        with tempfile.TemporaryDirectory() as folder:
            drawn = specimens(Path(folder), 9)[: 4 if arguments.quick else None]
            right = [await journal.item(each.path.name, partial(question, mind, each)) for each in drawn]
        report(f"questions about pictures right, of {len(right)}", sum(right), at_least=0.8 * len(right))


if __name__ == "__main__":
    asyncio.run(main())
