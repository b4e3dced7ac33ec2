"""The cognition test: the bare model beside the full agent, on our own questions and on CoSMIC's."""

import asyncio
from functools import partial
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, run_command


async def sit(model: str, **options: object) -> dict[str, Any]:
    async with fresh_mind(model) as mind:
        exam = await run_command(mind, "cognition", **options)
    return {key: exam[key] for key in ("scores", "first_moves", "marks")}


async def main() -> None:
    arguments = parse_arguments(
        __doc__,
        count="questions on each faculty, 20 by default; 0 is all of CoSMIC's",
        only="built-in, the default, or CoSMIC",
    )
    journal, count = (
        Journal(f"cognition-{arguments.only or 'built-in'}", arguments),
        int(arguments.count or (3 if arguments.quick else 20)),
    )
    for name, data in (("built-in", None), ("CoSMIC", str(arguments.data / "cosmic"))):
        for bare in (False, True) if name == (arguments.only or "built-in") else ():
            key, asked = f"{name}, {'bare' if bare else 'agent'}", count if data else count or 20
            row = await journal.item(key, partial(sit, arguments.model, bare=bare, data=data, count=asked))
            print(f"{key}: {row['scores']}; began with a best move in {row['first_moves']:.0%}", flush=True)
    print("Reasoning is graded by a rule, which gives at most 0.8.")


if __name__ == "__main__":
    asyncio.run(main())
