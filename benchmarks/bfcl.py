"""Tool calls on BFCL through `serve`, beside a bare llama-cpp-python loop over the model's own template."""

import asyncio
import json
import re
import time
from datetime import datetime
from functools import partial
from statistics import mean
from typing import Any

import openai
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llama_cpp import Llama

from benchmarks import bfcl_data
from benchmarks.bfcl_data import Call, Item
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.core.schemas import violation
from mindloft.foundation import hardware
from mindloft.foundation.specs import LocalModel
from mindloft.server.hosting import hosting

TARGETS = {"simple": 0.93, "multiple": 0.92, "irrelevance": 0.85}
SAMPLE = 60
MOST_TOKENS = 256
PROSE_TOKENS = 24
"""A plain reply that has begun no call by now counts as making none. That can only favour
it on irrelevance.
"""


class Plain:
    def __init__(self, file: str) -> None:
        threads = hardware.threads()
        self._llama = Llama(file, n_ctx=4096, n_threads=threads, n_threads_batch=threads, verbose=False)
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        environment.globals["strftime_now"] = datetime.now().strftime
        source = self._llama.metadata["tokenizer.chat_template"]
        self._template = environment.from_string(re.sub(r"\{%-? *(end)?generation *-?%\}", "", source))

    def answer(self, item: Item) -> dict[str, Any]:
        prompt = self._template.render(
            messages=item.messages, tools=item.tools, add_generation_prompt=True, enable_thinking=False
        )
        started, read_at, text = time.perf_counter(), 0.0, ""
        tokens = self._llama.generate(
            self._llama.tokenize(prompt.encode(), add_bos=False, special=True), temp=0
        )
        for count, token in enumerate(tokens):
            read_at = read_at or time.perf_counter()
            patience = PROSE_TOKENS if not item.truth and "<tool_call>" not in text else MOST_TOKENS
            if token == self._llama.token_eos() or count >= patience:
                break
            text += self._llama.detokenize([token], special=True).decode(errors="replace")
        ended = time.perf_counter()
        calls = [_read_call(each) for each in text.split("<tool_call>")[1:]]
        return judge(item, calls) | {"generation_s": ended - read_at, "total_s": ended - started}


def _read_call(text: str) -> Call:
    try:
        call = json.loads(text.partition("</tool_call>")[0])
        return call["name"], call["arguments"]
    except (ValueError, LookupError, TypeError):
        return "", text


def judge(item: Item, calls: list[Call]) -> dict[str, Any]:
    schemas = {each["name"]: each["parameters"] for each in item.functions}
    broken = any(name not in schemas or violation(schemas[name], arguments) for name, arguments in calls)
    return {"right": item.is_right(calls), "broken": broken, "calls": calls}


async def served(client: openai.AsyncOpenAI, item: Item) -> dict[str, Any]:
    """Where no call is wanted, the client leaves at the first word, which only follows the decision."""
    started, calls = time.perf_counter(), []
    timings: dict[str, float] = {}
    request: Any = {"messages": item.messages, "tools": item.tools, "stream_options": {"include_usage": True}}
    stream: Any = await client.chat.completions.create(
        model="default", stream=True, temperature=0, max_tokens=MOST_TOKENS, **request
    )
    async with stream:
        async for chunk in stream:
            timings = getattr(chunk, "timings", timings)
            deltas = [each.delta for each in chunk.choices]
            calls += [
                (call.function.name, json.loads(call.function.arguments))
                for each in deltas
                for call in each.tool_calls or []
            ]
            if not item.truth and any(each.content for each in deltas):
                break
    return judge(item, calls) | {
        "generation_s": timings.get("generation_s", 0.0),
        "total_s": time.perf_counter() - started,
    }


async def main() -> None:
    arguments = parse_arguments(
        __doc__, only="one category", plain="how many items of each the plain template gets; all by default"
    )
    journal = Journal("bfcl", arguments)
    ours: list[dict[str, Any]] = []
    pairs: list[tuple[dict[str, Any], dict[str, Any]]] = []
    async with fresh_mind(arguments.model) as mind, hosting(mind, 0) as address:
        model = mind.pool.chat_model
        assert isinstance(model, LocalModel)
        client = openai.AsyncOpenAI(base_url=address.url, api_key=address.token, max_retries=0)
        await served(client, bfcl_data.load(arguments.data, "simple")[-1])  # Fetches and loads the model.
        plain = Plain(model.file)
        for category in [arguments.only] if arguments.only else TARGETS:
            items, rows, both = bfcl_data.load(arguments.data, category), [], []
            for number, item in enumerate(items[-6:] if arguments.quick else items[:SAMPLE]):
                rows.append(await journal.item(f"served {item.id}", partial(served, client, item)))
                if number < int(arguments.plain or SAMPLE):
                    bare = await journal.item(
                        f"plain {item.id}", partial(asyncio.to_thread, plain.answer, item)
                    )
                    both.append((rows[-1], bare))
            report(
                f"{category}, through serve, of {len(rows)}",
                mean(each["right"] for each in rows),
                at_least=TARGETS[category],
            )
            served_right, plain_right = (
                sum(each["right"] for each in side) for side in zip(*both, strict=True)
            )
            report(f"  right of the {len(both)} that both were given, plain template", plain_right)
            report("  through serve", served_right, at_least=plain_right)
            ours, pairs = ours + rows, pairs + both
    report(
        f"replies with a call that breaks its schema, plain template, of {len(pairs)}",
        sum(bare["broken"] for _, bare in pairs),
    )
    report(f"  through serve, of {len(ours)}", sum(each["broken"] for each in ours), at_most=0)
    timed = [pair for pair in pairs if all(each["calls"] for each in pair)]
    for key, name, most in (
        (("generation_s", "to generate a call", 0.6), ("total_s", "for a whole turn", None)) if timed else ()
    ):
        served_s, plain_s = (mean(each[key] for each in side) for side in zip(*timed, strict=True))
        print(
            f"seconds {name}, over the {len(timed)} items where both called: {served_s:.2f} against "
            f"{plain_s:.2f}"
        )
        report("  ratio", served_s / plain_s, at_most=most)


if __name__ == "__main__":
    asyncio.run(main())
