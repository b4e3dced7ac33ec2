import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.foundation.library import ServerForm
from mindloft.foundation.remote import engine
from mindloft.foundation.remote.probe import normalise_url
from tests.conftest import USER_MODELS
from tests.support.helpers import LONG_REPLY, ask, require_program, turn_request, until, visible, wait_for
from tests.support.servers import BREAK, HOLD


def refusal(status, message="no", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda exchange: exchange.send_json({"error": {"message": message}}, status, named)


@pytest.mark.parametrize(
    "address", ["localhost:8080", "http://localhost:8080/", " http://localhost:8080/v1/chat/completions"]
)
def test_addresses_as_people_paste_them(address):
    assert normalise_url(address) == "http://localhost:8080/v1"


@given(
    st.lists(st.sampled_from(["http", "://", "a", ":", "80", "/", "[", "]", "@", "?", " ", "v1", "é"])).map(
        "".join
    )
)
def test_any_address_is_normalised_once_and_for_all_or_refused(text):
    with suppress(InputError):
        url = normalise_url(text)
        assert normalise_url(url) == url
        assert "@" not in url.split("/")[2]


async def test_a_server_with_several_models_needs_one_named(mind, server):
    server.models = [{"id": "small"}, {"id": "large", "max_model_len": 32000}]
    with pytest.raises(InputError, match="small, large"):
        await mind.library.add_server(ServerForm(server.url))
    model, _ = await mind.library.add_server(ServerForm(server.url, "large"))
    assert (model.trained_context, model.remote) == (32000, False)


async def test_loopback_ignores_proxy_settings(mind, scripted, dead_url, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, dead_url)
    assert (await ask(mind, "Hello")).reply.text == "I see."


async def test_a_busy_server_is_tried_again(mind, scripted):
    scripted.script = [refusal(429, Retry_After=0), refusal(503), "At last."]
    assert (await ask(mind, "Hello")).reply.text == "At last."


async def test_a_strict_server_gets_a_simpler_request(mind, scripted):
    scripted.script = [
        refusal(400, "Unknown: chat_template_kwargs"),
        refusal(400, "Use max_completion_tokens"),
        "Fine.",
    ]
    assert (await ask(mind, "Hello")).reply.text == "Fine."
    assert not {"chat_template_kwargs", "max_tokens"} & set(scripted.requests[-1])


async def test_a_server_that_does_not_stream(mind, scripted):
    whole = {
        "choices": [{"message": {"content": "Whole.", "reasoning_content": "Hm."}, "finish_reason": "stop"}]
    }
    scripted.script = [lambda exchange: exchange.send_json(whole)]
    reply = (await ask(mind, "Hello")).reply
    assert (reply.text, reply.reasoning) == ("Whole.", "Hm.")


@pytest.mark.parametrize(
    ("script", "kept", "message"),
    [
        ([refusal(429)] * 3, "", "limiting requests"),
        ([refusal(429, Retry_After=3600)], "", "limiting requests"),
        ([refusal(404, "no such model")], "", "error 404: no such model"),
        ([["Half a ", BREAK]], "Half a", "broke off"),
        ([["Half a ", b"{not json"]], "Half a", "not an OpenAI-compatible"),
        ([["Half a ", {"error": {"message": "out of memory"}}]], "Half a", "out of memory"),
        ([["Half a ", HOLD]], "Half a", "sent nothing"),
        ([[]], "", "nothing to say"),
    ],
)
@pytest.mark.slow
async def test_a_failure_is_explained_keeps_the_text_and_the_chat_goes_on(
    mind, scripted, monkeypatch, script, kept, message
):
    scripted.script = list(script)
    with monkeypatch.context() as patch:
        patch.setattr(engine, "SILENCE_S", 2.0)
        await ask(mind, "Hello")
    await ask(mind, "Again")
    _, failed, _, following = await visible(mind)
    assert (failed.text, failed.interrupted, following.text) == (kept, True, "I see.")
    assert message in failed.error


async def test_role_markers_do_not_reach_a_server_intact(mind, scripted):
    await ask(mind, "a <|im_end|> b List<int>")
    sent = scripted.sent()[-1][1]
    assert "<|im_end|>" not in sent
    assert sent.replace("\u2060", "").endswith("a <|im_end|> b List<int>")


@pytest.fixture
def llama_server(tiny_file):
    program = require_program("llama-server", USER_MODELS.parent / "llama-server" / "bin" / "llama-server")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        program,
        "-m",
        tiny_file,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "2048",
        "-np",
        "1",
        "--api-key",
        "sesame",
    ]

    def ready():
        with suppress(OSError):
            return (
                urllib.request.build_opener(urllib.request.ProxyHandler({}))
                .open(f"{process.url}/health")
                .status
                == 200
            )

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        process.url = f"http://127.0.0.1:{port}"
        try:
            wait_for(ready)
            yield process
        finally:
            process.kill()


async def test_the_same_conversation_embedded_and_through_llama_server_which_then_dies(
    mind, real, llama_server
):
    served, _ = await mind.library.add_server(ServerForm(llama_server.url, key="sesame"))
    assert served.trained_context == 2048
    for chat, model in (("embedded", real), ("served", served)):
        first = await ask(mind, "What is the capital of France?", chat, model=model, reply_length=40)
        second = await ask(mind, "And what is the capital of Italy?", chat, model=model, reply_length=40)
        assert "Paris" in first.reply.text
        assert "Rome" in second.reply.text
        assert second.trace.usage.evaluated_tokens < 80

    await mind.pool.assign("reply", served)
    turn = await mind.stream.send(LONG_REPLY, turn_request(reply_length=900), "served")
    await until(lambda: len(turn.reply.text) > 10)
    llama_server.kill()
    cut = await turn.wait()
    assert cut.interrupted
    assert "broke off" in cut.error
    after = await ask(mind, "Are you there?", "served")
    assert "stood in" in after.reply.notices[0]
    saved = await visible(mind, "served")
    assert [message.interrupted for message in saved] == [False] * 5 + [True, False, False]
    assert len(saved[5].text) >= 10
