"""Generation speed beside a bare llama-cpp-python loop, the time to stop, and what is read again."""

import asyncio
import time
from functools import partial
from itertools import islice
from statistics import median

from llama_cpp import Llama

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.core.events import Output, Prompted
from mindloft.core.thought import Section
from mindloft.foundation import hardware
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind
from mindloft.workspace.request import TurnRequest

CONTEXT = 4096
TOKENS = 96
STORY = "Write a story of 1,000 words about a lighthouse keeper."
CHAT = (
    "Hi, I'm planning a trip to Porto.",
    "What should I eat there?",
    "And drink?",
    "Sum that up in a line.",
)


def turn_request(tokens: int) -> TurnRequest:
    return TurnRequest(ReplyOptions(reply_length=tokens, context=CONTEXT))


def rate(times: list[float]) -> float:
    return (len(times) - 1) / (times[-1] - times[0])


async def write_both(mind: Mind, loops: list[Llama]) -> list[float]:
    """Tokens a second for a whole turn of ours, and then for each bare loop given the same prompt."""
    times: list[float] = []
    turn = await mind.stream.send(STORY, turn_request(TOKENS))
    turn.events.listen(lambda event: times.append(time.perf_counter()) if isinstance(event, Output) else None)
    await turn.wait()
    rates = [rate(times)]
    for bare in loops:
        prompt = bare.tokenize(turn.trace.calls[-1].prompt.encode(), special=True)
        rates.append(rate([time.perf_counter() for _ in islice(bare.generate(prompt, temp=0.6), TOKENS)]))
    return rates


async def stop_after(mind: Mind, text: str, moment: type[Prompted | Output], delay: float) -> float:
    """Seconds from Stop until the worker has let go and the turn is saved."""
    reached = asyncio.Event()
    turn = await mind.stream.send(text, turn_request(1000))
    turn.events.listen(lambda event: reached.set() if isinstance(event, moment) else None)
    await reached.wait()
    await asyncio.sleep(delay)
    started = time.perf_counter()
    turn.stop()
    if (await turn.wait()).status != "interrupted" or not mind.residents.loaded:
        raise RuntimeError("The turn ended by itself, or its worker had to be killed.")
    return time.perf_counter() - started


async def most_read_again(mind: Mind) -> int:
    """The most tokens evaluated beyond the message itself, from a chat's second turn on."""
    extras = []
    for text in CHAT:
        turn = await mind.stream.send(text, turn_request(120), "chat")
        await turn.wait()
        own = sum(
            span.tokens for span in turn.trace.calls[-1].spans if span.segment.section is Section.MESSAGE
        )
        extras.append(turn.trace.usage.evaluated_tokens - own)
    return max(extras[1:])


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal, rounds = Journal("generation", arguments), 3 if arguments.quick else 7
    async with fresh_mind(arguments.model) as mind:
        extra = await journal.item("cache", partial(most_read_again, mind))
        report("tokens evaluated beyond the new message, at most", extra, at_most=80)
        model, threads = mind.pool.chat_model, hardware.threads()
        assert isinstance(model, LocalModel)
        loops = [
            Llama(
                model.file,
                n_ctx=CONTEXT,
                n_threads=threads,
                n_threads_batch=threads,
                flash_attn=flash,
                verbose=False,
            )
            for flash in (False, True)
        ]
        rows = [await journal.item(f"write {n}", partial(write_both, mind, loops)) for n in range(rounds)]
        ours, *bare = map(median, zip(*rows, strict=True))
        report("tokens a second, Mindloft", ours)
        report("tokens a second, the bare loop at its better attention setting", max(bare))
        report("ratio", ours / max(bare), at_least=0.95)
        for name, text, moment in (
            ("reading", "The ferry left at dawn. " * 400, Prompted),
            ("writing", STORY, Output),
        ):
            stops = [
                await journal.item(
                    f"{name} {n}", partial(stop_after, mind, f"{n}. {text}", moment, 0.4 + n * 0.45)
                )
                for n in range(rounds)
            ]
            report(f"seconds to stop while {name}, at most", max(stops), at_most=1)


if __name__ == "__main__":
    asyncio.run(main())
