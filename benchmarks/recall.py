"""LoCoMo: evidence recall at 10 through `memory search`, and questions answered from memory through `ask`.

Each conversation has its own memory. The quick form takes the first, which is for working, and the full form
the last three.
"""

import asyncio
import json
import random
import time
from datetime import datetime
from functools import partial
from statistics import mean, median
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.memory.words import content_words
from mindloft.mind import Mind

_ASKED_OF_EACH, _QUICK_ASKED = 20, 8
_REPLY_TOKENS = 48


async def remember(mind: Mind, conversation: dict[str, Any]) -> dict[str, str]:
    """Returns the memory's id for each turn's."""
    stored = {}
    for session, turns in conversation.items():
        for turn in turns if isinstance(turns, list) else []:
            at = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
            text = f"{turn['speaker']}: {turn['text']}"
            stored[turn["dia_id"]] = (await run_command(mind, "memory add", text=text, at=at.isoformat()))[
                "id"
            ]
    await run_command(mind, "memory search", text="index them now")
    return stored


async def share_found(mind: Mind, question: str, evidence: list[str]) -> tuple[float, float]:
    """And the seconds that it took."""
    started = time.perf_counter()
    hits = {hit["id"] for hit in (await run_command(mind, "memory search", text=question, k=10))["hits"]}
    return mean(memory in hits for memory in evidence), time.perf_counter() - started


def is_right(answer: str, gold: str) -> bool:
    """It has most of the gold answer's words, by their first five letters, and all of its figures."""
    wanted, given = ({word[:5] for word in content_words(text)} for text in (gold, answer))
    return 2 * len(wanted & given) > len(wanted) and all(word in given for word in wanted if word.isdigit())


async def answer(mind: Mind, question: str) -> str:
    values = {"text": question, "creativity": 0, "reply_length": _REPLY_TOKENS}
    return str((await run_command(mind, "ask", **values))["answer"])


async def main() -> None:
    arguments = parse_arguments(__doc__, only="searching or answering; both without it")
    journal = Journal("recall", arguments)
    samples = json.loads((arguments.data / "locomo" / "conversations.json").read_bytes())
    shares, marks = [], []
    for sample in samples[:1] if arguments.quick else samples[-3:]:
        async with fresh_mind(arguments.model) as mind:
            stored = await remember(mind, sample["conversation"])
            items = [
                item for item in sample["qa"] if item["category"] <= 4 and stored.keys() & item["evidence"]
            ]
            random.Random(1).shuffle(items)
            for item in items[::2] if arguments.only != "answering" else ():
                evidence = [stored[turn] for turn in item["evidence"] if turn in stored]
                search = partial(share_found, mind, item["question"], evidence)
                shares.append(await journal.item(f"search {item['question']}", search))
            asked = items[: _QUICK_ASKED if arguments.quick else _ASKED_OF_EACH]
            for item in asked if arguments.only != "searching" else ():
                said = await journal.item(f"ask {item['question']}", partial(answer, mind, item["question"]))
                marks.append(is_right(said, str(item["answer"])))
    if shares:
        report(f"recall at 10, {len(shares)} questions", mean(share for share, _ in shares), at_least=0.8)
        report("median seconds a search", median(seconds for _, seconds in shares))
    if marks:
        report(f"answered from memory, of {len(marks)}", sum(marks), at_least=0.6 * len(marks))


if __name__ == "__main__":
    asyncio.run(main())
