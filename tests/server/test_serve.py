import asyncio
import json

import httpx2
import openai
import pytest

from mindloft.core.calls import Invocation
from mindloft.foundation.calling import Proposal
from tests.support.helpers import LONG_REPLY, cli_json, files_holding, start_cli, until
from tests.support.servers import HOLD, calling

PAINT = {
    "name": "paint.wall",
    "description": "Paint",
    "parameters": {
        "type": "object",
        "properties": {"colour": {"enum": ["red", "blue"]}},
        "required": ["colour"],
    },
}
TOOLS = [{"type": "function", "function": PAINT}]


def said(text):
    return [{"role": "user", "content": text}]


async def test_streaming_and_whole_replies_agree_and_nothing_is_stored(mind, real, client, folders):
    assert [each.id async for each in client.models.list()] == [
        "default",
        *(each.name for each in await mind.agents.all()),
        real.id,
    ]
    request = {
        "model": "default",
        "messages": said("Tell me about quokkas."),
        "max_tokens": 12,
        "temperature": 0,
    }
    whole = await client.chat.completions.create(**request)
    chunks = [
        each
        async for each in await client.chat.completions.create(
            **request, stream=True, stream_options={"include_usage": True}
        )
    ]
    assert (
        "".join(each.choices[0].delta.content or "" for each in chunks[:-1])
        == whole.choices[0].message.content
    )
    assert whole.choices[0].finish_reason == chunks[-2].choices[0].finish_reason == "length"
    assert whole.usage.completion_tokens == chunks[-1].usage.completion_tokens == 12
    await mind.residents.unload()
    assert not files_holding(folders.home, "quokka")
    assert not list(folders.snapshots.glob("*"))


async def test_a_real_model_is_held_to_a_tool_s_schema_and_to_a_response_format(real, client):
    reply = await client.chat.completions.create(
        model="default", messages=said("Paint it blue."), tools=TOOLS, tool_choice="required"
    )
    (call,) = reply.choices[0].message.tool_calls
    assert (reply.choices[0].finish_reason, call.function.name) == ("tool_calls", "paint.wall")
    assert json.loads(call.function.arguments)["colour"] in ("red", "blue")
    shape = {"type": "json_schema", "json_schema": {"name": "x", "schema": PAINT["parameters"]}}
    reply = await client.chat.completions.create(
        model="default", messages=said("Pick a colour."), response_format=shape
    )
    assert json.loads(reply.choices[0].message.content)["colour"] in ("red", "blue")
    with pytest.raises(openai.BadRequestError, match="do not fit in the context"):
        await client.chat.completions.create(model="default", messages=said("word " * 9000))


async def test_a_round_of_the_client_s_tools(scripted, client):
    scripted.script = [calling("paint_wall_0", {"colour": "blue"}), "It is blue now."]
    async with client.chat.completions.stream(
        model="default", messages=said("Paint it blue."), tools=TOOLS
    ) as stream:
        message = (await stream.get_final_completion()).choices[0].message
    (call,) = message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("paint.wall", {"colour": "blue"})
    messages = [
        *said("Paint it blue."),
        message,
        {"role": "tool", "tool_call_id": call.id, "content": "painted"},
    ]
    reply = await client.chat.completions.create(model="default", messages=messages, tools=TOOLS)
    assert reply.choices[0].message.content == "It is blue now."
    assert "painted" in scripted.sent()[-1][1]


async def test_an_agent_has_its_persona_and_tools_and_default_has_neither(mind, scripted, client):
    history = [
        {"role": "system", "content": "Be brief."},
        *said("I am Kim."),
        {"role": "assistant", "content": "Hi."},
        *said("Hello"),
    ]
    for model, persona in (("default", False), ("ada", True)):
        await client.chat.completions.create(model=model, messages=history)
        assert (
            "Ada" in scripted.sent()[0][1],
            "Be brief." in scripted.sent()[0][1],
            len(scripted.sent()),
        ) == (persona, True, 4)
    reply = await client.chat.completions.create(model="Ada", messages=said("What is 48271 * 9973?"))
    assert "481406683" in reply.choices[0].message.content
    assert not await mind.chats.all()


async def test_a_stop_sequence_that_arrives_in_pieces(scripted, client):
    scripted.script = [["one E", "ND two", HOLD]]
    reply = await client.chat.completions.create(model="default", messages=said("Go"), stop=["END"])
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == ("one ", "stop")


async def test_embeddings(encoders, client):
    texts = ["a cat", "a kitten", "tax law"]
    cat, kitten, tax = [
        each.embedding for each in (await client.embeddings.create(model="any", input=texts)).data
    ]
    assert (
        sum(a * b for a, b in zip(cat, kitten, strict=True))
        > sum(a * b for a, b in zip(cat, tax, strict=True)) + 0.3
    )
    assert (await client.embeddings.create(model="any", input="a cat", encoding_format="float")).data[
        0
    ].embedding == pytest.approx(cat, abs=1e-4)


async def test_refusals(scripted, client):
    good, hello = {"Authorization": f"Bearer {client.api_key}"}, json.dumps({"messages": said("Hi")})
    async with httpx2.AsyncClient(trust_env=False) as http:
        for headers, content, status in (
            ({}, hello, 401),
            ({"Authorization": "Bearer wrong"}, hello, 401),
            (good | {"Host": "rebound.test"}, hello, 403),
            (good | {"Origin": "https://site.test"}, hello, 403),
            (good | {"Origin": "null"}, hello, 403),
            (good, "{", 400),
            (good, '{"messages": []}', 400),
            (good, json.dumps({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}), 400),
            (good, json.dumps({"model": "nobody", "messages": said("Hi")}), 404),
            (good, " " * 10_000_001, 413),
        ):
            response = await http.post(f"{client.base_url}chat/completions", headers=headers, content=content)
            assert (response.status_code, bool(response.json()["error"]["message"])) == (status, True)
    assert not scripted.requests


@pytest.mark.parametrize("stream", [True, False])
async def test_generation_stops_when_the_client_leaves(mind, real, client, monkeypatch, stream):
    events, endings = [], []
    monkeypatch.setattr("mindloft.server.replies.Reply.say", lambda _, text: events.append(text))
    monkeypatch.setattr("mindloft.server.replies.Reply.end", lambda _: endings.append(len(events)))
    request = asyncio.create_task(
        client.chat.completions.create(
            model="default", messages=said(LONG_REPLY), temperature=0, stream=stream
        )
    )
    await until(lambda: events)
    request.cancel()
    await until(lambda: endings)
    assert endings[0] < 100


def test_the_command_prints_its_address_and_takes_other_commands(tiny):
    process = start_cli("serve", "--port", "0", "--json")
    try:
        address = json.loads(process.stdout.readline())
        with openai.OpenAI(base_url=address["url"], api_key=address["token"]) as client:
            assert (
                client.chat.completions.create(model="default", messages=said("Hi"), max_tokens=4)
                .choices[0]
                .message.content
            )
        assert cli_json("ask", "6 * 7")["calls"][0]["result"] == "42"
    finally:
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=30)[1]


async def test_a_call_that_has_had_its_result_is_not_made_again(real, client, monkeypatch):
    async def insistent(*_, **__):
        return Proposal([Invocation("paint.wall", {"colour": "blue"})])

    monkeypatch.setattr("mindloft.server.tool_use.propose", insistent)
    request, messages = {"model": "default", "tools": TOOLS, "max_tokens": 4}, said("Paint it blue.")
    first = (await client.chat.completions.create(messages=messages, **request)).choices[0].message
    messages += [first, {"role": "tool", "tool_call_id": first.tool_calls[0].id, "content": "painted"}]
    second = (await client.chat.completions.create(messages=messages, **request)).choices[0].message
    assert second.content
    assert not second.tool_calls
