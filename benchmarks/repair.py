"""The repair loop on MBPP. The model is shown a task's first assert, and is scored on all of them."""

import asyncio
import json
import random
from functools import partial
from typing import Any

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.mind import Mind
from mindloft.workspace.routing.programs import python_in


async def attempt(mind: Mind, task: dict[str, Any]) -> dict[str, Any]:
    """The first version is what the model would have given with no loop."""
    turn = await run_command(
        mind, "ask", text=f"{task['prompt']}\n{task['test_list'][0]}", allow="run_python", reply_length=400
    )
    trace = await mind.traces.load(turn["message"])
    assert trace

    async def passes(reply: str) -> bool:
        program = "\n".join(["import math", *task["test_imports"], python_in(reply), *task["test_list"]])
        return not (await mind.workshop.sandbox.run(program)).error

    first = next(call.output for call in trace.calls if call.task == "code")
    return {
        "first": await passes(first),
        "last": await passes(turn["answer"]),
        "runs": len(turn["calls"]),
        "answer": turn["answer"],
    }


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal = Journal("repair", arguments)
    tasks = json.loads((arguments.data / "mbpp" / "sanitized-mbpp.json").read_bytes())
    random.Random(0).shuffle(tasks)
    async with fresh_mind(arguments.model) as mind:
        sample = tasks[-8:] if arguments.quick else tasks[:40]
        rows = [await journal.item(str(task["task_id"]), partial(attempt, mind, task)) for task in sample]
        print(f"sandbox: {'bubblewrap' if await mind.workshop.sandbox.is_full_python() else 'Monty'}")
    report(f"right as first written, of {len(rows)}", sum(row["first"] for row in rows))
    report("sent for repair", sum(row["runs"] > 1 for row in rows))
    report("fixed", sum(row["last"] and not row["first"] for row in rows))
    report("broken", sum(row["first"] and not row["last"] for row in rows))
    report("right in the end", sum(row["last"] for row in rows))


if __name__ == "__main__":
    asyncio.run(main())
