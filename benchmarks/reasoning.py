"""GSM8K's word problems through ``ask``, beside the bare model with its own template and thinking off."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from decimal import Decimal
from functools import cached_property, partial
from typing import TYPE_CHECKING

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.foundation import hardware
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind

if TYPE_CHECKING:
    from llama_cpp import Llama

_REPLY_TOKENS = 512
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_MARKED = re.compile(r"\\boxed\{(.+?)\}|\*\*(.+?)\*\*")


def final_figure(reply: str) -> Decimal | None:
    """In the last line with a number: the last one that is boxed or bold, or else the last of all."""
    lines = [line for line in reply.splitlines() if _NUMBER.search(line)]
    if not lines:
        return None
    marked = " ".join(boxed or bold for boxed, bold in _MARKED.findall(lines[-1]))
    return Decimal((_NUMBER.findall(marked) or _NUMBER.findall(lines[-1]))[-1].replace(",", ""))


class Bare:
    def __init__(self, model: LocalModel) -> None:
        self._file = model.file

    @cached_property
    def _model(self) -> "Llama":
        from llama_cpp import Llama

        threads = hardware.threads()
        return Llama(self._file, n_ctx=2048, n_threads=threads, n_threads_batch=threads, verbose=False)

    async def answer(self, question: str) -> str:
        messages = [{"role": "system", "content": "/no_think"}, {"role": "user", "content": question}]
        done = self._model.create_chat_completion(messages, temperature=0, max_tokens=_REPLY_TOKENS)  # type: ignore[arg-type]
        return done["choices"][0]["message"]["content"] or ""  # type: ignore[index]


async def through_ask(mind: Mind, question: str) -> str:
    turn = await run_command(mind, "ask", text=question, creativity=0, reply_length=_REPLY_TOKENS)
    return str(turn["answer"])


async def main() -> None:
    arguments = parse_arguments(__doc__, only="mindloft or bare", count="how many problems; 60 unless quick")
    journal = Journal("reasoning", arguments)
    lines = (arguments.data / "gsm8k" / "problems.jsonl").read_text("utf-8").splitlines()
    problems = [json.loads(line) for line in lines[: int(arguments.count or (5 if arguments.quick else 60))]]
    async with fresh_mind(arguments.model) as mind:
        if not isinstance(model := mind.pool.chat_model, LocalModel):
            raise SystemExit("The bare side needs a local model. Name one with --model.")
        sides: dict[str, Callable[[str], Awaitable[str]]] = {
            "mindloft": partial(through_ask, mind),
            "bare": Bare(model).answer,
        }
        for side in [arguments.only] if arguments.only else sides:
            right = 0
            for number, problem in enumerate(problems):
                reply = await journal.item(f"{side} {number}", partial(sides[side], problem["question"]))
                right += final_figure(reply) == final_figure(problem["answer"])
            target = 0.8 * len(problems) if side == "mindloft" else None
            report(f"{side}: right, of {len(problems)}", right, at_least=target)


if __name__ == "__main__":
    asyncio.run(main())
