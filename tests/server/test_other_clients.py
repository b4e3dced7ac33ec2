"""What editors, note apps and newer clients send, through OpenAI's own library."""

import json
import re

import httpx2
import openai
import pytest

from tests.support.servers import calling

PAINT = {"type": "function", "name": "paint", "parameters": {"type": "object", "properties": {"colour": {}}}}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_a_real_model_carries_on_from_a_text_by_either_route(real, client):
    asked = {"model": "default", "max_tokens": 4, "temperature": 0}
    start = "Monday, Tuesday, Wednesday,"
    whole = await client.completions.create(prompt=start, **asked)
    pieces = [
        part.choices[0].text
        async for part in await client.completions.create(prompt=start, stream=True, **asked)
    ]
    assert whole.choices[0].text == "".join(pieces)
    assert re.match(r" (and )?Thursday", whole.choices[0].text)
    messages = [{"role": "user", "content": "List the days."}, {"role": "assistant", "content": start}]
    chat = await client.chat.completions.create(messages=messages, **asked)
    assert re.match(r" (and )?Thursday", chat.choices[0].message.content)


async def test_a_response_is_the_same_streamed_and_whole(scripted, client):
    scripted.default = lambda _: ["It is ", "blue."]
    asked = {"model": "default", "input": "The sky?", "instructions": "Be brief."}
    async with client.responses.stream(**asked) as stream:
        pieces = [event.delta async for event in stream if event.type == "response.output_text.delta"]
        streamed = await stream.get_final_response()
    assert (
        "".join(pieces)
        == streamed.output_text
        == (await client.responses.create(**asked)).output_text
        == "It is blue."
    )
    assert scripted.sent() == [("system", "Be brief."), ("user", "The sky?")]


async def test_a_response_calls_a_tool_and_takes_its_result(scripted, client):
    scripted.script = [calling("paint", {"colour": "blue"}), "Painted."]
    history = [{"role": "user", "content": [{"type": "input_text", "text": "Paint it blue."}]}]
    async with client.responses.stream(model="default", input=history, tools=[PAINT]) as stream:
        (made,) = (await stream.get_final_response()).output
    assert (made.name, json.loads(made.arguments)) == ("paint", {"colour": "blue"})
    history += [made.to_dict(), {"type": "function_call_output", "call_id": made.call_id, "output": "wet"}]
    assert (
        await client.responses.create(model="default", input=history, tools=[PAINT])
    ).output_text == "Painted."
    assert scripted.sent()[-1] == ("tool", "wet")
    with pytest.raises(openai.BadRequestError, match="whole conversation"):
        await client.responses.create(model="default", input="And?", previous_response_id="resp_1")


async def test_no_limit_and_an_earlier_picture_are_answered(scripted, client):
    picture = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    messages = [
        {"role": "user", "content": picture},
        {"role": "assistant", "content": "A cat."},
        {"role": "user", "content": "Thanks"},
    ]
    reply = await client.chat.completions.create(model="default", messages=messages, max_tokens=-1)
    assert reply.choices[0].message.content == "I see."
    assert scripted.requests[-1]["max_tokens"] == 1024
    assert "not shown" in scripted.sent()[1][1]


@pytest.mark.parametrize("headers", [{"Origin": "app://obsidian.md"}, {"Host": "host.docker.internal:8765"}])
async def test_an_app_or_a_container_is_answered_only_with_the_token(client, headers):
    async with httpx2.AsyncClient(base_url=str(client.base_url), headers=headers, trust_env=False) as http:
        assert (await http.get("models")).status_code == 401
        for response in (
            await http.options("models"),
            await http.get("models", headers={"Authorization": f"Bearer {client.api_key}"}),
        ):
            assert response.status_code == 200
            assert response.headers.get("Access-Control-Allow-Origin") == headers.get("Origin")
        assert (await http.options("models", headers={"Origin": "https://site.test"})).status_code == 403


async def test_embeddings_come_in_the_size_that_is_asked_for(encoders, client):
    for size in (64, 1536):
        (vector,) = (await client.embeddings.create(model="any", input="a cat", dimensions=size)).data
        assert (len(vector.embedding), sum(x * x for x in vector.embedding)) == (size, pytest.approx(1))
    with pytest.raises(openai.BadRequestError, match="check_embedding_ctx_length"):
        await client.embeddings.create(model="any", input=[[64, 8415]])
