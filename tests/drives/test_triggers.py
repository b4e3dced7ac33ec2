import time
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from mindloft.agents.triggers import AppEvent, Arrival, Phrase, Pursue, Say, Schedule, Trigger, Use
from mindloft.drives import arrivals, login
from mindloft.mind import open_mind
from mindloft.specialists.builtin.web import WEB, WebOptions
from tests.support.helpers import ask, call, run, until


async def arm(mind, *triggers, **changes):
    await mind.agents.save(replace(await mind.agents.find(), triggers=triggers, **changes))


async def fired_by(mind, moment):
    """How many times anything has fired, once the clock has shown this moment in UTC."""
    mind.driver.clock.now = lambda: datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()
    await mind.driver.clock.tick()
    return len(await mind.driver.inbox.letters())


async def look(mind, times=1):
    for _ in range(times):
        await mind.driver.clock.tick()
        await mind.driver.firing.settle()
    return [each.text for each in await mind.driver.inbox.letters()]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(arrivals, "STILL_S", 0)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


async def test_a_fixed_reply_makes_no_model_call(mind, scripted, encoders):
    hours = (
        "when are you open",
        "what are your opening hours",
        "what time do you close",
        "are you open on sunday",
    )
    await arm(
        mind,
        Trigger("hours", Phrase(hours), Say("Nine to five.")),
        Trigger("pw", Phrase(("open sesame",), False), Say("In.")),
    )
    for message, reply in (
        ("How late is the shop open?", "Nine to five."),
        ("Well then: OPEN, sesame!", "In."),
    ):
        turn = await ask(mind, message)
        assert (turn.reply.route, turn.reply.text, turn.trace.usage.model_calls) == ("trigger", reply, 0)
    assert (await ask(mind, "Tell me about penguins")).reply.route == "chat"


async def test_a_phrase_that_calls_a_tool_still_needs_approval(mind, granted):
    trigger = Trigger("log", Phrase(("note it",)), Use("append_file", {"path": "log.txt", "content": "x"}))
    await arm(mind, trigger)
    assert (await ask(mind, "note it")).reply.calls[0].status == "declined"
    await arm(mind, replace(trigger, allow=("append_file",)))
    await ask(mind, "note it")
    assert (granted / "log.txt").read_text() == "x\n"


async def test_a_reminder_survives_a_restart_and_fires_once(folders):
    async with open_mind(folders) as mind:
        turn = await ask(mind, "Remind me on Friday at 9 to call the bank")
        assert "09:00" in turn.reply.text
        assert not turn.trace.calls
        assert "Call the bank" in (await ask(mind, "What are my reminders?")).reply.text
    for _ in range(2):
        async with open_mind(folders) as mind:
            mind.driver.clock.now = lambda: time.time() + 30 * 86_400
            assert await look(mind) == ["Call the bank"]
            assert not await mind.driver.timetable.upcoming()


async def test_a_past_reminder_is_refused_and_one_can_be_cancelled(mind):
    assert "passed" in (await ask(mind, "Remind me on 2020-01-01 to stretch")).reply.text
    await ask(mind, "Remind me every day at 8 to stretch")
    await ask(mind, "Remind me in 2 hours to eat")
    await ask(mind, "Cancel the reminder about stretching")
    assert [each["name"] for each in (await run(mind, "inbox list"))["upcoming"]] == ["Eat"]


async def test_daylight_saving_neither_skips_nor_doubles(mind, travel):
    await arm(mind, Trigger("t", Schedule("2027-03-27T01:30", "FREQ=DAILY"), Say("x")))
    spring = [
        "2027-03-27T01:30",
        "2027-03-28T00:59",
        "2027-03-28T01:00",
        "2027-03-29T00:29",
        "2027-03-29T00:30",
    ]
    assert [await fired_by(mind, each) for each in spring] == [1, 1, 2, 2, 3]
    autumn = ["2027-10-30T12:00", "2027-10-31T00:30", "2027-10-31T01:30", "2027-11-01T01:30"]
    assert [await fired_by(mind, each) for each in autumn] == [4, 5, 5, 6]


async def test_nine_is_nine_wherever_the_laptop_is(mind, travel):
    await arm(mind, Trigger("t", Schedule("2027-01-04T09:00", "FREQ=DAILY"), Say("x")))
    assert await fired_by(mind, "2027-01-04T09:00") == 1
    travel("America/New_York")
    assert [
        await fired_by(mind, each) for each in ("2027-01-04T14:00", "2027-01-05T09:00", "2027-01-05T14:00")
    ] == [1, 1, 2]


async def test_a_snooze_puts_off_one_time_only(mind, travel):
    await arm(mind, Trigger("t", Schedule("2027-01-04T09:00", "FREQ=DAILY"), Say("x")))
    await fired_by(mind, "2027-01-04T08:00")
    await mind.driver.clock.snooze((await mind.driver.timetable.upcoming())[0], 600)
    assert [
        await fired_by(mind, each) for each in ("2027-01-04T09:05", "2027-01-04T09:10", "2027-01-05T09:00")
    ] == [0, 1, 2]


async def test_a_scheduled_run_that_needs_approval_waits_for_the_user(mind, granted):
    await arm(
        mind,
        Trigger(
            "t",
            Schedule("2020-01-01T09:00", "FREQ=MINUTELY"),
            Use("write_file", {"path": "a.txt", "content": "x"}),
        ),
    )
    await mind.driver.clock.tick()
    await until(lambda: any(each.waiting for each in mind.stream.turns))
    await mind.idle.quiet()
    assert await fired_by(mind, "2099-01-01T00:00") == 1
    assert not (granted / "a.txt").exists()
    (waiting,) = (await run(mind, "inbox list"))["waiting"]
    await run(mind, "inbox approve", id=waiting["id"])
    await mind.driver.firing.settle()
    assert (granted / "a.txt").read_text() == "x"
    assert (await mind.driver.inbox.letters())[0].text == "I wrote a.txt."


async def test_only_new_and_finished_files_arrive(mind, granted):
    (granted / "old.pdf").write_text("x")
    await arm(mind, Trigger("t", Arrival(str(granted), "*.pdf*"), Say("Got {file}")))
    await look(mind)
    for name in ("*new*.PDF", "half.pdf.part", "other.txt"):
        (granted / name).write_text("x")
    assert await look(mind, 3) == [r"Got \*new\*.PDF"]


async def test_triggers_cannot_set_each_other_off_forever(mind, granted):
    def copier(source, target):
        response = Use("copy_file", {"path": "{file}", "to": f"*x.{target}"})
        return Trigger(source, Arrival(str(granted), f"*.{source}"), response, allow=("copy_file",))

    await arm(mind, copier("a", "b"), copier("b", "a"))
    await look(mind)
    (granted / "f.a").write_text("x")
    await look(mind, 6)
    assert sorted(each.name for each in granted.iterdir()) == ["f.a", "fx.b", "fxx.a"]


async def test_one_that_is_fed_by_untraceable_files_is_switched_off(mind, granted):
    await arm(mind, Trigger("t", Arrival(str(granted)), Use("list_todos")))
    for number in range(arrivals.MOST_ROUNDS + 3):
        (granted / f"{number}.txt").write_text("x")
        letters = await look(mind)
    assert "switched off" in letters[0]
    assert not (await mind.agents.find()).triggers[0].enabled


async def test_a_goal_set_off_by_finished_goals_does_not_follow_its_own(mind, scripted, granted):
    scripted.default = lambda _: 'append_file("log.txt", "done")'
    await arm(
        mind,
        Trigger("t", AppEvent("goal_finished"), Pursue("Append 'done' to log.txt"), allow=("append_file",)),
    )
    mind.driver.clock.start()
    await run(mind, "goal", text="Append 'done' to log.txt", allow="*")
    await mind.driver.firing.settle()
    assert (granted / "log.txt").read_text() == "done\ndone\n"


CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
DTSTART;TZID=America/New_York:20200106T090000
RRULE:FREQ=DAILY
EXDATE;TZID=America/New_York:20270316T090000
SUMMARY:Stand-up\\, with Zoë
END:VEVENT
BEGIN:VEVENT
UID:2
DTSTART;VALUE=DATE:20270315
SUMMARY:Holi
 day
END:VEVENT
END:VCALENDAR
"""
FEED = (
    "<rss><channel><title>Gazette</title><item><title>Otters "
    "&lt;b&gt;return&lt;/b&gt;</title></item></channel></rss>"
)


async def test_the_briefing_needs_no_model_and_reads_feeds_only_with_the_web_on(mind, tmp_path, service):
    (calendar := tmp_path / "a.ics").write_text(
        CALENDAR.replace("America/New_York", "UTC").replace("20270316", "20200107")
    )
    service.pages["/feed"] = FEED
    calendars = (str(calendar), str(tmp_path / "gone.ics"))
    await mind.agents.save(
        replace(await mind.agents.find("Daily Briefing"), calendars=calendars, feeds=(f"{service.url}/feed",))
    )
    await call(mind, "add_todo", items=["Renew passport"])
    turn = await run(mind, "ask", text="Brief me", agent="Daily Briefing")
    assert all(
        each in turn["answer"] for each in ("Stand-up", "Renew passport", "gone.ics", "web is switched off")
    )
    assert (turn["usage"]["model_calls"], service.received) == (0, [])
    await mind.settings.put(WEB, WebOptions(enabled=True))
    assert (
        "Otters return (Gazette)"
        in (await run(mind, "ask", text="Brief me", agent="Daily Briefing"))["answer"]
    )


async def test_start_at_login_is_offered_with_a_reminder_and_approved(mind, folders):
    (offer,) = (await ask(mind, "Remind me tomorrow to vote")).reply.widgets
    await ask(mind, offer.options[0])
    assert not login.starts_at_login()
    await ask(mind, offer.options[0], allow=["start_at_login"])
    assert f'"--background" "--home" "{folders.home}"' in login._entry().read_text()
    login.start_at_login(folders.home, False)
    assert not login.starts_at_login()
