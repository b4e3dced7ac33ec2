"""Self-Instruct's ordinary requests, with a library installed. No tool and no document should take them.

The classifier's threshold was chosen on the even lines, so the odd ones are reported.
"""

import asyncio
import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.everyday import household
from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.core.events import CallStarted, Event
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.mind import Mind
from mindloft.workspace.request import TurnRequest


async def take(mind: Mind, text: str) -> dict[str, Any]:
    """The turn is stopped once a reply with no passages is begun, since nothing can take it after that."""
    turn = await mind.stream.send(text, TurnRequest(ReplyOptions(creativity=0, reply_length=48)))

    def follow(event: Event) -> None:
        if isinstance(event, CallStarted) and event.task in (Task.REPLY, Task.CODE):
            sections = {segment.section for segment in event.thought[-1].segments} if event.thought else set()
            if "passages" not in sections:
                turn.stop()

    with turn.events.listening(follow):
        reply = await turn.wait()
    return {
        "text": text,
        "taken": reply.route not in ("chat", "code"),
        "chose": any(call.task == Task.ACT for call in turn.trace.calls),
        "reply": reply.text,
    }


async def main() -> None:
    arguments = parse_arguments(__doc__, half="odd, the default, or even")
    lines = (arguments.data / "open-requests" / "self-instruct.jsonl").read_text("utf-8").splitlines()
    half = arguments.half or "odd"
    texts = [json.loads(line)["text"] for line in lines[half == "even" :: 8 if arguments.quick else 2]]
    journal = Journal(f"open-requests-{half}", arguments)
    with tempfile.TemporaryDirectory(prefix="mindloft-benchmark-") as scratch:
        async with fresh_mind(arguments.model) as mind:
            await household.furnish(mind, household.home_of("working"), Path(scratch))
            rows = [await journal.item(str(n), partial(take, mind, text)) for n, text in enumerate(texts)]
    report(f"put to the model for a choice, of {len(rows)}", sum(row["chose"] for row in rows))
    report("taken by a tool or a document", sum(row["taken"] for row in rows), at_most=0.02 * len(rows))


if __name__ == "__main__":
    asyncio.run(main())
