"""The shipped classifiers of messages and of a reply's sentences."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.linear import Linear
from mindloft.foundation.encoders.profiles import MULTILINGUAL
from mindloft.workspace.routing import intents
from mindloft.workspace.routing.intents import LABELS, Classifier
from mindloft.workspace.verify.sentences import KINDS, kind_of_sentence

PLAIN = {
    "nudge me at half six to take the bins out": "reminders",
    "is it going to snow in Oslo tomorrow": "web",
    "why do cats purr?": "chat",
    "switch off the lamp in the hall": "cannot",
}


@pytest.fixture
async def models(folders):
    found = Encoders(folders.models)
    yield found
    await found.close()


def classifier(models, *corrections):
    async def fetch():
        return corrections

    return Classifier(models, fetch)


async def labels(reader, texts):
    return {text: (await reader.read(text)).label for text in texts}


async def test_words_decide_while_the_embedder_is_missing_or_damaged(models):
    reader = classifier(models)
    assert await labels(reader, PLAIN) == PLAIN
    assert not models.multilingual_ready
    models.folder(MULTILINGUAL).mkdir(parents=True)
    assert await labels(reader, PLAIN) == PLAIN


async def test_the_embedder_reads_other_languages_and_joined_requests(encoders, models):
    reader = classifier(models)
    expected = PLAIN | {
        "Wird es morgen in Kiel regnen?": "web",
        "Поставь будильник на семь утра": "reminders",
    }
    assert await labels(reader, expected) == expected
    one = await reader.read("add salt and pepper to my shopping list")
    two = await reader.read("add salt to my shopping list and then tell me the weather in Rome")
    assert one.several < 0.5 < two.several
    assert (await reader.read("thanks, that was lovely! set a timer for ten minutes")).share("chat") < 0.7
    for odd in ("", "\ud83d", "\0", "<s> </s>", "word " * 5000):
        assert math.isclose((await reader.read(odd)).share(*LABELS), 1, abs_tol=1e-4)


async def test_the_newest_correction_in_nearly_the_same_words_decides(models):
    reader = classifier(models, ("web", "Why do cats purr"), ("todo", "Why do cats purr"))
    reading = await reader.read("why do cats purr, then?")
    assert (reading.corrected, reading.odds["todo"], reading.share(*LABELS)) == (True, 1, 1)
    assert not (await reader.read("why do dogs bark?")).corrected


def test_claims_and_refusals_are_told_from_other_sentences():
    assert kind_of_sentence("I've set a reminder for six o'clock.") == "claim"
    assert kind_of_sentence("I don't have access to your calendar.") == "no_access"
    assert kind_of_sentence("Cats purr when they are content.") == "other"
    assert {kind_of_sentence(marker) for marker in ("", "1.", "E.")} == {"other"}


WORDS_ONLY = Linear.load(intents.WORDS_ONLY_WEIGHTS)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(), max_size=600))
def test_any_text_is_taken(text):
    reading = intents.reading_of(WORDS_ONLY, intents.ends(text))
    assert tuple(reading.odds) == LABELS
    assert math.isclose(reading.share(*LABELS), 1, abs_tol=1e-4)
    assert 0 <= reading.several <= 1
    assert kind_of_sentence(text) in KINDS
