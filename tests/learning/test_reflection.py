from datetime import date

import pytest
from msgspec.structs import replace

from mindloft.learning.consent import SPENT
from tests.support.helpers import ask, files_holding, refusal, run, until

RUNNING = (
    "I went running by the river before work.",
    "I bought new running shoes for the trails.",
    "I signed up for a running race in the hills.",
    "I go running with a club after work.",
)
INSIGHT = "The user is devoted to running as a sport."


def thoughtful(request):
    text = str(request["messages"])
    answers = {
        "very same fact": "same",
        "agree with the claim": "agrees",
        "Shall I": "Shall I plan a week of runs for you?",
        "The user”": INSIGHT,
    }
    return next((answer for cue, answer in answers.items() if cue in text), "I see.")


@pytest.fixture
async def allowed(mind, scripted, encoders):
    scripted.default = thoughtful
    await run(mind, "learn reflect", allow=True)


async def texts(mind):
    return sorted(each.text for each in await mind.long_term.memories.listed())


async def test_it_needs_consent_and_keeps_to_its_budget(mind, scripted):
    assert "Reflection is off" in await refusal(mind, "learn reflect")
    await run(mind, "learn reflect", allow=True, minutes=1)
    await mind.settings.put(SPENT, (date.today().isoformat(), 60.0))
    assert "has been used" in await refusal(mind, "learn reflect")


async def test_duplicates_merge_but_other_figures_do_not_and_it_can_be_undone(mind, allowed):
    notes = [
        "The office plants need water on Mondays.",
        "On Mondays the office plants need water!",
        "Room 12 has a piano.",
        "Room 14 has a piano.",
    ]
    for each in notes:
        await run(mind, "memory add", text=each)
    (merge,) = (await run(mind, "learn reflect"))["reflections"]
    assert len(await texts(mind)) == 3
    await run(mind, "learn undo", id=merge["id"])
    await run(mind, "learn reflect")
    assert await texts(mind) == sorted(notes)


async def test_an_insight_cites_its_memories_and_goes_when_one_is_forgotten(mind, allowed, folders):
    await mind.agents.save(replace(await mind.agents.find(), drives=("Keep the user healthy",)))
    ids = [(await run(mind, "memory add", text=each))["id"] for each in RUNNING]
    drawn = {each["kind"]: each for each in (await run(mind, "learn reflect"))["reflections"]}
    assert (drawn["insight"]["text"], set(drawn["insight"]["cites"])) == (INSIGHT, set(ids))
    assert "Shall I plan" in (await mind.driver.inbox.letters())[0].text
    await run(mind, "memory forget", id=ids[0])
    assert (await texts(mind), await mind.driver.inbox.letters()) == (sorted(RUNNING[1:]), [])
    assert not files_holding(folders.home, "devoted to running")


async def test_it_happens_by_itself_at_idle(mind, allowed, scripted, background, monkeypatch):
    monkeypatch.setattr("mindloft.learning.school.QUIET_S", 0)
    for each in RUNNING:
        await run(mind, "memory add", text=each)
    await ask(mind, "Hello")
    await until(lambda: mind.settings.get(SPENT)[1] and "agree with the claim" in str(scripted.requests))
    assert mind.school.reflector.seconds_left < 300
