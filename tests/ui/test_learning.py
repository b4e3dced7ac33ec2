import pytest

from mindloft.learning.consent import REFLECTING
from tests.learning.test_lessons import PETS, attentive
from tests.learning.test_reflection import INSIGHT, RUNNING, thoughtful
from tests.support.helpers import run, until


async def test_a_workflow_is_made_in_the_editor_and_run(person, granted):
    (granted / "notes.txt").write_text("one\ntwo\n")
    await person.click("Workflows")
    await person.click("New workflow")
    await person.type("Workflow name", "Echo", enter=False)
    await person.type("path", "{file}", enter=False)
    await person.type("Name of its result", "notes", enter=False)
    await person.click("Add a step")
    await until(lambda: len(person.all("Kind of step")) == 2)
    await person.choose("Kind of step", "Tell me")
    await person.type("text", "{notes}", enter=False)
    assert "Then: Tell you" in (await person.find("Picture of the flow")).accessibleDescription()
    await person.click("Save workflow")
    await person.sees("Step 1 uses {file}")
    await person.type("Inputs", "file = notes.txt", enter=False)
    await person.click("Save workflow")
    await person.click("Run Echo")
    await person.click("Run it")
    await person.sees("The workflow ran to its end")
    assert "one\ntwo" in person.text()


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
    await person.click("Learning")
    await person.sees("13 examples")
    await person.click("Try better prompts")
    await person.sees("examples most like each message")
    await person.click("Adopt")
    await person.sees("Adopted")
    assert await mind.school.lessons.nearest(agent.id)

    await person.click("Fine-tuning")
    await person.sees("does not untrain an adapter")
    await person.click("Gather samples")
    await person.sees("of memory", 90)
    assert await person.find("Approve and train")


async def test_reflection_is_allowed_seen_and_undone(mind, scripted, encoders, person):
    scripted.default = thoughtful
    for each in RUNNING:
        await run(mind, "memory add", text=each)
    await person.click("Learning")
    await person.click("Reflection")
    await person.click("Let agents reflect when the app is idle")
    await until(lambda: mind.settings.get(REFLECTING).allowed)
    await person.click("Reflect now")
    await person.sees("has been through its memories")
    await person.sees(f"• {RUNNING[0]}")
    await person.click("Undo")
    await until(lambda: f"\n{INSIGHT}\n" not in person.text())


@pytest.mark.slow
async def test_the_cognition_test_is_run_and_graded(scripted, stockfish, person):
    await person.click("Learning")
    await person.click("Cognition test")
    await person.type("Questions on each faculty", "1")
    await person.click("Test the model alone, with no agent round it")
    await person.click("Start the test")
    await person.sees("graded by a rule")
    await person.click("Grade the explanations yourself")
    await person.choose("Your grade", "3")
    await person.sees("graded by a person")
    assert "'reasoning': 0.6" in (await person.find("Radar chart")).accessibleDescription()
