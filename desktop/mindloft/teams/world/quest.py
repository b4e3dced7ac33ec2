"""What the world is set up with for one trial. Members learn of it only through their senses."""

import math
from dataclasses import dataclass

import numpy as np

from mindloft.core.errors import InputError
from mindloft.teams.records import Expedition
from mindloft.teams.world import senses
from mindloft.teams.world.chart import Place
from mindloft.teams.world.senses import Signal
from mindloft.teams.world.server import SIZE, Server, Walked

DIAMOND, DIAMOND_EVERY = "default:diamondblock", 16
RADIUS, REACH = 200, 3
"""A goal is within the first of the start, and is reached within the second."""
_NEAREST, _START_SPREAD, _MOST_TRIES, _APART = 50, 60, 2000, 24
_BEARING_ERROR = 0.15


@dataclass(frozen=True)
class Clue:
    place: Place
    likeness: float
    doubt: float = 0
    """How far out the place may be."""


@dataclass
class Quest:
    server: Server
    plan: Expedition
    start: Place
    goal: Place | None
    wanted: str | Signal
    """A name, a picture or a recording."""
    chance: np.random.Generator

    @classmethod
    async def set_up(cls, server: Server, plan: Expedition, dug: list[Place]) -> "Quest":
        """The same each time for one seed and trial."""
        chance, middle = np.random.default_rng([plan.seed, plan.trial]), (SIZE // 2, SIZE // 2)
        await server.ask(bool, "clear")
        start = await _dry_place(server, middle, (0, _START_SPREAD), [], chance)
        if plan.task == "blocks":
            marks, gone = range(DIAMOND_EVERY // 2, SIZE, DIAMOND_EVERY), set(dug)
            await server.ask(
                bool, "put", things=[(x, z, DIAMOND) for x in marks for z in marks if (x, z) not in gone]
            )
        if plan.task in ("blocks", "explore"):
            return cls(server, plan, start, None, DIAMOND, chance)
        nodes, places = [str(each) for each in chance.permutation(list(senses.THINGS))], list[Place]()
        for _ in nodes:
            places.append(await _dry_place(server, start, (_NEAREST, RADIUS), places, chance))
        things = [(*place, node) for place, node in zip(places, nodes, strict=True)]
        await server.ask(bool, "put", things=things, sounding=plan.task == "sound")
        make = {"image": senses.picture_of, "sound": senses.sound_of}.get(plan.task)
        return cls(
            server,
            plan,
            start,
            places[0],
            make(server.game, nodes[0], 2, chance) if make else nodes[0],
            chance,
        )

    def clues(self, walked: Walked) -> list[Clue]:
        """How like the goal each thing seemed. The fainter a sound, the more roughly its place is known."""
        game, chance, wanted = self.server.game, self.chance, self.wanted
        if isinstance(wanted, str):
            return [Clue((x, z), float(node == wanted)) for x, z, node, _ in walked.seen]
        if self.plan.task == "image":
            return [
                Clue((x, z), senses.looks_alike(wanted, senses.picture_of(game, node, far, chance)))
                for x, z, node, far in walked.seen
            ]
        found = []
        for x, z, node, far in walked.heard:
            spread = _BEARING_ERROR * far
            guess = np.clip(np.round(chance.normal((x, z), spread)), 0, SIZE - 1)
            likeness = senses.sounds_alike(wanted, senses.sound_of(game, node, far, chance))
            found.append(Clue((int(guess[0]), int(guess[1])), likeness, 3 * spread))
        return found


async def _dry_place(
    server: Server, centre: Place, span: tuple[int, int], taken: list[Place], chance: np.random.Generator
) -> Place:
    """Anywhere in a ring is as likely as anywhere else. The ring widens if it is all sea."""
    for tries in range(_MOST_TRIES):
        far, angle = (
            math.sqrt(chance.uniform(span[0] ** 2, (span[1] + tries // 20) ** 2)),
            chance.uniform(0, math.tau),
        )
        x, z = round(centre[0] + far * math.cos(angle)), round(centre[1] + far * math.sin(angle))
        free = 0 <= min(x, z) <= max(x, z) < SIZE and all(math.dist((x, z), each) > _APART for each in taken)
        if free and await server.ask(bool, "dry", x=x, z=z):
            return x, z
    raise InputError("This world is nearly all sea. Choose another seed.")
