"""Each released command is run as its docs show, and still prints every documented field.

Those that need the speech, picture or training models are held to their fields by the tests that load them.
"""

import base64
import json
import shlex
import sys
from pathlib import Path

import pytest
from openai import OpenAI

from mindloft.coach import sites
from tests.contract.promised import PROMISED, broken, missing
from tests.support.helpers import MCP_SERVER, PIXEL, start_cli

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n'
COUNT = {
    "name": "Count",
    "text": "Count {file}",
    "inputs": [{"name": "file", "example": "notes.txt"}],
    "steps": [
        {"tool": "read_file", "arguments": {"path": "{file}"}, "name": "text"},
        {"tool": "count_lines", "arguments": {"text": "{text}"}, "name": "lines"},
        {"tool": "write_file", "arguments": {"path": "count.txt", "content": "{lines}"}},
    ],
}
WEATHER_API = {
    "openapi": "3.0.0",
    "info": {"title": "Weather", "version": "1"},
    "paths": {"/today": {"get": {"operationId": "today", "summary": "Today's weather", "responses": {}}}},
}
NOON = "2026-03-01T12:00:00Z"
WIDGETS = [
    {"kind": "table", "title": "Costs", "columns": ["Item"], "rows": [["Tea"]], "opened": True},
    {"kind": "chart", "title": "Costs", "labels": ["Tea"], "values": [3.5], "style": "line"},
    {"kind": "card", "title": "Tea", "fields": [["Price", "3"]], "text": "Green", "link": ""},
    {"kind": "choices", "options": ["Yes", "No"]},
    {"kind": "form", "tool": "calculate", "schema": {"type": "object", "properties": {}}, "values": {}},
    {"kind": "checklist", "title": "Packing", "items": [{"text": "Hat", "done": True}], "todo": False},
    {"kind": "progress", "title": "Packing", "done": 1, "total": 2},
    {"kind": "code", "code": "print(1)", "output": "1", "ok": True, "language": "python"},
    {"kind": "diff", "title": "notes.txt", "diff": "-old\n+new"},
    {"kind": "file", "path": "notes.txt", "note": "Written", "change": None},
    {"kind": "image", "title": "Dot", "data": base64.b64encode(PIXEL).decode()},
    {"kind": "audio", "text": "Hello", "data": base64.b64encode(b"RIFF").decode()},
    {
        "kind": "board",
        "fen": "8/8/8/8/8/8/8/K6k w - - 0 1",
        "moves": ["a1a2"],
        "arrow": "",
        "chess960": False,
    },
    {"kind": "forget", "memory": "f1"},
    {"kind": "text", "text": "Plain"},
]


@pytest.fixture
def model(mindloft, server):
    mindloft("models add", server.url)
    return server


@pytest.fixture
def running(model, encoders, monkeypatch):
    """``serve`` is running, so commands are forwarded to it and share its workers. Gives what it printed."""
    monkeypatch.setenv("MINDLOFT_TOKEN", "chosen-by-the-user")
    with start_cli("serve", "--port", "0", "--json") as serving:
        try:
            yield json.loads(serving.stdout.readline())
        finally:
            serving.terminate()


def test_chats(mindloft, printed, model):
    assert "408" in mindloft("ask", "'12 * 34' --chat Sums")["answer"]
    turn = mindloft("ask", "'Hello there' --chat Greetings --creativity 0 --reply-length 20")
    assert (turn["answer"], turn["route"]) == ("I see.", "chat")
    mindloft("chats trace", turn["message"])
    mindloft("chats regenerate", "Greetings")
    first = mindloft("chats show", "Greetings")["messages"][0]
    mindloft("chats edit", f"{first['id']} 'Good morning'")
    assert mindloft("chats switch", first["id"])["messages"][0]["text"] == "Hello there"
    assert mindloft("chats search", "morning")[0]["id"] == turn["chat"]
    mindloft("chats rename", "Greetings Hellos")
    assert mindloft("chats pin", "Hellos")["pinned"]
    mindloft("chats export", "Hellos")
    mindloft("chats export", "--format json -o all.json")
    mindloft("chats delete", "Hellos")
    assert mindloft("chats import", "all.json")["imported"] == 1
    assert {chat["title"] for chat in mindloft("chats list")} == {"Hellos", "Sums"}
    model.default = lambda _: lambda exchange: exchange.send_json({"error": {"message": "No."}}, 400)
    mindloft("ask", "'Hello again'", status=1)
    assert broken("chats", printed) == {}


def test_goals_and_workflows(mindloft, printed, model):
    Path("notes.txt").write_text("one\ntwo\nthree\n")
    Path("count.json").write_text(json.dumps(COUNT))
    mindloft("workflows add", "count.json")
    mindloft("workflows show", mindloft("workflows list")[0]["name"])
    waiting = mindloft("workflows run", "Count --input file=notes.txt --folder .")
    assert (waiting["status"], Path("count.txt").exists()) == ("needs_user", False)
    assert mindloft("goals resume", f"{waiting['goal']} --allow write_file")["status"] == "done"
    assert Path("count.txt").read_text().strip() == "3"
    mindloft("workflows remove", "Count")
    model.script = ['write_file("hello.txt", "Hello")']
    planned = mindloft("goal", "'Write Hello to hello.txt' --folder . --plan-only --max-steps 5")
    assert planned["status"] == "needs_user"
    assert mindloft("goals stop", planned["goal"])["status"] == "stopped"
    assert len(mindloft("goals list")) == 2
    mindloft("inbox list")
    assert broken("goals", printed) == {}


def test_learning(mindloft, printed, model, encoders):
    reply = mindloft("ask", "'Hello there'")["message"]
    rated = mindloft("learn rate", f"{reply} down --correction 'Good day'")
    mindloft("learn remove", rated["id"])
    rows = [f"Say something about {number},Quack" for number in range(12)]
    Path("examples.csv").write_text("\n".join(["message,reply", *rows]))
    assert mindloft("learn import", "examples.csv")["added"] == len(mindloft("learn examples")) == 12
    mindloft("learn improve")
    mindloft("learn reflect", "--allow --minutes 5")
    mindloft("learn reflect")
    mindloft("learn history")
    training = mindloft("train prepare", "--student smollm2-135m --source chats --passes 1")
    assert mindloft("train show", training["id"])["state"] == "ready"
    mindloft("train list")
    mindloft("train delete", training["id"])
    assert broken("learning", printed) == {}


def test_teams(mindloft, printed, model, server, encoders):
    server.when_pressed = "no"
    run = mindloft("team run", "'There is a fair on Friday' --form society --agents 2 --hours 1")
    member = mindloft("team show", run["run"])["members"][0]
    mindloft("team interview", f"{run['run']} {shlex.quote(member['name'])} 'Any news?'")
    mindloft("team stop", mindloft("team list")[0]["run"])
    assert broken("teams", printed) == {}


def test_the_world(mindloft, printed, model, luanti):
    run = mindloft("world run", "--task explore --agents 1 --seed 0 --policy rule --iterations 1")
    assert run["iterations"] == 1
    assert broken("world", printed) == {}


def test_agents(mindloft, printed):
    copy = mindloft("agents duplicate", mindloft("agents list")[0]["id"])
    mindloft("agents export", copy["id"])
    mindloft("agents export", f"{copy['id']} -o agent.json")
    mindloft("agents remove", copy["id"])
    assert mindloft("agents import", "agent.json")["persona"] == copy["persona"]
    assert broken("agents", printed) == {}


@pytest.mark.slow
def test_chess(mindloft, printed, model, stockfish, service, monkeypatch):
    monkeypatch.setattr(sites, "ADDRESSES", dict.fromkeys(sites.ADDRESSES, service.url))
    service.pages["/api/games/user/Ann"] = GAME
    Path("game.pgn").write_text(GAME)
    mindloft("chess engine")
    assert mindloft("chess explain", "--fen '6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1' --plain")["best"] == "a1a8"
    assert mindloft("chess read", "game.pgn")[0]["moves"][-1] == "d8h4"
    assert mindloft("chess review", "game.pgn -o annotated.pgn")[0]["moves"][2]["grade"] == "blunder"
    assert mindloft("chess fetch", "Ann --site lichess") == {"games": 1, "new": 1}
    mindloft("cognition", "--bare --count 1 --seed 1")
    assert broken("chess", printed) == {}


def test_memory(mindloft, printed, running):
    assert mindloft("memory consent", "ask --no-episodes")["facts"] == "ask"
    mindloft("memory embedder")
    added = mindloft("memory add", "'My dog is called Biscuit' --at 2026-03-31 --kind user")
    assert mindloft("memory search", "dog -k 1")["hits"][0]["id"] == added["id"]
    assert mindloft("memory edit", f"{added['id']} 'My dog is called Crumpet' --pinned")["pinned"]
    mindloft("memory keep", added["id"])
    mindloft("ask", "'Remember that my locker code is 4417' --chat Locker")
    (locker,) = [memory for memory in mindloft("memory list") if "4417" in memory["text"]]
    mindloft("memory forget", f"{locker['id']} --with-messages")
    mindloft("ask", "'Hello there' --chat Greetings")
    mindloft("chats remember", "Greetings")
    mindloft("records create", "Costs 'Item, Amount: number'")
    mindloft("records add", "Costs Item=Tea Amount=3")
    assert mindloft("records list")[0]["rows"] == [["Tea", "3"]]
    mindloft("memory export")
    mindloft("records remove", "Costs --row 1")
    assert broken("memory", printed) == {}


def test_documents(mindloft, printed, model, running):
    Path("lease.txt").write_text("The deposit is 900 pounds. It is returned within ten days.")
    Path("boiler.txt").write_text("The boiler is serviced in May.")
    mindloft("docs add", "lease.txt")
    assert mindloft("docs search", "deposit -k 1")["hits"][0]["file"] == "lease.txt"
    model.default = lambda _: "The deposit is 900 pounds."
    turn = mindloft("ask", "'How much is the deposit?' --sources-only --attach boiler.txt")
    assert missing(PROMISED["source"], turn["sources"]) == []
    mindloft("docs keep", "boiler.txt")
    mindloft("docs remove", "lease.txt")
    assert [document["file"] for document in mindloft("docs list")] == ["boiler.txt"]
    assert broken("documents", printed) == {}


def test_tools(mindloft, printed, encoders, service, monkeypatch):
    monkeypatch.setenv("TIDE_KEY", "high-water")
    mindloft("tools list")
    Path("weather.json").write_text(json.dumps(WEATHER_API))
    mindloft("tools import", f"weather.json --base-url {service.url}")
    mindloft("tools add", f"tide 'The tide' --inputs port --url '{service.url}/{{port}}' --key-place bearer")
    mindloft("tools key", "tide --key-variable TIDE_KEY")
    mindloft("tools call", """tide '{"port": "Whitby"}'""")
    assert service.received[-1].path == "/Whitby"
    mindloft("tools add-mcp", f"helper {shlex.quote(shlex.join([sys.executable, str(MCP_SERVER)]))}")
    mindloft("tools add-images", f"{service.url} --served-as painter")
    assert mindloft("tools search", "'When is high tide?' -k 1")["hits"][0]["name"] == "tide"
    assert mindloft("tools allow", "tide")["always"]
    assert mindloft("tools folder", ".")["folders"] == [str(Path.cwd())]
    assert mindloft("tools web", "off")["enabled"] is False
    assert mindloft("tools remove", "tide")["removed"] == ["tide"]
    assert broken("tools", printed) == {}


def test_each_tool_takes_what_it_took(mindloft):
    """Workflows, triggers and ``tools call`` name a tool and its parameters."""
    tools = {tool["name"]: tool["parameters"] for tool in mindloft("tools list")}
    for name, promised in PROMISED["tools"].items():
        required = {word for word in promised.split() if not word.endswith("?")}
        assert set(promised.replace("?", "").split()) <= set(tools[name].get("properties", {})), name
        assert set(tools[name].get("required", [])) <= required, name


def test_models(mindloft, printed, server, tiny):
    added = mindloft("models add", f"{server.url} --remote")
    assert mindloft("models allow", added["id"])["allowed"]
    assert not mindloft("models deny", added["id"])["allowed"]
    assert "act" in mindloft("models use", f"{added['id']} --task act")["tasks"]
    mindloft("models remove", added["id"])
    assert mindloft("models measure", tiny.id)["speed"]
    assert mindloft("models set", "--creativity 0.5 --reply-length 99 --no-thinking")["reply_length"] == 99
    mindloft("models list")
    assert broken("models", printed) == {}


def test_serving(printed, running):
    printed["serve"].append(running)
    with OpenAI(base_url=running["url"], api_key="chosen-by-the-user") as client:
        assert "default" in [listed.id for listed in client.models.list()]
        messages = [{"role": "user", "content": "Hello"}]
        reply = client.chat.completions.create(model="default", messages=messages)
        assert reply.choices[0].message.content == "I see."
        assert set(reply.timings) >= {"prompt_s", "generation_s"}
        assert client.embeddings.create(model="default", input=["Hello"]).data[0].embedding
    assert broken("serving", printed) == {}


@pytest.mark.slow
def test_upkeep(mindloft, printed, tmp_path, folders):
    mindloft("records create", "Costs Item")
    mindloft("offline status")
    assert mindloft("offline on")["forbidden"]
    mindloft("offline prepare", status=1)
    assert not any(connection["made"] for connection in mindloft("offline log"))
    mindloft("offline off")
    mindloft("backup create", "all.backup")
    mindloft("records remove", "Costs")
    mindloft("backup restore", "all.backup")
    mindloft("backup list")
    assert mindloft("data show")["home"] == str(folders.home)
    mindloft("data move", str(tmp_path / "Moved"))
    assert [table["name"] for table in mindloft("records list")] == ["Costs"]
    mindloft("doctor")
    mindloft("menu")
    mindloft("uninstall", "--yes")
    assert broken("upkeep", printed) == {}


def test_an_export_file_keeps_every_kind_of_widget(mindloft):
    """The file is written here from the docs alone, as another program would."""
    question = {"id": "m1", "parent": None, "role": "user", "text": "Hello", "created_at": NOON}
    reply = question | {"id": "m2", "parent": "m1", "role": "assistant", "widgets": WIDGETS}
    chat = {"id": "c1", "title": "Trip", "agent": "Ada", "pinned": False, "leaf": "m2"}
    chat |= {"created_at": NOON, "updated_at": NOON, "messages": [question, reply]}
    Path("chats.json").write_text(json.dumps({"format": "mindloft-chats", "version": 1, "chats": [chat]}))
    mindloft("chats import", "chats.json")
    shown = mindloft("chats show", "Trip")["messages"][1]["widgets"]
    for written, kept in zip(WIDGETS, shown, strict=True):
        assert {name: kept[name] for name in written} == written
