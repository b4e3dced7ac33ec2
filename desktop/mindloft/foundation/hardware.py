"""What this computer can run."""

import os
import sys
from pathlib import Path

import psutil

_SHARE_FOR_MODELS = 0.7
_MOST_THREADS = 16


def total_memory() -> int:
    """Installed memory in bytes, or the container's limit where that is lower."""
    limit = _cgroup("memory.max")
    total = psutil.virtual_memory().total
    return min(total, int(limit[0])) if limit and limit[0].isdigit() else total


def memory_budget() -> int:
    """The bytes that all loaded models together may take."""
    return int(total_memory() * _SHARE_FOR_MODELS)


def threads() -> int:
    """One for each physical core that we may use: llama.cpp's threads spin, so any more slow it down."""
    counts = [psutil.cpu_count(logical=False) or os.cpu_count() or 1, _MOST_THREADS]
    if sys.platform == "linux":
        counts.append(len(os.sched_getaffinity(0)))
    if (quota := _cgroup("cpu.max")) and quota[0].isdigit():
        counts.append(max(1, int(quota[0]) // int(quota[1])))
    return min(counts)


def _cgroup(name: str) -> list[str]:
    try:
        return Path("/sys/fs/cgroup", name).read_text().split()
    except OSError:
        return []
