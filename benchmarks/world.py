"""The tables of the HAS paper, on a real Luanti server.

A scoring rule chooses in the full tables: 15 seeds, with two trials in each. ``--only model`` has the chat
model choose among the same options, in one short trial of each task, beside the rule in that same trial.
"""

import asyncio
from functools import partial
from statistics import fmean
from typing import Any, get_args

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.drives.goals import Budget, Goal
from mindloft.teams.hierarchy.playbook import Playbook
from mindloft.teams.records import Expedition, Member, Run, Team, WorldTask
from mindloft.teams.world.expedition import set_out
from mindloft.teams.world.server import open_world

TASKS: tuple[WorldTask, ...] = get_args(WorldTask)
TEAMS: dict[str, tuple[int, Any]] = {
    "1": (1, None),
    "2": (2, None),
    "4": (4, None),
    "8": (8, None),
    "8, uncoordinated": (8, "coordination"),
    "8, no dynamic map": (8, "map"),
    "8, no auto-organising": (8, "organising"),
}
Rows = dict[str, list[dict[str, Any]]]


class Unrecorded:
    """A crew that stores no messages, and has no model."""

    def __init__(self, size: int) -> None:
        members = [Member(f"Agent {number}", "") for number in range(size + 1)]
        self.run = Run(Team("World", "hierarchy", ("",), size), Goal("", "", Budget()), members)

    def say(self, *_: str) -> None: ...

    def take_heard(self) -> list[str]:
        return []

    async def step(self, *_: object) -> None: ...


async def one_seed(seed: int) -> Rows:
    rows: Rows = {}
    async with open_world(Folders.from_environment().world, seed, ignore) as server:
        for task in TASKS:
            for name, (size, without) in TEAMS.items():
                for trial in range(2):
                    crew: Any = Unrecorded(size)
                    world = await set_out(
                        crew, server, Expedition(task, seed, trial=trial, without=without), Playbook(task)
                    )
                    rows.setdefault(f"{task}/{name}", []).append(world.result())
    print(f"seed {seed}", flush=True)
    return rows


def tabulate(seeds: list[Rows]) -> None:
    def mean(task: str, team: str, figure: str) -> float:
        """Iterations are averaged over the trials that succeeded."""
        rows = [row for each in seeds for row in each[f"{task}/{team}"]]
        return fmean(
            [row[figure] for row in rows if row["success"] or figure in ("success", "area", "blocks")] or [0]
        )

    print(f"{2 * len(seeds)} trials. Goals: success, iterations. Blocks: dug, iterations to the first ten.")
    print("| agents | image | object | sound | blocks | area |")
    for team in TEAMS:
        goals = [
            f"{mean(task, team, 'success'):.2f}, {mean(task, team, 'iterations'):.0f}"
            for task in ("image", "object", "sound")
        ]
        blocks = f"{mean('blocks', team, 'blocks'):.0f}, {mean('blocks', team, 'first_ten_blocks_at'):.1f}"
        print(f"| {team} | {' | '.join(goals)} | {blocks} | {mean('explore', team, 'area'):,.0f} |")
    for task, figure, target in (("explore", "area", 6.8), ("blocks", "blocks", 5.4)):
        report(f"{figure}, 8 over 1", mean(task, "8", figure) / mean(task, "1", figure), at_least=target)
    for task, alone, together in (("image", 0.76, 0.84), ("object", 0.83, 0.95), ("sound", 0.87, 0.99)):
        report(f"{task} success, with 8", mean(task, "8", "success"), at_least=together)
        report(
            f"{task} success, 8 over 1",
            mean(task, "8", "success") / mean(task, "1", "success"),
            at_least=round(together / alone, 2),
        )


async def modelled(model: str, task: str, policy: str) -> dict[str, Any]:
    async with fresh_mind(model) as mind:
        turn = await run_command(mind, "world run", task=task, agents=2, iterations=20, policy=policy)
    return {key: turn[key] for key in ("area", "blocks", "success", "iterations")} | {
        "calls": turn["usage"]["model_calls"]
    }


async def main() -> None:
    arguments = parse_arguments(__doc__, only="rule or model", tasks="for the model, separated by commas")
    if arguments.only != "model":
        journal = Journal("world", arguments)
        tabulate(
            [
                await journal.item(str(seed), partial(one_seed, seed))
                for seed in range(2 if arguments.quick else 15)
            ]
        )
    if arguments.only != "rule":
        journal = Journal("world-model", arguments)
        for task in (
            arguments.tasks.split(",") if arguments.tasks else TASKS[: 2 if arguments.quick else None]
        ):
            for policy in ("rule", "model"):
                print(
                    task,
                    policy,
                    await journal.item(f"{task} {policy}", partial(modelled, arguments.model, task, policy)),
                    flush=True,
                )


if __name__ == "__main__":
    asyncio.run(main())
