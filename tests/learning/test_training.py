import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mindloft.core.events import ignore
from mindloft.drives.workflows import Step, Workflow
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.training.packing import pack
from mindloft.foundation.training.weights import provide_weights, weights_folder
from tests.conftest import USER_MODELS
from tests.contract.promised import lacks
from tests.support.helpers import ask, refusal, run, until

THINGS = [
    "apples",
    "bread",
    "trains",
    "rivers",
    "music",
    "chairs",
    "lamps",
    "socks",
    "clouds",
    "maps",
    "tea",
    "bees",
    "kites",
    "doors",
    "ships",
]


@pytest.fixture(scope="session")
def weight_files():
    return asyncio.run(provide_weights(find_listing("smollm2-135m"), USER_MODELS, ignore))


@pytest.fixture
def weights(weight_files, folders, real):
    place = weights_folder(find_listing(real.id), folders.models)
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(weight_files)


async def test_real_steps_are_trained_resumed_loaded_in_llama_cpp_and_rolled_back(
    mind, real, weights, monkeypatch
):
    monkeypatch.setattr("mindloft.learning.trainer._SAVE_EVERY_S", 0)
    agent = replace(await mind.agents.find(), persona="Be brief.", drives=())
    await mind.agents.save(agent)
    await mind.school.examples.add(
        agent.id, [(f"Say something about {each}.", "Quack quack.") for each in THINGS]
    )
    made, seen = await run(mind, "train prepare", student=real.id), []
    assert made["estimate"]["seconds"] > 0 < made["estimate"]["memory"]
    assert "has won" in await refusal(mind, "train adopt", id=made["id"])

    mind.school.trainer.trainings.changed.listen(lambda training: seen.append(training.losses))
    first = asyncio.create_task(run(mind, "train run", id=made["id"]))
    await until(lambda: first.done() or (seen and len(seen[-1]) >= 2), 200)
    first.cancel()
    await asyncio.wait([first])
    (paused,) = await run(mind, "train list")
    assert paused["state"] == "paused"

    seen.clear()
    done = await run(mind, "train run", id=made["id"])
    assert list(seen[0][:2]) == paused["losses"][:2]
    assert (done["state"], len(done["losses"])) == ("won", done["steps"])
    assert lacks("train run", done) == []
    assert done["losses"][-1] < done["losses"][0] / 2

    await run(mind, "train adopt", id=made["id"])
    assert "Quack" in (await ask(mind, "Say something about snow.")).reply.text
    assert (
        "Quack"
        not in (await run(mind, "ask", text="Say something about snow.", agent="Coder", reply_length=12))[
            "answer"
        ]
    )
    await run(mind, "train rollback", id=made["id"])
    assert "Quack" not in (await ask(mind, "Say something about snow.", "other")).reply.text


async def test_every_source_gives_samples(mind, scripted, tiny, stockfish, encoders, tmp_path):
    from mindloft.learning.gathering import Syllabus

    for each in THINGS[:6]:
        (tmp_path / f"{each}.txt").write_text(f"The warehouse keeps its {each} on the cold upper shelf.")
        await run(mind, "docs add", path=str(tmp_path / f"{each}.txt"))
    await ask(mind, "Hello there, how are you?")
    await mind.workspace.workflows.save(Workflow("Greet", (Step("answer", {"text": "Good day"}),)))
    scripted.default = lambda _: "What does the warehouse keep?"
    agent, school = await mind.agents.find(), mind.school
    syllabus = Syllabus(tiny, ["workflows", "teacher", "documents", "chess"], 4, 1, mind.pool.chat_model)
    samples = await school.trainer.trainings.samples(
        await school.recaller.prepare(agent, syllabus, school.caller(agent, ignore))
    )
    asked = "\n".join(each.asked for each in samples)
    assert all(
        each in asked for each in ("Greet", "Hello there", "where is the", "captures", "best move", "Why is")
    )
    raft = [each for each in samples if each.passages]
    assert len(raft) == 4
    assert all(each.passages.count("warehouse") >= 2 for each in raft)
    assert all(each.wanted in each.passages or each.wanted == "Not in the passages." for each in raft)
    assert "needs 10 different samples" in await refusal(mind, "train prepare", student=tiny.id)


TOKENS = st.lists(st.integers(1, 3), min_size=1, max_size=8)


@given(st.lists(st.tuples(TOKENS, TOKENS), min_size=1, max_size=6), st.integers(4, 40))
def test_packing_lets_each_sample_see_just_its_own_tokens(samples, room):
    found = []
    for each in pack(samples, room):
        for owner in sorted(set(each.owners) - {0}):
            own = [n for n, whose in enumerate(each.owners) if whose in (0, owner)]
            assert [each.positions[n] for n in own] == list(range(len(own)))
            found.append([each.tokens[n] for n in own])
    assert found == [(prompt + answer)[:-1] for prompt, answer in samples]
