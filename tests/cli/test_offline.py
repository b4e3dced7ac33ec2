import shlex
import sys

import pytest

from mindloft.drives import login
from mindloft.foundation.library import ServerForm
from tests.support.helpers import MCP_SERVER, ask, call, cli, cli_json, refusal, refused_call, run


@pytest.mark.slow
async def test_the_switch_stops_every_way_out_and_the_log_has_each_try(
    mind, hub, service, granted, monkeypatch
):
    monkeypatch.setattr("mindloft.coach.sites.ADDRESSES", {"lichess": service.url})
    monkeypatch.setattr("mindloft.coach.supplies.find_engine", lambda _: None)
    await run(mind, "tools web", state="on")
    await run(mind, "offline on")
    refusals = [
        await refusal(mind, "models add", source="smollm2-135m"),
        await refusal(mind, "chess fetch", name="someone"),
        await refusal(mind, "chess engine"),
        await refused_call(mind, "read_page", url=f"{service.url}/a?secret=1"),
        await refused_call(mind, "clone_repository", url=f"{service.url}/a.git"),
        await refusal(mind, "tools add-mcp", name="mine", address=f"{service.url}/mcp"),
        await refusal(
            mind, "tools add-mcp", name="mine", address=shlex.join([sys.executable, str(MCP_SERVER)])
        ),
    ]
    assert all("Network use is switched off" in each for each in refusals), refusals
    assert (service.received, hub.starts) == ([], [])
    assert [each["made"] for each in await run(mind, "offline log")] == [False] * 6

    await run(mind, "offline off")
    service.pages["/a"] = "Hello"
    await call(mind, "read_page", url=f"{service.url}/a?secret=1")
    newest = (await run(mind, "offline log"))[0]
    assert (f"http://{newest['host']}", newest["purpose"], newest["made"]) == (service.url, "a tool", True)
    assert await run(mind, "offline log", clear=True) == []


@pytest.mark.parametrize("remote", [False, True])
async def test_a_server_on_this_computer_is_no_network_use_but_a_tunnel_is(mind, server, remote):
    model, _ = await mind.library.add_server(ServerForm(server.url, forwards=remote))
    if remote:
        await mind.pool.set_consent((await mind.agents.find()).id, model, True)
    await run(mind, "offline on")
    reply = (await ask(mind, "Hello", model=model)).reply
    assert ("switched off" in reply.error, bool(server.requests)) == (remote, not remote)


async def test_getting_ready_fetches_what_is_missing_and_names_what_cannot_be_had(
    mind, hub, tiny_file, stockfish
):
    hub.repos["unsloth/SmolLM2-135M-Instruct-GGUF"] = {
        "SmolLM2-135M-Instruct-Q8_0.gguf": tiny_file.read_bytes()
    }
    await mind.pool.assign("reply", await mind.pool.resolve("smollm2-135m"))

    async def missing():
        return [
            each["name"] for each in (await run(mind, "offline status"))["components"] if not each["here"]
        ]

    assert (await missing())[:2] == ["SmolLM2 135M", "all-MiniLM-L6-v2"]
    assert "all-MiniLM-L6-v2" in await refusal(mind, "offline prepare")
    assert (await missing())[0] == "all-MiniLM-L6-v2"


@pytest.mark.parametrize("everything", [False, True])
def test_uninstalling_takes_what_is_ours_and_never_the_users_own(folders, tiny, tiny_file, everything):
    (own := folders.models / "mine.gguf").symlink_to(tiny_file)
    folders.chess.mkdir()
    cli_json("memory", "list")
    (letter := folders.home / "letter.txt").write_text("mine")
    login.start_at_login(folders.home, True)
    cli_json("menu")
    assert "Icon=" in login.menu_files()[0].read_text()
    assert ("--yes" in cli("uninstall").stderr, tiny.installed) == (True, True)
    cli_json("uninstall", "--yes", *["--data"] * everything)
    assert list(folders.models.iterdir()) == [own]
    assert (tiny_file.exists(), letter.exists(), folders.database.exists()) == (True, True, not everything)
    assert not any([login.starts_at_login(), *(each.exists() for each in login.menu_files())])
