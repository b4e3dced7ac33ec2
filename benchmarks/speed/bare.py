"""The baselines: plain llama-cpp-python, given the threads and attention that suit it best."""

import json
import sys
import time
from itertools import islice
from typing import Any

import psutil
from llama_cpp import Llama

from mindloft.foundation import hardware


def load(file: str, context: int, threads: int, flash: bool) -> Llama:
    return Llama(
        file, n_ctx=context, n_threads=threads, n_threads_batch=threads, flash_attn=flash, verbose=False
    )


def first_words(file: str, context: int, turns: list[tuple[str, str]], flash: bool) -> list[float]:
    """Each turn is a prompt and the reply that followed it, which joins the cache as if written here."""
    model, seconds = load(file, context, hardware.threads(), flash), []
    for prompt, reply in turns:
        started = time.perf_counter()
        next(model.generate(model.tokenize(prompt.encode(), special=True), temp=0))
        seconds.append(time.perf_counter() - started)
        model.eval(model.tokenize(reply.encode(), add_bos=False))
    return seconds


def best_setting(file: str, context: int, prompt: str) -> tuple[int, bool]:
    settings = [(threads, flash) for threads in hardware.thread_counts() for flash in (True, False)]
    return max(settings, key=lambda each: rate(file, context, prompt[:200], 16, *each))


def rate(file: str, context: int, prompt: str, tokens: int, threads: int, flash: bool) -> float:
    model = load(file, context, threads, flash)
    written = islice(model.generate(model.tokenize(prompt.encode(), special=True), temp=0), tokens)
    times = [time.perf_counter() for _ in written]
    return (len(times) - 1) / (times[-1] - times[0])


def memory(file: str, context: int, prompt: str) -> int:
    model = load(file, context, hardware.threads(), flash=True)  # The setting that needs less memory.
    list(islice(model.generate(model.tokenize(prompt.encode(), special=True), temp=0), 8))
    return int(psutil.Process().memory_full_info().pss)


if __name__ == "__main__":
    tasks: dict[str, Any] = {each.__name__: each for each in (first_words, best_setting, rate, memory)}
    task, file, context, given = json.load(sys.stdin)
    print(json.dumps(tasks[task](file, context, **given)))
