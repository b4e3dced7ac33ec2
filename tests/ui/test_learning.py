import pytest

from mindloft.learning.consent import REFLECTING
from tests.learning.test_lessons import PETS, attentive
from tests.learning.test_reflection import INSIGHT, RUNNING, thoughtful
from tests.support.helpers import run, until


async def test_a_correction_becomes_an_example_and_a_winning_prompt_is_adopted(
    mind, scripted, encoders, person
):
    scripted.default, agent = attentive, await mind.agents.find()
    await mind.school.examples.add(agent.id, PETS)
    await person.send("My cat purrs")
    await person.click("Correct this reply")
    await person.type("What it should have said", "cat", enter=False)
    await person.click("Keep as an example")
    await person.sees("Kept as an example")
    await person.go("Learning")
    await person.sees("13 examples")
    await person.click("Look for improvements")
    await person.sees("examples most like each message")
    await person.click("Use this change")
    await person.sees("In use")
    assert await mind.school.lessons.nearest(agent.id)

    await person.go("Fine-tuning")
    await person.sees("does not undo a training")
    await person.click("Gather examples")
    await person.sees("of memory", 90)
    assert await person.find("Approve and train")


async def test_reflection_is_allowed_seen_and_undone(mind, scripted, encoders, person):
    scripted.default = thoughtful
    for each in RUNNING:
        await run(mind, "memory add", text=each)
    await person.go("Learning")
    await person.go("Reflection")
    await person.click("Let agents reflect when the app is idle")
    await until(lambda: mind.settings.get(REFLECTING).allowed)
    await person.click("Reflect now")
    await person.sees("has been through its memories")
    await person.sees(f"• {RUNNING[0]}")
    await person.click("Undo")
    await until(lambda: f"\n{INSIGHT}\n" not in person.text())


@pytest.mark.slow
async def test_the_cognition_test_is_run_and_graded(scripted, stockfish, person):
    await person.go("Learning")
    await person.go("Cognition test")
    await person.type("Questions on each ability", "1")
    await person.click("Test the model alone, without the agent's instructions, memory or tools")
    await person.click("Start the test")
    await person.sees("graded by a rule")
    await person.click("Grade the explanations yourself")
    await person.choose("Your grade", "3")
    await person.sees("graded by a person")
    assert "'reasoning': 0.6" in (await person.find("Radar chart")).accessibleDescription()
