from contextlib import suppress
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import ToolError
from mindloft.core.tools import RunContext
from mindloft.specialists.builtin.arithmetic import evaluate
from mindloft.specialists.builtin.dates import ConvertTime, convert_time, read_day, read_days
from mindloft.times.zones import find_zone, zones_by_place
from tests.support.tools import use

PIECES = "next last this week weekend month friday 29 31st february 9999-12-31 0001-01-01 to 3pm 25:00 days"
WORDS = st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=2), max_size=4).map(" ".join)


@given(st.dates(date(2000, 1, 1), date(2090, 1, 1)), st.integers(0, 360))
def test_a_day_with_no_year_is_the_nearest_on_that_side(day, gap):
    assert read_day(f"{day:%A} {day.day} {day:%B}", day - timedelta(gap)) == day
    assert read_day(f"{day:%B} {day.day}", day + timedelta(gap), backwards=True) == day
    assert read_day(f"{day:%A}", day - timedelta(gap % 7)) == day


def test_counting_since_and_until():
    today = date.today()
    before, after = today - timedelta(40), today + timedelta(40)
    assert read_days(f"{before:%d %B}", "today") == (before, today)
    assert read_days("today", f"{after:%d %B}") == (today, after)
    assert read_day(f"next {today:%A}") == today + timedelta(7)


@given(WORDS)
async def test_any_words_give_days_or_a_time_or_a_refusal(words):
    with suppress(ToolError):
        assert isinstance(read_day(words), date)
    with suppress(ToolError):
        assert (await convert_time(ConvertTime(words, "Tokyo", "here"), RunContext(""))).data


@pytest.mark.parametrize(
    ("time", "source", "target", "expected"),
    [
        ("5 July 2027 at 3pm", "Munich", "Delhi", "2027-07-05 18:30"),
        ("2027-01-05 17:30", "Portland, Oregon", "Japan", "2027-01-06 10:30"),
        ("noon on 5 July 2027", "EST", "UTC", "2027-07-05 16:00"),
    ],
)
async def test_a_time_in_another_place(time, source, target, expected):
    assert (await convert_time(ConvertTime(time, source, target), RunContext(""))).data == expected


def test_every_place_has_a_real_zone_and_a_doubtful_one_has_none():
    assert all(find_zone(zone) for zone in zones_by_place().values())
    assert [find_zone(place) for place in ("Australia", "Paris, Texas", "")] == [None, None, None]


def test_a_percentage_of_money():
    assert evaluate("15% of $80") == 12


async def test_the_calendar_lists_events_and_then_reminders(mind, granted):
    day = date.today() + timedelta(2)
    (granted / "a.ics").write_text(
        f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:{day:%Y%m%d}T133000\nDTEND:{day:%Y%m%d}T141500\n"
        "SUMMARY:Dentist\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    assert (await use(mind, "read_calendar", "tomorrow")).text.startswith("You have no events or reminders")
    await use(mind, "set_reminder", "Pills", "every day at 8am")
    found = await use(mind, "read_calendar", f"{day:%A}")
    assert found.text == f"{day:%A} {day.day} {day:%B}: 13:30–14:15 Dentist; 08:00 Reminder: Pills"
