"""Killing a real process at a named point. The product has no hooks: the child wraps the function itself.

crash(after("mindloft.core.folders:commit_file"), "backup", "restore", file)
crash_snippet(before("pathlib:Path.replace", call=2), "import mindloft; ...")
"""

import functools
import inspect
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

_PATIENCE_S = 120
_WORKERS_EXIT_WITHIN_S = 30


@dataclass(frozen=True)
class Point:
    function: str
    """``module:function`` or ``module:Class.method``. A coroutine's call ends when it has been awaited."""
    moment: str
    call: int

    def __str__(self):
        return f"{self.moment} call {self.call} of {self.function}"


def before(function, call=1):
    return Point(function, "before", call)


def after(function, call=1):
    return Point(function, "after", call)


def crash(point, *arguments, **settings):
    """Run ``mindloft ARGUMENTS`` until it is killed at ``point``, and return what it had printed.

    Fails if the point is never reached, or if a process that the command started outlives it.
    """
    return _crash(point, "", arguments, settings)


def crash_snippet(point, snippet, *arguments, **settings):
    """The same for a piece of Python, which finds ``arguments`` in ``sys.argv``."""
    return _crash(point, snippet, arguments, settings)


def _crash(point, snippet, arguments, settings):
    with tempfile.TemporaryDirectory() as folder:
        last_words, output = Path(folder, "children.json"), Path(folder, "output.txt")
        order = json.dumps({"point": asdict(point), "snippet": snippet, "last_words": str(last_words)})
        command = [sys.executable, "-P", "-u", __file__, order, *map(str, arguments)]
        with output.open("wb") as file:
            done = subprocess.run(
                command, stdout=file, stderr=file, timeout=_PATIENCE_S, check=False, **settings
            )
        printed = output.read_text("utf-8", "replace")
        assert last_words.exists(), f"It never got {point}, and exited with {done.returncode}:\n{printed}"
        assert done.returncode == -signal.SIGKILL
        children = json.loads(last_words.read_text())
    deadline = time.monotonic() + _WORKERS_EXIT_WITHIN_S
    while left := [pid for pid, started in children if _is_alive(pid, started)]:
        assert time.monotonic() < deadline, f"The processes {left} outlived a kill {point}."
        time.sleep(0.02)
    return printed


def _is_alive(pid, started):
    try:
        process = psutil.Process(pid)
        return process.create_time() == started and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _arm(point, last_words):
    owner_name, _, name = point.function.replace(":", ".").rpartition(".")
    owner = pkgutil.resolve_name(owner_name)
    original = getattr(owner, name)
    calls = 0

    def enter():
        nonlocal calls
        calls += 1
        pass_by("before", calls)
        return calls

    def pass_by(moment, call):
        if (moment, call) == (point.moment, point.call):
            children = psutil.Process().children(recursive=True)
            last_words.write_text(json.dumps([(child.pid, child.create_time()) for child in children]))
            os.kill(os.getpid(), signal.SIGKILL)

    def plain(*args, **kwargs):
        call = enter()
        result = original(*args, **kwargs)
        pass_by("after", call)
        return result

    async def awaited(*args, **kwargs):
        call = enter()
        result = await original(*args, **kwargs)
        pass_by("after", call)
        return result

    wrapper = functools.wraps(original)(awaited if inspect.iscoroutinefunction(original) else plain)
    setattr(owner, name, wrapper)
    for module in list(sys.modules.values()):  # Some have imported it by name already.
        if getattr(module, "__dict__", {}).get(name) is original:
            setattr(module, name, wrapper)


if __name__ == "__main__":
    given = json.loads(sys.argv.pop(1))
    _arm(Point(**given["point"]), Path(given["last_words"]))
    if given["snippet"]:
        exec(given["snippet"], {"__name__": "__main__"})
    else:
        runpy.run_module("mindloft", run_name="__main__")
