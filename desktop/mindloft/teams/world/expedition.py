"""One trial in the world, from setting it up to its figures."""

import msgspec

from mindloft.teams.hierarchy import conducting
from mindloft.teams.hierarchy.conducting import Company, Hierarchy
from mindloft.teams.hierarchy.playbook import Playbook
from mindloft.teams.records import Expedition
from mindloft.teams.world.quest import Quest
from mindloft.teams.world.roaming import Body, Progress, World
from mindloft.teams.world.server import Server


async def set_out(crew: Company, server: Server, plan: Expedition, playbook: Playbook) -> World:
    """It goes on from the run's last step, if there is one."""
    saved = msgspec.convert(crew.run.progress or {}, conducting.Progress)
    progress = msgspec.convert(saved.environment, Progress) if saved.environment else Progress({})
    quest = await Quest.set_up(server, plan, progress.dug)
    progress.bodies = progress.bodies or {each.name: Body(quest.start) for each in crew.run.members[1:]}
    world, modelled = World(quest, progress), plan.policy == "model"
    organised = plan.without not in ("organising", "coordination")
    await Hierarchy(crew, world, playbook, saved.groups, organised, invents=modelled, chooses=modelled).work()
    return world
