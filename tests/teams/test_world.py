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


async def test_the_model_plans_and_a_paused_run_goes_on(mind, luanti, real):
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
    (group,) = started.progress["groups"]
    assert (started.goal.state, started.progress["by_rule"], len(group["aims"])) == ("paused", 0, 1)
    resumed = await run(mind, "team resume", id=started.id)
    assert (resumed["iterations"], resumed["usage"]["model_calls"]) == (2, 0)


def managing(*plans):
    """A manager that writes those plans in turn, and conductors that take the first parts on offer."""
    left = list(plans)

    def write(request):
        if "You manage a team" in request["messages"][0]["content"]:
            return left.pop(0) if left[1:] else left[0]
        if "\nPart: " in request["messages"][-1]["content"]:
            return "no"
        *lines, last = request["messages"][-1]["content"].splitlines()
        pairs = zip(last.partition(": ")[2].split(", "), lines[2:], strict=False)
        return "\n".join(f'send("{name}", "{line.partition(":")[0]}")' for name, line in pairs)

    return write


async def test_members_go_where_the_revised_plan_says(mind, luanti, scripted):
    scripted.default = managing(
        'group("Odd Pair", 2, ["north", "north"])',
        'fault("Both go north.")\ngroup("Far Pair", 2, ["west", "east"])',
    )
    turn = await run(mind, "world run", agents=2, policy="model", iterations=3)
    shown = await run(mind, "team show", id=turn["run"])
    first, second = (body["place"] for body in shown["progress"]["environment"]["bodies"].values())
    assert first[0] + 100 < second[0]
    assert "north is named 2 times" in str(scripted.requests[1])
    assert "Both go north." in str(shown["messages"])
    assert (turn["usage"]["model_calls"], turn["left_to_the_rule"]) == (3, 0)

    await run(mind, "world run", agents=2, policy="model", iterations=1)
    assert (
        'worked before:\ngroup("Far Pair", 2, ["west", "east"])'
        in scripted.requests[3]["messages"][-1]["content"]
    )


async def test_a_plan_that_cannot_be_read_is_left_to_the_rule_and_counted(mind, luanti, scripted):
    scripted.default = lambda _: "Let us all do our best."
    turn = await run(mind, "world run", agents=2, policy="model", iterations=1)
    assert (turn["area"] > 0, turn["left_to_the_rule"]) == (True, 2)
    assert "the rule stands in" in str((await run(mind, "team show", id=turn["run"]))["messages"])


async def test_the_manager_hears_the_user_and_plans_again(mind, luanti, scripted):
    scripted.default = managing('group("Lone Scout", 1, ["north"])', 'group("Lone Scout", 1, ["south"])')
    plan = Expedition(policy="model", iterations=2)
    team = Team("Scouts", "hierarchy", ((await mind.agents.find()).id,), 1, world=plan)
    with mind.director.teams.changed.listening(mind.director.pause):
        started, turn = await mind.director.start(team, "", turn_request())
        await turn.wait()
    await run(mind, "team say", id=started.id, text="go the other way")
    await run(mind, "team resume", id=started.id)
    (group,) = (await run(mind, "team show", id=started.id))["progress"]["groups"]
    assert list(group["aims"].values()) == ["south"]
    assert "The user says: go the other way" in scripted.sent()[-1][1]


async def test_without_luanti_it_says_what_to_do(mind, monkeypatch, tmp_path):
    monkeypatch.setenv("MINDLOFT_LUANTI", str(tmp_path))
    assert "Set MINDLOFT_LUANTI" in await refusal(mind, "world run")
    assert "up to 100 iterations" in await refusal(mind, "world run", iterations=101)
