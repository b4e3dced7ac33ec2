from contextlib import suppress
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.agents.triggers import Say, Schedule, Trigger
from mindloft.agents.validation import trigger_problems
from mindloft.core.errors import InputError
from mindloft.drives.recurrence import moment_of, next_after, spell, wall_clock
from mindloft.drives.reminders import reminder_call
from mindloft.drives.when import find_when, read_when

WEDNESDAY = datetime(2027, 3, 3, 14, 0)


def times(text, count=1):
    schedule, found, wall = read_when(text, WEDNESDAY.timestamp()), [], None
    while len(found) < count and (wall := next_after(schedule, wall)):
        found.append(f"{datetime.fromtimestamp(moment_of(schedule, wall)):%m-%d %H:%M}")
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on Friday at 9", ["03-05 09:00"]),
        ("Wednesday at 9am", ["03-10 09:00"]),
        ("at 9", ["03-03 21:00"]),
        ("at 5", ["03-03 17:00"]),
        ("at 9 a.m.", ["03-04 09:00"]),
        ("tomorrow morning", ["03-04 09:00"]),
        ("tonight at 8", ["03-03 20:00"]),
        ("tomorrow at half past seven", ["03-04 07:30"]),
        ("12:15am", ["03-04 00:15"]),
        ("noon on 5 April", ["04-05 12:00"]),
        ("March 2nd at 18.30", ["03-02 18:30"]),
        ("2027-06-01 08:00", ["06-01 08:00"]),
        ("25/03/2027", ["03-25 09:00"]),
        ("in 20 minutes", ["03-03 14:20"]),
        ("in an hour and a half", ["03-03 15:30"]),
        ("in two days at 8am", ["03-05 08:00"]),
        ("Friday next week", ["03-12 09:00"]),
        ("tomorrow at 9am Tokyo time", ["03-04 00:00"]),
        ("every weekday at 7:30", ["03-04 07:30", "03-05 07:30", "03-08 07:30"]),
        ("on Mondays and Thursdays at 6pm", ["03-04 18:00", "03-08 18:00", "03-11 18:00"]),
        ("every other Friday", ["03-05 09:00", "03-19 09:00", "04-02 09:00"]),
        ("every evening", ["03-03 19:00", "03-04 19:00", "03-05 19:00"]),
        ("every 2 hours", ["03-03 16:00", "03-03 18:00", "03-03 20:00"]),
        ("monthly on the 31st", ["03-31 09:00", "04-30 09:00", "05-31 09:00"]),
    ],
)
def test_times_as_people_say_them(travel, text, expected):
    assert times(text, 3) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("today at 9am", "passed"),
        ("at 25:00", "not a time of day"),
        ("03/04/2027", "two ways"),
        ("30 February", "not a date"),
        ("every second", "once a minute"),
        ("Friday at teatime", "teatime"),
    ],
)
def test_what_cannot_be_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        times(text)


PIECES = (
    "every other at in on the 0 9 12 31st 99 9999 9:30 pm march may friday weekday days years minutes "
    "night tomorrow UTC - ."
)


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=7).map(" ".join))
def test_any_words_give_a_future_schedule_or_a_refusal(text):
    with suppress(InputError):
        if found := find_when(text, WEDNESDAY.timestamp()):
            assert not trigger_problems(Trigger("t", found[0], Say("x")))
            assert next_after(found[0], None) >= wall_clock(found[0], WEDNESDAY.timestamp())


@given(
    st.datetimes(WEDNESDAY + timedelta(1), WEDNESDAY + timedelta(6)),
    st.sampled_from(["", "day", "week", "month", "year"]),
    st.integers(1, 3),
    st.sampled_from(["", "Asia/Tokyo", "America/New_York"]),
)
def test_a_schedule_reads_back_as_it_is_spelled(start, every, interval, zone):
    days = (start.weekday(),) * (every == "week")
    schedule = Schedule(start.isoformat(timespec="minutes"), every, interval if every else 1, days, zone)
    assert spell(read_when(spell(schedule), WEDNESDAY.timestamp())) == spell(schedule)


@pytest.mark.parametrize(
    ("message", "text", "when"),
    [
        ("Remind me on Friday at 9", "Reminder", "09:00"),
        ("Can you remind me to call Mum tomorrow at 5pm?", "Call Mum", "17:00"),
        ("In 10 minutes remind me to check the oven", "Check the oven", "In 10 minutes"),
        (
            "remind me every Monday at 8am to book Friday's table",
            "Book Friday's table",
            "every Monday at 08:00",
        ),
        ("Set a reminder for 6:45pm: bins", "Bins", "18:45"),
        ("Remind me to buy 2 loaves", "Buy 2 loaves", ""),
    ],
)
def test_a_message_that_asks_for_a_reminder(message, text, when):
    arguments = reminder_call(message).arguments
    assert arguments["text"] == text
    assert arguments.get("when", "").endswith(when)
    assert ("when" in arguments) == bool(when)


@pytest.mark.parametrize(
    "message", ["Remind me what I did on Friday", "Remind me of her name", "You remind me of a friend"]
)
def test_a_message_that_does_not(message):
    assert reminder_call(message) is None
