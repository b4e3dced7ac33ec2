import pytest

from tests.support.helpers import refusal, run

NEWS = "The old mill reopens as a bakery on Saturday."


@pytest.mark.slow
async def test_news_passes_only_between_those_who_meet_and_can_be_traced(mind, scripted):
    def townsperson(request):
        who, asked = (each["content"] for each in request["messages"])
        place = "park" if " 4," in who else "cafe"
        return (
            "\n".join([f"Morning: at the {place}, to read"] * 3)
            if "Plan your day" in asked
            else "I like this weather."
        )

    scripted.default = townsperson
    turn = await run(mind, "team run", text=NEWS, form="society", agents=4, hours=3)
    first, second, third, hermit = (each["name"] for each in turn["members"])
    lives = (await run(mind, "team show", id=turn["run"]))["progress"]["lives"]
    heard = {
        name: [(e["source"], e["text"]) for e in life["memories"] if e["story"]]
        for name, life in lives.items()
    }
    assert (turn["status"], heard[hermit]) == ("done", [])
    for name in (second, third):
        ((source, text),) = heard[name]
        assert (source in (first, second, third), text) == (True, NEWS)
    assert "reached 2 of the other 3" in turn["answer"]

    await run(mind, "team interview", id=turn["run"], member=third, text="Any news?")
    assert NEWS in scripted.sent()[-1][1]
    assert "have not heard" not in scripted.sent()[-1][1]
    await run(mind, "team interview", id=turn["run"], member=hermit, text="Any news?")
    assert NEWS not in scripted.sent()[-1][1]
    assert "have not heard" in scripted.sent()[-1][1]
    longer = await run(mind, "team run", text=NEWS, form="society", agents=4, hours=4)
    assert "reached 3 of the other 3" in longer["answer"]
    assert await mind.long_term.memories.listed() == []
    assert "No member" in await refusal(
        mind, "team interview", id=turn["run"], member="Nobody", text="Hello?"
    )
    assert "2 to 25 members" in await refusal(mind, "team run", text=NEWS, form="society", agents=26)


async def test_a_real_model_is_held_to_the_towns_places(mind, real):
    turn = await run(mind, "team run", text=NEWS, form="society", agents=2, hours=1, place=["mill (old)"])
    lives = (await run(mind, "team show", id=turn["run"]))["progress"]["lives"]
    assert {life["now"]["place"] for life in lives.values()} == {"mill (old)"}
    assert "reached 1 of" in turn["answer"]
