import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.memory.picking import Candidate, best_fits

ERRANDS = ["Call the dentist", "Call Maria", "Buy eggs", "Pay water bill", "Milk", "Oat milk", "Room 101"]


def fitting(asked, texts=ERRANDS):
    return [fit.item for fit in best_fits(asked, [Candidate(text, text, (text,)) for text in texts])]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("milk", ["Milk"]),
        ("the dentsit appointment", ["Call the dentist"]),
        ("bought an egg", ["Buy eggs"]),
        ("call", ["Call the dentist", "Call Maria"]),
        ("call the doctor", []),
        ("call Mario", []),
        ("pay gas bill", []),
        ("room 110", []),
        ("🥚", []),
    ],
)
def test_what_words_name(asked, expected):
    assert fitting(asked) == expected


@given(st.lists(st.text(max_size=8), unique=True, max_size=5))
def test_a_label_names_one_thing(texts):
    assert [fitting(text, texts) for text in texts] == [[text] for text in texts]
