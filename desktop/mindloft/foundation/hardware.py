"""What this computer can run."""

import functools
import os
import sys
import time
from pathlib import Path

_SHARE_FOR_MODELS = 0.7
_MOST_THREADS = 16
_BATTERY_EVERY_S = 30


def total_memory() -> int:
    """Installed memory in bytes, or the container's limit where that is lower."""
    limit = _cgroup("memory.max")
    if sys.platform == "win32":
        import psutil

        total = psutil.virtual_memory().total
    else:  # The window needs this to open, and psutil is slow to import.
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(total, int(limit[0])) if limit and limit[0].isdigit() else total


def memory_budget() -> int:
    """The bytes that all loaded models together may take."""
    return int(total_memory() * _SHARE_FOR_MODELS)


def weight_factor() -> float:
    """On a CPU, llama.cpp keeps a repacked copy of most weights. On a Mac, Metal uses the file as it is."""
    return 1.0 if sys.platform == "darwin" else 1.5


def threads() -> int:
    """One for each physical core that we may use: llama.cpp's threads spin, so any more slow it down."""
    import psutil

    counts = [psutil.cpu_count(logical=False) or os.cpu_count() or 1, _MOST_THREADS]
    if sys.platform == "linux":
        counts.append(len(os.sched_getaffinity(0)))
    if (quota := _cgroup("cpu.max")) and quota[0].isdigit():
        counts.append(max(1, int(quota[0]) // int(quota[1])))
    return min(counts)


def thread_counts() -> list[int]:
    """Those worth trying, the usual one first. Slow cores, or slow memory, can make fewer threads faster."""
    usual = threads()
    return list(dict.fromkeys(max(each, 1) for each in (usual, usual - 1, usual * 3 // 4, usual // 2)))


def on_battery() -> bool:
    return _unplugged(int(time.monotonic() // _BATTERY_EVERY_S))


@functools.lru_cache(1)
def _unplugged(period: int) -> bool:
    import psutil

    try:
        battery = psutil.sensors_battery()
    except (AttributeError, OSError, ValueError):  # Some systems have no such sensor, or a faulty one.
        return False
    return battery is not None and battery.power_plugged is False


def _cgroup(name: str) -> list[str]:
    try:
        return Path("/sys/fs/cgroup", name).read_text().split()
    except OSError:
        return []
