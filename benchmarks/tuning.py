"""What threads, batch size, cache type and quantization do to the default model's speed, size and answers.

A quantization's quality is how far its next-token odds stray from the full model's, on SQuAD's paragraphs.
"""

import asyncio
import ctypes
import json
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Journal, parse_arguments
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.foundation import hardware
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.convert.repack import repack
from mindloft.foundation.hub.client import open_hub
from mindloft.foundation.hub.install import fetch_safetensors

READ, MESSAGE, WRITTEN = 384, 35, 24
DEEP = 2000
_CACHES = {"f16": llama_cpp.GGML_TYPE_F16, "q8_0": llama_cpp.GGML_TYPE_Q8_0}


def load(
    file: Path, threads: int, batch: int = 128, cache: str = "f16", flash: bool = False, **more: Any
) -> llama_cpp.Llama:
    sizes: dict[str, Any] = {
        "n_ctx": 4096,
        "n_batch": batch,
        "n_ubatch": batch,
        "n_threads": threads,
        "n_threads_batch": threads,
    }
    return llama_cpp.Llama(
        str(file),
        type_k=_CACHES[cache],
        type_v=_CACHES[cache],
        flash_attn=flash,
        verbose=False,
        **sizes,
        **more,
    )


async def speeds(file: Path, text: str, **settings: Any) -> list[float]:
    model = load(file, **settings)
    tokens, started = model.tokenize(text.encode())[: READ + WRITTEN], time.perf_counter()
    model.eval(tokens[:READ])
    read = time.perf_counter()
    for token in tokens[READ:]:
        model.eval([token])
    return [READ / (read - started), WRITTEN / (time.perf_counter() - read)]


async def deep_in_a_chat(file: Path, text: str, flash: bool) -> list[float]:
    """Tokens a second for a long first reading, and after it for short messages and their replies."""
    model = load(file, hardware.threads(), flash=flash)
    tokens = iter(model.tokenize((text * 2).encode()))

    def rate(batch: int, times: int) -> float:
        started = time.perf_counter()
        for _ in range(times):
            model.eval(list(islice(tokens, batch)))
        return batch * times / (time.perf_counter() - started)

    return [rate(DEEP, 1), rate(MESSAGE, 5), rate(1, WRITTEN)]


def log_odds(file: Path, text: str) -> NDArray[np.float32]:
    model = load(file, hardware.threads(), logits_all=True)
    model.eval(model.tokenize(text.encode())[:READ])
    logits = model.scores[:READ] - model.scores[:READ].max(axis=1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), np.float32)


async def quantizations(shipped: Path, model: str, text: str) -> dict[str, list[float]]:
    """Speeds, megabytes, mean KL divergence, and how often the likeliest token is the full model's."""
    listing, found = find_listing(model), {}
    assert listing
    with tempfile.TemporaryDirectory(dir=shipped.parent) as name:
        weights, full, rival = (Path(name, each) for each in ("weights", "full.gguf", "Q4_0.gguf"))
        async with open_hub() as hub:
            await fetch_safetensors(hub, listing.sources[-1].repo, model, weights, ignore)
        repack(weights, full, model, lambda _: None)
        parameters = llama_cpp.llama_model_quantize_default_params()
        parameters.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
        llama_cpp.llama_model_quantize(bytes(full), bytes(rival), ctypes.pointer(parameters))
        true = log_odds(full, text)
        for label, file in (("as shipped", shipped), ("Q4_0", rival)):
            own = log_odds(file, text)
            drift, same = (np.exp(true) * (true - own)).sum(axis=1), true.argmax(1) == own.argmax(1)
            rates = await speeds(file, text, threads=hardware.threads())
            found[label] = [*rates, file.stat().st_size / 1e6, float(drift.mean()), float(same.mean())]
    return found


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, file = (
        Journal("tuning", arguments),
        Folders.from_environment().models / f"{arguments.model}.gguf",
    )
    articles = json.loads(next((arguments.data / "squad2").glob("*.json")).read_bytes())["data"]
    text = "\n\n".join(each["paragraphs"][0]["context"] for each in articles)
    usual = {"threads": hardware.threads()}
    changes: list[dict[str, Any]] = [{}, {"flash": True}, {"flash": True, "cache": "q8_0"}]
    changes += [{"batch": each} for each in ((512,) if arguments.quick else (32, 512))]
    changes += [{"threads": each} for each in hardware.thread_counts()[1:]]
    for change in changes:
        reads, writes = await journal.item(str(change), partial(speeds, file, text, **usual | change))
        print(f"{change or 'as shipped'}: reads {reads:.1f}, writes {writes:.1f} tokens a second", flush=True)
    for flash in (False, True):
        first, then, writes = await journal.item(f"deep {flash}", partial(deep_in_a_chat, file, text, flash))
        print(f"flash attention {flash}: reads {DEEP} tokens at {first:.1f} a second")
        print(f"  and then {MESSAGE} at {then:.1f}, and writes {writes:.1f}", flush=True)
    if not arguments.quick:
        found = await journal.item("quantizations", partial(quantizations, file, arguments.model, text))
        for name, (reads, writes, size, drift, same) in found.items():
            print(f"{name}: reads {reads:.1f}, writes {writes:.1f}, {size:.0f} MB")
            print(f"  KL divergence {drift:.3f}, the same likeliest token {same:.0%}")


if __name__ == "__main__":
    asyncio.run(main())
