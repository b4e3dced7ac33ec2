"""Evidence recall at 10 on LoCoMo, through `memory add` and `memory search`.

Each conversation has its own memory.
"""

import asyncio
import json
from datetime import datetime
from functools import partial
from statistics import mean
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command


async def recall_in(sample: dict[str, Any]) -> list[float]:
    """For each question in categories 1 to 4, the share of its evidence turns among the ten hits."""
    conversation, stored, shares = sample["conversation"], {}, []
    async with fresh_mind() as mind:
        for session, turns in conversation.items():
            for turn in turns if isinstance(turns, list) else []:
                at = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
                added = await run_command(
                    mind, "memory add", text=f"{turn['speaker']}: {turn['text']}", at=at.isoformat()
                )
                stored[turn["dia_id"]] = added["id"]
        for item in sample["qa"]:
            if item["category"] <= 4 and (
                evidence := [stored[each] for each in item["evidence"] if each in stored]
            ):
                hits = {
                    hit["id"]
                    for hit in (await run_command(mind, "memory search", text=item["question"], k=10))["hits"]
                }
                shares.append(mean(each in hits for each in evidence))
    return shares


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, shares = Journal("recall", arguments), []
    for sample in json.loads((arguments.data / "locomo" / "conversations.json").read_bytes())[
        : 1 if arguments.quick else None
    ]:
        own = await journal.item(sample["sample_id"], partial(recall_in, sample))
        report(f"{sample['sample_id']}, {len(own)} questions", mean(own))
        shares += own
    report(f"recall at 10, {len(shares)} questions", mean(shares), at_least=0.72)


if __name__ == "__main__":
    asyncio.run(main())
