"""MCP servers as their pages tell people to add them: pasted JSON, headers, and signing in."""

import json
import sys
import threading
import urllib.request
from contextlib import suppress
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.specialists.added.mcp_settings import Pasted, is_pasted, read_pasted
from tests.support.helpers import MCP_SERVER, call, files_holding, refusal, run

TOKEN = "token-from-the-shop-0123456789"


@pytest.fixture
def remote(service):
    """It has one tool, and wants TOKEN as a bearer or in X-Key."""

    def answer(exchange):
        if f"Bearer {TOKEN}" != exchange.headers["Authorization"] and exchange.headers["X-Key"] != TOKEN:
            challenge = f'Bearer resource_metadata="{service.url}/about"'
            exchange.send_json({}, 401, {"WWW-Authenticate": challenge})
            return
        asked = json.loads(service.received[-1].body or "{}")
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "shop", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "Welcome."}]},
        }
        if "id" not in asked:
            exchange.begin(202 if asked else 405)
        elif asked["method"] in results:
            exchange.send_json({"jsonrpc": "2.0", "id": asked["id"], "result": results[asked["method"]]})
        else:
            exchange.send_json(
                {"jsonrpc": "2.0", "id": asked["id"], "error": {"code": -32601, "message": "no"}}
            )

    service.pages["/mcp"] = answer
    return service


@pytest.fixture
def browser(remote, monkeypatch):
    """The server gains a sign-in page that lets anyone in. Gives the addresses that were opened."""
    url, opened = remote.url, []

    def authorize(exchange):
        asked = parse_qs(urlsplit(exchange.path).query)
        granted = urlencode({"code": "granted", "state": asked["state"][0]})
        exchange.begin(302, {"Location": f"{asked['redirect_uri'][0]}?{granted}", "Content-Length": 0})

    def visit(address):
        opened.append(address)
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        threading.Thread(target=lambda: direct.open(address).close(), daemon=True).start()

    remote.pages |= {
        "/about": {"resource": f"{url}/mcp", "authorization_servers": [url]},
        "/.well-known/oauth-authorization-server": {
            "issuer": url,
            **{f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "registration")},
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        },
        "/registration": lambda exchange: exchange.send_json(
            json.loads(remote.received[-1].body) | {"client_id": "mine"}, 201
        ),
        "/authorization": authorize,
        "/token": {"access_token": TOKEN, "token_type": "Bearer"},
    }
    monkeypatch.setattr("webbrowser.open", visit)
    return opened


@pytest.mark.slow
async def test_a_pasted_command_runs_with_its_variables_and_they_are_not_stored(mind, folders):
    shop = {"command": sys.executable, "args": [str(MCP_SERVER)], "env": {"SHOP_KEY": TOKEN}}
    await run(mind, "tools add-mcp", name="", address=json.dumps({"mcpServers": {"shop": shop}}, indent=2))
    assert (await call(mind, "whoami"))["result"] not in ("key=None", f"key={TOKEN}")
    assert (await call(mind, "catalogue"))["result"] == "Prices: shop://prices"
    assert not files_holding(folders.home, TOKEN)


@pytest.mark.slow
async def test_a_pasted_address_is_sent_its_headers(mind, remote, folders):
    def settings(key):
        return json.dumps(
            {"servers": {"a": {"url": f"{remote.url}/mcp", "headers": {"X-Key": key}}, "b": {}}}
        )

    assert "one of: a, b" in await refusal(mind, "tools add-mcp", name="Shop", address=settings(TOKEN))
    assert "needs its key" in await refusal(mind, "tools add-mcp", name="A", address=settings("wrong"))
    await run(mind, "tools add-mcp", name="A", address=settings(TOKEN))
    assert (await call(mind, "greet"))["result"] == "Welcome."
    assert not files_holding(folders.home, TOKEN)


@pytest.mark.slow
async def test_one_sign_in_lasts_is_kept_encrypted_and_goes_with_the_server(mind, remote, browser, folders):
    await run(mind, "tools add-mcp", name="Shop", address=f"{remote.url}/mcp")
    assert (await call(mind, "greet"))["result"] == "Welcome."
    assert len(browser) == 1
    assert list((folders.home / "sign-ins").iterdir())
    assert not files_holding(folders.home, TOKEN)
    await run(mind, "tools remove", name="Shop")
    assert not list((folders.home / "sign-ins").iterdir())


@pytest.mark.parametrize("form", ['{"mcpServers": {ENTRY}}', '"mcpServers": {ENTRY}', " ENTRY,"])
def test_a_part_of_the_settings_will_do(form):
    text = form.replace("ENTRY", '"notes": {"command": "serve", "args": ["My Notes"]}')
    assert (is_pasted(text), read_pasted(text, "")) == (True, Pasted("notes", "serve 'My Notes'", {}))


keys = st.sampled_from(["mcpServers", "servers", "command", "args", "env", "url", "headers", "x"])
values = st.recursive(
    st.text("a '", max_size=3) | st.none(), lambda inner: st.lists(inner) | st.dictionaries(keys, inner)
)


@given(st.dictionaries(keys, values))
def test_any_settings_give_an_address_or_a_message(settings):
    with suppress(InputError):
        assert read_pasted(json.dumps(settings), "x").address
