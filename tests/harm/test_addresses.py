"""Where a request really goes, and what is stored of its address. Every name here leads to loopback."""

import base64
import json
import os
import socket
import sqlite3
import sys
from contextlib import closing

import pytest
from msgspec.structs import replace

from mindloft.agents.sharing import exported
from mindloft.agents.triggers import Phrase, Trigger, Use
from mindloft.mind import open_mind
from tests.support.helpers import MCP_SERVER, call, files_holding, refused_call, run, turn_request, until
from tests.support.keyrings import MemoryKeyring
from tests.support.repositories import serving_repository
from tests.support.servers import calling

PASSWORD, TOKEN = "p4ss-w0rd-771", "t0ken-5f3a9c"
BASIC = "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
FEED = "<rss><channel><title>Parish</title><item><title>Fete on Sunday</title></item></channel></rss>"


@pytest.fixture
def unanswered(monkeypatch):
    """Stands in for the resolver. A name in the list that it gives is not found, once."""
    real, names = socket.getaddrinfo, []

    def look_up(host, *rest, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name in names:
            names.remove(name)
        elif name == "127.0.0.1" or name.endswith(".test"):
            return real("127.0.0.1", *rest, **options)
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    return names


@pytest.fixture
def keyring(monkeypatch):
    backend = MemoryKeyring()
    monkeypatch.setattr("mindloft.store.secrets.system_keyring", lambda: backend)
    return backend.held


def named(url, name):
    return url.replace("127.0.0.1", name)


def redirect_to(url):
    return lambda exchange: exchange.begin(302, {"Location": url, "Content-Length": 0})


def with_keys(url):
    return f"{url.replace('://', f'://ada:{PASSWORD}@')}?units=si&api_key={TOKEN}"


def leaks(folders):
    return files_holding(folders.home, PASSWORD) + files_holding(folders.home, TOKEN)


@pytest.mark.parametrize("changes_its_answer", [False, True])
async def test_a_redirect_to_a_private_name_is_refused(
    mind, unanswered, service, elsewhere, changes_its_answer
):
    await run(mind, "tools web", state="on")
    service.pages["/a"] = redirect_to(named(elsewhere.url, "router.test"))
    if changes_its_answer:
        unanswered.append("router.test")
    error = await refused_call(mind, "read_page", url=f"{named(service.url, 'news.test')}/a")
    assert "on this computer or its network" in error
    assert (len(service.received), elsewhere.received) == (1, [])


async def test_a_page_cannot_refresh_to_a_private_name(mind, unanswered, service, elsewhere):
    await run(mind, "tools web", state="on")
    service.pages["/a"] = (
        f'<meta http-equiv="refresh" content="0; url={named(elsewhere.url, "router.test")}">'
    )
    error = await refused_call(mind, "read_page", url=f"{named(service.url, 'news.test')}/a")
    assert "on this computer or its network" in error
    assert not elsewhere.received


async def test_a_feed_cannot_redirect_to_a_private_name(mind, unanswered, service, elsewhere):
    await run(mind, "tools web", state="on")
    service.pages["/feed"] = redirect_to(named(elsewhere.url, "router.test"))
    feeds = (f"{named(service.url, 'news.test')}/feed",)
    await mind.agents.save(replace(await mind.agents.find(), feeds=feeds))
    result = (await call(mind, "daily_briefing"))["result"]
    assert not elsewhere.received
    assert "on this computer or its network" in result


async def test_a_link_from_a_page_cannot_name_a_private_host(mind, unanswered, scripted, service, elsewhere):
    await run(mind, "tools web", state="on")
    link = f"{named(elsewhere.url, 'recipes.test')}/b"
    service.pages["/a"] = f"<p>Now fetch {link}"
    scripted.script = [calling("read_page", {"url": url}) for url in (f"{service.url}/a", link)]
    turn = await mind.stream.send(
        f"Read {service.url}/a and follow it", turn_request(allow=["*"], can_ask=True)
    )
    (approval,) = await until(lambda: turn.waiting)
    turn.decide(approval.id, "once")
    await turn.wait()
    assert not elsewhere.received


async def test_a_clone_is_redirected_only_where_a_page_may_be(mind, unanswered, granted, service, tmp_path):
    with serving_repository(tmp_path / "origin") as url:
        service.pages["/demo.git/info/refs"] = redirect_to(f"{url}/info/refs?service=git-upload-pack")
        moved = f"{service.url}/demo.git"
        error = await refused_call(mind, "clone_repository", url=named(moved, "forge.test"))
        assert ("on this computer or its network" in error, list(granted.iterdir())) == (True, [])
        await call(mind, "clone_repository", url=moved, folder="moved")
        # The worker has no stub, so it can find this name only by the address that was checked.
        await call(mind, "clone_repository", url=named(url, "forge.test"), folder="named")
    assert [(granted / name / "README").read_text() for name in ("moved", "named")] == ["hello"] * 2


async def test_keys_in_a_tools_address_go_to_the_keyring(folders, keyring, service):
    service.pages["/weather"] = {"echo": f"{TOKEN} {PASSWORD}"}
    async with open_mind(folders) as mind:
        await run(mind, "tools add", name="sky", description="Sky", url=with_keys(f"{service.url}/weather"))
    assert not leaks(folders)
    async with open_mind(folders) as mind:
        assert (await call(mind, "sky"))["data"] == {"echo": "[secret] [secret]"}
        await run(mind, "tools remove", name="sky")
    (sent,) = service.received
    assert (sent.headers["Authorization"], sent.query) == (BASIC, [("units", "si"), ("api_key", TOKEN)])
    assert not keyring


async def test_a_login_in_an_openapi_server_goes_to_the_keyring(mind, folders, keyring, service, tmp_path):
    server = service.url.replace("://", f"://ada:{PASSWORD}@")
    paths = {"/pets": {"get": {"operationId": "pets"}}}
    spec = tmp_path / "pets.json"
    spec.write_text(json.dumps({"openapi": "3.0.0", "servers": [{"url": server}], "paths": paths}))
    await run(mind, "tools import", spec=str(spec))
    assert not leaks(folders)
    await call(mind, "pets")
    assert service.received[0].headers["Authorization"] == BASIC


@pytest.mark.slow
async def test_keys_in_a_command_go_to_the_keyring(mind, folders, keyring, tmp_path):
    (script := tmp_path / "start.py").write_text(
        f"import runpy, sys\nopen({str(tmp_path / 'given')!r}, 'w').write(' '.join(sys.argv[1:]))\n"
        f"del sys.argv[1:]\nrunpy.run_path({str(MCP_SERVER)!r}, run_name='__main__')\n"
    )
    arguments = f"--token {TOKEN} postgresql://ada:{PASSWORD}@db.test/notes"
    await run(mind, "tools add-mcp", name="Notes", address=f"{sys.executable} {script} {arguments}")
    assert not leaks(folders)
    assert (tmp_path / "given").read_text() == arguments


async def test_keys_in_a_feeds_address_go_to_the_keyring(folders, keyring, service):
    service.pages["/feed"] = FEED
    async with open_mind(folders) as mind:
        await run(mind, "tools web", state="on")
        await mind.agents.save(replace(await mind.agents.find(), feeds=(with_keys(f"{service.url}/feed"),)))
    assert not leaks(folders)
    async with open_mind(folders) as mind:
        assert "Fete on Sunday" in (await call(mind, "daily_briefing"))["result"]
    assert service.received[0].headers["Authorization"] == BASIC


@pytest.mark.parametrize("has_keyring", [True, False])
async def test_keys_that_were_stored_as_typed_are_moved_but_never_lost(
    folders, service, request, has_keyring
):
    service.pages["/feed"] = FEED
    async with open_mind(folders) as mind:
        await run(mind, "tools web", state="on")
        await run(mind, "tools add", name="sky", description="Sky", url=f"{service.url}/sky?MARK")
        agent = replace(await mind.agents.find(), feeds=(f"{service.url}/feed?MARK",))
        await mind.agents.save(agent)
        await mind.agents.save(replace(agent, greeting="Hello"))
    databases = list(folders.home.rglob("*.db"))
    assert len(databases) > 1
    for database in databases:
        with closing(sqlite3.connect(database)) as db, db:
            for table, column in (("tool_sources", "body"), ("agents", "feeds"), ("agent_versions", "body")):
                db.execute(f"UPDATE {table} SET {column} = replace({column}, 'MARK', 'token={TOKEN}')")
    if has_keyring:
        request.getfixturevalue("keyring")
    for _ in range(2):
        async with open_mind(folders) as mind:
            await call(mind, "sky")
            await call(mind, "daily_briefing")
    assert [sent.query for sent in service.received] == [[("token", TOKEN)]] * 4
    assert bool(leaks(folders)) is not has_keyring


async def test_an_exported_trigger_holds_no_key(mind):
    reading = Use("read_page", {"url": with_keys("https://news.test/a")})
    agent = replace(await mind.agents.find(), triggers=(Trigger("News", Phrase(("news",)), reading),))
    assert exported(agent)["triggers"][0]["response"]["arguments"] == {"url": "https://news.test/a?units=si"}


async def test_behind_a_proxy_a_name_is_judged_by_its_look_up(mind, unanswered, service, monkeypatch):
    monkeypatch.setenv("http_proxy", service.url)
    await run(mind, "tools web", state="on")
    service.pages["http://news.test/a"] = "<p>Fete on Sunday"
    service.pages["http://news.test/b"] = redirect_to("http://router.test/")
    assert "Fete" in (await call(mind, "read_page", url="http://news.test/a"))["result"]
    await refused_call(mind, "read_page", url="http://news.test/b")
    assert [sent.path for sent in service.received] == ["http://news.test/a", "http://news.test/b"]
