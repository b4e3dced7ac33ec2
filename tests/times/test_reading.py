import re
from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import AmbiguousError, ToolError
from mindloft.core.language import speaking
from mindloft.core.prompts import opening
from mindloft.times import moments
from mindloft.times.accounting import left_out, lost_in_filling
from mindloft.times.form import TimeError
from mindloft.times.notation import find_all, parse
from mindloft.times.reader import PATTERN
from mindloft.workspace.verify.times import is_made_up
from tests.support.helpers import ask
from tests.support.tools import use

NOW = datetime(2027, 3, 9, 10)
PIECES = (
    "every next last at in on the from to and between until for before after 0 2 9 12 31st 9999 9:30 3/4 pm "
    "march may friday weekend week days minutes night tomorrow easter noon - , half of all day ago 0001-01-01"
)
WORDS = st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=8).map(" ".join)


@given(WORDS)
def test_any_words_give_ordered_times_or_a_refusal(words):
    with suppress(TimeError):
        assert all(start <= end for start, end in moments.windows_of(parse(words), NOW))
    with suppress(TimeError):
        assert moments.stretch_of(parse(words), NOW).start
    with suppress(TimeError):
        assert moments.moved(parse(words), NOW, NOW)


@given(WORDS)
def test_what_is_found_in_a_text_is_a_piece_of_it(words):
    assert all(found.words in words for found in find_all(words))


@pytest.mark.parametrize("piece", ["1 ", "1 - ", "at 1 to ", "in ", "mon "])
def test_a_text_that_repeats_itself_is_refused(piece):
    """Every way of reading it is not tried, which would take for ever."""
    with pytest.raises(TimeError):
        parse((piece * 100)[:190] + " xyz")


def test_figures_and_words_that_are_not_times_are_not_found():
    assert find_all("May I buy 2 eggs? We sat in the sun for a while, wrapping Christmas presents") == []


def test_every_example_is_one_that_a_model_may_write_and_that_is_read():
    texts = [entry.segments[0].text for entry in opening("times.filling")[1:]]
    for given_words, written in zip(texts[::2], texts[1::2], strict=True):
        assert re.fullmatch(PATTERN, written), written
        if written != "unclear":
            assert parse(written)
            assert lost_in_filling(given_words, written) == []


@pytest.mark.parametrize(
    ("language", "said", "filled", "lost"),
    [
        ("de", "Freitag um halb 8", "Friday at 7:30", []),
        ("de", "Freitag um 8", "Thursday at 8", ["freitag"]),
        ("es", "el 14 de marzo a las 17", "14 March", ["17"]),
        ("fr", "demain à 17h", "tomorrow at 5pm", []),
    ],
)
def test_what_a_model_drops_is_noticed(language, said, filled, lost):
    with speaking(language):
        assert lost_in_filling(said, filled) == lost


@pytest.mark.parametrize(
    ("message", "written", "lost"),
    [
        ("wake me tomorrow at 7", ["7am"], ["tomorrow at 7"]),
        ("pills every day at 8pm", ["Pills", "8pm"], ["every day at 8pm"]),
        ("call at 7pm", ["Call", "7am"], ["at 7pm"]),
        ("a 19 day trip from Dec 11", ["Trip", "Dec 11 to Jan 30"], ["19 day"]),
        ("an hour before the first one", ["1 hour before Saturday at 13:30"], []),
        ("in half an hour", ["in 30 minutes"], []),
        ("on monday, no sorry, on tuesday at 9", ["Tuesday at 9"], []),
        ("at 5, book a table for Friday", ["Book a table for Friday", "5pm"], []),
    ],
)
def test_a_time_that_is_left_out_of_a_call_is_noticed(message, written, lost):
    assert left_out(message, written, NOW.date()) == lost


async def test_a_model_fills_the_form_and_is_checked(mind, scripted):
    scripted.script = ["tomorrow at 9am", "tomorrow at 10am", "unclear"]
    await use(mind, "set_reminder", "Bins", "tmrw at 9")
    (reminder,) = await mind.driver.reminders.all()
    due = datetime.fromtimestamp(reminder.due)
    assert ((due.date() - date.today()).days, due.hour) == (1, 9)
    for words in ("tmrw at 11", "when i get home"):
        with pytest.raises(ToolError, match=words):
            await use(mind, "set_reminder", "Post", words)


@pytest.mark.parametrize(
    ("when", "known", "is_invented"),
    [
        ("tomorrow", "remind me to ring the vet", True),
        ("9am", "set a gym alarm", True),
        ("tomorrow", "ring the vet tomorow", False),
        ("on tmrw", "ring the vet tmrw", False),
        ("in 30 minutes", "in half an hour", False),
    ],
)
def test_a_time_that_nobody_gave_is_noticed(when, known, is_invented):
    assert is_made_up(when, known) == is_invented


async def test_a_date_that_reads_two_ways_is_the_users_to_choose(mind):
    with pytest.raises(AmbiguousError) as choice:
        await use(mind, "set_reminder", "Tax", "3/4/2040 at 9")
    assert choice.value.options == ["4 March 2040 at 9", "3 April 2040 at 9"]


@pytest.mark.parametrize(("second_try", "is_set"), [("every day at 8pm", True), ("8pm", False)])
async def test_a_time_that_drops_words_is_tried_again_and_then_asked_for(
    mind, engine, encoders, second_try, is_set
):
    engine.says('set_reminder("Pills", "8pm")', f'set_reminder("Pills", "{second_try}")')
    reply = (await ask(mind, "nudge me about my pills every day at 8pm")).reply
    assert [bool(one.schedule.rule) for one in await mind.driver.reminders.all()] == (
        [True] if is_set else []
    )
    assert reply.text.endswith("When?") != is_set
