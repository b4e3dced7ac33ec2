"""Work that the release left under way still runs. It wrote ``format_8/``, which is never rewritten."""

import asyncio
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from mindloft.mind import open_mind


@pytest.fixture(autouse=True)
def stored(folders, mindloft, server):
    shutil.copytree(Path(__file__).with_name("format_8"), folders.home)
    Path("guests.txt").write_text("Ann\nBo\nCy\n")
    mindloft("tools folder", ".")
    mindloft("models add", server.url)
    yield
    assert server.requests == [], "Stored steps need no model."


def goal_in(mindloft, state):
    (goal,) = [goal for goal in mindloft("goals list") if goal["state"] == state]
    return goal["goal"]


def test_a_written_workflow_runs_with_its_loop_and_condition(mindloft):
    turn = mindloft("workflows run", "'Greet guests' --input file=guests.txt --allow append_file")
    assert Path("greetings.txt").read_text() == "Hello, Ann\nHello, Cy\n"
    assert (turn["status"], "There are 3 guests." in turn["answer"]) == ("done", True)


def test_a_learned_workflow_runs_on_new_figures(mindloft):
    Path("spending.csv").write_text("item,category,amount\nrice,food,4\nbus,travel,2\nfigs,food,9\n")
    (learned,) = [workflow for workflow in mindloft("workflows list") if workflow["learned"]]
    assert mindloft("workflows run", f"'{learned['name']}' --allow write_file")["status"] == "done"
    assert Path("food.txt").read_text().strip() == "13"


def test_a_goal_paused_after_its_first_step_goes_on(mindloft):
    Path("trip.csv").write_text("item,category,amount\nbus,travel,2\nsoup,food,5\n")
    turn = mindloft("goals resume", f"{goal_in(mindloft, 'paused')} --allow write_file")
    assert Path("sorted.csv").read_text().split() == ["item,category,amount", "soup,food,5", "bus,travel,2"]
    assert turn["status"] == "done"


def test_a_proposed_plan_runs(mindloft):
    Path("notes.txt").write_text("one\ntwo\n")
    turn = mindloft("goals resume", f"{goal_in(mindloft, 'proposed')} --allow write_file")
    assert (turn["status"], Path("lines.txt").read_text().strip()) == ("done", "2")


def test_phrases_fire_with_what_they_were_allowed(mindloft):
    assert mindloft("ask", "'open sesame'")["answer"] == "Come in."
    mindloft("ask", "'log the visit'")
    assert Path("visits.txt").read_text() == "A visit\n"


def test_a_schedule_starts_its_workflow_once(mindloft, folders):
    async def reach_monday():
        async with open_mind(folders) as mind:
            mind.driver.clock.now = datetime(2027, 1, 4, 9, 1, tzinfo=UTC).timestamp
            for _ in range(2):
                await mind.driver.clock.tick()
                await mind.driver.firing.settle()

    asyncio.run(reach_monday())
    mindloft("goals resume", f"{goal_in(mindloft, 'asking')} guests.txt")
    assert Path("greetings.txt").read_text() == "Hello, Ann\nHello, Cy\n"
