import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import given
from hypothesis import strategies as st

from mindloft.agents.triggers import Say, Schedule, Trigger
from mindloft.agents.validation import trigger_problems
from mindloft.core.errors import InputError
from mindloft.drives.recurrence import first_moment, moment_of, next_after, spell, spell_absolute, wall_clock
from mindloft.drives.reminder_sentences import reminder_call
from mindloft.drives.when import move, read_when, schedules_of
from mindloft.store.old_schedules import with_rules
from mindloft.times.notation import parse

WEDNESDAY = datetime(2027, 3, 3, 14, 0)
NOW = WEDNESDAY.replace(tzinfo=UTC).timestamp()
REPEATS = ["in 20 minutes", "every 2 hours", "every weekday at 7", "monthly on the 31st", "Friday at 6pm"]


def read_move(text, old, now):
    return move(parse(text), old, now)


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
        ("12 minutes", ["03-03 14:12"]),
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
        ("1 hour before tomorrow at 13:30", ["03-04 12:30"]),
        ("30 minutes before 5pm", ["03-03 16:30"]),
        ("1 week before 14 April at 6pm", ["04-07 18:00"]),
        ("2 weeks after 20 March at 6pm", ["04-03 18:00"]),
        ("half an hour after 1:45pm", ["03-03 14:15"]),
        ("2 days after today at 9am", ["03-05 09:00"]),
        ("1 hour before every Monday at 00:30", ["03-07 23:30", "03-14 23:30", "03-21 23:30"]),
        ("in 1 hour 30 minutes", ["03-03 15:30"]),
        ("in 90 seconds", ["03-03 14:01"]),
        ("7:15", ["03-03 19:15"]),
        ("6pm Friday", ["03-05 18:00"]),
        ("Friday 9am New Delhi time", ["03-05 03:30"]),
        ("Sunday 9 January at 09:00", ["01-09 09:00"]),
        ("two weeks from today", ["03-17 09:00"]),
        ("2 days before apr 6", ["04-04 09:00"]),
        ("a week before the 15th", ["03-08 09:00"]),
        ("tonight at 12", ["03-04 00:00"]),
        ("Friday at midnight", ["03-06 00:00"]),
        ("at 3pm EST", ["03-03 20:00"]),
        ("by 20 March", ["03-20 09:00"]),
        ("at 8 minus quarter pm", ["03-03 19:45"]),
        ("next Friday", ["03-12 09:00"]),
        ("today", ["03-03 15:00"]),
        ("the end of next month", ["04-30 09:00"]),
        ("easter monday at 7 30", ["03-29 07:30"]),
        ("the last day of every month", ["03-31 09:00", "04-30 09:00", "05-31 09:00"]),
        ("every last Friday", ["03-26 09:00", "04-30 09:00", "05-28 09:00"]),
        ("the first Monday of every month", ["04-05 09:00", "05-03 09:00", "06-07 09:00"]),
        ("every Monday-Friday", ["03-04 09:00", "03-05 09:00", "03-08 09:00"]),
        ("every Monday to Friday at 7", ["03-04 07:00", "03-05 07:00", "03-08 07:00"]),
        ("at 8am for 2 days", ["03-04 08:00", "03-05 08:00"]),
        ("every day at 8 until Friday", ["03-04 08:00", "03-05 08:00"]),
        ("every 30 minutes for the next hour", ["03-03 14:30", "03-03 15:00"]),
        ("every year on 29 February", ["02-29 09:00", "02-28 09:00", "02-28 09:00"]),
        ("every month on the 1st", ["04-01 09:00", "05-01 09:00", "06-01 09:00"]),
        ("every day at 6am", ["03-04 06:00", "03-05 06:00", "03-06 06:00"]),
        ("every 2 hours, next Wednesday 3 March at 14:30", ["03-03 14:30", "03-03 16:30", "03-03 18:30"]),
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
        ("4 hours before 5pm", "passed"),
        ("Wednesday 3 March at 10:00", "passed"),
        ("1 hour before the dentist", "dentist"),
        ("at 25:00", "not a time of day"),
        ("03/04/2027", "two ways"),
        ("Friday 14 March", "is a Sunday"),
        ("every day at 8am and 8pm", "one time"),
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
    "night tomorrow UTC - . before after later earlier hours , next half an"
)


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=7).map(" ".join))
def test_any_words_give_a_future_schedule_or_a_refusal(text):
    with suppress(InputError):
        for schedule in schedules_of(parse(text), WEDNESDAY.timestamp()):
            assert not trigger_problems(Trigger("t", schedule, Say("x")))
            assert next_after(schedule, None) >= wall_clock(schedule, WEDNESDAY.timestamp())


def migrated(**old):
    return msgspec.convert(with_rules({"kind": "schedule", **old}), Schedule)


@given(
    st.datetimes(datetime(2024, 1, 1), datetime(2027, 1, 1)).map(
        lambda wall: wall.replace(microsecond=0, fold=0)
    ),
    st.sampled_from(["minute", "hour", "day", "week", "month", "year"]),
    st.integers(1, 5),
    st.integers(0, 40),
)
def test_a_released_schedule_keeps_every_time_as_a_rule(start, every, interval, number):
    """Format 8 counted whole periods from the start, and fell on the last day of a shorter month."""
    schedule = migrated(start=start.isoformat(), every=every, interval=interval, weekdays=[])
    earlier, later = (start + relativedelta(**{f"{every}s": interval * n}) for n in (number, number + 1))
    assert not trigger_problems(Trigger("t", schedule, Say("x")))
    assert (next_after(schedule, None), next_after(schedule, earlier)) == (start, later)


def test_a_released_fortnightly_schedule_keeps_its_weeks():
    schedule = migrated(start="2027-03-05T09:00", every="week", interval=2, weekdays=[0, 4])
    assert next_after(schedule, datetime(2027, 3, 5, 9)) == datetime(2027, 3, 15, 9)


@pytest.mark.parametrize(
    "rule", ["FREQ=SECONDLY", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "FREQ=DAILY;INTERVAL=0", "x"]
)
def test_a_rule_that_cannot_be_followed_is_refused(rule):
    assert (
        "not a repeat"
        in trigger_problems(Trigger("t", Schedule("2027-03-05T09:00", rule), Say("x")))["cause"]
    )


@given(
    st.datetimes(WEDNESDAY + timedelta(1), WEDNESDAY + timedelta(6)),
    st.sampled_from(["", "day", "week", "month", "year"]),
    st.integers(1, 3),
    st.sampled_from(["", "Asia/Tokyo", "America/New_York"]),
)
def test_a_schedule_reads_back_as_it_is_spelled(start, every, interval, zone):
    schedule = migrated(start=start.isoformat(timespec="minutes"), every=every, interval=interval, zone=zone)
    assert spell(read_when(spell(schedule), WEDNESDAY.timestamp())) == spell(schedule)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join), st.sampled_from(REPEATS))
def test_any_words_move_a_schedule_into_the_future_or_are_refused(text, old):
    with suppress(InputError):
        moved = read_move(text, read_when(old, NOW), NOW)
        assert not trigger_problems(Trigger("t", moved, Say("x")))
        assert next_after(moved, wall_clock(moved, NOW - 1))


@given(st.datetimes(WEDNESDAY + timedelta(minutes=1), WEDNESDAY + timedelta(900)), st.booleans())
def test_a_moment_reads_back_as_it_is_printed(travel, wall, seconds):
    moment = wall.replace(second=wall.second if seconds else 0, microsecond=0, fold=0).timestamp()
    assert first_moment(read_when(spell_absolute(moment, NOW, seconds=seconds), NOW)) == moment


@given(st.integers(1, 500), st.sampled_from(["minutes", "hours"]), st.sampled_from(["before", "after"]))
def test_an_offset_counts_time_as_it_passes_when_the_clocks_change(travel, amount, unit, side):
    event = first_moment(read_when("28 March at 6am", NOW))
    moment = first_moment(read_when(f"{amount} {unit} {side} 28 March at 6am", NOW))
    assert (moment - event) * (1 if side == "after" else -1) == timedelta(**{unit: amount}).total_seconds()


@pytest.mark.parametrize(
    ("old", "words", "new"),
    [
        ("Friday at 8pm", "9:30", "on 5 March 2027 at 21:30"),
        ("Friday at 7am", "6", "on 5 March 2027 at 06:00"),
        ("Friday at 7am", "Monday", "on 8 March 2027 at 07:00"),
        ("Friday at 7am", "2 days later", "on 7 March 2027 at 07:00"),
        ("in 20 minutes", "10 minutes later", "on 3 March 2027 at 14:30"),
        ("in 20 minutes", "tomorrow", "on 4 March 2027 at 14:20"),
        ("every weekday at 7:30", "6:45", "every weekday at 06:45"),
        ("every weekday at 7:30", "half an hour earlier", "every weekday at 07:00"),
        ("every Friday at 6pm", "Monday", "every Monday at 18:00"),
        ("every month on the 1st", "the 5th", "every month on the 5th at 09:00"),
        ("every Friday at 6pm", "tomorrow at noon", "on 4 March 2027 at 12:00"),
    ],
)
def test_a_move_keeps_what_it_does_not_name(travel, old, words, new):
    assert spell(read_move(words, read_when(old, NOW), NOW)) == new


@pytest.mark.parametrize(
    ("message", "text", "when"),
    [
        ("Remind me on Friday at 9 to call the bank", "Call the bank", "on Friday at 9"),
        ("remind me to call Mum tomorrow at 5pm.", "Call Mum", "tomorrow at 5pm"),
        ("Remind me at quarter to five to go to the shop", "Go to the shop", "at quarter to five"),
        ("Remind me to turn the heating on tomorrow", "Turn the heating on", "tomorrow"),
        ("Remind me to pack 2 days before 5 May", "Pack", "2 days before 5 May"),
    ],
)
def test_a_documented_sentence_sets_a_reminder(message, text, when):
    assert reminder_call(message).arguments == {"text": text, "when": when}


@pytest.mark.parametrize(
    "message",
    [
        "Remind me what I did on Friday",
        "Remind me to buy 2",
        "Remind me to stretch",
        "Remind me tomorrow to ring Ana at 5",
        "Remind me to book a table for Friday",
        "Remind me to leave 10 minutes before the train at 5",
        "Remind me at 5 to go. What is 2 + 2?",
        "Cancel the reminder about the bank and set one for Ana",
    ],
)
def test_any_other_message_is_left_to_the_model(message):
    assert reminder_call(message) is None


@given(st.lists(st.sampled_from([*PIECES.split(), "to", "eat"]), max_size=8).map(" ".join))
def test_a_sentence_is_taken_whole_or_not_at_all(rest):
    if call := reminder_call(f"Remind me {rest}"):
        taken = re.findall(r"\w+", f"to {call.arguments['text']} {call.arguments['when']}".lower())
        assert sorted(taken) == sorted(re.findall(r"\w+", rest.lower()))


def test_a_new_time_that_is_so_much_later_counts_from_now():
    assert read_when("40 minutes later", NOW) == read_when("in 40 minutes", NOW)
