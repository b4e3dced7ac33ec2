from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from mindloft.core.errors import AmbiguousError, ToolError
from mindloft.drives.recurrence import first_moment
from tests.support.tools import undo, use


async def stored(mind):
    return [
        (
            one.text,
            first_moment(one.schedule),
            replace(one.schedule, start="") if one.schedule.every else None,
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
