"""The wait for the first word."""

import asyncio
from datetime import datetime
from statistics import median

from benchmarks.harness import run_command
from benchmarks.speed.stage import Figure, Setup, Stage, bare, prose, scratch, staged
from mindloft.core.thought import Section
from mindloft.foundation.residents import Lease
from mindloft.workspace.turn import Turn

CHAT = (
    "What could I cook for myself this evening?",
    "Which city does my sister live in?",
    "How much exercise does my dog need?",
    "Any tips for sleeping well with my job?",
    "How should I practise my instrument?",
    "Is it safe for me to eat praline?",
    "When should my car have its tyres checked?",
    "How can I make my Sunday run faster?",
    "Suggest a book by my favourite author.",
    "Why are the tomatoes on my balcony splitting?",
    "What present would suit my mother's birthday?",
    "What is the best season for the trip I am saving for?",
)
NAMING = ("Name one small bird.", "Suggest one tall tree.", "Give one cold sea.", "Mention one old game.")


def plain_prompt(turns: list[Turn]) -> str:
    """The same content in SmolLM3's markup, with the date and this turn's memories in the system prompt."""
    segments = [span.segment for span in turns[-1].trace.calls[-1].spans]
    opening = "".join(
        each.text
        for each in segments[
            : max(n for n, s in enumerate(segments) if s.section is Section.AGENT_PROFILE) + 1
        ]
    )
    recalled = {score.source for step in turns[-1].trace.steps for score in step.scores}
    memories = "".join(dict.fromkeys(each.text for each in segments if each.source in recalled))
    now = datetime.fromtimestamp(turns[-1].question.created_at)
    text = f"{opening}\n\nIt is now {now:%A %d %B %Y, %H:%M}.\n{memories}"
    for turn in turns:
        text += f"<|im_end|>\n<|im_start|>user\n{turn.question.text}<|im_end|>\n"
        text += "<|im_start|>assistant\n<think>\n\n</think>\n"
        text += turn.reply.text * (turn is not turns[-1])
    return text


async def in_a_chat(setup: Setup) -> list[Figure]:
    questions = CHAT[:5] if setup.quick else CHAT
    with scratch() as folders:
        async with staged(setup, folders) as stage:
            sent = [await stage.send(each) for each in questions]
            await stage.open(None)
            typed = [await stage.send(each, typed=True) for each in questions]
    turns = [turn for turn, _ in sent]
    prompts = [(plain_prompt(turns[: n + 1]), turn.reply.text) for n, turn in enumerate(turns)]
    either = [await bare("first_words", stage.model, turns=prompts, flash=each) for each in (False, True)]
    plain = min(map(median, either))
    ours, ahead = (median(times[0] for _, times in each) for each in (sent, typed))
    return [
        (
            f"turns that recalled a memory, of {len(turns)}",
            sum(any(step.scores for step in each.trace.steps) for each in turns),
            {},
        ),
        ("first word in a chat, median seconds", ours, {}),
        ("  plain llama-cpp-python", plain, {}),
        ("  times sooner", plain / ours, {"at_least": 5}),
        ("first word after typing, median seconds", ahead, {}),
        ("  the slowest", max(times[0] for _, times in typed), {}),
        ("  times sooner than with no draft", ours / ahead, {"at_least": 3}),
    ]


async def _read_again(stage: Stage, text: str) -> float:
    await stage.mind.residents.forget(None)
    await Lease(
        stage.mind.residents, stage.model, stage.mind.residents.loaded[0].context, lambda _: None
    ).clear()
    return (await stage.send(text))[1][0]


async def on_returning(setup: Setup) -> list[Figure]:
    """Each agent has a chat: one of 2,000 tokens, and one of half that."""
    with scratch() as folders:
        async with staged(setup, folders) as stage:
            stage.mind.idle.enabled, chats = False, []
            for agent, size in zip(await stage.mind.agents.all(), (86, 40), strict=False):
                await stage.open(None, agent.id)
                chats.append((await stage.send(f"{prose(size, size)} What a story."))[0].reply.chat_id)
        async with staged(setup, folders) as stage:
            await stage.open(chats[0])
            turn, (reopened, *_) = await stage.send(NAMING[0])
            await stage.open(chats[1])
            switched = (await stage.send(NAMING[1]))[1][0]
            smaller = await _read_again(stage, NAMING[2])
            await stage.open(chats[0])
            larger = await _read_again(stage, NAMING[3])
    return [
        (f"first word on reopening {turn.trace.usage.prompt_tokens:,} tokens, seconds", reopened, {}),
        ("  reading them again", larger, {}),
        ("  times sooner", larger / reopened, {"at_least": 10}),
        ("first word on switching to another agent, seconds", switched, {}),
        ("  reading its chat again", smaller, {}),
        ("  times sooner", smaller / switched, {"at_least": 10}),
    ]


async def during_background_work(setup: Setup) -> list[Figure]:
    """With nothing going on, while the model judges what to remember, and while a book is indexed.

    The questions are of one length, and none is asked twice: its embedding and ranking would be cached.
    """
    asked = (
        f"Name one {quality} {thing}."
        for quality in ("small", "famous", "old", "common", "large")
        for thing in ("bird", "tree", "river", "fish")
    )
    rounds = range(3 if setup.quick else 5)
    waits: dict[str, list[float]] = {"idle": [], "thinking": [], "indexing": [], "not": []}
    with scratch() as folders:
        async with staged(setup, folders) as stage:
            mind = stage.mind
            (book := folders.home.with_name("book.txt")).write_text(
                "\n\n".join(prose(8, n * 8) for n in range(12_000))
            )
            (note := folders.home.with_name("note.txt")).write_text(prose(8))
            await run_command(mind, "docs add", path=str(note))
            for number in rounds:
                await stage.send(
                    f"Hello. I collect stamps of series {number}, my aunt keeps bees, and I own a kayak."
                )
                await asyncio.sleep(1.5)
                assert mind.idle.working
                waits["thinking"].append((await stage.send(next(asked)))[1][0])
                await mind.idle.settle()
                await stage.send("Thanks.")
                await mind.idle.settle()
                waits["idle"].append((await stage.send(next(asked)))[1][0])
            await mind.long_term.shelves.add(book, "", None)
            for number in rounds:
                mind.indexer.start()
                await asyncio.sleep(2 + number * 0.7 if number else 25)
                assert mind.indexer.progress
                waits["indexing"].append((await stage.send(next(asked)))[1][0])
                await mind.indexer.stop()  # The baseline must search as much of the book.
                await asyncio.sleep(1)
                waits["not"].append((await stage.send(next(asked)))[1][0])
    idle = median(waits["idle"])
    return [
        ("first word in an idle app, median seconds", idle, {}),
        (
            "  times that, while the model works in the background",
            median(waits["thinking"]) / idle,
            {"at_most": 1.2},
        ),
        (
            "while indexing, times that with indexing paused",
            median(waits["indexing"]) / median(waits["not"]),
            {"at_most": 1.2},
        ),
    ]
