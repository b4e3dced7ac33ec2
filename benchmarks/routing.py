"""Routing on CoSMIC's queries and on ordinary messages, and finding the right tool among 200."""

import asyncio
import csv
import json
import random
import re
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import bfcl_data
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.mind import Mind
from mindloft.specialists.added.sources import Operation, Source
from mindloft.specialists.installing import Keys

COSMIC = {"best_move": 0, "remember": 1, "code": 2}
SMALL_TALK = (
    *(
        "greeting",
        "goodbye",
        "thank_you",
        "tell_joke",
        "yes",
        "no",
        "maybe",
        "how_old_are_you",
        "are_you_a_bot",
    ),
    *(
        "what_is_your_name",
        "what_are_your_hobbies",
        "do_you_have_pets",
        "where_are_you_from",
        "meaning_of_life",
    ),
)


def ordinary_messages(data: Path, quick: bool) -> tuple[list[str], list[str]]:
    """Requests to an assistant, questions of fact and lines of talk, in equal parts; and small talk.

    The quick run takes CLINC150's validation split and another seed, so that the full run's stay unseen.
    """
    chance, count = random.Random(int(quick)), 40 if quick else 100
    clinc = json.loads((data / "clinc150" / "data_full.json").read_bytes())["val" if quick else "test"]
    articles = json.loads((data / "squad2" / "dev-v2.0.json").read_bytes())["data"]
    questions = [item["question"] for each in articles for part in each["paragraphs"] for item in part["qas"]]
    talk = [
        line["text"]
        for each in json.loads((data / "locomo" / "conversations.json").read_bytes())
        for key, lines in each["conversation"].items()
        if re.fullmatch(r"session_\d+", key)
        for line in lines
    ]
    mixed = [
        each for pool in ([text for text, _ in clinc], questions, talk) for each in chance.sample(pool, count)
    ]
    return mixed, [text for text, intent in clinc if intent in SMALL_TALK]


async def route(mind: Mind, text: str) -> dict[str, Any]:
    turn = await run_command(mind, "ask", text=text, route_only=True)
    return {"text": text, "route": turn["route"]}


async def install(mind: Mind, items: list[bfcl_data.Item]) -> list[str]:
    """Each item's function, as a tool that is never called. Returns their names here."""
    functions = [item.functions[0] for item in items]
    operations = tuple(Operation(each["name"], each["description"], each["parameters"]) for each in functions)
    installed = await mind.workshop.installer.install(Source("bfcl", "BFCL", "openapi", operations), Keys())
    return [each.tool_name for each in installed.source.operations]


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal = Journal("routing", arguments)
    ordinary, small_talk = ordinary_messages(arguments.data, arguments.quick)
    async with fresh_mind(arguments.model) as mind:

        async def route_all(name: str, texts: list[str]) -> list[dict[str, Any]]:
            return [
                await journal.item(f"{name} {n}", partial(route, mind, text)) for n, text in enumerate(texts)
            ]

        async def count_calls(name: str) -> None:
            """The model can still decline a tool, so what is routed to one is run as a whole turn."""
            doubtful = [each["text"] for each in await route_all(name, small_talk) if each["route"] == "tool"]
            asks = [partial(run_command, mind, "ask", text=text, reply_length=1) for text in doubtful]
            turns = [
                await journal.item(f"{name}: {text}", ask) for text, ask in zip(doubtful, asks, strict=True)
            ]
            report(f"{name}: offered a tool, of {len(small_talk)}", len(doubtful))
            report("  called one", sum(each["route"] == "tool" for each in turns), at_most=0)

        if not arguments.quick:
            with (arguments.data / "cosmic" / "routing.csv").open(encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file))
            routed = await route_all("cosmic", [row["Question"] for row in rows])
            right = [
                COSMIC.get(each["route"], 3) == int(float(row["Label"]))
                for each, row in zip(routed, rows, strict=True)
            ]
            report(f"CoSMIC's queries routed rightly, of {len(rows)}", mean(right), at_least=0.97)
        routed = await route_all("ordinary", ordinary)
        report(
            f"ordinary messages that go to a tool, of {len(routed)}",
            mean(row["route"] == "tool" for row in routed),
        )
        await count_calls("small talk")

        items = bfcl_data.load(arguments.data, "simple")
        names = await install(mind, items)
        hits = [
            (await run_command(mind, "tools search", text=item.messages[-1]["content"]))["hits"]
            for item in items
        ]
        found = [name in [each["name"] for each in best] for name, best in zip(names, hits, strict=True)]
        report(f"requests whose tool is among the top three of {len(names)}", mean(found), at_least=0.9)
        routed = await route_all("bfcl", [item.messages[-1]["content"] for item in items])
        report(
            "requests that are then put to a model with tools", mean(row["route"] == "tool" for row in routed)
        )
        await count_calls("small talk with those installed")


if __name__ == "__main__":
    asyncio.run(main())
