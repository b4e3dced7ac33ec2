import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.teams.society import minds
from mindloft.teams.society.minds import Life, Recollection
from mindloft.teams.society.thinking import read_slots
from tests.support.helpers import refusal, run

NEWS = "The old mill reopens as a bakery tonight."
RETOLD = "They say that the mill sells bread now."


def townsperson(retelling):
    """The fourth member keeps to the park. Whoever hears of the mill changes plans."""

    def write(request):
        instructions, asked = (request["messages"][place]["content"] for place in (0, -1))
        if "Plan where" in instructions:
            place = "park" if " 4." in asked.partition("\n")[0] else "cafe"
            return "\n".join(f"{period}: at the {place}, to read" for period in minds.PERIODS)
        if "yes or no" in instructions:
            return "yes" if "mill" in asked.partition("\n")[0] else "no"
        if "just been told" in instructions:
            return "News: The mill sells bread.\nEvening: at the market, to buy bread."
        return retelling if "mill" in asked else "I like this weather."

    return write


async def lives_after(mind, hours=3):
    turn = await run(mind, "team run", text=NEWS, form="society", agents=4, hours=hours)
    return turn, (await run(mind, "team show", id=turn["run"]))["progress"]["lives"]


@pytest.mark.slow
async def test_news_passes_in_the_tellers_words_and_changes_plans(mind, scripted, encoders):
    scripted.default = townsperson(RETOLD)
    turn, lives = await lives_after(mind)
    first, second, third, hermit = lives
    heard = {
        name: [(memory["source"], memory["text"]) for memory in life["memories"] if memory["story"]]
        for name, life in lives.items()
    }
    assert (turn["status"], heard[hermit], lives[hermit]["day"][2]["place"]) == ("done", [], "park")
    for name in (second, third):
        ((source, text),) = heard[name]
        assert (source in (first, second, third), text) == (True, RETOLD)
        assert lives[name]["day"][2] == {"place": "market", "doing": "buy bread"}
    assert "reached 2 of the other 3" in turn["answer"]

    await run(mind, "team interview", id=turn["run"], member=third, text="Any news?")
    assert f"{heard[third][0][0]} told you: “{RETOLD}”" in scripted.sent()[-1][1]
    await run(mind, "team interview", id=turn["run"], member=hermit, text="Any news?")
    assert "mill" not in scripted.sent()[-1][1]
    assert await mind.long_term.memories.listed() == []
    assert "No member" in await refusal(
        mind, "team interview", id=turn["run"], member="Nobody", text="Hello?"
    )
    assert "2 to 25 members" in await refusal(mind, "team run", text=NEWS, form="society", agents=26)


@pytest.mark.slow
async def test_news_that_is_dropped_reaches_nobody(mind, scripted, encoders):
    scripted.default = townsperson("I had something to tell you.")
    turn, lives = await lives_after(mind)
    assert "reached 0 of the other 3" in turn["answer"]
    assert "mill" not in str(list(lives.values())[1:])


async def test_recall_goes_by_meaning(mind, encoders):
    said = ("My bicycle has a flat tyre.", "The dog ran off again.", "I baked a plum cake.", "It may rain.")
    life = Life([Recollection(hour, text, minds.TALK, "Bo") for hour, text in enumerate(said)])
    (recalled,) = await life.recall("has anyone lost a pet?", 4, 1, mind.encoders)
    assert recalled.text == said[1]


@given(st.lists(st.sampled_from(["Evening", "- morning", ":", " at the ", "park", ", to ", "\n", "x"])))
def test_any_text_gives_only_the_towns_places(pieces):
    slots = read_slots("".join(pieces), ["park", "cafe"])
    assert all(period in (0, 2) and slot.place == "park" and slot.doing for period, slot in slots.items())


async def test_a_real_model_is_held_to_the_towns_places(mind, real, encoders):
    turn = await run(mind, "team run", text=NEWS, form="society", agents=2, hours=1, place=["mill (old)"])
    shown = await run(mind, "team show", id=turn["run"])
    assert {life["now"]["place"] for life in shown["progress"]["lives"].values()} == {"mill (old)"}
    assert "(9:00, mill (old))" in str(shown["messages"])
