"""The world as an environment: where each member could go, and what it finds there."""

import math
import re
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from mindloft.core.text import plural
from mindloft.teams.hierarchy.environment import Option, Report
from mindloft.teams.records import Member
from mindloft.teams.world import chart as maps
from mindloft.teams.world import senses
from mindloft.teams.world.chart import GROUNDS, SIDE, WINDS, Chart, Mask, Place, cell_of
from mindloft.teams.world.quest import RADIUS, REACH, Quest
from mindloft.teams.world.server import CELL, STRIDE, Walked

_FIRST_BLOCKS = 10
_ANOTHERS_PART, _FEW_CELLS, _SAME_THING = 0.3, 4, 11
_LEAD = 1000.0
_PATIENCE = 3
"""Steps in its own part that give nothing, after which a member is stuck."""


class Body(Struct):
    place: Place
    ground: int = 0
    facing: str = ""
    stalled: bool = False
    """Whether its last step showed nothing new."""
    fruitless: int = 0
    """Steps since it last gained what the task is after, or set out."""


class Progress(Struct):
    bodies: dict[str, Body]
    covered: Chart = field(default_factory=Chart)
    """All that anyone has seen. It is the members' map, unless that is switched off."""
    own: dict[str, Chart] = {}
    dug: list[Place] = []
    iterations: int = 0
    first_blocks_at: int | None = None
    declared: Place | None = None
    success: bool = False
    favoured: str = ""

    @property
    def area(self) -> int:
        return (SIDE * SIDE - self.covered.cells.count(0)) * CELL * CELL


class World:
    def __init__(self, quest: Quest, progress: Progress) -> None:
        self._quest, self.progress, self._plan = quest, progress, quest.plan
        self.task = f"world {quest.plan.task}"
        east, south = maps.offsets(quest.start)
        self._bounds: Mask = np.hypot(east, south) <= (RADIUS + CELL if quest.goal else math.inf)
        sector = np.round(np.arctan2(south, east) / math.tau * len(WINDS)) % len(WINDS)
        self._parts: dict[str, Mask] = {name: (sector == n) & self._bounds for n, name in enumerate(WINDS)}
        self._claimed: Mask = np.zeros((SIDE, SIDE), bool)
        self._claimed_leads: set[Place] = set()

    @property
    def finished(self) -> bool:
        return bool(self.progress.declared) or self.progress.iterations >= self._plan.most_iterations

    def result(self) -> dict[str, object]:
        own, task = self.progress, self._plan.task
        success = (
            own.success
            if self._quest.goal
            else len(own.dug) >= _FIRST_BLOCKS
            if task == "blocks"
            else own.area > 0
        )
        figures = {"area": own.area, "blocks": len(own.dug), "success": success, "iterations": own.iterations}
        return figures | {"first_ten_blocks_at": own.first_blocks_at}

    def describe(self) -> str:
        own = self.progress
        dug = f", and {plural(len(own.dug), 'diamond')} dug" * (self._plan.task == "blocks")
        return f"After {plural(own.iterations, 'iteration')}, {own.area:,} square blocks have been seen{dug}."

    def work(self) -> dict[str, float]:
        unseen = self.progress.covered.unseen | (self._plan.without == "map")
        return {name: int(np.count_nonzero(each & unseen)) for name, each in self._parts.items()}

    def outlook(self, part: str, member: Member | None) -> str:
        chart, area = self.progress.covered, self._parts[part]
        grounds = np.frombuffer(chart.cells, np.uint8).reshape(SIDE, SIDE)[area & ~chart.unseen]
        if not len(grounds):
            return "unexplored"
        told = [
            f"mostly {GROUNDS[np.bincount(grounds).argmax()]}",
            f"{round(1 - len(grounds) / area.sum(), 1):.0%} unseen",
        ]
        if leads := sum(area[cell_of(lead)] for lead in chart.leads):
            told.append(f"{plural(leads, 'lead' if self._quest.goal else 'diamond')} in sight")
        if member and (area & chart.unseen).any():
            far = np.hypot(*maps.offsets(self.progress.bodies[member.name].place))[area & chart.unseen].min()
            told.append(f"{plural(math.ceil(far / STRIDE), 'step')} away")
        return ", ".join(told)

    def is_stuck(self, member: Member, part: str) -> bool:
        chart, area = self.progress.covered, self._parts[part]
        is_done = not self.work()[part] and not any(area[cell_of(lead)] for lead in chart.leads)
        return is_done or self.progress.bodies[member.name].fruitless >= _PATIENCE

    def set_out(self, member: Member) -> None:
        """It is allowed the steps that it takes to get there."""
        self.progress.bodies[member.name].fruitless = -_PATIENCE

    def observe(self, member: Member) -> str:
        return GROUNDS[self.progress.bodies[member.name].ground]

    def options(self, member: Member, parts: Sequence[str]) -> list[Option]:
        body, chart = self.progress.bodies[member.name], self._chart(member)
        here, parts = body.place, [self.progress.favoured] if self.progress.favoured else parts
        mine = np.logical_or.reduce([self._parts[each] for each in parts]) if parts else self._bounds
        wanted = chart.unseen & self._bounds & ~self._claimed
        worth = np.where(mine, wanted, wanted * np.float32(_ANOTHERS_PART))
        gains = maps.prospects(worth, here) + self._quest.chance.uniform(0, 0.5, maps.HEADINGS)
        found: dict[str, Option] = {}
        for heading in () if body.stalled and self._plan.without != "map" else np.argsort(-gains)[:6]:
            to, gain = maps.stride(here, heading), float(gains[heading])
            name = maps.wind(here, to)
            plan = "keep straight on" if name == body.facing else "turn"
            found.setdefault(name, Option(name, f"see about {round(gain)} new cells", gain, to, plan))
        if (not found or gains.max() < _FEW_CELLS) and wanted.any():
            found["frontier"] = _frontier(wanted & mine if (wanted & mine).any() else wanted, here)
        if lead := self._lead(member, chart, mine):
            found[lead.name] = lead
        return sorted(found.values(), key=lambda each: -each.score)

    def claim(self, member: Member, option: Option) -> None:
        """Where a model plans, nothing but its plan keeps members apart."""
        if self._plan.policy == "model" or self._plan.without in ("organising", "coordination"):
            return
        if option.score > _LEAD:
            self._claimed_leads.add(option.aim)
        elif self._plan.without != "map":
            maps.reserve(self._claimed, self.progress.bodies[member.name].place, option.aim)

    async def act(self, member: Member, option: Option, skills: Sequence[str]) -> Report:
        progress, server = self.progress, self._quest.server
        body, (x, z) = progress.bodies[member.name], option.aim
        walked = await server.ask(Walked, "walk", x=body.place[0], z=body.place[1], to_x=x, to_z=z)
        if self._plan.without == "map":
            progress.own[member.name] = Chart()
        body.facing = maps.wind(body.place, option.aim)
        chart, body.place = self._chart(member), (walked.x, walked.z)
        new = sum(not chart.cells[cell] for cell, _ in walked.cells)
        for cell, ground in walked.cells:
            chart.cells[cell] = progress.covered.cells[cell] = ground
        row, column = cell_of(body.place)
        body.ground, body.stalled = chart.cells[row * SIDE + column], not new and option.score < _LEAD
        if math.dist(body.place, option.aim) <= 1 and option.aim in chart.leads:
            chart.leads.remove(option.aim)
        found = (
            await self._dig(chart, body, walked)
            if self._plan.task == "blocks"
            else self._search(chart, body, walked)
        )
        has_gained = found if self._plan.task == "blocks" else found or new >= _FEW_CELLS
        body.fruitless = 0 if has_gained else body.fruitless + 1
        return Report(
            new + bool(found),
            f"Saw {plural(new, 'new cell')}, and is at {walked.x}, {walked.z}. {found}".strip(),
        )

    def heed(self, said: str) -> str:
        """A manager's model reads the words for itself. The rule knows only the compass."""
        if self._plan.policy == "model":
            return "I will plan again with that in mind."
        named = re.search(
            rf"\b({'|'.join(WINDS)})\b", re.sub(r"(north|south)[ -](?=east|west)", r"\1", said.lower())
        )
        self.progress.favoured = named[1] if named else ""
        return (
            f"Everyone turns to the {named[1]}."
            if named
            else "The groups go by the map. Name a direction to send them there."
        )

    def close_round(self) -> Progress:
        progress = self.progress
        self._claimed[:], progress.iterations = False, progress.iterations + 1
        self._claimed_leads.clear()
        if not progress.first_blocks_at and len(progress.dug) >= _FIRST_BLOCKS:
            progress.first_blocks_at = progress.iterations
        return progress

    def _chart(self, member: Member) -> Chart:
        """With no map, a member knows only what its last step showed."""
        if self._plan.without not in ("map", "coordination"):
            return self.progress.covered
        return self.progress.own.setdefault(member.name, Chart())

    def _lead(self, member: Member, chart: Chart, mine: Mask) -> Option | None:
        """The nearest. A likely goal is left to whoever is closest, and diamonds to whoever has that part."""
        here, bodies = self.progress.bodies[member.name].place, self.progress.bodies.values()
        leads = [each for each in chart.leads if each not in self._claimed_leads]
        if chart is self.progress.covered and not self._plan.without:
            if self._quest.goal:
                leads = [
                    e
                    for e in leads
                    if math.dist(here, e) <= min(math.dist(other.place, e) for other in bodies)
                ]
            else:
                leads = [each for each in leads if mine[cell_of(each)] or math.dist(here, each) < 2 * CELL]
        if not leads:
            return None
        far = math.dist(here, lead := min(leads, key=lambda each: math.dist(here, each)))
        name, what = ("approach", "something like the goal") if self._quest.goal else ("dig", "a diamond")
        return Option(name, f"{what} is {round(far)} blocks away", _LEAD + 1 / (1 + far), lead, name)

    async def _dig(self, chart: Chart, body: Body, walked: Walked) -> str:
        """A diamond counts once it has been walked to and dug, which is at most one in a step."""
        chart.leads += [(x, z) for x, z, _, _ in walked.seen if (x, z) not in chart.leads]
        for place in [each for each in chart.leads if math.dist(each, body.place) <= REACH]:
            chart.leads.remove(place)
            if await self._quest.server.ask(bool, "dig", x=place[0], z=place[1]):
                self.progress.dug.append(place)
                return "Dug a diamond."
        return ""

    def _search(self, chart: Chart, body: Body, walked: Walked) -> str:
        """A goal is declared once, when it is surely within reach. A wrong declaration fails the trial."""
        told, goal = "", self._quest.goal
        for clue in self._quest.clues(walked) if goal and not self.progress.declared else ():
            chart.leads = [each for each in chart.leads if math.dist(each, clue.place) > _SAME_THING]
            close = math.dist(clue.place, body.place) + max(clue.doubt, 1) <= REACH
            if goal and close and clue.likeness >= senses.SURE:
                self.progress.declared, self.progress.success = (
                    body.place,
                    math.dist(goal, body.place) <= REACH,
                )
                return "This is the goal."
            if close:
                chart.dismissed.append(clue.place)
            elif clue.likeness >= senses.WORTH_A_LOOK and all(
                math.dist(e, clue.place) > _SAME_THING for e in chart.dismissed
            ):
                chart.leads.append(clue.place)
                told = f"Something like the goal is near {clue.place[0]}, {clue.place[1]}."
        return told


def _frontier(wanted: Mask, here: Place) -> Option:
    rows, columns = np.nonzero(wanted)
    far = np.hypot((columns + 0.5) * CELL - here[0], (rows + 0.5) * CELL - here[1])
    nearest = int(far.argmin())
    to = (int(columns[nearest]) * CELL + CELL // 2, int(rows[nearest]) * CELL + CELL // 2)
    return Option(
        "frontier",
        f"unseen ground is {round(far[nearest])} blocks {maps.wind(here, to)}",
        _FEW_CELLS,
        to,
        "frontier",
    )
