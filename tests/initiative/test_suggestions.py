from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine
from msgspec.structs import replace

from mindloft.learning.consent import SPENT
from tests.support.helpers import files_holding, refusal, run

LEASE = "The term ends on 18 May 2027. To leave, give sixty (60) days' written notice. Rent is paid monthly."
STATEMENT = (
    "Date,Description,Category,Amount\n2027-02-20,Osteria,Dining,-500\n2027-03-02,Osteria,Dining,-150\n"
    "2027-03-05,Noodle Bar,Dining,-80.50\n2027-03-06,Aldi,Groceries,-90\n"
)


@pytest.fixture(autouse=True)
async def allowed(mind, travel, scripted, encoders):
    with time_machine.travel(datetime(2027, 3, 9, 10, tzinfo=ZoneInfo("Europe/London"))) as clock:
        await run(mind, "suggestions allow")
        scripted.default = lambda request: "just a date"
        yield clock


def answering(scripted, replies):
    """By the first of the words that the question holds."""

    def reply(request):
        asked = request["messages"][-1]["content"]
        return next((answer for words, answer in replies.items() if words in asked), "just a date")

    scripted.default = reply


async def test_it_needs_consent_and_time_left(mind, scripted):
    await run(mind, "memory add", text="My passport expires on 20 March.")
    await mind.settings.put(SPENT, ("2027-03-09", 300.0))
    assert "has been used" in await refusal(mind, "suggestions look")
    await run(mind, "suggestions allow", no=True)
    assert "not been allowed" in await refusal(mind, "suggestions look")
    assert not scripted.requests


async def test_a_notice_date_is_computed_cited_and_carried_out_by_one_click(mind, scripted, tmp_path):
    (lease := tmp_path / "lease.txt").write_text(LEASE)
    await run(mind, "docs add", path=[str(lease)])
    answering(scripted, {"Rule:": "1", "notice": "deadline: Give notice on the flat"})
    (found,) = await run(mind, "suggestions look")
    assert (found["text"], found["source"]) == ("Give notice on the flat, by Friday 19 March", "lease.txt")
    assert all(sentence in LEASE for sentence in found["quote"].split(" … "))
    asked = len(scripted.requests)
    assert (await run(mind, "suggestions look"), len(scripted.requests)) == ([found], asked)
    assert await mind.workshop.lists.tasks() == []
    await run(mind, "suggestions accept", id=found["id"])
    assert [task.due for task in await mind.workshop.lists.tasks()] == ["2027-03-19"]
    assert (await mind.driver.reminders.texts(), await run(mind, "suggestions list")) == (
        ["Give notice on the flat"],
        [],
    )


async def test_a_far_date_waits_and_goes_with_its_memory(mind, scripted, allowed, folders):
    memory = await run(mind, "memory add", text="My quokka licence expires on 20 June.")
    answering(scripted, {"quokka": "deadline: Renew the quokka licence"})
    assert await run(mind, "suggestions look") == []
    allowed.move_to(datetime(2027, 6, 10, tzinfo=ZoneInfo("Europe/London")))
    assert len(await run(mind, "suggestions list")) == 1
    await run(mind, "memory forget", id=memory["id"])
    assert not files_holding(folders.home, "quokka")


async def test_a_clash_is_mended_by_a_click_or_withdrawn_when_it_is_gone(mind):
    for title, when in (
        ("Review", "Friday 2pm to 4pm"),
        ("Call", "Friday at 3pm"),
        ("Run", "Sunday at 9"),
        ("Swim", "Sunday at 9"),
    ):
        await run(mind, "events add", title=title, when=when)
    first, _ = await run(mind, "suggestions look")
    await run(mind, "suggestions accept", id=first["id"])
    assert "16:00–17:00 Call" in (await run(mind, "events list", day="Friday"))["result"]
    await run(mind, "events cancel", about="swim")
    assert await run(mind, "suggestions look") == []


@pytest.mark.parametrize(("limit", "count"), [(200, 1), (250, 0)])
async def test_spending_over_a_limit_is_computed(mind, scripted, tmp_path, limit, count):
    (statement := tmp_path / "card.csv").write_text(STATEMENT)
    await run(mind, "docs add", path=[str(statement)])
    await mind.agents.save(replace(await mind.agents.find(), drives=(f"Keep dining under {limit} a month",)))
    answering(scripted, {"Keep dining": f"dining: {limit} a month"})
    found = await run(mind, "suggestions look")
    assert ["230.50 on dining in March" in one["text"] for one in found] == [True] * count


async def test_dismissing_one_stops_its_like_and_no_other(mind, scripted):
    answering(
        scripted, {"library": "deadline: Return the library book", "passport": "deadline: Renew the passport"}
    )
    await run(mind, "memory add", text="My library book is due back on 15 March.")
    (found,) = await run(mind, "suggestions look")
    await run(mind, "suggestions dismiss", id=found["id"])
    await run(mind, "memory add", text="Two more library books are due back on 22 March.")
    await run(mind, "memory add", text="My passport expires on 20 March.")
    assert [one["text"] for one in await run(mind, "suggestions look")] == [
        "Renew the passport, by Saturday 20 March"
    ]
