"""The 8-bit graphs against torch, and moving a data folder from the English encoders to the multilingual."""

from dataclasses import replace

import numpy as np
import pytest

from mindloft.core.events import ignore
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.jobs import INPUTS
from mindloft.foundation.encoders.profiles import ENGLISH, SIX_LANGUAGES
from tests.support.helpers import files_holding, run


@pytest.mark.slow
@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_a_graph_gives_the_logits_that_torch_does(tmp_path, family):
    import onnxruntime
    import torch
    import transformers

    from mindloft.foundation.encoders.graph import write_graph

    torch.manual_seed(1)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=50,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.2,
    )
    model = getattr(transformers, f"{family}ForSequenceClassification")(config).eval()
    model.save_pretrained(tmp_path)
    write_graph(tmp_path, tmp_path / "model.onnx")
    tokens = torch.randint(3, 50, (16, 9))
    inputs = {"input_ids": tokens, "attention_mask": tokens > 0, "token_type_ids": tokens * 0}
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    (ours,) = session.run(None, {name: inputs[name].long().numpy() for name in INPUTS})
    expected = model(input_ids=tokens).logits.detach().numpy()
    assert np.corrcoef(ours.ravel(), expected.ravel())[0, 1] > 0.99


async def best(mind, text):
    return (await run(mind, "memory search", text=text))["hits"][0]["text"]


@pytest.mark.slow
async def test_the_former_index_serves_and_forgets_until_the_new_one_is_whole(
    mind, encoders, folders, monkeypatch
):
    index, memories = mind.long_term.index, mind.long_term.memories
    with monkeypatch.context() as earlier:
        earlier.setattr(Encoders, "profile", replace(SIX_LANGUAGES))  # Not that profile, so one embedder.
        secret = await run(mind, "memory add", text="My safe word is Zanzibar77.")
        for text in ("My dog is called Biscuit.", "The boiler was serviced in May."):
            await run(mind, "memory add", text=text)
        await index.catch_up(memories, ignore)
    (former,) = folders.index.glob("memories-*")

    assert await index.catch_up_for(memories, "pet", None, ignore)
    found = await mind.long_term.recall.search("my pet's name", 1, None, ignore)
    assert (found[0].memory.text, list(folders.index.glob("memories-*"))) == (
        "My dog is called Biscuit.",
        [former],
    )
    await run(mind, "memory forget", id=secret["id"])
    assert not files_holding(folders.index, "Zanzibar77")

    await index.catch_up(memories, ignore)
    assert not former.exists()
    assert await best(mind, "wann wurde die Heizung gewartet?") == "The boiler was serviced in May."


def test_the_english_profile_serves_only_where_the_other_is_missing(folders):
    models = Encoders(folders.models)
    assert models.profile is SIX_LANGUAGES
    for profile in (ENGLISH, SIX_LANGUAGES):
        for name in (profile.reranker, profile.comparer):
            models.folder(name).mkdir(parents=True)
        assert models.profile is profile
