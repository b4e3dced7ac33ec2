"""The time to import a ChatGPT export of 2,000 conversations, beside one of 200."""

import asyncio
import json
import random
import time
import uuid
import zipfile
from functools import partial
from statistics import median

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.core.events import Event

MESSAGES = 20


def conversation(chance: random.Random, words: list[str]) -> dict[str, object]:
    keys = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(MESSAGES)]
    mapping = {}
    for number, key in enumerate(keys):
        role, length = ("assistant", 150) if number % 2 else ("user", 25)
        content = {"content_type": "text", "parts": [" ".join(chance.choices(words, k=length))]}
        message = {"author": {"role": role}, "create_time": 1.7e9 + number, "content": content}
        mapping[key] = {"parent": keys[number - 1] if number else None, "message": message}
    return {
        "id": keys[0],
        "title": " ".join(chance.choices(words, k=4)),
        "current_node": keys[-1],
        "mapping": mapping,
    }


async def time_import(count: int) -> float:
    chance = random.Random(count)
    words = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(20_000)]
    async with fresh_mind() as mind:
        path = mind.folders.home / "export.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                "conversations.json", json.dumps([conversation(chance, words) for _ in range(count)])
            )
        progress: list[Event] = []
        started = time.perf_counter()
        outcome = await mind.importer.run(path, (await mind.agents.find()).id, progress.append)
        if outcome.imported != count or len(progress) < 2:
            raise RuntimeError(f"The import went wrong: {outcome}")
        return time.perf_counter() - started


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, rounds = Journal("chat_import", arguments), 2 if arguments.quick else 5
    rows = [
        [await journal.item(f"{n} {size}", partial(time_import, size)) for size in (200, 2000)]
        for n in range(rounds)
    ]
    small, large = map(median, zip(*rows, strict=True))
    report("seconds for 200 conversations", small)
    report("seconds for 2,000 conversations", large)
    report("ratio", large / small, at_most=12)


if __name__ == "__main__":
    asyncio.run(main())
