"""One trial in the world, from setting it up to its figures."""

from typing import Any

import msgspec

from mindloft.teams.hierarchy import conducting
from mindloft.teams.hierarchy.conducting import Company, Hierarchy
from mindloft.teams.hierarchy.planning import Author, Planner
from mindloft.teams.hierarchy.playbook import Playbook
from mindloft.teams.records import Expedition
from mindloft.teams.world.quest import Quest
from mindloft.teams.world.roaming import Body, Progress, World
from mindloft.teams.world.server import Server


async def set_out(
    crew: Company, server: Server, plan: Expedition, playbook: Playbook, author: Author | None
) -> tuple[dict[str, Any], str]:
    """Returns its figures, and words for them. It goes on from the run's last step.

    With no author, the rule plans.
    """
    saved = msgspec.convert(crew.run.progress or {}, conducting.Progress)
    progress = msgspec.convert(saved.environment, Progress) if saved.environment else Progress({})
    quest = await Quest.set_up(server, plan, progress.dug)
    progress.bodies = progress.bodies or {member.name: Body(quest.start) for member in crew.run.members[1:]}
    world, organised = World(quest, progress), plan.without not in ("organising", "coordination")
    planner = Planner(crew.run, world, author) if author and organised else None
    await Hierarchy(crew, world, playbook, saved, planner, organised).work()
    return world.result() | {
        "decisions": saved.decisions,
        "left_to_the_rule": saved.by_rule,
    }, world.describe()
