import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.text import FORGOTTEN
from mindloft.memory.wording import FactWording
from mindloft.store.holders import as_json
from tests.support.helpers import JSON

LEVELS = ("quoted", "restated", "mentioned", "touched")
TEXTS = st.text(st.sampled_from("ab Yé1.\n'\"\\[東京"), max_size=30) | st.text(max_size=20)


def levels(fact, text):
    return [level for level in LEVELS if getattr(FactWording([fact]), level)(text) != text]


@pytest.mark.parametrize(
    ("fact", "text", "least"),
    [
        ("I'm allergic to nuts.", "By the way, i’m  ALLERGIC to nuts!", "quoted"),
        ("私は東京に住んでいます", "実は私は東京に住んでいますよ", "quoted"),
        ("My safe word is Zanzibar77", "It is Zanzibar77.", "restated"),
        ("I drink my coffee with milk", "You take your coffee with milk.", "restated"),
        ("Vegetarian", "Try a vegetarian lasagne.", "mentioned"),
        ("My locker code is 4821", "Gym: towel, padlock 4821, shoes", "mentioned"),
        ("My sister lives in York", "Trains to York leave hourly.", "touched"),
        ("My locker code is 4821", "What is my locker code?", None),
        ("Cat", "Concatenate them.", None),
    ],
)
def test_how_closely_a_text_holds_a_fact(fact, text, least):
    assert next(iter(levels(fact, text)), None) == least


def test_only_the_sentence_that_holds_it_goes():
    redacted = FactWording(["My code is 4821"]).quoted("Hello. Well, my code is 4821.\n\nBye")
    assert redacted == f"Hello. {FORGOTTEN}\n\nBye"


@given(TEXTS, TEXTS)
def test_each_level_finds_whatever_a_stricter_one_does(fact, text):
    found = levels(fact, text)
    assert found == list(LEVELS[len(LEVELS) - len(found) :])


@given(TEXTS.filter(lambda text: text.strip()), TEXTS)
def test_a_fact_is_found_on_a_line_of_its_own(fact, other):
    assert "mentioned" in levels(fact, f"{other}\n{fact}\n{other}")


@given(JSON)
def test_json_that_holds_nothing_keeps_its_bytes(value):
    stored = json.dumps(value, indent=1)
    assert as_json()(stored, lambda text: text) == stored
