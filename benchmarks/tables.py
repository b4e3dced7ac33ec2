"""Questions on tables: casual ones over bank statements, and WikiTableQuestions.

The quick run takes cases that are for working, and the full run those that are for reporting.
"""

import asyncio
import csv
import html
import json
import random
import re
import tomllib
import unicodedata
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from dateutil import parser

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.mind import Mind

STATEMENTS = Path(__file__).with_name("statements")
REPLY_TOKENS, READ_WORDS = 96, 40
WARNINGS = ("Check this", "Left out", "I could not", "I found no sure", "Nothing matches", "no rows match")
Row = dict[str, Any]


async def ask(mind: Mind, text: str, **more: object) -> Row:
    turn = await run_command(mind, "ask", text=text, reply_length=REPLY_TOKENS, creativity=0, **more)
    queries = [widget["query"] for widget in turn["widgets"] if widget.get("query")]
    return {"say": text, "answer": turn["answer"], "notices": turn["notices"], "query": "".join(queries[:1])}


async def converse(mind: Mind, folder: Path, chat: Row, name: str) -> list[Row]:
    """The statement is in the library, and the questions do not name it."""
    await run_command(mind, "docs add", path=[str(folder / file) for file in chat["files"]])
    for document in await mind.long_term.documents.all():
        if document.name not in chat["files"]:
            await mind.long_term.shelves.remove(document.id)
    return [await ask(mind, turn["say"], chat=name) for turn in chat["turn"]]


def holds_all(answer: str, turn: Row) -> bool:
    """Each figure, word and date that was wanted, in some form. The line on the source does not count."""
    answer = re.sub(r"(Computed from|Berechnet aus) .*", "", answer)
    figures = {float(found.replace(",", "")) for found in re.findall(r"\d[\d,]*(?:\.\d+)?", answer)}
    days = map(date.fromisoformat, turn.get("dates", []))
    return (
        all(figures & set(map(float, forms)) for forms in turn["figures"])
        and all(any(form in answer.lower() for form in forms) for forms in turn.get("words", []))
        and all(
            any(form in answer for form in (str(day), f"{day.day} {day:%B}", f"{day:%B} {day.day}"))
            for day in days
        )
    )


async def statements(mind: Mind, journal: Journal, quick: bool, picked: slice) -> None:
    folder = STATEMENTS / ("working" if quick else "reporting")
    chats = tomllib.loads((folder / "questions.toml").read_text("utf-8"))["chat"]
    right = []
    for number, chat in list(enumerate(chats))[picked]:
        rows = await journal.item(f"chat {number}", partial(converse, mind, folder, chat, f"Chat {number}"))
        for turn, row in zip(chat["turn"], rows, strict=True):
            right.append(holds_all(row["answer"], turn))
            if quick and not right[-1]:
                print(
                    f"  missed in chat {number}: {turn}\n    {row['query']}\n    {row['answer']!r}",
                    flush=True,
                )
    report(f"statements, right of {len(right)}", sum(right), at_least=0.9 * len(right))


def normalise(text: str) -> str:
    """Much as the data set's own scorer does: no accents, case, grouping, brackets or spelling of dates."""
    text = re.sub(r"(?<=\S) ?\([^)]*\)$", "", html.unescape(text).replace("\\", ""))
    text = (
        unicodedata.normalize("NFKD", re.sub("[–—−]", "-", text)).encode("ascii", "ignore").decode().lower()
    )
    if re.search(r"[a-z]{3}.*\d{4}|\d{4}-\d\d-\d\d", text) and len(text) < 30:
        try:
            text = str(parser.parse(text, default=datetime(2000, 1, 1)).date())
        except (ValueError, OverflowError):
            text = text.strip()
    parts = re.findall(r"\d[\d,]*(?:\.\d+)?|[a-z]+", text)
    return " ".join(part if part[0].isalpha() else f"{float(part.replace(',', '')):.12g}" for part in parts)


def is_right(answer: str, golds: list[str]) -> bool:
    """A computed reply is judged by its bold values, and may have no more of them than were wanted.

    One in prose only has to hold the answers in its first words.
    """
    wanted = [normalise(gold) for gold in golds]
    if "Computed from" in answer:
        given = {normalise(bold) for bold in re.findall(r"\*\*(.+?)\*\*", answer)}
        if "no rows match" in answer:
            given = {"0"}
        return len(given) <= len(wanted) and all(any(_agree(own, gold) for own in given) for gold in wanted)
    opening = normalise(" ".join(answer.split()[:READ_WORDS]) + " .")
    return not answer.startswith("I could not") and all(f" {gold} " in f" {opening} " for gold in wanted)


def _agree(given: str, gold: str) -> bool:
    """A unit or a note may follow either, as in "2 years"."""
    short, long = sorted((given, gold), key=len)
    return (
        short == long
        or (bool(short) and long.startswith(f"{short} ") and long[len(short) + 1].isalpha())
        or (gold[:1].isalpha() and f" {gold} " in f" {given} ")
    )


async def wtq(mind: Mind, data: Path, journal: Journal, quick: bool, picked: slice) -> None:
    """Two questions on each table, each in a new chat with the table attached."""
    tables = list(enumerate(map(json.loads, (data / "wtq" / "train.jsonl").read_text("utf-8").splitlines())))
    tables = [entry for entry in tables[0 if quick else 1 :: 2] if len(entry[1]["questions"]) > 1]
    random.Random(1).shuffle(tables)
    right, unwarned = [], 0
    for number, entry in tables[picked]:
        path = mind.folders.home / "table.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(entry["table"])
        for item in random.Random(number).sample(entry["questions"], 2):
            row = await journal.item(
                f"{number} {item['question']}", partial(ask, mind, item["question"], attach=[str(path)])
            )
            right.append(is_right(row["answer"], item["answers"]))
            is_warned = bool(row["notices"]) or any(words in row["answer"] for words in WARNINGS)
            unwarned += not right[-1] and not is_warned
            if quick and not right[-1]:
                print(
                    f"  missed on table {number}: {item}\n    {row['query']}\n    {row['answer']!r}",
                    flush=True,
                )
    report(f"wtq, right of {len(right)}", sum(right), at_least=0.6 * len(right))
    report("wtq, wrong with no warning", unwarned, at_most=0.25 * len(right))


async def main() -> None:
    arguments = parse_arguments(
        __doc__, only="statements or wtq", pick="which chats or tables, as 0:10 or ::2"
    )
    picked = (
        slice(*(int(part) if part else None for part in arguments.pick.split(":")))
        if arguments.pick
        else None
    )
    journal, quick = Journal(f"tables-{arguments.only or 'all'}", arguments), arguments.quick
    if arguments.only != "wtq":
        async with fresh_mind(arguments.model) as mind:
            await statements(mind, journal, quick, picked or slice(None, None, 4 if quick else 1))
    if arguments.only != "statements":
        async with fresh_mind(arguments.model) as mind:
            await wtq(mind, arguments.data, journal, quick, picked or slice(6 if quick else 50))


if __name__ == "__main__":
    asyncio.run(main())
