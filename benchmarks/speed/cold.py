"""`ask` from a cold process to its first word, beside a process that only loads the model and reads."""

import asyncio
import json
import sys
import time
from statistics import median

from benchmarks.speed.first_word import NAMING
from benchmarks.speed.stage import CONTEXT, Figure, Setup, scratch, staged
from mindloft.foundation import hardware

_BARE = """
import sys
from llama_cpp import Llama
context, threads, count = map(int, sys.argv[2:])
model = Llama(sys.argv[1], n_ctx=context, n_threads=threads, n_threads_batch=threads, verbose=False)
print(next(model.generate(range(100, 100 + count), temp=0)), flush=True)
"""


async def _run(*arguments: str) -> tuple[float, bytes]:
    """The seconds to its first output, and all of that."""
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.DEVNULL
    )
    assert process.stdout
    first = await process.stdout.readexactly(1)
    seconds = time.perf_counter() - started
    return seconds, first + (await process.communicate())[0]


async def asking(setup: Setup) -> list[Figure]:
    with scratch() as folders:
        async with staged(setup, folders) as stage:
            file = stage.model.file
            await stage.send("Hello")
        ask = ("-m", "mindloft", "--home", str(folders.home), "ask")
        read = json.loads((await _run(*ask, NAMING[0], "--json"))[1])["usage"]["evaluated_tokens"]
        bare = ("-c", _BARE, file, str(CONTEXT), str(hardware.threads()), str(read))
        rounds = [((await _run(*ask, text))[0], (await _run(*bare))[0]) for text in NAMING[1:]]
    ours, theirs = map(median, zip(*rounds, strict=True))
    return [
        ("first word of `ask` from a cold process, median seconds", ours, {}),
        (f"  loading the bare model and reading {read} tokens", theirs, {}),
        ("  ratio", ours / theirs, {"at_most": 1.2}),
    ]
