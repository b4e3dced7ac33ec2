"""Phrase triggers on CLINC150: ten intents, five training examples each, beside its out-of-scope queries."""

import asyncio
import json
import random
from functools import partial
from statistics import mean
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.agents.triggers import Phrase, Say, Trigger
from mindloft.core.events import ignore
from mindloft.mind import Mind

INTENTS, EXAMPLES = 10, 5


async def draw(mind: Mind, data: dict[str, Any], split: str, seed: int) -> dict[str, float]:
    chance = random.Random(f"{split} {seed}")
    intents = chance.sample(sorted({intent for _, intent in data["train"]}), INTENTS)
    examples = {
        each: chance.sample([text for text, of in data["train"] if of == each], EXAMPLES) for each in intents
    }
    triggers = [Trigger(each, Phrase(tuple(examples[each])), Say("…")) for each in intents]

    async def fired(text: str) -> str:
        return found.name if (found := await mind.matcher.match(text, triggers)) else ""

    others = chance.sample([text for text, intent in data[split] if intent not in intents], 300)
    return {
        "right": mean([await fired(text) == intent for text, intent in data[split] if intent in intents]),
        "out": mean([bool(await fired(text)) for text, _ in data[f"oos_{split}"]]),
        "other": mean([bool(await fired(text)) for text in others]),
    }


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal = Journal("triggers", arguments)
    data = json.loads((arguments.data / "clinc150" / "data_full.json").read_bytes())
    async with fresh_mind() as mind:
        await mind.workshop.prepare_search(ignore)
        seeds = range(2 if arguments.quick else 10)
        rows = [await journal.item(str(seed), partial(draw, mind, data, "test", seed)) for seed in seeds]
    report(
        f"fired the right trigger, mean of {len(rows)} draws",
        mean(row["right"] for row in rows),
        at_least=0.8,
    )
    report("  in the worst draw", min(row["right"] for row in rows))
    report("out of scope, and fired one", mean(row["out"] for row in rows), at_most=0.02)
    report("  in the worst draw", max(row["out"] for row in rows))
    report("of the other 140 intents, and fired one", mean(row["other"] for row in rows))


if __name__ == "__main__":
    asyncio.run(main())
