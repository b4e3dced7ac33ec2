"""What guessing tokens gains over a bare llama-cpp-python loop, and what decoding together would gain.

Both sides are greedy, and get the same prompt. Only the time from the first token to the last counts.
"""

import asyncio
import ctypes
import time
from functools import partial
from itertools import islice, takewhile
from statistics import median

import llama_cpp

from benchmarks.everyday.household import home_of
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from benchmarks.speed.bare import load
from mindloft.core.events import Event, Output, Prompted, ignore
from mindloft.core.thought import Entry, Section
from mindloft.foundation import hardware
from mindloft.foundation.engine import Request
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.foundation.scheduler import Assignment, Caller
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind

_CONTEXT, _TOKENS = 4096, 80
_DRAFTS = (
    "Hi Marta, thanks for you message. I wont be able to come on thursday becuase my daughter has a "
    "dentist apointment, but I could do friday morning if that works for you. Let me know what time suit "
    "you best and I will book the small room on the second floor.",
    "Dear Sir or Madam, I am writting to complain about the washing machine that I brought from your shop "
    "last month. It has leaked twice and the door dont close properly. I would like it to be repaired or "
    "replaced as soon as possible, and I have attached the reciept.",
    "the garden was looking realy good this year untill the storm came. we lost two of the apple trees and "
    "most of the fence, and the neighbours shed ended up in are pond. were hoping to get it all sorted "
    "before the spring.",
)
_QUESTIONS = {
    "allotment-minutes.md": "What was decided?",
    "nursery-terms.md": "What do I owe if I am late, and how much notice must I give?",
    "cetirizine-leaflet.txt": "How much should be taken, and what if a dose is missed?",
}
_CHAT = (
    "Write a story about a lighthouse keeper.",
    "Why is the sky blue?",
    "Any tips for a first trip to Porto?",
)
_PREFIX, _STEPS = 128, 12


def _tasks() -> dict[str, tuple[float, list[str]]]:
    """Each kind's target, and its messages."""
    library = home_of("knowing") / "library"
    cited = [
        f"{(library / name).read_text('utf-8')}\n{question} Answer by quoting the text."
        for name, question in _QUESTIONS.items()
    ]
    drafts = [
        f"Correct the spelling and grammar. Give only the corrected text.\n\n{text}" for text in _DRAFTS
    ]
    return {"correcting": (1.6, drafts), "citing": (1.2, cited), "free chat": (0.97, list(_CHAT))}


async def write_both(mind: Mind, bare: llama_cpp.Llama, text: str) -> tuple[float, float, bool]:
    """Tokens a second for Mindloft and for the bare loop, and whether they wrote the same."""
    prompt, times = "", []

    def follow(event: Event) -> None:
        nonlocal prompt
        if isinstance(event, Prompted):
            prompt = "".join(span.segment.text for span in event.spans)
        elif isinstance(event, Output):
            times.append(time.perf_counter())

    async def write(assignment: Assignment) -> str:
        request = Request((Entry.of("user", Section.MESSAGE, text),), _TOKENS, temperature=0)
        return (await assignment.generate(request, follow)).text

    ours = await mind.scheduler.run(Task.REPLY, Caller("", ReplyOptions(context=_CONTEXT), ignore), write)
    written = bare.generate(bare.tokenize(prompt.encode(), special=True), temp=0)
    tokens = islice(takewhile(lambda token: token != bare.token_eos(), written), _TOKENS)
    timed = {time.perf_counter(): token for token in tokens}
    theirs = bare.detokenize(list(timed.values())).decode(errors="replace")
    return _rate(times), _rate(list(timed)), ours.strip() == theirs.strip()


def _rate(times: list[float]) -> float:
    return (len(times) - 1) / (times[-1] - times[0])


async def together(bare: llama_cpp.Llama) -> dict[str, float]:
    """Tokens a second in all, for sequences that share a prefix and each get a token in every batch."""
    parameters = llama_cpp.llama_context_default_params()
    parameters.n_ctx, parameters.n_seq_max, parameters.kv_unified = _CONTEXT, 16, True
    parameters.n_threads = parameters.n_threads_batch = hardware.threads()
    parameters.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
    context = llama_cpp.llama_init_from_model(bare.model, parameters)
    assert context
    memory, batch, rates = llama_cpp.llama_get_memory(context), llama_cpp.llama_batch_init(16, 0, 1), {}
    assert memory
    prefix = (ctypes.c_int32 * _PREFIX)(*range(100, 100 + _PREFIX))
    llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(prefix, _PREFIX))
    for count in (1, 4, 16):
        for sequence in range(count):
            llama_cpp.llama_memory_seq_rm(memory, sequence, _PREFIX, -1)
            llama_cpp.llama_memory_seq_cp(memory, 0, sequence, 0, _PREFIX)
        batch.n_tokens, started = count, time.perf_counter()
        for step in range(_STEPS):
            for sequence in range(count):
                batch.token[sequence], batch.pos[sequence] = 300 + step + sequence, _PREFIX + step
                batch.n_seq_id[sequence], batch.seq_id[sequence][0] = 1, sequence
                batch.logits[sequence] = True
            if llama_cpp.llama_decode(context, batch):
                raise RuntimeError("llama.cpp refused the batch.")
        rates[str(count)] = count * _STEPS / (time.perf_counter() - started)
    llama_cpp.llama_batch_free(batch)
    llama_cpp.llama_free(context)
    return rates


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal = Journal("writing", arguments)
    async with fresh_mind(arguments.model) as mind:
        model = mind.pool.chat_model
        assert isinstance(model, LocalModel)
        bare = load(model.file, _CONTEXT, hardware.threads(), flash=False)
        for kind, (target, texts) in _tasks().items():
            rows = [
                await journal.item(f"{kind} {repeat} {text}", partial(write_both, mind, bare, text))
                for repeat in range(1 if arguments.quick else 3)
                for text in texts
            ]
            report(f"{kind}: tokens a second", median(ours for ours, _, _ in rows))
            report(
                "  times the bare loop's", median(ours / theirs for ours, theirs, _ in rows), at_least=target
            )
            report(f"  replies that are the same, of {len(rows)}", sum(is_same for _, _, is_same in rows))
    rates = await journal.item("together", partial(together, bare))
    for count in ("4", "16"):
        report(f"{count} sequences in bare llama.cpp, times one's tokens a second", rates[count] / rates["1"])


if __name__ == "__main__":
    asyncio.run(main())
