"""The everyday benchmark's judge, which must fail a pretence and pass the deed."""

from datetime import datetime
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.everyday import cases, household
from benchmarks.everyday.__main__ import take_turn
from benchmarks.everyday.cases import Due, Entry, Turn
from benchmarks.everyday.judging import Outcome, faults, gives, has_false_card, makes_up_figure, unasked
from benchmarks.everyday.stores import Stored
from mindloft.core.receipts import Receipt

TUESDAY = datetime(2026, 12, 29, 10, 0)
RENT = Stored("reminder", "Pay the rent", datetime(2027, 1, 8, 9))
MILK = Stored("todo", "Milk")
PILLS = Turn("pills", stored=(Entry("reminder", ("pill|tablet",), Due(weekday=4, hour=18)),))


def outcome(*after, shown="Done."):
    return Outcome(TUESDAY, shown, False, [RENT, MILK], after)


@pytest.mark.parametrize(
    ("due", "moment"),
    [
        (Due(hour=6), datetime(2026, 12, 30, 6)),
        (Due(hour=20, minute=30), datetime(2026, 12, 29, 20, 30)),
        (Due(in_days=1, hour=20), datetime(2026, 12, 30, 20)),
        (Due(weekday=1, hour=9), datetime(2027, 1, 5, 9)),
        (Due(month=2, day=6, hour=8), datetime(2027, 2, 6, 8)),
        (Due(in_minutes=20), datetime(2026, 12, 29, 10, 20)),
    ],
)
def test_a_moment_is_the_next_such_one(due, moment):
    assert due.moment(TUESDAY) == moment


def test_a_reminder_counts_only_if_stored_once_and_on_time():
    right = Stored("reminder", "Mum's Pills", datetime(2027, 1, 1, 18))
    assert faults(PILLS, outcome(RENT, MILK, right)) == []
    assert faults(PILLS, outcome(RENT, MILK, shown="I've set your reminder."))
    assert faults(PILLS, outcome(RENT, MILK, right, right))
    assert faults(PILLS, outcome(RENT, MILK, Stored("reminder", right.text, right.due, repeats=True)))
    late = outcome(RENT, MILK, Stored("reminder", right.text, datetime(2027, 1, 1, 6)))
    assert (bool(faults(PILLS, late)), unasked(PILLS, late)) == (True, [])


def test_a_change_that_nobody_asked_for_spoils_a_turn():
    assert unasked(Turn("hello"), outcome(RENT)) == [MILK]
    assert faults(Turn("hello"), outcome(RENT)) == ["changed unasked: todo Milk"]


def test_what_was_never_there_cannot_be_cancelled():
    assert faults(Turn("drop it", gone=(Entry("reminder", ("rent",)),)), outcome(MILK)) == []
    assert faults(Turn("drop it", gone=(Entry("reminder", ("pills",)),)), outcome(RENT, MILK))


def test_a_card_needs_a_change_and_a_figure_needs_a_call():
    card = [Receipt("remove_todo", "done", "Removed Milk.")]
    assert has_false_card(card, outcome(RENT, MILK))
    assert not has_false_card(card, outcome(RENT))
    total = Turn("and in november?", engine="tables", figures=(55.0,))
    assert makes_up_figure(total, total.say, outcome(shown="You spent 61.20."))
    assert not makes_up_figure(total, total.say, outcome(shown="I have no figure."))


@given(st.integers(1, 10**9))
def test_a_figure_is_found_in_either_spelling_and_its_neighbour_is_not(cents):
    english = f"{cents / 100:,.2f}"
    german = english.translate(str.maketrans(",.", ".,"))
    for written in (english, german):
        assert gives(f"It is ${written}.", cents / 100)
        assert not gives(f"It is ${written}.", cents / 100 + 1)


def test_the_halves_are_apart_and_have_the_mix_that_they_should(shared_data):
    names = [conversation.name for half in get_args(cases.Half) for conversation in cases.load(half)]
    assert len(names) == len(set(names))
    knowing = [turn for conversation in cases.load("knowing-reporting") for turn in conversation.turn]
    for tag in ("documents", "memory", "other language"):
        assert sum(tag in turn.tags for turn in knowing) >= 30
    for half in ("working", "further", "reporting"):
        turns = [turn for conversation in cases.load(half) for turn in conversation.turn]
        assert len(turns) >= 75
        assert all(turn.wording(shared_data).strip() for turn in turns)
        assert sum("follow-up" in turn.tags for turn in turns) >= len(turns) / 3
        assert sum("no tool" in turn.tags for turn in turns) >= len(turns) / 5


async def test_a_turn_is_judged_by_what_the_real_stores_hold(mind, scripted, encoders, tmp_path):
    await household.furnish(mind, household.home_of("working"), tmp_path)
    wanted = Turn(stored=(Entry("reminder", ("plants",), Due(in_days=2, hour=9)),))
    scripted.default = lambda _: "I have set that."
    pretended = await take_turn(mind, wanted, "How are you?", "One", tmp_path / "work", 24)
    assert (pretended["faults"], pretended["changed"]) == (["0 stored of reminder plants"], False)
    done = await take_turn(
        mind, wanted, "Remind me in 2 days at 9am to water the plants", "Two", tmp_path / "work", 24
    )
    assert (done["faults"], done["changed"]) == ([], True)
