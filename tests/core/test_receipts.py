import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.calls import ToolCall
from mindloft.core.receipts import Receipt, left_undone, receipts, with_receipt, without_receipts
from mindloft.core.tools import Result, Tool

PARAGRAPH = st.text("ab *-\n", min_size=1, max_size=8).filter(
    lambda text: text == text.strip() and "\n\n" not in text
)


def said(*texts):
    return [Receipt("tool", "done", text) for text in texts]


@pytest.mark.parametrize(
    ("group", "effect", "status", "kinds"),
    [
        ("todo", "organise", "done", ["done"]),
        ("calculator", "none", "done", ["computed"]),
        ("reminders", "none", "done", ["looked_up"]),
        ("agents", "delegate", "done", []),
        ("senses", "none", "done", []),
        ("todo", "organise", "failed", []),
        ("todo", "organise", "declined", []),
    ],
)
def test_only_code_s_words_for_a_success_are_a_receipt(group, effect, status, kinds):
    tool = Tool("tool", "", {}, None, group, effect)
    call = with_receipt(ToolCall("tool", {}, "", status), tool, Result("", answer="Words."))
    assert receipts([call]) == [Receipt("tool", kind, "Words.") for kind in kinds]
    assert bool(call.receipt) == bool(kinds)


def test_a_receipt_goes_only_where_it_is_whole_paragraphs():
    assert without_receipts("A.\n\nB.\n\nC.\n\nWhich?", said("B.", "A.\n\nB.\n\nC.")) == "Which?"
    assert without_receipts("Set.\n\nSet.\n\nI said Set.", said("Set.")) == "I said Set."


@given(st.lists(PARAGRAPH), st.lists(PARAGRAPH))
def test_every_other_paragraph_stays_as_it_was(paragraphs, texts):
    rest = without_receipts("\n\n".join(paragraphs + texts), said(*texts))
    assert rest == "\n\n".join(paragraph for paragraph in paragraphs if paragraph not in texts)


def test_a_call_is_undone_unless_a_later_one_made_up_for_it():
    failed, declined = ToolCall("write", {"n": 1}, "", "failed"), ToolCall("write", {"n": 1}, "", "declined")
    same, other = ToolCall("write", {"n": 1}, ""), ToolCall("write", {"n": 2}, "")
    assert left_undone([failed, other]) == left_undone([declined, same]) == []
    assert left_undone([same, failed, ToolCall("read", {}, "")]) == [failed]
    assert left_undone([declined, other]) == [declined]
