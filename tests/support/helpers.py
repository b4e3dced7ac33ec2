import asyncio
import base64
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import msgspec
import pytest
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from mindloft.cli.commands import COMMANDS
from mindloft.core.events import ignore
from mindloft.foundation.options import ReplyOptions
from mindloft.workspace.request import Allowance, TurnRequest

MINDLOFT = [sys.executable, "-m", "mindloft"]
MCP_SERVER = Path(__file__).with_name("mcp_server.py")
LONG_REPLY = "Write a story of 2,000 words about a lighthouse keeper."


def turn_request(model=None, attach=(), sources_only=False, allow=(), can_ask=False, **options):
    return TurnRequest(
        ReplyOptions(**{"creativity": 0.0, "reply_length": 24, **options}),
        model,
        None,
        tuple(attach),
        sources_only,
        allowance=Allowance(tuple(allow), can_ask=can_ask),
    )


async def ask(mind, text, chat="test", **options):
    """Run a turn to its end, and return it."""
    turn = await mind.stream.send(text, turn_request(**options), chat)
    await turn.wait()
    return turn


async def visible(mind, name="test"):
    chat = await mind.chats.require(name)
    return [shown.message for shown in await mind.messages.branch(chat.leaf_id)]


async def until(condition, seconds=40):
    """Let the event loop run until ``condition`` gives something, and return that."""
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(0.01)
    return found


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return found


def cli(*arguments, **settings):
    command = [*MINDLOFT, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=120, check=False, **settings
    )


def cli_json(*arguments, **settings):
    done = cli(*arguments, "--json", **settings)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def start_cli(*arguments):
    command = [*MINDLOFT, *map(str, arguments)]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores Ctrl+C.
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", preexec_fn=heed
    )


def files_holding(folder, text):
    """In any case, since the index holds words in lower case."""
    wanted = text.encode().lower()
    return [path for path in folder.rglob("*") if path.is_file() and wanted in path.read_bytes().lower()]


def require_program(name, *places):
    found = shutil.which(name) or next((str(place) for place in places if place.exists()), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


async def run(mind, command, /, **values):
    """Run a command in this process, and return its JSON."""
    report = await COMMANDS[command].execute(mind, values, ignore)
    assert not report.error, report.error
    return msgspec.json.decode(msgspec.json.encode(report.data))


async def refusal(mind, command, /, **values):
    """Run a command that must fail, and return its message."""
    report = await COMMANDS[command].execute(mind, values, ignore)
    assert report.error
    assert "inside Mindloft" not in report.error
    return report.error


async def call(mind, name, /, **arguments):
    return await run(mind, "tools call", name=name, arguments=arguments)


async def refused_call(mind, name, /, **arguments):
    return await refusal(mind, "tools call", name=name, arguments=arguments)


def write_pdf(path, *pages, **settings):
    """Each page is a list of lines, or of (x, y, text)."""
    canvas = Canvas(str(path), **settings)
    for lines in pages:
        for number, line in enumerate(lines):
            canvas.drawString(*(line if isinstance(line, tuple) else (60, 780 - 16 * number, line)))
        canvas.showPage()
    canvas.save()
    return path


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=6), inner, max_size=4),
    max_leaves=12,
)
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
)
