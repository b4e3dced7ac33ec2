import time
from datetime import date, timedelta

import pytest

from mindloft.ui.kit import sounds
from tests.support.helpers import run, until


@pytest.fixture
def heard(monkeypatch):
    played = []

    async def play(folder, sound):
        played.append(sound)

    monkeypatch.setattr(sounds, "play", play)
    return played


async def test_a_due_reminder_shows_and_sounds_with_no_tray_and_is_snoozed_and_done(mind, heard, person):
    for answer in ("Snooze", "Done"):
        if answer == "Snooze":
            await run(mind, "reminders add", text="Tea", when="in 20 minutes")
        mind.driver.clock.now = lambda: time.time() + 1300
        mind.driver.timetable.changed.notify(None)
        await person.find("Done")
        mind.driver.clock.now = time.time
        await person.click(answer)
        if answer == "Snooze":
            await person.pick("5 minutes")
        await until(lambda: not person.all("Done"))
        assert await mind.driver.reminders.texts() == (["Tea"] if answer == "Snooze" else [])
    assert heard == ["bell", "bell"]


async def test_quitting_with_a_reminder_pending_says_so(mind, person):
    closed = []
    person.window.closed.connect(lambda: closed.append(True))
    await person.go("Today")
    await person.click("New reminder")
    await person.type("What", "Call the bank", enter=False)
    await person.type("When", "Friday at teatime")
    await person.sees("I cannot read “Friday at teatime”")
    await person.type("When", "tomorrow at 9")
    await person.sees("tomorrow at 09:00")
    person.window.quit()
    await person.sees("“Call the bank” is due tomorrow at 09:00")
    assert not closed
    await person.click("Quit")
    await until(lambda: closed)


async def test_an_event_is_added_moved_cancelled_and_brought_back_by_hand(mind, person):
    await person.go("Today")
    await person.click("New event")
    await person.type("Title", "Dentist", enter=False)
    await person.type("When", "tomorrow 2pm to 3pm")
    await person.click("Edit Dentist")
    await person.type("When", "4pm")
    await person.sees("\n16:00–17:00\nDentist")
    await person.click("Cancel Dentist")
    await person.sees("Nothing in these seven days")
    await person.click("Undo")
    await person.find("Edit Dentist")
    assert [event["start"][11:] for event in (await run(mind, "events list", day="tomorrow"))["data"]] == [
        "16:00"
    ]


async def test_a_list_is_made_and_a_task_added_and_ticked_by_hand(mind, person):
    await person.go("Today")
    await person.click("New list")
    await person.type("A new list's name", "Packing")
    await until(lambda: person.all("List")[0].currentText() == "Packing (0)")
    await person.type("Due", "tomorrow", enter=False)
    await person.type("New task", "Socks")
    await person.click("Socks")
    await until(lambda: person.all("List")[0].currentText() == "Packing (0)")
    due = (date.today() + timedelta(1)).isoformat()
    assert (await run(mind, "lists show"))[1] == {
        "name": "Packing",
        "items": [{"text": "Socks", "done": True, "due": due}],
    }


async def test_a_suggestion_follows_consent_and_is_carried_out(mind, scripted, person):
    await run(mind, "events add", title="Review", when="tomorrow 2pm to 4pm")
    await run(mind, "events add", title="Call", when="tomorrow at 3pm")
    await person.go("Today")
    await person.click("Let it look")
    await person.click("Move “Call” to 16:00")
    await person.sees("16:00–17:00")
