import pytest
from msgspec.structs import replace

from mindloft.agents.triggers import Coming, Say, Trigger
from mindloft.core.errors import AmbiguousError, ToolError
from tests.support.helpers import ask, files_holding, run
from tests.support.servers import calling
from tests.support.tools import undo, use


async def stored(mind, days="the next 40 days"):
    events = (await use(mind, "read_calendar", days)).data
    return [f"{event['start'][5:]}/{event['end'][8:]} {event['title']}" for event in events]


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("Friday at 3", ["03-12T15:00/12T16:00"]),
        ("tomorrow from 11 to 1", ["03-10T11:00/10T13:00"]),
        ("Friday 10pm to 2am", ["03-12T22:00/13T02:00"]),
        ("Sunday at 9 for 90 minutes", ["03-14T09:00/14T10:30"]),
        ("the 11th through the 13th", ["03-11T00:00/14T00:00"]),
        ("Friday to Sunday next week", ["03-19T00:00/22T00:00"]),
        ("for 4 days starting on 25 March", ["03-25T00:00/29T00:00"]),
        ("tomorrow at 9am New York time", ["03-10T14:00/10T15:00"]),
        ("every other Monday 9 to 9:30 until 1 April", ["03-15T09:00/15T09:30", "03-29T09:00/29T09:30"]),
    ],
)
async def test_an_event_is_added_as_said(mind, when, expected):
    await use(mind, "add_event", "X", when)
    assert await stored(mind) == [f"{times} X" for times in expected]


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("next week", "03-18T14:00/18T14:45"),
        ("4", "03-11T16:00/11T16:45"),
        ("Monday", "03-15T14:00/15T14:45"),
        ("30 minutes earlier", "03-11T13:30/11T14:15"),
        ("until 4", "03-11T14:00/11T16:00"),
        ("for 2 hours", "03-11T14:00/11T16:00"),
        ("15 minutes longer", "03-11T14:00/11T15:00"),
        ("all day", "03-11T00:00/12T00:00"),
    ],
)
async def test_a_move_keeps_what_it_does_not_name_and_can_be_undone(mind, when, expected):
    await use(mind, "add_event", "Dentist", "Thursday 2pm to 2:45pm")
    before, moved = await stored(mind), await use(mind, "move_event", "the dentist", when)
    assert await stored(mind) == [f"{expected} Dentist"]
    await undo(mind, moved)
    assert await stored(mind) == before


async def test_an_undo_does_not_lose_a_later_change(mind):
    added = await use(mind, "add_event", "Dentist", "Thursday at 2pm")
    await use(mind, "edit_event", "dentist", "Hygienist")
    with pytest.raises(ToolError, match="has changed since"):
        await undo(mind, added)


async def test_a_series_moves_with_its_exceptions(mind):
    await use(mind, "add_event", "Yoga", "every Monday at 6pm until 30 March")
    await use(mind, "cancel_event", "yoga, 22 March")
    await use(mind, "move_event", "yoga", "1 day later", True)
    assert await stored(mind) == ["03-16T18:00/16T19:00 Yoga", "03-30T18:00/30T19:00 Yoga"]
    await use(mind, "cancel_event", "yoga", True)
    assert await stored(mind) == []


async def test_free_time_and_clashes_are_computed(mind):
    await use(mind, "add_event", "Review", "Thursday 1pm to 3pm")
    assert (
        "It clashes with “Review”" in (await use(mind, "add_event", "Call", "Thursday 2:30pm to 4pm")).answer
    )
    await use(mind, "add_event", "Birthday", "Thursday")
    afternoon = (await use(mind, "read_calendar", "thursday afternoon")).text
    assert "“Review” clashes with “Call”" in afternoon
    assert "12:00–13:00, 16:00–18:00" in afternoon
    assert "not free" in (await use(mind, "read_calendar", "Thursday at 2pm")).text
    free = (await use(mind, "find_free_time", "2 hours", "Thursday")).data
    assert [gap["start"][11:16] for gap in free] == ["09:00", "16:00"]
    assert "16:00–17:00" in (await use(mind, "add_event", "Walk", "Thursday afternoon")).text


async def test_which_event_is_meant(mind):
    await use(mind, "add_event", "Dentist", "Thursday at 2pm")
    await use(mind, "add_event", "Dentist", "25 March at 9am", "Elm Road")
    await use(mind, "add_event", "Sunday brunch", "Saturday at 11am")
    with pytest.raises(AmbiguousError) as several:
        await use(mind, "cancel_event", "dentist")
    assert "25 March" in (await use(mind, "find_event", several.value.options[1])).text
    for words, title in (
        ("next", "Dentist"),
        ("sunday brunch", "brunch"),
        ("elm road", "Elm"),
        ("my 2pm meeting", "Dentist"),
    ):
        (found,) = (await use(mind, "find_event", words)).data
        assert title in f"{found['title']} {found['place']}"
    with pytest.raises(ToolError, match="No event fits"):
        await use(mind, "cancel_event", "doctor")
    assert not (await use(mind, "add_event", "Dentist", "Thursday at 2pm")).undo


async def test_the_users_own_events_are_no_outside_text(mind, scripted):
    await use(mind, "add_event", "Dentist", "tomorrow at 2pm")
    for text, call in (
        ("what is in my calendar tomorrow", calling("read_calendar", {"day": "tomorrow"})),
        ("move the dentist to 4pm", calling("move_event", {"about": "dentist", "when": "4pm"})),
    ):
        scripted.script = [call, "So."]
        assert (await ask(mind, text)).reply.calls[0].status == "done"
    assert await stored(mind) == ["03-10T16:00/10T17:00 Dentist"]


async def test_a_coming_event_fires_a_trigger_once(mind, tuesday):
    trigger = Trigger("Soon", Coming(30, "dentist"), Say("Leave for {event}"))
    await mind.agents.save(replace(await mind.agents.find(), triggers=(trigger,)))
    await use(mind, "add_event", "Dentist", "today at 11am")
    await use(mind, "add_event", "Call", "today at 10:45am")
    fired = []
    for _ in range(4):
        await mind.driver.clock.tick()
        fired.append([letter.text for letter in await mind.driver.inbox.letters()])
        tuesday.shift(20 * 60)
    assert fired == [[], [], *[["Leave for Dentist, Tuesday 9 March at 11:00"]] * 2]


async def test_a_removed_calendar_leaves_nothing_behind(mind, service, folders):
    service.pages["/c"] = (
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270310T190000Z\nSUMMARY:Quokka\nEND:VEVENT\nEND:VCALENDAR"
    )
    await run(mind, "calendar add", source=f"{service.url}/c", name="Club")
    assert files_holding(folders.home, "Quokka")
    await run(mind, "calendar remove", name="club")
    assert not files_holding(folders.home, "Quokka")
