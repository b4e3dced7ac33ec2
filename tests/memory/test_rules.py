"""The parsers behind memory: sentences, periods, topics and requests."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.memory.documents.store import split_passages
from mindloft.memory.periods import find_period
from mindloft.memory.topics import topic_of
from mindloft.memory.words import sentences
from mindloft.workspace.routing.shortcuts import fact_to_remember

FRIDAY = date(2026, 12, 25)


def jumble(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@given(jumble("Dr. ", "Word", " ", ". ", "\n", "?", "。", "x" * 700, "é", "3.5"))
def test_splitting_loses_nothing_and_yields_exact_pieces_of_bounded_size(text):
    for pieces in (sentences(text), list(split_passages(text))):
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert all(piece in text and len(piece) <= 620 for piece in pieces)


def test_abbreviations_and_decimals_do_not_end_a_sentence():
    assert sentences("Dr. Lee paid 3.50 to J. Smith. “Fine.” Done") == [
        "Dr. Lee paid 3.50 to J. Smith.",
        "“Fine.”",
        "Done",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("what did we decide last Tuesday?", "on 22 December 2026"),
        ("last Friday", "on 18 December 2026"),
        ("yesterday", "on 24 December 2026"),
        ("last week", "from 14 December 2026 to 20 December 2026"),
        ("two months ago", "in October 2026"),
        ("in March", "in March 2026"),
        ("on March 3rd, 2024", "on 3 March 2024"),
        ("between January and March", "from 1 January 2026 to 31 March 2026"),
        ("since 2026-02", "from 1 February 2026 on"),
        ("in Q2 2025", "from 1 April 2025 to 30 June 2025"),
        ("in 2024", "in 2024"),
        ("May I see the market on 31 February?", "None"),
    ],
)
def test_periods(text, expected):
    assert str(find_period(text, FRIDAY)) == expected


@given(
    jumble(
        "last ",
        "in ",
        "since ",
        "before ",
        "31 ",
        "999 ",
        "years ",
        "ago ",
        "feb ",
        "2024",
        "-13",
        " to ",
        "q4 ",
        "week ",
    )
)
def test_any_period_found_runs_forwards_and_is_in_the_text(text):
    if period := find_period(text, FRIDAY):
        assert period.first <= period.last
        assert period.phrase in text
        assert str(period)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("I live in Porto.", "I moved to Lisbon", True),
        ("I work at Acme", "I've just started a new job at Globex.", True),
        ("My favourite colour is red", "my favorite color is now green", True),
        ("My sister lives in Rome", "My sister moved to Oslo", True),
        ("I live in Porto.", "My sister moved to Oslo", False),
        ("I live in Porto.", "I moved to a bigger desk", False),
        ("I live in Porto and my dog is Biscuit", "I moved to Lisbon", False),
        ("My dentist is Dr Lee", "My dentist is on holiday", False),
        ("I like tea", "I like coffee", False),
    ],
)
def test_only_facts_with_one_answer_share_a_topic(old, new, same):
    assert bool(topic_of(old) and topic_of(old) == topic_of(new)) == same


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Remember that I moved to Lisbon.", "I moved to Lisbon."),
        ("please remember: the code is 4821", "the code is 4821"),
        ("Remember, I am a beginner. Explain how recursion works.", None),
        ("Remember that I am a beginner. Explain how recursion works.", None),
        ("Remember that film we saw?", None),
        ("Do you remember where I live?", None),
        ("Can you remember my name?", None),
        ("Remember when we spoke about Rome", None),
        ("Note the difference between these", None),
    ],
)
def test_requests_to_remember(text, fact):
    assert (fact_to_remember(text) or None) == fact


@given(
    jumble(
        "remember ", "that ", "can you ", ":", "?", "I ", "my ", "/", "~/", "\0", "'", " and ", "is ", "\n"
    )
)
def test_no_message_breaks_the_rules(text):
    assert fact_to_remember(text) in text
    assert isinstance(topic_of(text), str)
