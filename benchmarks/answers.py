"""Answers from documents, on SQuAD 2.0 with all its articles in one library, and CoSMIC's memory update."""

import asyncio
import csv
import json
import random
import re
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.mind import Mind

MOST_WORDS = 40
STORE = "__update__store__"
Question = tuple[str, dict[str, Any]]


def normalise(text: str) -> str:
    """SQuAD's own rule: no case, punctuation or articles."""
    return " ".join(
        word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the")
    )


async def ask(mind: Mind, question: Question, sources_only: bool) -> dict[str, Any]:
    file, item = question
    turn = await run_command(mind, "ask", text=item["question"], sources_only=sources_only)
    opening = normalise(" ".join(turn["answer"].split()[:MOST_WORDS]))
    return {
        "question": item["question"],
        "gold": [each["text"] for each in item["answers"]],
        "answer": turn["answer"],
        "right": any(normalise(each["text"]) in opening for each in item["answers"]),
        "cited": bool(turn["sources"]) and turn["sources"][0]["file"] == file,
        "declined": not turn["sources"],
        "seconds": turn["usage"]["total_s"],
    }


async def squad(mind: Mind, data: Path, journal: Journal, quick: bool) -> None:
    """The quick run draws its own sample, so that iterating on it leaves the full run's questions unseen."""
    folder = mind.folders.home / "articles"
    folder.mkdir()
    questions: list[Question] = []
    for article in json.loads((data / "squad2" / "dev-v2.0.json").read_bytes())["data"]:
        file = folder / f"{article['title']}.txt"
        file.write_text("\n\n".join(each["context"] for each in article["paragraphs"]), "utf-8")
        questions += [(file.name, item) for each in article["paragraphs"] for item in each["qas"]]
    await run_command(mind, "docs add", path=[str(path) for path in folder.iterdir()])
    chance = random.Random(1 if quick else 2)
    chance.shuffle(questions)
    answerable = [each for each in questions if not each[1]["is_impossible"]]

    async def measure(name: str, sample: list[Question], sources_only: bool) -> list[dict[str, Any]]:
        return [
            await journal.item(f"{name} {each[1]['id']}", partial(ask, mind, each, sources_only))
            for each in sample
        ]

    rows = await measure("answerable", answerable[: 16 if quick else 60], False)
    report(f"answers holding the gold answer, of {len(rows)}", mean(r["right"] for r in rows), at_least=0.8)
    report("answers citing the right file first", mean(r["cited"] for r in rows), at_least=0.9)
    report("seconds an answer, median", median(r["seconds"] for r in rows))
    rows = await measure(
        "impossible", [each for each in questions if each[1]["is_impossible"]][: 4 if quick else 12], True
    )
    report(f"SQuAD's own unanswerable questions declined, of {len(rows)}", mean(r["declined"] for r in rows))
    removed = chance.sample(sorted({file for file, _ in questions}), 3)
    for name in removed:
        await run_command(mind, "docs remove", name=name)
    rows = await measure(
        "removed", [each for each in answerable if each[0] in removed][: 20 if quick else 60], True
    )
    report(
        f"questions on removed articles declined, of {len(rows)}",
        mean(r["declined"] for r in rows),
        at_least=0.9,
    )


async def memory_update(model: str, data: Path) -> list[tuple[str, str]]:
    """Each question in a fresh chat, over CoSMIC's document, before and after being told newer facts."""
    answers = []
    async with fresh_mind(model) as mind:
        await run_command(mind, "docs add", path=str(data / "cosmic" / "memory_update_test.pdf"))
        for row in csv.DictReader((data / "cosmic" / "memory_update.csv").read_text("utf-8").splitlines()):
            turn = await run_command(mind, "ask", text=row["Question"].replace(STORE, "Remember that"))
            answers += [(row["Answer"], turn["answer"])] if row["Answer"] else []
    return answers


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal = Journal("answers", arguments)
    answers = await journal.item("cosmic", partial(memory_update, arguments.model, arguments.data))
    right = sum(bool(re.search(rf"\b{gold}\b", answer)) for gold, answer in answers)
    report(f"CoSMIC memory update, right of {len(answers)}", right, at_least=len(answers))
    async with fresh_mind(arguments.model) as mind:
        await squad(mind, arguments.data, journal, arguments.quick)


if __name__ == "__main__":
    asyncio.run(main())
