import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.lui.listening import Utterance
from mindloft.lui.speech import Narration, speakable

REPLY = (
    "# Plan\n\nFirst **boil** it. Then wait 3.5 minutes!\n\n"
    "```python\nx = 1. Secret.\n```\n\n1. Play Nf3.\n2. Rest"
)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Play **Nf3**, then `O-O`.", "Play knight F 3, then castles kingside."),
        (
            "After 12... Qxa7+ exd8=Q# wins",
            "After queen takes ay 7 check E takes D 8 promoting to a queen checkmate wins.",
        ),
        ("It was $1,064.05, not £1.", "It was 1,064 dollars 5, not 1 pound."),
        ("They drew 0-0 in 2019.", "They drew 0-0 in 2019."),
        ("See [the guide](https://a.example/b) or https://a.example/c 🙂", "See the guide or a link."),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a. b. 1. 2."),
        ("Run:\n\n    rm -rf x\n\n<b>Done</b> with `f(x)[0]`", "Run: Done with."),
        ("```\nonly code\n```", ""),
    ],
)
def test_a_reply_is_put_as_it_should_sound(written, said):
    assert speakable(written) == said


@given(st.text(st.sampled_from("ab1 .!\n`*#|<>[]()-_~Nx=+Oe4"), max_size=60))
def test_no_markup_is_ever_spoken(text):
    assert not set(speakable(text)) & set("*`#|<>_~\n")


@given(st.lists(st.integers(0, len(REPLY)), max_size=30))
def test_a_growing_reply_is_said_once_however_it_arrives(cuts):
    narration = Narration()
    said = [each for cut in sorted(cuts) for each in narration.take(REPLY[:cut], whole=False)]
    said += narration.take(REPLY, whole=True)
    assert said == ["Plan.", "First boil it.", "Then wait 3.5 minutes!", "Play knight F 3.", "Rest."]


def test_the_first_sentence_does_not_wait_for_the_rest():
    assert Narration().take("Lisbon is the capital. It", whole=False) == ["Lisbon is the capital."]


@given(st.integers(0, 600), st.sampled_from([16_000, 44_100]))
def test_speech_starts_above_any_steady_noise_and_ends_at_a_pause(noise, rate):
    utterance, chance = Utterance(rate), np.random.default_rng(0)

    def hear(level, seconds):
        utterance.feed(chance.normal(200, level, int(rate * seconds)).astype(np.int16).tobytes())
        return utterance.started, utterance.ended

    steps = [
        hear(noise, 1),
        hear(5000, 0.04),
        hear(noise, 0.5),
        hear(5000, 0.5),
        hear(noise, 0.6),
        hear(noise, 0.6),
    ]
    assert steps == [(False, False)] * 3 + [(True, False)] * 2 + [(True, True)]
