"""The HAS paper's tasks, on a real Luanti server.

``--only rule`` gives the paper's tables for the scoring rule, which asks no model: 15 seeds, two trials each.
``--only model`` has the model plan for 1 and 4 agents on three seeds, beside the rule and random plans.
Seeds 0 to 2 are for working, and the quick form takes the first. Seeds 3 to 5 are reported.
"""

import asyncio
from functools import partial
from statistics import fmean
from typing import Any, get_args

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from benchmarks.random_plans import RandomAuthor
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.drives.goals import Budget, Goal
from mindloft.teams.hierarchy.planning import Author
from mindloft.teams.hierarchy.playbook import Playbook
from mindloft.teams.records import Expedition, Member, Policy, Run, Team, WorldTask
from mindloft.teams.world.expedition import set_out
from mindloft.teams.world.server import Server, open_world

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
PLANNED: dict[WorldTask, tuple[str, int]] = {"explore": ("area", 5), "blocks": ("blocks", 100)}
"""The tasks that the model plans for, each with its figure and its iterations."""
DRAWS = 10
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


async def unrecorded(server: Server, size: int, plan: Expedition, author: Author | None) -> dict[str, Any]:
    crew: Any = Unrecorded(size)
    return (await set_out(crew, server, plan, Playbook(plan.task), author))[0]


async def one_seed(seed: int) -> Rows:
    rows: Rows = {}
    async with open_world(Folders.from_environment().world, seed, ignore) as server:
        for task in TASKS:
            for name, (size, without) in TEAMS.items():
                for trial in range(2):
                    plan = Expedition(task, seed, trial=trial, without=without)
                    rows.setdefault(f"{task}/{name}", []).append(await unrecorded(server, size, plan, None))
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


async def by_model(model: str, task: WorldTask, seed: int, size: int) -> dict[str, Any]:
    """Each starts afresh, with no plans remembered."""
    figure, iterations = PLANNED[task]
    async with fresh_mind(model) as mind:
        values = {"task": task, "seed": seed, "agents": size, "iterations": iterations, "policy": "model"}
        turn = await run_command(mind, "world run", **values)
    kept = {key: turn[key] for key in ("decisions", "left_to_the_rule", "iterations")}
    return kept | {"figure": turn[figure], "calls": turn["usage"]["model_calls"]}


async def baselines(task: WorldTask, seed: int) -> dict[str, list[float]]:
    figure, iterations = PLANNED[task]
    ruled, drawn = (Expedition(task, seed, policy, iterations) for policy in get_args(Policy))
    async with open_world(Folders.from_environment().world, seed, ignore) as server:
        return {
            "rule, 1": [(await unrecorded(server, 1, ruled, None))[figure]],
            "rule, 4": [(await unrecorded(server, 4, ruled, None))[figure]],
            "random, 4": [
                (await unrecorded(server, 4, drawn, RandomAuthor(n)))[figure] for n in range(DRAWS)
            ],
        }


async def compare(journal: Journal, model: str, task: WorldTask, seeds: list[int]) -> None:
    others = [await journal.item(f"{task} {seed}", partial(baselines, task, seed)) for seed in seeds]
    figures = {name: [fmean(row[name]) for row in others] for name in others[0]}
    for size in (4, 1):
        rows = [
            await journal.item(f"{task} {seed} {size}", partial(by_model, model, task, seed, size))
            for seed in seeds
        ]
        print(task, size, rows, flush=True)
        figures[f"model, {size}"] = [row["figure"] for row in rows]
    for name, by_seed in figures.items():
        print(f"{task}, {name}: {fmean(by_seed):,.0f}; by seed {[round(figure) for figure in by_seed]}")
    ours = fmean(figures["model, 4"])
    report(f"{task}: the model's 4 over its 1", ours / fmean(figures["model, 1"]), at_least=3)
    report("  over the rule's 4", ours / fmean(figures["rule, 4"]), at_least=0.9)
    report("  over random plans", ours / fmean(figures["random, 4"]))
    pairs = zip(figures["model, 4"], others, strict=True)
    beaten = sum(own > drawn for own, row in pairs for drawn in row["random, 4"])
    report(f"  random runs on the same seed that it beat, of {DRAWS * len(seeds)}", beaten)


async def main() -> None:
    arguments = parse_arguments(__doc__, only="rule or model", seeds="for the model, separated by commas")
    if arguments.only != "model":
        journal, count = Journal("world", arguments), 2 if arguments.quick else 15
        tabulate([await journal.item(str(seed), partial(one_seed, seed)) for seed in range(count)])
    if arguments.only != "rule":
        journal, seeds = (
            Journal("world-model", arguments),
            arguments.seeds or ("0" if arguments.quick else "3,4,5"),
        )
        for task in PLANNED:
            await compare(journal, arguments.model, task, list(map(int, seeds.split(","))))


if __name__ == "__main__":
    asyncio.run(main())
