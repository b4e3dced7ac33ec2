import asyncio

import pytest
from msgspec.structs import replace

from mindloft.core.errors import ConsentError
from mindloft.core.events import ignore
from mindloft.foundation.library import ServerForm
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.scheduler import Caller, Question
from mindloft.mind import open_mind
from tests.support.helpers import ask, run


@pytest.fixture
async def remote(mind, server):
    model, _ = await mind.library.add_server(ServerForm(server.url, forwards=True))
    return model


async def test_a_remote_chat_model_needs_consent_which_can_be_taken_back(mind, remote, server):
    agent = await mind.agents.find()
    await mind.pool.assign("reply", remote)
    with pytest.raises(ConsentError):
        await ask(mind, "Private")
    await mind.pool.set_consent(agent.id, remote, True)
    assert "remote" in (await ask(mind, "Hello")).reply.model
    assert not mind.pool.is_allowed("another agent", remote)
    await mind.pool.set_consent(agent.id, remote, False)
    with pytest.raises(ConsentError):
        await ask(mind, "Private")
    assert len(server.requests) == 1


async def test_nothing_reaches_a_remote_model_as_a_task_a_fall_back_or_in_the_background(
    mind, real, remote, server, background
):
    for role in ("code", "choose", "summarise", "fallback"):
        await mind.pool.assign(role, remote)
    for text in ("Fix this:\n```python\nprint(1\n```", "Is Python a snake?"):
        assert (await ask(mind, text, chat=None)).reply.status == "done"
        await mind.idle.settle()
    assert all(chat.named for chat in await mind.chats.all())
    await mind.residents.unload()
    real.path.unlink()
    real.path.write_bytes(b"GGUF but broken")
    assert "could not be loaded" in (await ask(mind, "Hello")).reply.error
    assert not server.requests

    await mind.pool.set_consent((await mind.agents.find()).id, remote, True)
    reply = (await ask(mind, "Hello")).reply
    assert reply.text == "I see."
    assert "stood in" in reply.notices[0]


async def test_each_task_gets_its_own_model_and_prompt(mind, server, background):
    server.models = [{"id": name} for name in ("reply", "code", "choose", "summarise")]
    for listed in server.models:
        await mind.pool.assign(
            listed["id"], (await mind.library.add_server(ServerForm(server.url, listed["id"])))[0]
        )
    await run(mind, "memory consent", facts="never")
    server.script = ["def f(): ...", "Sorting help", "I see.", "Blue."]
    await ask(mind, "Write a Python function to sort a list", chat=None)
    await mind.idle.settle()
    await ask(mind, "Good morning")
    caller = Caller("", ReplyOptions(), ignore)
    assert (
        await mind.scheduler.choose(caller, Question("Which colour?", ("red", "blue")), "The sky") == "blue"
    )
    assert [request["model"] for request in server.requests] == ["code", "summarise", "reply", "choose"]
    assert "fenced blocks" in server.sent(0)[-1][1]
    assert await mind.chats.find("Sorting help")


async def test_models_are_unloaded_or_queued_to_stay_within_the_budget(folders, tiny, tiny_file):
    twin = replace(tiny, id="twin", file=str(tiny_file))
    async with open_mind(folders, budget=int(tiny.memory(1024) * 1.5)) as mind:
        most_loaded = 0

        def watch(turn):
            def count(_):
                nonlocal most_loaded
                most_loaded = max(most_loaded, len(mind.residents.loaded))

            turn.events.listen(count)

        mind.stream.changed.listen(watch)
        turns = await asyncio.gather(
            *(ask(mind, "Hi", model.id, model=model, context=1024) for model in (tiny, twin))
        )
        assert [turn.reply.status for turn in turns] == ["done", "done"]
        assert most_loaded == 1
        huge = replace(tiny, size=10**12)
        assert "Choose a smaller model" in (await ask(mind, "Hi", model=huge)).reply.error
