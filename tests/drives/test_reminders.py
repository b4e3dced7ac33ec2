import time
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine
from msgspec.structs import replace

from mindloft.core.errors import AmbiguousError, ToolError
from mindloft.drives.recurrence import first_moment
from tests.support.helpers import run
from tests.support.tools import undo, use


async def stored(mind):
    return [
        (
            one.text,
            first_moment(one.schedule),
            replace(one.schedule, start="") if one.schedule.rule else None,
        )
        for one in await mind.driver.reminders.all()
    ]


async def test_every_change_can_be_taken_back_exactly(mind, travel):
    text = "Ask *Ana* about the very long list of things that we did not get to last time"
    for when in (
        "in 900 seconds",
        "every 3 hours",
        "every 2 weeks on Monday and Friday at 10:30",
        "every 3 days at 7am Tokyo time",
        "monthly on the 31st",
        "the last Friday of every month",
        "the first Monday of every month at 8pm",
        "the last day of every month",
        "every day at 8am for 40 days",
    ):
        made = await use(mind, "set_reminder", text, when)
        before = await stored(mind)
        for tool, *values in (
            ("move_reminder", "ana", "1 hour later"),
            ("move_reminder", "ana", "tomorrow at noon"),
            ("rename_reminder", "ana", "Ring Bo"),
            ("cancel_reminder", "ana"),
        ):
            changed = await use(mind, tool, *values)
            assert await stored(mind) != before
            await undo(mind, changed)
            assert await stored(mind) == before, (when, tool)
        await undo(mind, made)
        assert not await stored(mind)


async def test_which_reminder_is_meant(mind):
    await use(mind, "set_reminder", "Alarm", "tomorrow at 6am")
    assert not (await use(mind, "set_reminder", "alarm", "tomorrow at 06:00")).undo
    await use(mind, "set_reminder", "Alarm", "tomorrow at 7am", chat="here")
    await use(mind, "set_reminder", "Call the dentist", "in 3 days at 5pm")
    with pytest.raises(ToolError, match=r"No reminder fits.*Call the dentist"):
        await use(mind, "cancel_reminder", "call the doctor")
    with pytest.raises(ToolError, match="No reminder fits"):
        await use(mind, "cancel_reminder", "all reminders", chat="here")
    with pytest.raises(AmbiguousError) as several:
        await use(mind, "cancel_reminder", "tomorrow")
    assert several.value.options == ["Alarm, tomorrow at 06:00", "Alarm, tomorrow at 07:00"]
    day = date.today() + timedelta(1)
    moved = await use(mind, "move_reminder", "alarm", "7:30", chat="here")
    assert moved.text == f"Moved to {day:%A} {day.day} {day:%B} at 07:30: Alarm"
    assert "06:00" in (await use(mind, "cancel_reminder", several.value.options[0], chat="here")).text
    assert "dentist" in (await use(mind, "cancel_reminder", "my 5pm reminder")).text
    assert len(await stored(mind)) == 1


@pytest.fixture
def clock(travel):
    with time_machine.travel(datetime(2027, 3, 9, 10, tzinfo=ZoneInfo("Europe/London")), tick=False) as own:
        yield own


async def left(mind):
    return [
        (one.text, round(one.due - one.now), one.armed.is_paused) for one in await mind.driver.reminders.all()
    ]


async def ringing(mind):
    await mind.driver.clock.tick()
    return [item.title for item in await mind.driver.inbox.ringing()]


@pytest.fixture
def ticking(mind, clock):
    mind.driver.clock.now = lambda: time.time()
    return clock


async def test_a_timer_is_paused_lengthened_resumed_and_restarted(mind, ticking):
    await use(mind, "set_timer", "Pasta", "10 minutes")
    ticking.shift(240)
    await use(mind, "control_timer", "pause")
    ticking.shift(3600)
    await use(mind, "move_reminder", "the timer", "1 minute later")
    assert (await ringing(mind), await left(mind)) == ([], [("Pasta", 420, True)])
    await use(mind, "control_timer", "resume")
    assert "in 7 minutes" in (await use(mind, "list_reminders", "timers")).answer
    ticking.shift(420)
    assert (await ringing(mind), await left(mind)) == (["Pasta"], [])
    await use(mind, "control_timer", "restart")
    assert (await ringing(mind), await left(mind)) == ([], [("Pasta", 600, False)])


async def test_an_alarm_rings_until_it_is_snoozed_or_stopped_and_keeps_its_repeats(mind, ticking):
    await use(mind, "set_alarm", "", "every day at 6")
    ticking.shift(20 * 3600)
    assert await ringing(mind) == ["Alarm"]
    await use(mind, "snooze", "5 minutes")
    assert (await ringing(mind), await left(mind)) == ([], [("Alarm", 300, False), ("Alarm", 86_400, False)])
    ticking.shift(300)
    assert await ringing(mind) == ["Alarm"]
    await use(mind, "cancel_reminder", "the alarm")
    assert (await ringing(mind), await left(mind)) == ([], [("Alarm", 86_100, False)])


async def test_several_are_cancelled_by_kind_and_day_and_a_repeat_only_skips_it(mind, clock):
    await use(mind, "set_alarm", "Work", "every day at 7am")
    await use(mind, "set_alarm", "Nap", "tomorrow at 3pm")
    await use(mind, "set_reminder", "Pills", "every day at 8am and 8pm")
    before = await left(mind)
    cancelled = await use(mind, "cancel_all_reminders", "all my alarms for tomorrow")
    assert await left(mind) == [
        ("Pills", 10 * 3600, False),
        ("Pills", 22 * 3600, False),
        ("Work", 45 * 3600, False),
    ]
    await undo(mind, cancelled)
    assert await left(mind) == before


async def test_lists_have_names_and_due_dates(mind, clock):
    await use(mind, "add_todo", ["Socks", "Charger"], "my packing list")
    await use(mind, "add_todo", ["Socks"], "Shopping", "Friday")
    assert (await use(mind, "list_todos", "packing")).data == ["Socks", "Charger"]
    assert "Due: Socks" in (await use(mind, "read_calendar", "Friday")).text
    with pytest.raises(AmbiguousError):
        await use(mind, "complete_todo", "socks")
    before = await run(mind, "lists show")
    for tool, *values in (
        ("edit_todo", "charger", "Cable", "shopping", "tomorrow at 5pm"),
        ("complete_todo", "Socks (Shopping)"),
    ):
        changed = await use(mind, tool, *values)
        assert await run(mind, "lists show") != before
        await undo(mind, changed)
        assert await run(mind, "lists show") == before
    await run(mind, "lists rename", name="packing", to="Trip")
    await run(mind, "lists delete", name="shopping")
    assert [(own["name"], len(own["items"])) for own in await run(mind, "lists show")] == [
        ("To do", 0),
        ("Trip", 2),
    ]
