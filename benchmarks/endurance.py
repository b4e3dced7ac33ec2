"""500 turns in the window with the small model: whether memory and open files stay flat."""

from functools import partial

from PySide6.QtWidgets import QApplication

from benchmarks.harness import Journal, parse_arguments, report
from benchmarks.speed.first_word import CHAT
from benchmarks.speed.footprint import family
from benchmarks.speed.stage import Setup, run_with_qt, scratch, staged

_TURNS_IN_A_CHAT = 25


async def run(turns: int) -> list[tuple[float, int]]:
    """Megabytes and open files in all our processes, at the end of each chat."""
    samples = []
    with scratch() as folders:
        async with staged(Setup("smollm2-135m", False), folders) as stage:
            await stage.reply_length(12)
            for number in range(1, turns + 1):
                await stage.send(f"{CHAT[number % len(CHAT)]} ({number})")
                if number % _TURNS_IN_A_CHAT == 0:
                    await stage.mind.idle.settle()
                    await stage.open(None)
                    processes = family(QApplication.applicationPid())
                    samples.append(
                        (
                            sum(each.memory_info().rss for each in processes) / 1e6,
                            sum(each.num_fds() for each in processes),
                        )
                    )
    return samples


async def main() -> None:
    arguments = parse_arguments(__doc__)
    turns = 150 if arguments.quick else 500
    samples = await Journal("endurance", arguments).item("run", partial(run, turns))
    early_size, size = samples[3][0], samples[-1][0]
    early_files, files = (max(count for _, count in each) for each in (samples[:4], samples[-4:]))
    report("MB after 100 turns", early_size)
    report(f"  times that, after {turns}", size / early_size, at_most=1.05)
    report("most open files in the first 100 turns", early_files)
    report("  more, in the last 100", files - early_files, at_most=0)


if __name__ == "__main__":
    run_with_qt(main)
