"""The window at work: how fast it writes, how long it stalls, and how fast it opens a chat."""

import asyncio
import random
import time
from collections.abc import Awaitable
from itertools import pairwise
from statistics import median

import chess
import chess.pgn

from benchmarks.harness import run_command
from benchmarks.speed.stage import Figure, Setup, bare, prose, scratch, staged
from mindloft.chats.records import Chat, Message, new_id
from mindloft.core.events import Output
from mindloft.mind import Mind

STORY = "Write a story of 1,000 words about a lighthouse keeper."
TOKENS = 128
_BEAT_S = 0.005


async def generation(setup: Setup) -> list[Figure]:
    ours, theirs, best = [], [], None
    times: list[float] = []
    with scratch() as folders:
        async with staged(setup, folders) as stage:
            stage.mind.idle.enabled = False
            stage.mind.stream.changed.listen(
                lambda turn: turn.events.listen(
                    lambda e: times.append(time.perf_counter()) if isinstance(e, Output) else None
                )
            )
            await stage.reply_length(TOKENS)
            for _ in range(2 if setup.quick else 5):
                times.clear()
                await stage.open(None)
                prompt = (await stage.send(STORY))[0].trace.calls[-1].prompt
                ours.append((len(times) - 1) / (times[-1] - times[0]))
                threads, flash = best = best or await bare("best_setting", stage.model, prompt=prompt)
                theirs.append(
                    await bare(
                        "rate", stage.model, prompt=prompt, tokens=TOKENS, threads=threads, flash=flash
                    )
                )
    return [
        ("tokens a second in the window", median(ours), {}),
        ("  the bare loop at its best", median(theirs), {}),
        ("  ratio", median(ours) / median(theirs), {"at_least": 0.95}),
    ]


async def longest_stall(work: Awaitable[object]) -> float:
    """In milliseconds."""
    task, beats = asyncio.ensure_future(work), [time.perf_counter()]
    while not task.done():
        await asyncio.sleep(_BEAT_S)
        beats.append(time.perf_counter())
    task.result()
    return 1000 * (max(later - earlier for earlier, later in pairwise(beats)) - _BEAT_S)


async def stalls(setup: Setup) -> list[Figure]:
    board, chance = chess.Board(), random.Random(3)
    while len(board.move_stack) < 60 and not board.is_game_over():
        board.push(chance.choice(list(board.legal_moves)))
    with scratch() as folders:
        (book := folders.home.with_name("book.txt")).write_text(
            "\n\n".join(prose(8, n * 8) for n in range(600))
        )
        (game := folders.home.with_name("game.pgn")).write_text(str(chess.pgn.Game.from_board(board)))
        async with staged(setup, folders) as stage:
            await stage.reply_length(100 if setup.quick else 300)
            found = {
                "streaming": await longest_stall(
                    stage.send("Explain recursion at length, with a list and an example.")
                )
            }
            stage.window.open_page("Documents")
            await asyncio.sleep(1)
            found["indexing"] = await longest_stall(run_command(stage.mind, "docs add", path=str(book)))
            stage.window.open_page("Chess")
            await asyncio.sleep(1)
            found["a game review"] = await longest_stall(
                run_command(stage.mind, "chess review", file=str(game))
            )
    return [(f"longest stall during {name}, ms", each, {"at_most": 100}) for name, each in found.items()]


async def store_chat(mind: Mind, length: int) -> str:
    agent, now, keys = await mind.agents.find(), time.time(), [new_id() for _ in range(length)]
    chat = Chat(new_id(), f"The ferry, in {length} messages", agent.id, now, now, named=True)
    messages = [
        Message(
            key,
            chat.id,
            keys[n - 1] if n else None,
            agent.id,
            "assistant" if n % 2 else "user",
            prose(1 + n % 2 * 4, n),
            now,
        )
        for n, key in enumerate(keys)
    ]
    await mind.messages.add(*messages, new_chat=chat)
    return chat.id


async def opening_a_chat(setup: Setup) -> list[Figure]:
    seconds: dict[int, list[float]] = {50: [], 5000: []}
    with scratch() as folders:
        async with staged(setup, folders, load=False) as stage:
            chats = {length: await store_chat(stage.mind, length) for length in seconds}
            for length in [*seconds] * 7:
                await stage.open(None)
                await asyncio.sleep(0.3)
                started = time.perf_counter()
                await stage.open(chats[length])
                stage.window.repaint()
                seconds[length].append(time.perf_counter() - started)
    short, long = map(median, seconds.values())
    return [
        ("opening a chat of 50 messages, seconds", short, {}),
        ("  times that, for 5,000", long / short, {"at_most": 2}),
    ]
