"""The server refuses what is malformed with 400, and never reads only a part of a request in silence."""

import json

import httpx2
import pytest

from mindloft.server.hosting import hosting

HELLO = [{"role": "user", "content": "Paint it blue."}]
MALFORMED = [
    {"type": 5},
    {"type": "object", "properties": ["a"]},
    {"type": "object", "required": "a"},
    {"type": "object", "anyOf": {}},
    {"$ref": "#"},
    *(
        {"type": "object", "properties": {"a": inner}, "required": ["a"]}
        for inner in (
            "string",
            {"type": "strnig"},
            {"type": [["string"]]},
            {"enum": "red"},
            {"enum": []},
            {"type": "string", "pattern": "("},
            {"type": "integer", "minimum": "one"},
            {"type": "array", "items": 3},
            {"$ref": "#/$defs/missing"},
            {"default": json.loads("[" * 300 + "]" * 300)},
        )
    ),
]


@pytest.fixture
async def http(mind):
    async with hosting(mind, 0) as address:
        headers = {"Authorization": f"Bearer {address.token}"}
        async with httpx2.AsyncClient(
            base_url=address.url, headers=headers, trust_env=False, timeout=120
        ) as client:
            yield client


def with_tool(schema):
    tools = [{"type": "function", "function": {"name": "paint", "parameters": schema}}]
    return {"messages": HELLO, "tools": tools, "tool_choice": "required"}


def with_format(schema):
    shape = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
    return {"messages": HELLO, "response_format": shape}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("wrap", "place"), [(with_tool, "tools[0]"), (with_format, "response_format")])
async def test_a_malformed_schema_gets_400_and_its_place(scripted, http, wrap, place, stream):
    for schema in MALFORMED:
        response = await http.post("chat/completions", json=wrap(schema) | {"stream": stream})
        assert response.status_code == 400, schema
        assert place in response.json()["error"]["message"]
    assert not scripted.requests


async def test_other_malformed_parts_get_400(scripted, http):
    def after_call(arguments):
        call = {"role": "assistant", "tool_calls": [{"function": {"name": "paint", "arguments": arguments}}]}
        return {"messages": [*HELLO, call, {"role": "tool", "content": "Done"}]}

    for request in (
        with_tool({"type": "string"}),
        {"messages": HELLO, "response_format": {"type": "json_schema"}},
        *map(after_call, ('{"a": "\\ud800"}', "{", "[1]")),
        {"model": "Ada", "messages": [{"role": "system", "content": "Be brief. " * 9000}, *HELLO]},
    ):
        assert (await http.post("chat/completions", json=request)).status_code == 400, request


async def test_the_end_of_a_long_text_counts_in_its_embedding(encoders, http):
    opening = "The committee met on Tuesday and went through the agenda. " * 30
    endings = ["Kittens purr, and cats chase mice. " * 35, "Income tax is due on all earnings. " * 35]
    texts = ["a cat", *(opening + ending for ending in endings)]
    response = await http.post("embeddings", json={"input": texts})
    cat, *vectors = (item["embedding"] for item in response.json()["data"])
    of_cats, of_tax = (sum(a * b for a, b in zip(cat, vector, strict=True)) for vector in vectors)
    assert of_cats > of_tax + 0.1
    assert sum(a * a for a in vectors[0]) == pytest.approx(1, abs=1e-4)
    refused = await http.post("embeddings", json={"input": "a" * 100_001})
    assert (refused.status_code, "100000" in refused.text) == (400, True)


async def test_an_agent_says_when_it_read_the_history_as_notes(scripted, http):
    exchange = [
        {"role": "user", "content": "The ferry left. " * 30},
        {"role": "assistant", "content": "Yes."},
    ]
    messages = [*exchange * 40, {"role": "user", "content": "Thanks"}]
    response = await http.post("chat/completions", json={"model": "Ada", "messages": messages})
    assert "read as notes" in response.json()["choices"][0]["message"]["content"]
