import logging

from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import explain
from mindloft.core.text import clean, shorten


@given(st.text(st.characters()), st.integers(2, 80))
def test_shortened_text_is_one_line_within_the_limit(text, limit):
    short = shorten(text, limit)
    assert len(short) <= limit
    assert "\n" not in short


@given(st.text(st.characters(exclude_categories=())))
def test_cleaned_text_can_be_stored(text):
    assert b"\0" not in clean(text).encode()


def test_an_unexpected_error_is_logged_without_its_message(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mindloft"), "propagate", True)
    assert "KeyError" in explain(KeyError("my private words"))
    assert "KeyError" in caplog.text
    assert "private" not in caplog.text
