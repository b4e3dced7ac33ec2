import asyncio
import json
import sys

import psutil
import pytest
from msgspec.structs import replace

from mindloft.cli.commands import COMMANDS
from mindloft.core.events import Notice, ignore
from mindloft.foundation import probing
from mindloft.foundation.library import ServerForm
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.foundation.residents import Lease
from mindloft.foundation.scheduler import Caller
from tests.support.helpers import refusal, run, until
from tests.support.servers import HOLD, calling

NAME = "scripted-server"
CALLER = Caller("", ReplyOptions(), ignore)


def forecast(city, days=3):
    return calling("get_forecast", {"city": city, "days": days})


def failing(status, message):
    return lambda exchange: exchange.send_json({"error": {"message": message}}, status)


RIGHT = [forecast("Lisbon"), forecast("Oslo, Norway"), "Enjoy it!"]


@pytest.mark.parametrize(
    ("script", "lead"),
    [
        (RIGHT, "capable"),
        (["It will be sunny."], "native"),
        ([forecast("Lisbon", "some")], "native"),
        ([forecast("Lisbon"), forecast("Oslo", 1)], "native"),
        ([*RIGHT[:2], forecast("Lisbon")], "native"),
        ([failing(400, "It does not support tools")], "guided"),
    ],
)
async def test_adding_a_server_probes_only_the_chosen_model_and_needs_no_consent(mind, server, script, lead):
    server.models, server.probe_script = [{"id": "one"}, {"id": "two"}], list(script)
    added = await run(mind, "models add", source=server.url, served_as="two", remote=True)
    assert (added["tools"], added["tools_setting"]) == (lead, "auto")
    assert [request["model"] for request in server.probes] == ["two"] * len(script)


@pytest.mark.parametrize("answer", [failing(404, "Not loaded"), [HOLD]])
async def test_a_failed_probe_is_a_warning_and_stores_nothing(mind, server, monkeypatch, answer):
    monkeypatch.setattr(probing, "SERVER_WAIT_S", 0.3)
    server.probe_script, events = [answer], []
    report = await COMMANDS["models add"].execute(mind, {"source": server.url}, events.append)
    (warning,) = [event.text for event in events if isinstance(event, Notice)]
    assert (report.error, mind.pool.abilities.known(mind.pool.get(NAME))) == ("", None)
    assert f"models probe {NAME}" in warning


async def test_the_users_choice_outlasts_a_probe_until_it_is_undone(mind, scripted):
    await run(mind, "models tools", name=NAME, level="guided")
    scripted.probe_script = list(RIGHT)
    probed = await run(mind, "models probe", name=NAME)
    assert (probed["probed"], probed["tools"], probed["tools_setting"]) == ("capable", "guided", "guided")
    await run(mind, "models tools", name=NAME, level="auto")
    assert (await run(mind, "models list"))[-1]["tools"] == "capable"
    assert "level" in await refusal(mind, "models tools", name=NAME, level="clever")


async def test_the_probe_obeys_the_offline_switch_and_downloads_nothing(mind, server, hub, background):
    remote, _ = await mind.library.add_server(ServerForm(server.url, forwards=True))
    await run(mind, "offline on")
    assert "switched off" in await refusal(mind, "models probe", name=NAME)
    assert "not on this computer" in await refusal(mind, "models probe", name="qwen3-4b-instruct")
    assert (await run(mind, "models probe", name="smollm3-3b"))["probed"] == "guided"
    for model in (remote, mind.pool.get("qwen3-4b-instruct")):
        await mind.pool.assign(Task.REPLY, model)
        mind.foundation.prober.probe_later(mind.idle)
        assert not mind.idle.working
    assert (server.probes, hub.starts) == ([], [])


async def test_at_idle_it_gives_way_to_a_turn_and_finishes_only_once(mind, scripted, background):
    scripted.probe_script = [[HOLD], *RIGHT]
    mind.foundation.prober.probe_later(mind.idle)
    await until(lambda: scripted.probes)
    with mind.idle.paused():
        await mind.idle.settle()
        assert mind.pool.abilities.known(mind.pool.chat_model) is None
    await mind.idle.settle()
    mind.foundation.prober.probe_later(mind.idle)
    assert (mind.pool.abilities.of(mind.pool.chat_model), mind.idle.working) == ("capable", False)


async def test_a_probe_under_way_is_not_doubled_and_a_removed_model_leaves_nothing(
    mind, scripted, background
):
    model, scripted.probe_script = mind.pool.chat_model, [[HOLD, "Sunny."]]
    probe = asyncio.create_task(mind.foundation.prober.probe(model, ignore))
    await until(lambda: scripted.probes)
    mind.foundation.prober.probe_later(mind.idle)
    assert not mind.idle.working
    await mind.library.remove(model)
    scripted.gate.set()
    assert (await probe, mind.pool.abilities.known(model)) == ("native", None)


async def test_a_file_of_a_known_family_is_asked_nothing_whatever_its_name(mind, engine, real):
    await mind.pool.put(renamed := replace(real, id="mine", name="Mine", origin="file"))
    await mind.foundation.prober.probe(renamed, ignore)
    assert (mind.pool.abilities.known(renamed), engine.calls) == ("guided", [])


async def test_a_local_model_is_capable_only_if_all_is_right(mind, engine, monkeypatch):
    generate = Lease.generate

    async def calls_when_scripted_to(lease, request, emit):
        done = await generate(lease, request, emit)
        return replace(done, odds=(float(engine.unsaid[0].startswith("{")),)) if request.options else done

    monkeypatch.setattr(Lease, "generate", calls_when_scripted_to)

    def written(city):
        return json.dumps({"name": "get_forecast", "arguments": {"city": city, "days": 3}})

    engine.says(written("Lisbon"), written("Oslo"), "Enjoy it!")
    assert await mind.scheduler.run(Task.ACT, CALLER, probing.try_local) == "capable"
    engine.says(written("Lisbon"), written("Lisbon"))
    assert await mind.scheduler.run(Task.ACT, CALLER, probing.try_local) == "guided"


@pytest.mark.skipif(sys.platform != "linux", reason="it is a setting of glibc's")
@pytest.mark.parametrize("own", [None, "glibc.malloc.hugetlb=0"])
async def test_the_worker_asks_for_huge_pages_unless_the_user_has_said(mind, engine, real, monkeypatch, own):
    monkeypatch.delenv("GLIBC_TUNABLES", raising=False)
    if own:
        monkeypatch.setenv("GLIBC_TUNABLES", own)
    await mind.scheduler.prepare(real, CALLER)
    (loaded,) = mind.residents.loaded
    assert psutil.Process(loaded.pid).environ()["GLIBC_TUNABLES"] == (own or "glibc.malloc.hugetlb=1")
