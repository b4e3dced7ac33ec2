import os
import subprocess

import pytest

from tests.support.helpers import cli, cli_json, files_holding, require_program, wait_for

KEY = "sk-test-4f9a1c77e2"


@pytest.fixture
def real_keyring(folders, monkeypatch, tmp_path_factory):
    """GNOME Keyring on a session bus of our own."""
    bus_program, keyring_program = require_program("dbus-daemon"), require_program("gnome-keyring-daemon")
    folders.home.mkdir(parents=True)
    runtime = tmp_path_factory.mktemp("bus")
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(runtime))
    monkeypatch.setenv("XDG_DATA_HOME", str(folders.home.parent / "share"))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={runtime}/socket")
    address = f"--address={os.environ['DBUS_SESSION_BUS_ADDRESS']}"
    with subprocess.Popen([bus_program, "--session", "--nofork", address]) as bus:
        wait_for((runtime / "socket").exists)
        unlock = [keyring_program, "--foreground", "--unlock", "--components=secrets"]
        with subprocess.Popen(unlock, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as daemon:
            daemon.stdin.write(b"password")
            daemon.stdin.close()
            asked = [
                "dbus-send",
                "--session",
                "--print-reply",
                "--dest=org.freedesktop.DBus",
                "/",
                "org.freedesktop.DBus.ListNames",
            ]
            try:
                wait_for(lambda: b"org.freedesktop.secrets" in subprocess.check_output(asked))
                yield
            finally:
                daemon.terminate()
                bus.terminate()


@pytest.mark.slow
def test_a_key_lives_in_the_keyring_and_nowhere_else(real_keyring, server, folders):
    server.key = KEY
    added = cli("models", "add", server.url, "--key", "-", input=KEY)
    assert (added.returncode, added.stderr) == (0, "")
    assert cli_json("ask", "Hello")["answer"] == "I see."
    assert not files_holding(folders.home.parent, KEY)
    database = folders.database.read_bytes()
    cli_json("models", "remove", "scripted-server")
    folders.database.write_bytes(database)
    assert "needs a key" in cli("ask", "Hello").stderr


@pytest.mark.slow
def test_uninstalling_removes_the_key(real_keyring, server):
    server.key = KEY
    cli("models", "add", server.url, "--key", "-", input=KEY)
    assert "the keys in the keyring" in cli_json("uninstall", "--yes")["removed"]
    assert "needs a key" in cli("ask", "Hello").stderr


@pytest.mark.slow
def test_with_no_keyring_a_key_lasts_for_one_run_and_says_so(server, folders):
    server.key = KEY
    added = cli("models", "add", server.url, "--key", "-", input=KEY)
    assert added.returncode == 0
    assert "for this run only" in added.stderr
    assert not files_holding(folders.home.parent, KEY)
    assert "needs a key" in cli("ask", "Hello").stderr


@pytest.mark.slow
def test_a_key_can_come_from_the_environment(server, folders, monkeypatch):
    server.key = KEY
    monkeypatch.setenv("MY_KEY", KEY)
    cli_json("models", "add", server.url, "--key-variable", "MY_KEY")
    assert cli_json("ask", "Hello")["answer"] == "I see."
    monkeypatch.setenv("MY_KEY", "sk-wrong-key")
    refused = cli("ask", "Hello")
    assert "refused the key" in refused.stderr
    assert "sk-wrong-key" not in refused.stderr
    assert not files_holding(folders.home, "sk-")
