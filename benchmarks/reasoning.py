"""GSM8K's word problems through ``ask``, beside the bare model with its own template and thinking off."""

import asyncio
import json
import re
from decimal import Decimal
from functools import partial

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from benchmarks.reasoning_bare import Bare
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind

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
        questions = [problem["question"] for problem in problems]
        for side in [arguments.only] if arguments.only else ("mindloft", "bare"):
            if side == "bare":
                unanswered = [
                    (n, text) for n, text in enumerate(questions) if f"bare {n}" not in journal.done
                ]
                for number, reply in Bare(model.file, _REPLY_TOKENS).answers(unanswered):
                    journal.keep(f"bare {number}", reply)
            else:
                for number, question in enumerate(questions):
                    await journal.item(f"{side} {number}", partial(through_ask, mind, question))
            right = 0
            for number, problem in enumerate(problems):
                right += final_figure(journal.done[f"{side} {number}"]) == final_figure(problem["answer"])
            target = 0.8 * len(problems) if side == "mindloft" else None
            report(f"{side}: right, of {len(problems)}", right, at_least=target)


if __name__ == "__main__":
    asyncio.run(main())
