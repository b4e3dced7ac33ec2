"""Answers from documents, on SQuAD 2.0 with all its articles in one library, and CoSMIC's memory update."""

import asyncio
import csv
import json
import random
import re
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.mind import Mind

MOST_WORDS, REPLY_TOKENS = 40, 64
DECLINING = ("I could not find the answer", "I found no sure answer")
STORE = "__update__store__"
Question = tuple[str, dict[str, Any]]


def normalise(text: str) -> str:
    """SQuAD's own rule: no case, punctuation or articles."""
    return " ".join(
        word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the")
    )


async def ask(mind: Mind, question: Question) -> dict[str, Any]:
    """A reply that only offers the closest sentence has declined, whatever that sentence holds."""
    file, item = question
    values = {"text": item["question"], "reply_length": REPLY_TOKENS}
    turn = await run_command(mind, "ask", **values)
    opening = normalise(" ".join(turn["answer"].split()[:MOST_WORDS]))
    return {
        "question": item["question"],
        "answer": turn["answer"],
        "holds": any(normalise(gold["text"]) in opening for gold in item["answers"]),
        "cited": bool(turn["sources"]) and turn["sources"][0]["file"] == file,
        "declined": turn["answer"].startswith(DECLINING),
    }


async def squad(mind: Mind, data: Path, journal: Journal, quick: bool) -> None:
    """The quick run draws from the questions that are for working, and the full run from the others."""
    folder = mind.folders.home / "articles"
    folder.mkdir()
    questions: list[Question] = []
    for article in json.loads((data / "squad2" / "dev-v2.0.json").read_bytes())["data"]:
        file = folder / f"{article['title']}.txt"
        file.write_text("\n\n".join(part["context"] for part in article["paragraphs"]), "utf-8")
        questions += [(file.name, item) for part in article["paragraphs"] for item in part["qas"]]
    await run_command(mind, "docs add", path=[str(path) for path in folder.iterdir()])
    random.Random(1).shuffle(questions)
    if not quick:
        questions = questions[len(questions) // 2 :]
    answerable = [(file, item) for file, item in questions if not item["is_impossible"]]
    impossible = [(file, item) for file, item in questions if item["is_impossible"]]

    async def measure(sample: list[Question]) -> list[dict[str, Any]]:
        return [await journal.item(question[1]["id"], partial(ask, mind, question)) for question in sample]

    rows = await measure(answerable[: 10 if quick else 40])
    right = sum(row["holds"] and not row["declined"] for row in rows)
    report(f"answered with the gold answer, of {len(rows)}", right, at_least=0.85 * len(rows))
    report("not sure, but quoted the gold answer", sum(row["holds"] and row["declined"] for row in rows))
    report("cited the right file first", sum(row["cited"] for row in rows))
    rows = await measure(impossible[: 8 if quick else 28])
    declined = sum(row["declined"] for row in rows)
    report(f"unanswerable questions declined, of {len(rows)}", declined, at_least=0.75 * len(rows))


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
