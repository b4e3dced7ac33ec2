"""Sorting CLINC150's 15 banking intents: what prompt learning and a LoRA each add.

Both learn from its train split alone, through the app's own commands, and are scored on its test split. Every
reply, before and after, is constrained to the labels.
"""

import asyncio
import json
import random
from dataclasses import replace as changed
from functools import partial
from statistics import fmean

from msgspec.structs import replace

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.core.events import ignore
from mindloft.learning.trials import Trial
from mindloft.mind import Mind

STUDENT = "smollm2-360m"
LABELS = (
    *("account_blocked", "balance", "bill_balance", "bill_due", "freeze_account", "report_fraud"),
    *("interest_rate", "min_payment", "order_checks", "pay_bill", "pin_change", "routing"),
    *("spending_history", "transactions", "transfer"),
)
Pairs = list[tuple[str, str]]


def sample(rows: list[list[str]], each: int) -> Pairs:
    chance = random.Random(1)
    return [
        (text, label)
        for label in LABELS
        for text in chance.sample([t for t, own in rows if own == label], each)
    ]


async def accuracy(mind: Mind, test: Pairs, model: str) -> float:
    """Of the agent as it stands, with whatever it has adopted."""
    agent = await mind.agents.find("Sorter")
    trial = Trial(
        mind.scheduler,
        changed(mind.school.caller(agent, ignore), model=await mind.pool.resolve(model)),
        LABELS,
    )
    recall = partial(mind.school.lessons.recall, agent.id)
    return fmean([await trial.reply(agent, text, label, await recall(text)) == label for text, label in test])


async def learn(model: str, train: Pairs, test: Pairs, *, lora: bool) -> dict[str, float]:
    async with fresh_mind(model) as mind:
        persona = f"Sort each banking message. Reply with one of these labels alone: {', '.join(LABELS)}."
        agent = replace(
            await mind.agents.find(),
            id="sorter",
            name="Sorter",
            persona=persona,
            drives=(),
            tone="",
            triggers=(),
        )
        await mind.agents.save(agent)
        await mind.school.examples.add(agent.id, train)
        before, clock = await accuracy(mind, test, model), asyncio.get_running_loop().time
        started, estimated = clock(), 0.0
        if lora:
            made = await run_command(mind, "train prepare", agent="Sorter", student=model)
            estimated, learned = (
                made["estimate"]["seconds"],
                await run_command(mind, "train run", id=made["id"]),
            )
        else:
            learned = await run_command(mind, "learn improve", agent="Sorter")
        seconds = clock() - started
        print({key: learned.get(key) for key in ("state", "scores", "before", "after")}, flush=True)
        if learned["state"] in ("won", "proposed"):
            await run_command(mind, "train adopt" if lora else "learn adopt", id=learned["id"])
        return {
            "before": before,
            "after": await accuracy(mind, test, model),
            "seconds": seconds,
            "estimated": estimated,
        }


async def main() -> None:
    arguments = parse_arguments(__doc__, only=f"lora, prompt, or small for prompt learning on {STUDENT}")
    journal = Journal(f"intents-{arguments.only or 'both'}", arguments)
    data = json.loads((arguments.data / "clinc150" / "data_full.json").read_text("utf-8"))
    for name, model, taught, tested, target in (
        ("lora", STUDENT, 30, 20, 20),
        ("small", STUDENT, 10, 10, 10),
        ("prompt", arguments.model, 10, 6, 10),
    ):
        if arguments.only in (None, name):
            shrink = 3 if arguments.quick else 1
            train, test = (
                sample(data["train"], max(taught // shrink, 4)),
                sample(data["test"], max(tested // shrink, 2)),
            )
            row = await journal.item(name, partial(learn, model, train, test, lora=name == "lora"))
            print(f"{name}, on {model}, from {len(train)} examples, tested on {len(test)}: {row}")
            report("points gained", 100 * (row["after"] - row["before"]), at_least=target)


if __name__ == "__main__":
    asyncio.run(main())
