from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.events import Reasoning, Retracted, Text
from mindloft.foundation.thinking import ThinkingSplitter

words = st.text("ab <>/\nthink", max_size=30).filter(lambda text: "think>" not in text)
cuts = st.lists(st.integers(0, 80))


def split(raw, positions, opened):
    seen = {"text": "", "reasoning": ""}

    def follow(event):
        match event:
            case Text():
                seen["text"] += event.text
            case Reasoning():
                seen["reasoning"] += event.text
            case Retracted():
                seen.update(text="", reasoning=seen["reasoning"] + seen["text"])

    splitter = ThinkingSplitter(follow, opened)
    bounds = [0, *sorted(positions), len(raw) + 100]
    for start, end in pairwise(bounds):
        splitter.feed(raw[start:end])
    assert splitter.finish() == seen["text"]
    return seen["reasoning"], seen["text"]


@given(words, words, cuts)
def test_a_block_that_the_template_opened_ends_wherever_the_tag_is_cut(reasoning, reply, positions):
    assert split(f"{reasoning}</think>{reply}", positions, True) == (reasoning, reply)


@given(words, words, cuts, st.sampled_from([False, None]))
def test_a_block_that_the_model_opens(reasoning, reply, positions, opened):
    assert split(f"\n<think>{reasoning}</think>{reply}", positions, opened) == (reasoning, reply)


@given(words, cuts, st.sampled_from([False, None]))
def test_plain_text_passes_whole(reply, positions, opened):
    assert split(reply, positions, opened) == ("", reply)


@given(cuts)
def test_a_server_that_opened_the_block_unseen_has_its_reasoning_taken_back(positions):
    assert split("Let me see.\n</think>Four.", positions, None) == ("Let me see.", "Four.")


@given(cuts, st.sampled_from([False, None]))
def test_a_reply_may_talk_about_the_tags(positions, opened):
    for reply in ("Use <think> and </think>.", "```\n<think>\n</think>\n```"):
        assert split(reply, positions, opened) == ("", reply)


def test_reasoning_that_never_ends_is_not_a_reply():
    assert split("<think>Hmm </thi", [], False) == ("Hmm </thi", "")
