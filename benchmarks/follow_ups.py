"""Follow-up questions from MTRAG-UN: how often a gold passage is among those that the model would read.

All passages are pooled in one library. Each question is asked alone, and after its conversation's last turns.
A turn is stopped as it starts to read, since only its search is measured.
"""

import asyncio
import json
import random
import time
import uuid
from functools import partial
from typing import Any, Literal

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.chats.records import Chat, Message
from mindloft.core.events import CallStarted, Event
from mindloft.core.thought import Section
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.mind import Mind
from mindloft.workspace.request import TurnRequest

_EARLIER_MESSAGES = 4
_QUICK, _FULL = 12, 40


async def start_chat(mind: Mind, turns: list[dict[str, str]]) -> str:
    """As if the earlier questions had been answered from the library."""
    agent, chat_id, now = (await mind.agents.find()).id, uuid.uuid4().hex, time.time()
    messages: list[Message] = []
    for turn in turns:
        parent = messages[-1].id if messages else None
        role: Literal["user", "assistant"] = "user" if turn["speaker"] == "user" else "assistant"
        messages.append(
            Message(uuid.uuid4().hex, chat_id, parent, agent, role, turn["text"], now, route="documents")
        )
    await mind.messages.add(*messages, new_chat=Chat(chat_id, chat_id, agent, now, now))
    return chat_id


async def files_read(mind: Mind, text: str, chat: str | None, *, sources_only: bool) -> set[str]:
    ids: set[str] = set()
    turn = await mind.stream.send(text, TurnRequest(ReplyOptions(), sources_only=sources_only), chat)

    def watch(event: Event) -> None:
        if isinstance(event, CallStarted) and event.task != Task.ACT and event.thought:
            ids.update(
                s.source.partition(":")[2]
                for s in event.thought[-1].segments
                if s.section is Section.PASSAGES
            )
            turn.stop()

    with turn.events.listening(watch):
        await turn.wait()
    return {document.name for document in await mind.long_term.documents.all() if document.id in ids}


async def measure(mind: Mind, task: dict[str, Any], names: dict[str, str]) -> dict[str, bool]:
    *earlier, last = task["turns"]
    gold = {names[passage["id"]] for passage in task["passages"]}
    alone = await files_read(mind, last["text"], None, sources_only=True)
    chat = await start_chat(mind, earlier[-_EARLIER_MESSAGES:])
    in_chat = await files_read(mind, last["text"], chat, sources_only=False)
    return {"alone": bool(gold & alone), "in chat": bool(gold & in_chat)}


async def main() -> None:
    arguments = parse_arguments(__doc__)
    journal = Journal("follow-ups", arguments)
    lines = (arguments.data / "mtrag" / "tasks.jsonl").read_text("utf-8").split("\n")
    tasks = [json.loads(line) for line in lines if line]
    texts = {passage["id"]: passage["text"] for task in tasks for passage in task["passages"]}
    names = {key: f"{number}.txt" for number, key in enumerate(texts)}
    asked = [(str(n), task) for n, task in enumerate(tasks) if len(task["turns"]) > 1 and task["passages"]]
    random.Random(1).shuffle(asked)
    asked = asked[:_QUICK] if arguments.quick else asked[-_FULL:]  # The quick form's are for working.
    async with fresh_mind(arguments.model) as mind:
        (folder := mind.folders.home / "passages").mkdir()
        for key, text in texts.items():
            (folder / names[key]).write_text(text, "utf-8")
        await run_command(mind, "docs add", path=str(folder))
        rows = [await journal.item(key, partial(measure, mind, task, names)) for key, task in asked]
    alone = sum(row["alone"] for row in rows)
    report(f"by the last message alone, of {len(rows)}", alone)
    report(f"in the conversation, of {len(rows)}", sum(row["in chat"] for row in rows), at_least=1.3 * alone)


if __name__ == "__main__":
    asyncio.run(main())
