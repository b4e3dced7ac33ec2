"""Remembering, recalling and forgetting, with the real embedder, reranker and LanceDB."""

import shutil
import time
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from mindloft.core.thought import Section
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.memory.memories import draft
from mindloft.store.opening import backup_folder
from tests.support.helpers import ask, files_holding, run, turn_request, visible
from tests.support.hub_files import fetch

pytestmark = pytest.mark.usefixtures("encoders")


def recalled(turn):
    return "".join(
        span.segment.text for span in turn.trace.calls[-1].spans if span.segment.section is Section.MEMORY
    )


async def hits(mind, text, **more):
    return [hit["text"] for hit in (await run(mind, "memory search", text=text, **more))["hits"]]


async def test_a_newer_fact_supersedes_an_older_and_nothing_irrelevant_is_added(mind, scripted):
    await run(mind, "memory add", text="I live in Porto.", at="2025-01-05")
    await run(mind, "memory add", text="My dog is called Biscuit.")
    told = await ask(mind, "Remember that I moved to Lisbon.", "first")
    assert (told.reply.route, told.trace.calls) == ("remember", [])
    turn = await ask(mind, "Where do I live?", "second")
    assert "Lisbon" in recalled(turn)
    assert "Porto" not in recalled(turn)
    assert "Biscuit" not in recalled(turn)
    (score,) = next(step.scores for step in turn.trace.steps if step.name == "recalled")
    assert 0 < score.relevance < score.total
    assert (await hits(mind, "where do I live?"))[:2] == ["I moved to Lisbon.", "I live in Porto."]
    assert not recalled(await ask(mind, "Where do I live?", "second"))
    assert "Lisbon" in recalled(
        await ask(mind, "Where do I live? I have a nasty cold, by the way.", "fourth")
    )
    assert not recalled(await ask(mind, "What is the boiling point of water?", "third"))


async def test_another_agents_memory_is_not_seen_and_a_pinned_one_always_is(mind, scripted):
    await mind.long_term.memories.add(draft("My locker code is 4821.", scope="agent:someone-else"))
    await run(
        mind, "memory edit", id=(await run(mind, "memory add", text="Use metric units."))["id"], pinned=True
    )
    prompt = recalled(await ask(mind, "What is my locker code?"))
    assert "4821" not in prompt
    assert "metric" in prompt


async def test_recall_keeps_to_its_token_budget(mind, scripted):
    for number in range(12):
        await run(
            mind,
            "memory add",
            text=f"My garden has {number} apple trees. " + "They grow well in my garden. " * 20,
        )
    turn = await ask(mind, "What grows in my garden?")
    assert (
        0
        < sum(span.tokens for span in turn.trace.calls[-1].spans if span.segment.section is Section.MEMORY)
        < 450
    )


@pytest.mark.parametrize(("mode", "kept", "proposed"), [("ask", 0, 1), ("always", 1, 0), ("never", 0, 0)])
async def test_only_the_lasting_preference_is_proposed_and_only_with_consent(
    mind, scripted, background, mode, kept, proposed
):
    await run(mind, "memory consent", facts=mode)
    scripted.script = ["I see.", "a taste: lasting", "I prefer window seats"]
    await ask(mind, "I prefer window seats, and I had toast for breakfast. I ate eggs this morning.")
    await mind.idle.settle()
    assert [each["text"] for each in await run(mind, "memory list")] == ["I prefer window seats"] * kept
    assert [each["text"] for each in await run(mind, "memory list", proposed=True)] == [
        "I prefer window seats"
    ] * proposed
    assert await hits(mind, "seats") == ["I prefer window seats"] * kept


async def test_with_consent_a_chat_is_recalled_by_its_day_and_goes_with_the_chat(mind, scripted, folders):
    await ask(mind, "Shall we paint the shed?", "unrecorded")
    assert not await run(mind, "memory list")
    await run(mind, "memory consent", episodes=True)
    scripted.script = ["Agreed: the quokka ferry.", "Agreed: blue."]
    for chat in ("travel", "kitchen"):
        await ask(mind, f"Settle the {chat} plan", chat)
    tuesday = date.today() - timedelta((date.today().weekday() - 1) % 7 or 7)
    travel = next(each for each in await mind.long_term.memories.listed() if "quokka" in each.text)
    await mind.long_term.memories.save(
        replace(travel, at=datetime.fromisoformat(f"{tuesday}T12:00").timestamp())
    )
    await run(mind, "memory consent", episodes=False)
    prompt = recalled(await ask(mind, "What did we decide last Tuesday?", "new"))
    assert "quokka ferry" in prompt
    assert "blue" not in prompt
    await run(mind, "chats delete", name="travel")
    assert not files_holding(folders.home, "quokka")


async def test_an_incognito_chat_can_recall_but_leaves_nothing_on_disk(mind, real, folders, background):
    await run(mind, "memory consent", facts="always", episodes=True)
    await run(mind, "memory add", text="My dog is called Biscuit.")
    await hits(mind, "dog")
    before = {path: path.read_bytes() for path in folders.home.rglob("*") if path.is_file()}
    async with mind.incognito() as workspace:
        for text in ("Remember that I live in Oslo.", "I live in Oslo. What is my dog called?"):
            await (turn := await workspace.stream.send(text, turn_request(), "secret")).wait()
        await mind.idle.settle()
    await mind.residents.unload()
    assert "Biscuit" in recalled(turn)
    assert {path: path.read_bytes() for path in folders.home.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("with_messages", [False, True])
async def test_forgetting(mind, scripted, folders, with_messages):
    await run(mind, "memory consent", episodes=True)
    await run(mind, "memory add", text="My cat is called Miso.")
    told = await ask(mind, "Remember that my safe word is Zanzibar77.", None)
    scripted.script = ["It is Zanzibar77."]
    asked = await ask(mind, "What is my safe word?", "later")
    memory = next(each for each in await mind.long_term.memories.listed("user") if "safe" in each.text)
    backup_folder(folders.database).mkdir()
    shutil.copy(folders.database, backup_folder(folders.database) / "old.db")
    await hits(mind, "safe word")
    assert files_holding(folders.index, "Zanzibar77")

    listed = (await run(mind, "memory forget", id=memory.id, with_messages=with_messages))["messages"]
    assert [each["id"] for each in listed] == [told.question.id, told.reply.id, asked.reply.id]
    assert await hits(mind, "safe word") == ["My cat is called Miso."]
    assert "Zanzibar77" not in str(await mind.traces.load(asked.reply.id)) + str(await mind.chats.all())
    holding = files_holding(folders.home, "anzibar77")
    assert sorted(path.name for path in holding) == ([] if with_messages else ["mindloft.db", "old.db"])
    assert ("Zanzibar77" in (await visible(mind, "later"))[1].text) != with_messages
    for chat in (told.reply.chat_id, "later"):
        await ask(mind, "Say that again", chat)
        assert "Zanzibar77" not in str(scripted.sent())


async def test_forgetting_deletes_the_models_snapshots(mind, real, folders):
    added = await run(mind, "memory add", text="My dog is called Biscuit.")
    for chat in ("a", "b"):
        await ask(mind, "What is my dog called?", chat)
    await run(mind, "memory forget", id=added["id"])
    await mind.residents.unload()
    assert not list(folders.snapshots.iterdir())


async def test_asking_to_forget_only_offers_to(mind, scripted):
    added = await run(mind, "memory add", text="My dog is called Biscuit.")
    assert (await ask(mind, "Forget my dog's name")).reply.widgets[0].memory == added["id"]
    assert len(await run(mind, "memory list")) == 1


@pytest.mark.parametrize("harm", ["deleted", "damaged"])
async def test_the_index_is_rebuilt_from_the_record(mind, folders, harm):
    await run(mind, "memory add", text="私は東京に住んでいます")
    await run(mind, "memory add", text='The "spare" key is under the pot; AND it\'s brass.')
    await hits(mind, "key")
    await mind.long_term.index.close()
    if harm == "deleted":
        shutil.rmtree(folders.index)
    for path in [each for each in folders.index.rglob("*") if each.is_file()]:
        path.write_bytes(b"damaged")
    assert "pot" in (await hits(mind, 'where is the "spare" key? OR NOT\''))[0]
    assert "東京" in (await hits(mind, "東京"))[0]


async def test_without_the_search_models_offline_the_chat_goes_on_and_says_so(mind, scripted, folders):
    shutil.rmtree(folders.models)
    await ask(mind, "Remember that I like tea.")
    reply = (await ask(mind, "What do I like?", "other")).reply
    assert (reply.text, len(await run(mind, "memory list"))) == ("I see.", 1)
    assert "could not be searched" in reply.notices[0]


@pytest.fixture(scope="module")
def minilm():
    names = [
        "1_Pooling/config.json",
        "config.json",
        "model.safetensors",
        "modules.json",
        "sentence_bert_config.json",
    ]
    return fetch(DEFAULT_EMBEDDER, [*names, "tokenizer.json", "tokenizer_config.json"])


async def test_the_onnx_embedder_agrees_with_sentence_transformers_and_can_be_swapped_for_a_wider_one(
    mind, minilm, hub, tmp_path, folders
):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    texts = ["Zoë lives in Köln.", "A much longer sentence. " * 80]
    reference = SentenceTransformer(str(minilm), local_files_only=True)
    ours = np.frombuffer(await mind.encoders.embed(DEFAULT_EMBEDDER, texts), np.float32).reshape(2, -1)
    assert np.allclose(ours, reference.encode(texts), atol=1e-4)

    wide = tmp_path / "wide"
    SentenceTransformer(modules=[reference[0], Pooling(384, ["mean", "max"])]).save(
        str(wide), create_model_card=False
    )
    hub.repos["someone/wide"] = {
        str(path.relative_to(wide)): path.read_bytes() for path in wide.rglob("*") if path.is_file()
    }
    for text in ("My dog is called Biscuit.", "The boiler was serviced in May."):
        await run(mind, "memory add", text=text, at=time.strftime("%F"))
    await hits(mind, "pet")
    await run(mind, "memory embedder", name="someone/wide")
    assert len(await mind.encoders.embed("someone/wide", ["x"])) == 768 * 4
    long_texts = [texts[1] + ending * 80 for ending in ("Cats purr. ", "Tax is due. ")]
    whole = np.frombuffer(await mind.encoders.embed_whole("someone/wide", long_texts), np.float32)
    assert whole[:768] @ whole[768:] < 0.99
    assert await hits(mind, "my pet's name") == [
        "My dog is called Biscuit.",
        "The boiler was serviced in May.",
    ]
    assert len(list(folders.index.iterdir())) == 1


async def test_records_are_typed_and_queried_exactly(mind, scripted, folders):
    await run(mind, "records create", name="Expenses", fields="Item, Day: date, Amount: number")
    for item, day, amount in (
        ("Taxi", "2026-03-01", "€12.50"),
        ("Taxi", "2 March 2026", "7,25"),
        ("Quokka hotel", "2026-04-02", "90"),
    ):
        await run(
            mind, "records add", name="expenses", cells=[f"item={item}", f"day={day}", f"amount={amount}"]
        )
    with pytest.raises(AssertionError, match="not clearly one"):
        await run(mind, "records add", name="Expenses", cells=["Day=01/02/2026"])
    scripted.script = ["SELECT SUM(spent) FROM t WHERE category = 'taxis' AND date = 'March'"]
    assert (
        "€19.75"
        in (await run(mind, "ask", text="How much did I spend on taxis in March?", incognito=True))["answer"]
    )
    await run(mind, "records remove", name="Expenses", row=3)
    assert not files_holding(folders.home, "Quokka")
    assert len((await run(mind, "memory export"))["records"][0]["rows"]) == 2
