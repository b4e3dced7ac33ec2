from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.calendars.ics import read_text
from mindloft.calendars.occurrences import DamagedEventError, Origin, occurrences
from mindloft.core.errors import InputError
from mindloft.drives.feeds import parse_feed
from tests.support.helpers import refusal, run


def event(title, *lines):
    return "\n".join(["BEGIN:VEVENT", f"UID:{title}", f"SUMMARY:{title}", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", *parts, "END:VCALENDAR", ""])


def zone(offset):
    return (
        "BEGIN:VTIMEZONE\nTZID:Customized Time Zone\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
        f"TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE"
    )


SAMPLE = calendar(
    event(
        "Stand-up\\, with Zoë",
        "DTSTART;TZID=America/New_York:20200106T090000",
        "RRULE:FREQ=DAILY",
        "EXDATE;TZID=America/New_York:20270316T090000",
    ),
    event("Holi\n day", "DTSTART;VALUE=DATE:20270315"),
)


async def listed(mind, day):
    found = await run(mind, "events list", day=day)
    return [(event["start"][11:], event["title"]) for event in found["data"]], found["result"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
async def test_an_event_repeats_in_its_own_zone(mind, granted, encoding):
    (granted / "a.ics").write_text(SAMPLE, encoding, newline="\r\n")
    assert (await listed(mind, "15 March"))[0] == [("00:00", "Holiday"), ("13:00", "Stand-up, with Zoë")]
    assert (await listed(mind, "16 March"))[0] == []


async def test_spaces_at_the_ends_of_lines_do_not_matter(mind, granted):
    (granted / "a.ics").write_text(calendar(event("Tea", "DTSTART:20270310T160000")).replace("\n", "  \n"))
    assert (await listed(mind, "tomorrow"))[0] == [("16:00", "Tea")]


async def test_each_file_keeps_its_own_zones(mind, granted):
    start = "DTSTART;TZID=Customized Time Zone:20270310T120000"
    (granted / "a.ics").write_text(calendar(zone("+0300"), event("East", start)))
    (granted / "b.ics").write_text(calendar(event("West", start), zone("-0500")))
    (granted / "c.ics").write_text(
        calendar(
            event("Named", 'DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20270310T120000'),
            event("Windows", "DTSTART;TZID=Tokyo Standard Time:20270310T120000"),
            event("Nowhere", "DTSTART;TZID=Narnia:20270310T120000"),
        )
    )
    events, text = await listed(mind, "tomorrow")
    assert events == [("03:00", "Windows"), ("09:00", "East"), ("11:00", "Named"), ("17:00", "West")]
    assert "“Narnia”, is not known" in text


async def test_a_bad_event_is_named_and_costs_no_other(mind, granted):
    text = calendar(
        event("Startless"),
        event("Ancient", "DTSTART:00000101T090000"),
        event("Lunar", "DTSTART:20270101T090000", "RRULE:RSCALE=CHINESE;FREQ=YEARLY"),
        event("Frantic", "DTSTART:20200101T090000", "RRULE:FREQ=SECONDLY"),
        event("Café", "DTSTART:20270310T090000"),
    )
    (granted / "a.ics").write_bytes(text.encode().replace(b"SUMMARY:Caf\xc3", b"SUMMARY:Caf\xc3\r\n "))
    events, told = await listed(mind, "tomorrow")
    assert events == [("09:00", "Café")]
    assert all(
        f"“{title}” in a.ics is left out" in told for title in ("Startless", "Ancient", "Lunar", "Frantic")
    )


async def test_a_large_file_is_read_and_followed_but_never_written(mind, tmp_path):
    notes = f"DESCRIPTION:{'x' * 1300}"
    old = [event(f"Old {number}", "DTSTART:20200101T090000", notes) for number in range(4000)]
    (path := tmp_path / "big.ics").write_text(calendar(*old))
    await run(mind, "calendar add", source=str(path))
    path.write_text(calendar(*old, event("New", "DTSTART:20270310T090000")))
    assert (await listed(mind, "tomorrow"))[0] == [("09:00", "New")]
    assert "can only be read" in await refusal(mind, "events cancel", about="new")


async def test_a_subscription_is_kept_for_offline_use(mind, service, tuesday):
    service.pages["/cal.ics"] = calendar(event("Match", "DTSTART:20270310T190000Z"))
    await run(mind, "calendar add", source=f"{service.url}/cal.ics")
    service.pages["/cal.ics"] = calendar(event("Replay", "DTSTART:20270310T190000Z"))
    tuesday.shift(3600)
    await mind.forbid_network(True)
    assert (await listed(mind, "tomorrow"))[0] == [("19:00", "Match")]
    await mind.forbid_network(False)
    assert (await listed(mind, "tomorrow"))[0] == [("19:00", "Replay")]
    assert "is not a calendar" in await refusal(mind, "calendar add", source=f"{service.url}/other")


@given(st.integers(0, len(SAMPLE)), st.integers(0, 30), st.text(max_size=4))
def test_a_damaged_calendar_is_read_or_named(start, length, put):
    try:
        contents = read_text(SAMPLE[:start] + put + SAMPLE[start + length :], "a.ics")
        found = [
            occurrences(entry.ical, Origin("a"), datetime(2027, 3, 15), datetime(2027, 3, 16))
            for entry in contents.entries
        ]
        is_sound = len(found) <= 2 and all("a.ics" in words for words in contents.left_out)
    except (InputError, DamagedEventError) as error:
        is_sound = bool(str(error))
    assert is_sound


def item(title, day):
    return f"<item>{title}<pubDate>{day:02} Mar 2027 09:00:00 GMT</pubDate></item>"


ITEMS = item("<title>Old</title>", 1) + item("<description>Новое</description>", 8)
FEED = f'<rss version="2.0"><channel>{ITEMS}</channel></rss>'


def test_a_feed_gives_its_newest_first_in_its_own_charset():
    assert [headline.title for headline in parse_feed(FEED.encode("koi8-r"), "koi8-r")] == ["Новое", "Old"]
    assert parse_feed(b'<rss version="2.0"><channel></channel></rss>') == []
    assert parse_feed(b"<html>No</html>") is None


@given(st.integers(0, len(FEED)), st.integers(0, 30), st.text(max_size=4))
def test_a_damaged_feed_is_read_or_refused(start, length, put):
    assert len(parse_feed((FEED[:start] + put + FEED[start + length :]).encode(errors="replace")) or ()) <= 2
