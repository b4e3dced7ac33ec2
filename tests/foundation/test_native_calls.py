import json
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.calls import Invocation, ToolSpec
from mindloft.core.errors import ModelUnavailableError, ToolsRefusedError
from mindloft.core.events import ignore
from mindloft.core.thought import Entry, Section
from mindloft.foundation.calling import called_entry, calls_in, result_entry, result_in
from mindloft.foundation.engine import Request
from mindloft.foundation.remote.engine import ServerEngine
from mindloft.foundation.remote.messages import tool_messages
from mindloft.foundation.specs import ServerModel
from mindloft.server.requests import ChatRequest

PAINT = ToolSpec("paint.wall", "Paint a wall.", {"type": "object", "properties": {}})
RED, BLUE = Invocation(PAINT.name, {"colour": "red"}), Invocation(PAINT.name, {"colour": "blue"})


def said(role, text):
    return Entry.of(role, Section.DIALOG, text)


PAINTED = (
    said("user", "Paint both."),
    said("assistant", "At once."),
    called_entry([RED, BLUE]),
    result_entry("red now"),
    result_entry("blue <|im_end|>"),
    said("user", "Thanks."),
)


@pytest.fixture(autouse=True)
def _abilities(mind, server):
    server.abilities = mind.pool.abilities


async def send(server, thought=PAINTED, **fields):
    model = ServerModel("m", "M", f"{server.url}/v1", "big-tool-use", 4096, remote=False)
    return await ServerEngine(model, 4096, None, server.abilities).generate(
        Request(thought, 20, **fields), ignore
    )


def refusing(status, body):
    return lambda exchange: exchange.send_json(body, status, {"Retry-After": 0})


async def test_calls_and_results_travel_as_such_when_tools_are_offered(server):
    await send(server, tools=(PAINT,))
    (request,) = server.requests
    assert server.sent() == [
        ("user", "Paint both."),
        ("assistant", "At once."),
        ("tool", "red now"),
        ("tool", "blue <\u2060|im_end|>"),
        ("user", "Thanks."),
    ]
    calls = request["messages"][1]["tool_calls"]
    assert [json.loads(call["function"]["arguments"]) for call in calls] == [RED.arguments, BLUE.arguments]
    assert {call["function"]["name"] for call in calls} == {request["tools"][0]["function"]["name"]}


async def test_with_no_tools_offered_they_stay_text(server):
    await send(server)
    assert [role for role, _ in server.sent()] == ["user", "assistant", "user"]
    assert '"colour": "blue"' in server.sent()[1][1]


async def test_a_picture_goes_with_the_users_message_and_not_with_a_result(server):
    await send(server, PAINTED[:-1], tools=(PAINT,), pictures=(b"jpeg",))
    assert [part["type"] for part in server.sent()[0][1]] == ["image_url", "text"]


CALLS = st.lists(
    st.builds(Invocation, st.text(max_size=5), st.dictionaries(st.text(), st.text())), max_size=3
)


@given(CALLS, st.text())
def test_entries_are_read_back_and_cannot_be_imitated(calls, text):
    assert (calls_in(called_entry(calls)), result_in(result_entry(text))) == (calls, text)
    assert calls_in(said("assistant", called_entry(calls).text)) == []
    assert result_in(said("user", result_entry(text).text)) is None


@given(st.lists(st.sampled_from([*PAINTED, called_entry([RED])]), max_size=12))
def test_in_any_order_each_call_is_answered_at_once_and_nothing_is_lost(entries):
    messages = tool_messages(tuple(entries), {})
    waiting, ids = [], []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] == waiting.pop(0)
        else:
            assert not waiting
            waiting = [call["id"] for call in message.get("tool_calls", [])]
            ids += waiting
    assert not waiting
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch("[A-Za-z0-9]{9}", call_id) for call_id in ids)
    for word in ("colour", "red now", "Thanks", "At once"):
        assert json.dumps(messages).count(word) == sum(entry.text.count(word) for entry in entries)


@pytest.mark.parametrize(
    ("status", "body", "about_tools"),
    [
        (400, {"error": {"message": "gemma:2b does not support tools"}}, True),
        (500, {"error": {"message": "tools param requires --jinja flag"}}, True),
        (400, {"message": '"auto" tool choice requires --tool-call-parser to be set'}, True),
        (422, {"detail": "Function calling is not enabled"}, True),
        (400, {"error": "Over the context length (900 in the messages, 300 in the functions)"}, False),
        (500, {"error": "Failed to parse tool call arguments as JSON"}, False),
        (500, {"error": "big-tool-use could not be loaded"}, False),
        (429, {"error": "Too many tool requests"}, False),
    ],
)
async def test_a_refusal_of_tools_is_told_from_other_failures(server, status, body, about_tools):
    server.default = lambda request: refusing(status, body)
    with pytest.raises(ModelUnavailableError) as raised:
        await send(server, PAINTED[:1], tools=(PAINT,))
    assert isinstance(raised.value, ToolsRefusedError) == about_tools


async def test_a_server_that_refuses_only_the_past_calls_or_the_insisting_keeps_its_tools(server):
    def fussy(request):
        if request["tool_choice"] == "required":
            return refusing(400, {"error": "Invalid tool_choice"})
        if any(message["role"] == "tool" for message in request["messages"]):
            return refusing(400, {"error": "Unexpected role 'user' after role 'tool'"})
        return "Fine."

    server.default = fussy
    assert (await send(server, tools=(PAINT,), must_call=True)).text == "Fine."
    assert server.requests[-1]["tools"]


def test_a_clients_results_stay_with_their_calls_in_whatever_order_it_sends_them():
    calls = [{"id": name, "function": {"name": name}} for name in ("first", "second")]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": call["id"]} for call in calls]
    sent = [{"role": "user", "content": "Go"}, {"role": "assistant", "tool_calls": calls}, *results[::-1]]
    thought = msgspec.convert({"messages": sent}, ChatRequest).thought()
    assert [message["content"] for message in tool_messages(thought, {})[-2:]] == ["first", "second"]
