"""Every speed target, each beside its baseline in the same run, in the real window with memory and tools on.

Without a display, run it under xvfb-run.
"""

from functools import partial

from benchmarks.harness import Journal, parse_arguments, report
from benchmarks.speed import cold, first_word, footprint, quick_ask, smoothness
from benchmarks.speed.stage import Part, Setup, run_with_qt

PARTS: dict[str, Part] = {
    "chat": first_word.in_a_chat,
    "return": first_word.on_returning,
    "background": first_word.during_background_work,
    "generation": smoothness.generation,
    "stalls": smoothness.stalls,
    "opening": smoothness.opening_a_chat,
    "start": footprint.start,
    "cold": cold.asking,
    "quick": quick_ask.appearing,
    "memory": footprint.memory_and_rest,
}


async def main() -> None:
    arguments = parse_arguments(__doc__, only=f"some of {','.join(PARTS)}")
    journal, setup = Journal("speed", arguments), Setup(arguments.model, arguments.quick)
    for name in arguments.only.split(",") if arguments.only else PARTS:
        for label, value, target in await journal.item(name, partial(PARTS[name], setup)):
            report(label, value, **target)


if __name__ == "__main__":
    run_with_qt(main)
