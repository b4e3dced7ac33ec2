import asyncio
import base64
import json
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError, ToolError
from mindloft.core.tools import RunContext
from mindloft.specialists.added.forms import parse_inputs
from mindloft.specialists.builtin.web import parse_hits
from mindloft.specialists.http import Outgoing, checked_url, host_of, redirected
from mindloft.specialists.toolbox import run_tool
from tests.support.helpers import MCP_SERVER, PIXEL, call, files_holding, refusal, refused_call, run, until

RESULTS = """
<div class="result result--ad"><h2><a href="https://ads.test/">Buy</a></h2></div>
<div class="result"><h2><a href="//engine.test/l/?uddg=https%3A%2F%2Fone.test%2Fa&amp;rut=1">One</a></h2>
  <a class="result__snippet">The <b>first</b> hit.</a></div>
<article class="result"><h3><a href="https://two.test/">Two</a></h3>
  <p class="content">The second.</p></article>
<div class="result"><h2><a href="javascript:void(0)">Three</a></h2></div>
"""


async def test_an_http_form(mind, service):
    about = {"description": "Post a note", "inputs": "text, stars?: integer", "method": "post"}
    await run(
        mind,
        "tools add",
        name="post note",
        url=f"{service.url}/boards/{{board}}",
        key="abcd1234",
        key_place="header:X-Key",
        **about,
    )
    await call(mind, "post_note", board="a b", text="Hi", stars=3)
    (got,) = service.received
    assert (got.method, got.path, got.headers["X-Key"]) == ("POST", "/boards/a%20b", "abcd1234")
    assert json.loads(got.body) == {"text": "Hi", "stars": 3}
    assert "host cannot be an input" in await refusal(
        mind, "tools add", name="x", url="http://{host}/", **about
    )


async def test_a_script_gets_its_inputs_as_values_never_as_code(mind, tmp_path):
    (tmp_path / "shout.py").write_text("print(word.upper() * (times or 1))", "utf-16")
    await run(
        mind,
        "tools add",
        name="shout",
        description="Shout",
        inputs="word, times?: integer",
        script=str(tmp_path / "shout.py"),
    )
    assert (await call(mind, "shout", word="'); 1/0 #"))["result"] == "'); 1/0 #"
    assert (await call(mind, "shout", word="a", times=3))["result"] == "AAA"


@given(st.text("ab1 ,:?-é", max_size=12), st.sampled_from(["", ": number", ": colour"]))
def test_any_inputs_give_a_schema_or_a_message(text, kind):
    with suppress(InputError):
        schema = parse_inputs(text + kind)
        assert set(schema["required"]) <= set(schema["properties"])


async def test_every_call_has_a_time_limit(mind, service, dead_url):
    service.pages["/slow"] = lambda exchange: service.gate.wait(60)
    await run(mind, "tools add", name="slow", description="Wait", url=f"{service.url}/slow")
    with pytest.raises(ToolError, match="took longer"):
        await run_tool(replace(await mind.workshop.toolbox.get("slow"), timeout_s=0.3), {}, RunContext(""))
    await run(mind, "tools add", name="slow", description="Wait", url=dead_url)
    assert "cannot be reached" in await refused_call(mind, "slow")


@pytest.mark.slow
async def test_an_mcp_server_over_stdio_that_is_not_on_the_path(mind, folders, monkeypatch):
    program = Path.home() / ".local" / "bin" / "shop-server"
    assert "“shop-server” was not found" in await refusal(
        mind, "tools add-mcp", name="Shop", address="shop-server --fast"
    )
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{MCP_SERVER}"\n')
    program.chmod(0o755)
    tools = await run(
        mind, "tools add-mcp", name="Shop", address="shop-server", secret=["SHOP_KEY=open-sesame"]
    )
    assert [each["name"] for each in tools] == ["stock", "whoami", "catalogue", "hang"]
    first = (await call(mind, "stock", item="nails"))["data"]
    assert first["count"] == 5
    assert "do not sell" in await refused_call(mind, "stock", item="unicorn")
    assert (await call(mind, "whoami"))["result"] == "key=[secret]"
    assert not files_holding(folders.home, "open-sesame")
    with pytest.raises(ToolError, match="took longer"):
        await run_tool(replace(await mind.workshop.toolbox.get("hang"), timeout_s=0.5), {}, RunContext(""))
    second = (await call(mind, "stock", item="nails"))["data"]
    await mind.workshop.close()
    assert first["pid"] != second["pid"]
    assert not psutil.pid_exists(first["pid"])
    assert not psutil.pid_exists(second["pid"])


@pytest.mark.slow
async def test_an_mcp_server_over_http(mind, service):
    assert "did not answer as an MCP server" in await refusal(
        mind, "tools add-mcp", name="No", address="true"
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, MCP_SERVER, str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        await until(lambda: psutil.Process(server.pid).net_connections())
        await run(mind, "tools add-mcp", name="Shop", address=f"http://127.0.0.1:{port}/mcp")
        both = await asyncio.gather(*(call(mind, "stock", item=item) for item in ("a", "bc")))
        assert [each["data"]["count"] for each in both] == [1, 2]
        await mind.workshop.close()
    finally:
        server.kill()
        server.wait()


async def test_an_image_server(mind, service):
    service.pages["/v1/images/generations"] = {"data": [{"b64_json": base64.b64encode(PIXEL).decode()}]}
    await run(mind, "tools add-images", url=service.url, served_as="tiny")
    (image,) = (await call(mind, "generate_image", prompt="a fox"))["widgets"]
    assert base64.b64decode(image["data"]) == PIXEL
    assert json.loads(service.received[0].body).items() >= {"prompt": "a fox", "model": "tiny"}.items()
    service.pages["/v1/images/generations"] = {"data": [{"b64_json": "bm8="}]}
    assert "sent no PNG" in await refused_call(mind, "generate_image", prompt="a fox")


async def test_the_web_is_off_until_enabled_and_then_cached_in_memory(mind, service, folders):
    service.pages = {
        "/search": RESULTS,
        "/page": "<title>Zebras</title><script>x</script><p>They have stripes.",
    }
    await run(mind, "tools web", engine=f"{service.url}/search")
    assert "switched off" in await refused_call(mind, "web_search", query="a")
    await run(mind, "tools web", state="on")
    for _ in range(2):
        hits = (await call(mind, "web_search", query="a & b"))["data"]
        assert (await call(mind, "read_page", url=f"{service.url}/page"))[
            "result"
        ] == "Zebras\nThey have stripes."
    assert service.received[0].headers["Accept-Language"].startswith("en")
    assert [tuple(each.values()) for each in hits] == [
        ("One", "https://one.test/a", "The first hit."),
        ("Two", "https://two.test/", "The second."),
    ]
    assert [(each.path, each.query) for each in service.received] == [
        ("/search", [("q", "a & b")]),
        ("/page", []),
    ]
    assert not files_holding(folders.home, "stripes")


@given(st.integers(0, len(RESULTS)), st.text(max_size=20))
def test_a_damaged_page_of_results_gives_only_web_links(cut, noise):
    assert all(each["url"].startswith("http") for each in parse_hits(RESULTS[:cut] + noise + RESULTS[cut:]))


@given(st.text("htps:/.@[]1a%\\ ", max_size=16))
def test_any_address_is_a_web_one_or_refused(text):
    with suppress(ToolError):
        assert checked_url(text).startswith(("http://", "https://"))
        assert host_of(text)


@pytest.mark.parametrize(
    "target", ["http://localhost:1/", "http://0x7f.1/", "http://[::1]/", "file:///notes.txt"]
)
def test_a_public_page_cannot_redirect_to_this_computer(target):
    """Only the rule is run; nothing is sent."""
    with pytest.raises(ToolError):
        redirected(Outgoing("GET", "https://site.test/"), 302, target)
