import asyncio
import math

import numpy as np
import psutil
import pytest

from mindloft.core.events import ignore
from mindloft.teams.records import Expedition, Team
from mindloft.teams.world import senses
from mindloft.teams.world.quest import Quest
from mindloft.teams.world.server import CELL, SIGHT, STRIDE, Walked, open_world
from tests.support.helpers import refusal, run, turn_request


def servers():
    return [each for each in psutil.Process().children(recursive=True) if "server" in each.name()]


async def test_the_server_is_on_loopback_alone_and_a_step_has_its_limits(luanti):
    async with open_world(luanti, 0, ignore) as server:
        assert {each.laddr.ip for each in servers()[0].net_connections()} == {"127.0.0.1"}
        x, z = (await Quest.set_up(server, Expedition(), [])).start
        await server.ask(bool, "put", things=[(x, z + apart, "default:mese") for apart in range(0, 60, 4)])
        walked = await server.ask(Walked, "walk", x=x, z=z, to_x=x, to_z=z)
        assert {node for _, _, node, _ in walked.seen} == {"default:mese"}
        assert all(far <= SIGHT + CELL for *_, far in walked.seen)
        walked = await server.ask(Walked, "walk", x=x, z=z, to_x=x + 200, to_z=z)
        assert 0 < math.dist((x, z), (walked.x, walked.z)) <= STRIDE
    assert not servers()


async def test_it_ends_when_its_input_closes(luanti):
    async with open_world(luanti, 0, ignore) as server:
        await asyncio.wait_for(server.save_and_end(), 30)
        assert not servers()


@pytest.mark.parametrize(("task", "figure"), [("explore", "area"), ("blocks", "blocks")])
async def test_a_team_does_more_than_one_and_than_a_crowd(mind, luanti, task, figure):
    one, crowd, team = [
        await run(mind, "world run", task=task, iterations=12, **each)
        for each in ({"agents": 1}, {"agents": 8, "without": "coordination"}, {"agents": 8})
    ]
    assert 0 < one[figure] < crowd[figure] < team[figure]
    assert (team["iterations"], team["usage"]["model_calls"]) == (12, 0)


@pytest.mark.parametrize("task", ["object", "image", "sound"])
async def test_a_goal_is_found(mind, luanti, task):
    turn = await run(mind, "world run", task=task, agents=8)
    assert (turn["success"], turn["status"]) == (True, "done")


@pytest.mark.parametrize(
    ("make", "alike"), [(senses.picture_of, senses.looks_alike), (senses.sound_of, senses.sounds_alike)]
)
def test_things_are_told_apart_by_their_signals(luanti, make, alike):
    game, chance = next(luanti.glob("luanti/games/minetest_game")), np.random.default_rng(0)
    sure = np.array(
        [
            [alike(make(game, a, 2, chance), make(game, b, 2, chance)) >= senses.SURE for b in senses.THINGS]
            for a in senses.THINGS
        ]
    )
    assert sure.diagonal().all()
    assert sure.sum() <= len(sure) + 2


async def test_the_model_chooses_and_a_paused_run_goes_on(mind, luanti, real):
    team = Team(
        "Scouts",
        "hierarchy",
        ((await mind.agents.find()).id,),
        1,
        world=Expedition(policy="model", iterations=2),
    )
    allowance = mind.director.teams.changed.listen(mind.director.pause)
    started, turn = await mind.director.start(team, "", turn_request())
    await turn.wait()
    allowance()
    assert (started.goal.state, turn.trace.usage.model_calls) == ("paused", 2)
    assert (await run(mind, "team resume", id=started.id))["iterations"] == 2


async def test_without_luanti_it_says_what_to_do(mind, monkeypatch, tmp_path):
    monkeypatch.setenv("MINDLOFT_LUANTI", str(tmp_path))
    assert "Set MINDLOFT_LUANTI" in await refusal(mind, "world run")
    assert "up to 100 iterations" in await refusal(mind, "world run", iterations=101)
