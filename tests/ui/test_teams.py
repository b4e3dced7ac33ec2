import pytest

from tests.support.helpers import until
from tests.support.servers import HOLD


async def build(person, name, kind):
    page, noun = ("Teams", "team") if kind == "Two agents" else ("Worlds", "experiment")
    await person.go(page)
    await person.click(f"New {noun}")
    await person.choose("Kind of team", kind)
    await person.click(f"Save {noun}")
    await person.sees("name needs between")
    await person.type("Team name", name, enter=False)
    await person.click(f"Save {noun}")


async def test_a_pair_is_built_watched_paused_and_approved(scripted, granted, person):
    (granted / "a.txt").write_text("b\na\n")
    task = "Sort the lines of a.txt and save them as b.txt"
    scripted.script = [
        [HOLD, "A sorted copy."],
        task,
        't = read_file("a.txt")\ns = sort_lines(t)\nwrite_file("b.txt", s)',
    ]
    await build(person, "Duo", "Two agents")
    await person.type("Task for Duo", task)
    await person.click("Pause")
    scripted.gate.set()
    await person.sees("Specifier →")
    await person.sees("did this as one of a team")
    await person.click("Resume")
    await person.click("Allow once")
    await person.sees("Done. ")
    assert (granted / "b.txt").read_text() == "a\nb\n"


async def test_a_society_gives_its_time_first_and_can_be_told_stopped_and_interviewed(
    mind, scripted, encoders, person
):
    scripted.script = [[HOLD]]
    await build(person, "Town", "Neighbours")
    await person.sees("About ")
    await person.type("Task for Town", "The bridge is shut.")
    await until(lambda: scripted.requests)
    await person.type("Speak to the team", "The ferry runs.")
    (run,) = await until(lambda: [each for each in mind.director.teams.live.values() if each.heard])
    await person.click("Stop")
    await person.sees("You stopped it")
    scripted.gate.set()
    scripted.default = lambda _: "I have heard nothing."
    await person.click(f"Inspect {run.members[1].name}")
    await person.type("Speak to the team", "Any news?")
    await person.sees(f"{run.members[1].name} → You: I have heard nothing.")


@pytest.mark.slow
async def test_the_newest_message_is_in_sight_in_the_smallest_window(scripted, encoders, person):
    scripted.when_pressed = "no"
    person.window.resize(1024, 640)
    await build(person, "Town", "Neighbours")
    await person.type("Task for Town", "The bridge is shut.")
    await person.sees("The news reached", 90)
    log = await person.find("Messages")
    bar = log.verticalScrollBar()
    await until(lambda: bar.value() == bar.maximum())
    assert log.visibleRegion().boundingRect().height() == log.height()


async def test_the_world_has_a_live_map(mind, luanti, person):
    await build(person, "Scouts", "A manager and helpers who explore")
    await person.click("Edit Scouts")
    await person.type("Iterations", "3", enter=False)
    await person.choose("Leave out", "The shared map")
    await person.click("Save experiment")
    await person.click("Start Scouts")
    await person.sees("Done. After 3 iterations", 60)
    assert [each.team.world.without for each in await mind.director.teams.runs()] == ["map"]
    assert not (await person.find("Map of the world")).accessibleDescription().startswith("0 ")
    await person.sees("Conductor, ")
