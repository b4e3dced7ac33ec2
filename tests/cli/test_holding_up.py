import asyncio
import itertools
import json
import random
import shlex
import subprocess
from contextlib import suppress

import psutil
import pytest

from mindloft.cli.forwarding import forwarded
from mindloft.core.errors import MindloftError
from mindloft.core.events import ignore
from mindloft.mind import open_mind
from mindloft.store.opening import check
from mindloft.store.ownership import Ownership
from tests.support.helpers import MINDLOFT, cli_json, require_program, run, start_cli, until


def kill(window):
    """Returns its children. It is frozen first, so that it starts no other meanwhile."""
    process = psutil.Process(window.pid)
    process.suspend()
    children = process.children(recursive=True)
    process.kill()
    return children


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.timeout(1200)
async def test_fifty_kills_lose_nothing_that_was_acknowledged_and_leave_no_process(
    folders, tiny, encoders, tmp_path
):
    chance, numbers = random.Random(8), itertools.count()
    acknowledged = {"ask": [], "memory add": [], "docs add": []}

    def values_for(command, n):
        if command == "docs add":
            (path := tmp_path / f"{n}.txt").write_text(f"Locker {n} holds a kite.\n\n" * 30)
            return {"path": str(path)}
        return {"text": f"Fact number {n}."} | (
            {"chat": f"chat {n % 7}", "reply_length": 6} if command == "ask" else {}
        )

    async def keep_doing(command):
        with suppress(MindloftError, ConnectionError):
            async with forwarded(Ownership(folders.home).claim(print)) as execute:
                while True:
                    report = await execute(command, values_for(command, next(numbers)), ignore)
                    assert not report.error
                    acknowledged[command].append(report.data)
                    await asyncio.sleep(0.2)

    door = folders.home / "owner.json"
    for number in range(50):
        door.unlink(missing_ok=True)
        with start_cli() as window:
            users = []
            if number % 10:  # The others are killed as they start.
                await until(lambda: door.exists() and door.read_text())
                users = [asyncio.create_task(keep_doing(each)) for each in acknowledged]
            if number % 10 == 1:  # However slow the computer, each kind of work is sometimes finished.
                before = {key: len(each) for key, each in acknowledged.items()}
                await until(lambda: all(len(acknowledged[key]) > n for key, n in before.items()), 90)  # noqa: B023
            await asyncio.sleep(chance.uniform(0.05, 2.5 if users else 0.8))
            children = kill(window)
            await asyncio.gather(*users)
        await until(lambda: not any(map(lives, children)))  # noqa: B023

    assert check(folders.database, thoroughly=True)
    async with open_mind(folders) as mind:
        for turn in acknowledged["ask"]:
            reply = await mind.messages.get(turn["message"])
            assert (reply.status, reply.text) == ("done", turn["answer"])
        memories = {each["id"]: each["text"] for each in await run(mind, "memory list")}
        assert {each["id"] for each in acknowledged["memory add"]} <= set(memories)
        last = acknowledged["memory add"][-1]["id"]
        assert last in [
            each["id"] for each in (await run(mind, "memory search", text=memories[last]))["hits"]
        ]
        ready = {each["file"] for each in await run(mind, "docs list") if each["state"] == "ready"}
        assert {each["file"] for (each,) in acknowledged["docs add"]} <= ready
        name = acknowledged["docs add"][-1][0]["file"]
        hits = (await run(mind, "docs search", text=f"Locker {name.removesuffix('.txt')}"))["hits"]
        assert name in [each["file"] for each in hits]


def confined(script, *mounts):
    command = [require_program("bwrap"), "--dev-bind", "/", "/", *map(str, mounts), "sh", "-c"]
    script = f'app() {{ {shlex.join(MINDLOFT)} "$@"; }}; {script}'
    return subprocess.run([*command, script], capture_output=True, encoding="utf-8", check=False)


def test_a_full_disk_is_named_and_loses_nothing(folders, tiny):
    folders.home.mkdir(parents=True)
    done = confined(
        "app ask one --chat a --reply-length 4 >/dev/null;"
        'cat /dev/zero > "$MINDLOFT_HOME/filler" 2>/dev/null;'
        'app ask two --chat a; rm "$MINDLOFT_HOME/filler"; app chats show a --json',
        *("--size", 3_000_000, "--tmpfs", folders.home),
    )
    assert "The disk is full" in done.stderr
    assert "Traceback" not in done.stderr
    assert json.loads(done.stdout)["messages"][0]["text"] == "one"


def test_a_read_only_folder_is_named(folders):
    cli_json("chats", "list")
    done = confined("app ask Hello", "--ro-bind", folders.home, folders.home)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "read-only" in done.stderr.lower()
