"""Whether an agent with eight skills takes up the right one for a message, and none when none fits."""

import asyncio
import time
import tomllib
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report
from mindloft.agents.agent import Skill
from mindloft.core.events import ignore
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.scheduler import Caller
from mindloft.workspace.working_memory.skills import SkillChooser


async def main() -> None:
    arguments = parse_arguments(__doc__, half="working or reporting (the default)")
    path = Path(__file__).with_name(f"skills-{arguments.half or 'reporting'}.toml")
    cases = tomllib.loads(path.read_text("utf-8"))
    skills = [Skill(skill["name"], skill["description"], "") for skill in cases["skills"]]
    journal, outcomes, seconds = Journal(path.stem, arguments), [], []
    async with fresh_mind(arguments.model) as mind:
        await mind.encoders.provide_multilingual(ignore)
        chooser = SkillChooser(mind.encoders, mind.scheduler)
        caller = Caller("", ReplyOptions(), ignore)

        async def choose(text: str) -> tuple[str, float]:
            started = time.perf_counter()
            chosen = await chooser.choose(text, await mind.classifier.read(text), skills, caller)
            return chosen.name if chosen else "", time.perf_counter() - started

        for message in cases["messages"][:: 2 if arguments.quick else 1]:
            chosen, taken = await journal.item(message["text"], partial(choose, message["text"]))
            outcomes.append((message["skill"], chosen))
            seconds.append(taken)
    calling = [(wanted, chosen) for wanted, chosen in outcomes if wanted]
    others = [chosen for wanted, chosen in outcomes if not wanted]
    report(f"the right skill, of {len(calling)}", sum(wanted == chosen for wanted, chosen in calling))
    report("  a wrong one", sum(chosen not in ("", wanted) for wanted, chosen in calling))
    report(f"a skill where none fits, of {len(others)}", sum(map(bool, others)))
    report("seconds to choose, the median", median(seconds))


if __name__ == "__main__":
    asyncio.run(main())
