"""Ollama, LM Studio, vLLM, OpenAI, Mistral and Gemini, each as a loopback server in its own format."""

import json
from contextlib import ExitStack

import pytest

from mindloft.core.calls import ToolSpec
from mindloft.core.errors import InputError, ModelUnavailableError
from mindloft.core.events import ignore
from mindloft.core.thought import Entry, Section
from mindloft.foundation.calling import propose
from mindloft.foundation.library import ServerForm
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.foundation.scheduler import Caller, Question
from mindloft.mind import open_mind
from tests.support.families import write_random_model
from tests.support.helpers import ask, run
from tests.support.makes import Gemini, LmStudio, Mistral, Ollama, OpenAI, Vllm, delta
from tests.support.servers import serving

CALLER = Caller("", ReplyOptions(), ignore)
WEATHER = ToolSpec("weather", "", {"type": "object", "properties": {"city": {"type": "string"}}})


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda make: stack.enter_context(serving(make()))


async def add(mind, server):
    address = server.url + ("/v1beta/openai/" if isinstance(server, Gemini) else "")
    return (await mind.library.add_server(ServerForm(address, server.models[0]["id"], "sesame")))[0]


async def proposed(mind):
    thought = (Entry.of("user", Section.MESSAGE, "Oslo and Rome?"),)
    proposal = await mind.scheduler.run(Task.ACT, CALLER, lambda model: propose(model, thought, [WEATHER]))
    return [call.arguments["city"] for call in proposal.calls]


@pytest.mark.parametrize(
    ("make", "context", "sees"),
    [
        (Ollama, 8192, True),
        (LmStudio, 6000, False),
        (Vllm, 32768, False),
        (OpenAI, 4096, False),
        (Mistral, 40960, True),
        (Gemini, 200000, False),
    ],
)
async def test_its_size_is_learnt_and_what_it_refuses_is_remembered(folders, start, make, context, sees):
    server = start(make)
    server.default = lambda _: "Yes."
    async with open_mind(folders) as mind:
        model = await add(mind, server)
        assert (model.trained_context, model.sees) == (context, sees)
        assert await mind.scheduler.weigh(CALLER, (), "Is it?") > 0
    assert bool(server.refused) == (make not in (Ollama, LmStudio))
    server.refused = 0
    async with open_mind(folders) as mind:
        assert await mind.scheduler.choose(CALLER, Question("Is it?", ("no", "yes")), "It is") == "yes"
    assert not server.refused


async def test_a_refusal_for_another_reason_teaches_nothing(mind, scripted):
    scripted.default = lambda _: lambda exchange: exchange.send_json({"error": "prompt too long"}, 400)
    with pytest.raises(ModelUnavailableError, match="too long"):
        await mind.scheduler.write(CALLER, "Hi", 20)
    assert not mind.pool.abilities.quirks(mind.pool.chat_model)


@pytest.mark.parametrize("said", ["", "Not sure.", "Nothing says so.", "<think>Hm</think>"])
async def test_an_empty_or_unreadable_answer_is_not_a_no(mind, scripted, said):
    scripted.default = lambda _: said
    with pytest.raises(ModelUnavailableError, match=r"nothing to say|no clear answer"):
        await mind.scheduler.weigh(CALLER, (), "Is it?")


async def test_an_empty_answer_does_not_pass_for_wanting_no_tool(mind, scripted):
    scripted.script = [""]
    with pytest.raises(ModelUnavailableError, match="nothing to say"):
        await proposed(mind)


async def test_a_rambling_answer_is_asked_for_again(mind, scripted):
    scripted.script = ["Well, it depends", "**Yes**"]
    assert await mind.scheduler.weigh(CALLER, (), "Is it?") > 0


async def test_mistrals_parts_are_split_into_reasoning_and_text(mind, start):
    await add(mind, server := start(Mistral))
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    server.default = lambda _: [
        delta(content=[thinking]),
        delta(content=[{"type": "text", "text": "Hi"}]),
        "!",
    ]
    reply = (await ask(mind, "Hello")).reply
    assert (reply.reasoning, reply.text) == ("Hm.", "Hi!")


@pytest.mark.parametrize("index", [{"index": 0}, {}])
async def test_geminis_calls_differ_only_by_id(mind, start, index):
    await add(mind, server := start(Gemini))
    server.default = lambda _: [
        delta(
            tool_calls=[
                index | {"id": city, "function": {"name": "weather", "arguments": json.dumps({"city": city})}}
            ]
        )
        for city in ("Oslo", "Rome")
    ]
    assert await proposed(mind) == ["Oslo", "Rome"]


async def test_a_call_that_is_passed_on_as_text_is_made(mind, scripted):
    scripted.script = ["<function=weather>\n<parameter=city>\nOslo\n</parameter>\n</function>"]
    assert await proposed(mind) == ["Oslo"]


async def test_ollama_with_no_models_says_so(mind, start):
    (server := start(Ollama)).models = None
    with pytest.raises(InputError, match="has no models"):
        await mind.library.add_server(ServerForm(server.url))


async def test_a_running_server_is_found_and_its_chat_models_are_offered(mind, start, dead_url, monkeypatch):
    server = start(Ollama)
    monkeypatch.setenv("MINDLOFT_SERVERS", f"{dead_url},{server.url}")
    found = await mind.library.find_elsewhere()
    assert [(model.name, model.remote) for model in found] == [("qwen3:4b", False), ("big:latest", True)]
    assert not server.loaded
    await run(mind, "models use", name="qwen3:4b")
    assert (await ask(mind, "Hello")).reply.text == "I see."
    assert [model.name for model in await mind.library.find_elsewhere()] == ["big:latest"]


async def test_a_file_that_only_ollama_can_load_goes_through_it(
    mind, start, templates, tmp_path, monkeypatch
):
    (manifest := tmp_path / "manifests" / "library" / "qwen3" / "4b").parent.mkdir(parents=True)
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:ab"}
    manifest.write_text(json.dumps({"layers": [layer]}))
    (tmp_path / "blobs").mkdir()
    write_random_model(
        tmp_path / "blobs" / "sha256-ab", "gemma3", templates["gemma3"], "v.post_layernorm.weight"
    )
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    with pytest.raises(InputError, match="Start Ollama"):
        await mind.library.add("qwen3:4b", ignore)
    monkeypatch.setenv("MINDLOFT_SERVERS", start(Ollama).url)
    assert (await mind.library.add("qwen3:4b", ignore)).served_as == "qwen3:4b"
    assert "qwen3:4b" not in [model.name for model in await mind.library.find_elsewhere()]
