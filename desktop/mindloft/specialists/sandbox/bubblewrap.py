"""Full Python with its standard library, under bubblewrap: its own namespaces, and only itself to read."""

import asyncio
import contextlib
import sys
from asyncio.subprocess import PIPE, Process
from pathlib import Path
from shutil import which

from mindloft.specialists.sandbox import limits
from mindloft.specialists.sandbox.limits import Outcome

_LAUNCHER = Path(__file__).with_name("launcher.py")
_SYSTEM = ("/usr", "/lib", "/lib64", "/etc/ld.so.cache")
_SCRATCH_BYTES = 20_000_000
_MOST_PROCESSES = 16
_WATCH_S = 0.05


class _StopError(Exception):
    """A limit was reached."""


def _command() -> list[str]:
    python = Path(sys.executable).resolve()
    visible = [*_SYSTEM, str(python), str(Path(sys.base_prefix, "lib"))]
    return [
        *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"),
        *("--dev", "/dev", "--remount-ro", "/dev", "--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp"),
        *(word for path in visible for word in ("--ro-bind-try", path, path)),
        *("--remount-ro", "/", "--chdir", "/tmp", "--setenv", "PYTHONHOME", sys.base_prefix),
        *("--setenv", "LD_LIBRARY_PATH", str(Path(sys.base_prefix, "lib"))),
        *(
            str(python),
            "-S",
            "-u",
            "-X",
            "utf8",
            "-c",
            _LAUNCHER.read_text("utf-8"),
            str(limits.MEMORY_BYTES),
        ),
    ]


async def bubblewrap_works() -> bool:
    """Some systems install it but forbid the namespaces that it needs."""
    return bool(which("bwrap")) and await run_in_bubblewrap("6 * 7", limits.SECONDS) == Outcome("42\n")


async def run_in_bubblewrap(code: str, seconds: float) -> Outcome:
    process = await asyncio.create_subprocess_exec(*_command(), stdin=PIPE, stdout=PIPE, stderr=PIPE)
    assert process.stdin
    assert process.stdout
    assert process.stderr
    output, errors, stopped = bytearray(), bytearray(), ""
    try:
        process.stdin.write(code.encode())
        process.stdin.close()
        async with asyncio.timeout(seconds), asyncio.TaskGroup() as group:
            group.create_task(_collect(process.stdout, output))
            group.create_task(_collect(process.stderr, errors))
            group.create_task(_watch(process))
    except* TimeoutError:
        stopped = limits.OUT_OF_TIME
    except* _StopError as stops:
        stopped = str(stops.exceptions[0])
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
    printed, complaint = (
        bytes(each).decode(errors="replace")[: limits.OUTPUT_CHARACTERS] for each in (output, errors)
    )
    if stopped or process.returncode:
        return Outcome(printed, stopped or complaint or f"Ended with status {process.returncode}")
    return Outcome(printed + complaint)


async def _collect(stream: asyncio.StreamReader, into: bytearray) -> None:
    while block := await stream.read(1 << 16):
        into += block
        if len(into) > limits.OUTPUT_CHARACTERS:
            raise _StopError(limits.TOO_MUCH_OUTPUT)


async def _watch(process: Process) -> None:
    """The kernel limits each process. This limits them together."""
    import psutil

    while process.returncode is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
            if len(family) > _MOST_PROCESSES:
                raise _StopError(f"Stopped at the limit of {_MOST_PROCESSES} processes")
            if sum(each.memory_info().rss for each in family) > limits.MEMORY_BYTES:
                raise _StopError(limits.OUT_OF_MEMORY)
        await asyncio.sleep(_WATCH_S)
