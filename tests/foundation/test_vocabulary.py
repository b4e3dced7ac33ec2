"""A tokenizer whose vocabulary stays on disk splits texts as the whole one does."""

import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from mindloft.foundation.encoders.vocabulary import SPECIAL, load_pieces, move_pieces_out


@pytest.fixture(scope="module")
def tokenizers(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("vocabulary"), random.Random(0)
    longer = ["".join(letters) for size in (2, 3) for letters in itertools.product("▁abé語", repeat=size)]
    pieces = [(piece, -chance.uniform(1, 9)) for piece in [*"▁abé語", *chance.sample(longer, 60)]]
    whole = Tokenizer(models.Unigram([(piece, 0.0) for piece in SPECIAL] + pieces, 3, False))
    whole.normalizer, whole.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    whole.save(str(folder / "tokenizer.json"))
    move_pieces_out(folder)
    return whole, Tokenizer.from_file(str(folder / "tokenizer.json")), folder


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("abé語 ?", max_size=20))
def test_it_gives_the_same_ids(tokenizers, text):
    whole, small, folder = tokenizers
    model_ids = load_pieces(small, folder, [text])
    assert model_ids[small.encode(text).ids].tolist() == whole.encode(text).ids
