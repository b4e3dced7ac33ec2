import json
import signal
import stat
from pathlib import Path

import psutil
import pytest

from tests.support.helpers import LONG_REPLY, cli, cli_json, start_cli, wait_for


@pytest.fixture
def window(tiny, folders):
    """The real window, in a process of its own."""
    with start_cli() as process:
        try:
            wait_for(
                lambda: (folders.home / "owner.json").exists() and (folders.home / "owner.json").read_text()
            )
            yield process
        finally:
            process.terminate()


def ask_four_at_once():
    processes = [
        start_cli("ask", f"Message {n}", "--chat", "shared", "--reply-length", 6, "--json") for n in range(4)
    ]
    for process in processes:
        _, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
    messages = cli_json("chats", "show", "shared")["messages"]
    assert sorted(each["text"] for each in messages[::2]) == [f"Message {n}" for n in range(4)]
    assert [(each["role"], each["interrupted"]) for each in messages[1::2]] == [("assistant", False)] * 4


def test_four_commands_at_once_wait_their_turn(tiny):
    ask_four_at_once()


def test_four_commands_at_once_share_the_windows_model(window):
    (worker,) = wait_for(psutil.Process(window.pid).children)
    ask_four_at_once()
    assert psutil.Process(window.pid).children() == [worker]


def test_a_second_launch_hands_over_and_closing_leaves_nothing_behind(window, folders):
    socket = Path(json.loads((folders.home / "owner.json").read_text())["address"])
    assert stat.S_IMODE(socket.stat().st_mode) == 0o600
    (worker,) = wait_for(psutil.Process(window.pid).children)
    second = cli()
    assert (second.returncode, second.stdout.strip()) == (0, "Mindloft is already open.")
    window.terminate()
    assert window.wait(30) == 0
    assert not worker.is_running()
    assert not socket.exists()


def test_leaving_a_forwarded_command_stops_its_turn(window):
    with start_cli("ask", LONG_REPLY, "--chat", "a", "--reply-length", 3000, "--creativity", 0) as process:
        process.stdout.read(10)
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: cli_json("chats", "show", "a")["messages"][-1]["interrupted"])


def test_after_the_window_is_killed_a_command_takes_over(window):
    window.kill()
    window.wait()
    assert cli_json("chats", "list") == []
