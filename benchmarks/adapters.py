"""CoSMIC's two fine-tunings on a small model, each before and after, on questions that people wrote.

Both are trained through the app's own commands. RAFT learns from questions that the default model writes over
half of SQuAD's articles, and is asked SQuAD's own on the other half. Chess learns from random games, and is
asked CoSMIC's questions on perception and its puzzles.
"""

import asyncio
import json
import random
import tempfile
from dataclasses import dataclass
from dataclasses import replace as changed
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.core.events import ignore
from mindloft.core.thought import Demonstration, Section, Segment
from mindloft.learning.cognition import marking
from mindloft.learning.cognition.cosmic import read_paper
from mindloft.learning.cognition.questions import Paper
from mindloft.learning.trials import Trial
from mindloft.mind import Mind

STUDENT, AGENT = "smollm2-135m", "Student"
_PARAGRAPHS, _LONGEST_PARAGRAPH, _MOST_WORDS = 3, 600, 40
_REPLY_ROOM = " " * 80
"""A trial lets a reply run as long as the wanted one."""


@dataclass(frozen=True)
class Sitter:
    mind: Mind
    adapter: str

    async def answer(self, question: str, passages: str = "") -> str:
        agent, model = await self.mind.agents.find(AGENT), await self.mind.pool.resolve(STUDENT)
        caller = changed(self.mind.school.caller(agent, ignore), model=model, adapter=self.adapter)
        shown = Demonstration((Segment(Section.PASSAGES, passages),) if passages else ())
        return await Trial(self.mind.scheduler, caller, ()).reply(agent, question, _REPLY_ROOM, shown)


async def train(mind: Mind, source: str, count: int) -> dict[str, Sitter]:
    made = await run_command(mind, "train prepare", agent=AGENT, student=STUDENT, source=source, count=count)
    await run_command(mind, "train run", id=made["id"])
    return {
        "before": Sitter(mind, ""),
        "after": Sitter(mind, await mind.foundation.adapters.file(made["id"])),
    }


async def enrol(mind: Mind) -> None:
    usual = await mind.agents.find()
    await mind.agents.save(
        replace(usual, id="student", name=AGENT, persona="Answer briefly.", drives=(), tone="", triggers=())
    )


def _short_paragraphs(article: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        paragraph for paragraph in article["paragraphs"] if len(paragraph["context"]) <= _LONGEST_PARAGRAPH
    ]


async def raft(model: str, data: Path, samples: int, asked: int) -> dict[str, dict[str, float]]:
    """An answer is right if its first 40 words hold a gold one. Each passage stands among two others."""
    articles = json.loads(next((data / "squad2").glob("*.json")).read_bytes())["data"]
    chance = random.Random(1)
    unseen = [(article["title"], own) for article in articles[1::2] for own in _short_paragraphs(article)]
    answerable = [(place, qa) for place in unseen for qa in place[1]["qas"] if qa["answers"]]
    cases = []
    for place, qa in chance.sample(answerable, asked):
        shown = [place, *chance.sample([other for other in unseen if other is not place], 2)]
        chance.shuffle(shown)
        text = "".join(f"[{title}.txt, page 1]\n{own['context']}\n\n" for title, own in shown)
        cases.append((qa["question"], text, [answer["text"].casefold() for answer in qa["answers"]]))
    async with fresh_mind(model) as mind:
        await enrol(mind)
        with tempfile.TemporaryDirectory() as folder:
            for number, article in enumerate(articles[::2]):
                for part, paragraph in enumerate(_short_paragraphs(article)[:_PARAGRAPHS]):
                    Path(folder, f"article {number} {part}.txt").write_text(paragraph["context"], "utf-8")
            await run_command(mind, "docs add", path=folder)
            sitters = await train(mind, "documents", samples)
        scores: dict[str, dict[str, float]] = {}
        for name, sitter in sitters.items():
            said = [(await sitter.answer(question, text)).casefold() for question, text, _ in cases]
            starts = [" ".join(answer.split()[:_MOST_WORDS]) for answer in said]
            right = [
                any(gold in start for gold in case[2]) for start, case in zip(starts, cases, strict=True)
            ]
            scores[name] = {f"right, of {asked}": sum(right)}
        return scores


async def _sit(sitter: Sitter, paper: Paper) -> dict[str, float]:
    probes = [probe for probe in paper.probes if probe.faculty == "perception"]
    marks = [marking.mark(probe, await sitter.answer(probe.question)) for probe in probes]
    moves = []
    for puzzle in paper.puzzles:
        answer = await sitter.answer(f"What is the best move in the position {puzzle.board.fen()}?")
        moves.append((puzzle, marking.move_in(puzzle.board, answer)))
    return {
        f"perception, mean mark of {len(marks)}": fmean(marks),
        f"legal moves, of {len(moves)}": sum(move is not None for _, move in moves),
        "best moves": sum(move is not None and marking.is_best(puzzle, move) for puzzle, move in moves),
    }


async def chess(model: str, data: Path, samples: int, asked: int) -> dict[str, dict[str, float]]:
    paper = read_paper(data, asked)
    async with fresh_mind(model) as mind:
        await enrol(mind)
        return {
            name: await _sit(sitter, paper) for name, sitter in (await train(mind, "chess", samples)).items()
        }


async def main() -> None:
    arguments = parse_arguments(__doc__, only="raft or chess")
    journal, shrink = Journal(f"adapters-{arguments.only or 'both'}", arguments), 4 if arguments.quick else 1
    for name, measure, samples in (("raft", raft, 60), ("chess", chess, 160)):
        if arguments.only in (None, name):
            work = partial(measure, arguments.model, arguments.data, samples // shrink, 40 // shrink)
            for side, figures in (await journal.item(name, work)).items():
                for what, figure in figures.items():
                    report(f"{name}, {side}: {what}", figure)


if __name__ == "__main__":
    asyncio.run(main())
