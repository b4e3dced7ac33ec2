"""Facts proposed from ordinary messages that hold none, and from messages that tell one in passing."""

import asyncio
import tomllib
from functools import partial
from pathlib import Path

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.core.events import ignore
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.scheduler import Caller


async def main() -> None:
    arguments = parse_arguments(__doc__, half="working, the default, or reporting, for counts only")
    half, step = arguments.half or "working", 2 if arguments.quick else 1
    cases = tomllib.loads(Path(__file__).with_name(f"noticing-{half}.toml").read_text("utf-8"))
    ordinary, telling = cases["ordinary"][::step], cases["telling"][::step]
    journal = Journal(f"noticing-{half}", arguments)
    async with fresh_mind(arguments.model) as mind:
        caller = Caller((await mind.agents.find()).id, ReplyOptions(), ignore)
        for text in [*ordinary, *(case["say"] for case in telling)]:
            await journal.item(text, partial(mind.proposer.notice, text, caller))
    facts = journal.done
    wrong = [text for text in ordinary if facts[text]]
    missed = [
        case["say"]
        for case in telling
        if case["has"].casefold() not in " ".join(facts[case["say"]]).casefold()
    ]
    for text in [*wrong, *missed] if half == "working" else ():
        print(f"{text!r}: {facts[text]}")
    report(
        f"ordinary messages that gave a fact, of {len(ordinary)}", len(wrong), at_most=0.03 * len(ordinary)
    )
    report(f"facts told in passing that were noticed, of {len(telling)}", len(telling) - len(missed))


if __name__ == "__main__":
    asyncio.run(main())
