import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from tests.support.helpers import (
    LONG_REPLY,
    MINDLOFT,
    cli,
    cli_json,
    files_holding,
    require_program,
    start_cli,
    wait_for,
)

SHORT = ("--reply-length", 30, "--creativity", 0)


@pytest.fixture
def served(server):
    cli_json("models", "add", server.url)
    return server


def test_ask_list_and_show(tiny, folders):
    first = cli_json("ask", "What is the capital of France?", "--chat", "trip", *SHORT)
    assert {"chat", "answer", "route", "calls", "sources", "widgets", "usage"} <= set(first)
    assert (first["route"], first["usage"]["model_calls"]) == ("chat", 1)
    streamed = cli("ask", "-", "--chat", first["chat"], *SHORT, input="And of Italy?")
    assert [(chat["id"], chat["title"]) for chat in cli_json("chats", "list")] == [(first["chat"], "trip")]
    shown = [
        (each["role"], each["text"], each["interrupted"])
        for each in cli_json("chats", "show", "trip")["messages"]
    ]
    assert shown == [
        ("user", "What is the capital of France?", False),
        ("assistant", first["answer"], False),
        ("user", "And of Italy?", False),
        ("assistant", streamed.stdout.strip(), False),
    ]
    assert "capital of France" in cli_json("chats", "trace", first["message"])["calls"][0]["prompt"]
    assert [path for path in (folders.home, *folders.home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_a_chat_makes_no_connection_and_no_dns_look_up(tiny, tmp_path):
    trace = tmp_path / "trace"
    strace = [require_program("strace"), "-f", "-o", trace, "-e", "trace=%network,openat,execve"]
    done = subprocess.run(
        [*strace, *MINDLOFT, "ask", "Hello", "--reply-length", "8"], capture_output=True, check=False
    )
    calls = trace.read_text()
    assert done.returncode == 0
    assert "llama.worker" in calls
    assert not re.findall(r".*(?:AF_INET|connect\(|resolv\.conf|/etc/hosts).*", calls)


def test_nor_does_reading_remembering_and_searching(tiny, encoders, tmp_path):
    """Importing urllib3 binds a socket to see whether IPv6 works, so this looks for traffic alone."""
    (tmp_path / "lease.txt").write_text("The lease ends in March.")
    lines = [
        {"text": "Remember that I like tea."},
        {"text": "When does the lease end?", "attach": str(tmp_path / "lease.txt")},
    ]
    strace = [
        require_program("strace"),
        "-f",
        "--seccomp-bpf",
        "-o",
        tmp_path / "trace",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg,execve",
    ]
    command = [*strace, *MINDLOFT, "ask", "--batch", "-", "--reply-length", "8"]
    subprocess.run(command, input="\n".join(map(json.dumps, lines)).encode(), capture_output=True, check=True)
    calls = (tmp_path / "trace").read_text()
    assert calls.count("execve(") >= 5
    assert not re.findall(r".*(?:AF_INET|connect\().*", calls)


def test_killing_the_app_mid_reply_keeps_every_turn_marks_the_last_and_leaves_no_worker(tiny, folders):
    finished = cli_json("ask", "Hello", "--chat", "a", *SHORT)["answer"]

    def partly_saved():
        with closing(sqlite3.connect(folders.database)) as db:
            return db.execute("SELECT text FROM messages WHERE status = 'writing' AND text != ''").fetchone()

    with start_cli("ask", LONG_REPLY, "--chat", "a", "--reply-length", 3000, "--creativity", 0) as process:
        (partial,) = wait_for(partly_saved)
        (worker,) = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    messages = cli_json("chats", "show", "a")["messages"]
    assert [each["interrupted"] for each in messages] == [False, False, False, True]
    assert messages[1]["text"] == finished
    assert messages[3]["text"].startswith(partial)


def test_ctrl_c_saves_the_partial_reply(tiny):
    with start_cli("ask", LONG_REPLY, "--chat", "a", "--reply-length", 3000, "--creativity", 0) as process:
        seen = process.stdout.read(10)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    reply = cli_json("chats", "show", "a")["messages"][-1]
    assert (process.returncode, reply["interrupted"]) == (130, True)
    assert reply["text"].startswith(seen.strip())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.slow
def test_a_batch_gives_one_result_a_line_and_survives_bad_lines(served, tmp_path, encoding):
    lines = [
        '{"text": "Köln", "chat": "a"}',
        "",
        "nonsense",
        '{"txt": "x"}',
        '{"text": "Fresh", "reply-length": 5}',
    ]
    (tmp_path / "batch").write_bytes("\r\n".join(lines).encode(encoding))
    done = cli("ask", "--batch", tmp_path / "batch", "--json")
    first, broken, unknown, fresh = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert "Line 3" in broken["error"]
    assert "txt" in unknown["error"]
    assert first["chat"] != fresh["chat"]
    assert served.sent(0)[-1][1].endswith("Köln")
    assert served.requests[1]["max_tokens"] == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask"], "TEXT is missing"),
        (["ask", " "], "empty"),
        (["ask", "Hi", "--agent", "Nobody"], "no agent called"),
        (["ask", "Hi", "--model", "nothing"], "no model called"),
        (["ask", "Hi", "--model", "gone.gguf"], "gone.gguf"),
        (["ask", "Hi", "--context", "5"], "Context size must be"),
        (["ask", "Hi"], "Cannot reach the model hub"),
        (["ask", "--batch", "nowhere.jsonl"], "nowhere.jsonl"),
        (["chats", "show", "nothing"], "no chat called"),
        (["chats", "import", "nowhere.zip"], "no file"),
        (["chats"], "required"),
        (["models", "add", "two words"], "not a catalogue model"),
    ],
)
@pytest.mark.slow
def test_a_refusal_is_one_line_and_a_failing_status(arguments, message):
    done = cli(*arguments)
    assert (done.returncode > 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1)
    assert message in done.stderr


def test_with_no_display_the_ask_command_is_shown(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    done = cli()
    assert done.returncode == 1
    assert "no display" in done.stderr
    assert 'ask "Hello"' in done.stderr


def test_doctor_names_what_is_missing_and_how_to_get_it(folders):
    folders.home.mkdir(parents=True)
    folders.database.write_bytes(b"damaged" * 100)
    checks = {check["name"]: check for check in cli_json("doctor")["checks"]}
    assert checks["llama.cpp"]["ok"]
    assert "models add" in checks["chat model"]["fix"]
    assert "damaged" in checks["database"]["fix"]


@pytest.mark.slow
def test_the_life_of_a_chat(served, folders, tmp_path):
    served.script = ["A \x1b[31m wombat", "A numbat"]
    first = cli_json("ask", "Name a marsupial", "--chat", "zoo")
    assert "\x1b" not in cli("chats", "show", "zoo").stdout
    assert cli_json("chats", "regenerate", "zoo")["answer"] == "A numbat"
    assert cli_json("chats", "switch", first["message"])["messages"][-1]["text"] == first["answer"]
    assert cli_json("chats", "rename", "zoo", "animals")["title"] == "animals"
    assert cli_json("chats", "pin", "animals")["pinned"]
    assert [hit["id"] for hit in cli_json("chats", "search", "numbat")] == [first["chat"]]
    assert cli("chats", "export", "animals", "--format", "markdown").stdout.startswith("# animals")
    (tmp_path / "all.json").write_text(cli("chats", "export").stdout, "utf-8")
    cli_json("chats", "delete", "animals")
    assert not files_holding(folders.home, "marsupial")
    assert cli_json("chats", "import", "all.json", cwd=tmp_path)["imported"] == 1
    assert cli_json("chats", "show", "animals")["messages"][-1]["text"] == first["answer"]


def test_the_life_of_a_model(tiny_file, server):
    def active():
        return [model["id"] for model in cli_json("models", "list") if model["active"]]

    local = cli_json("models", "add", tiny_file.name, cwd=tiny_file.parent)["id"]
    remote = cli_json("models", "add", server.url, "--remote")["id"]
    assert active() == [local]
    cli_json("models", "use", remote)
    assert f"models allow {remote}" in cli("ask", "Hello").stderr
    assert not server.requests
    cli_json("models", "allow", remote)
    cli_json("models", "set", "--creativity", 0.1)
    assert cli_json("ask", "Hello")["answer"] == "I see."
    assert server.requests[0]["temperature"] == 0.1
    cli_json("models", "remove", local)
    assert tiny_file.exists()
    assert local not in [model["id"] for model in cli_json("models", "list")]
