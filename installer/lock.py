"""Write installer/locks/ from pyproject.toml, for every system and supported Python. Needs uv on PATH.

Versions already locked are kept where they still fit; pass --upgrade to move them on.
Nothing is written unless every pin but llama.cpp's has a wheel for each of them.
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from environment import LLAMA, LOCKS
from preflight import LEAST_MACOS, SYSTEMS
from running import ROOT, say
from start import SUPPORTED

_HEADER = "# Written by installer/lock.py.\n"
_GPU_ONLY = ("nvidia-", "cuda-", "triton")
_COMPILE = ("uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate")


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


def resolve(requirements: list[str], preferred: list[str], *options: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "lock.txt")
        output.write_text("\n".join(preferred))
        oldest = "{}.{}".format(*min(SUPPORTED))
        command = [*_COMPILE, "--universal", "--python-version", oldest, *options, "-o", str(output), "-"]
        subprocess.run(command, input="\n".join(requirements), text=True, check=True)
        return [line for line in output.read_text().splitlines() if not line.startswith(_GPU_ONLY)]


def grouped(options: list[str]) -> dict[str, list[str]]:
    """One resolution of everything, shared out. A group leaves out what the app has."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = project["project"]["dependencies"] + project["dependency-groups"]["install"]
    extras, tests = project["tool"]["mindloft"]["on-first-use"], project["dependency-groups"]["test"]
    before = [line for path in LOCKS.glob("*.txt") for line in path.read_text().splitlines()]
    everything = resolve(wanted + tests, before, *options)

    def pins(requirements: list[str]) -> list[str]:
        needed = set(map(name_of, resolve(requirements, everything)))
        return [line for line in everything if name_of(line) in needed]

    waiting = set(itertools.chain(*extras.values()))
    groups = {"app": pins([line for line in wanted if name_of(line) not in waiting])}
    for group, names in extras.items():
        own = pins([line for line in wanted if name_of(line) in names])
        groups[group] = [line for line in own if line not in groups["app"]]
    shared_out = set(itertools.chain(*groups.values()))
    return groups | {"test": [line for line in everything if line not in shared_out]}


def missing_wheels(pins: list[str]) -> list[str]:
    """What uv says for each system and Python on which some pin would have to be built."""
    requirements = "\n".join(line for line in pins if name_of(line) != LLAMA)
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "{}.{}".format(*LEAST_MACOS)}
    complaints = []
    for system, (major, minor) in itertools.product(SYSTEMS.values(), SUPPORTED):
        target = ("--python-platform", system, "--python-version", f"{major}.{minor}")
        command = [*_COMPILE, "--no-deps", "--only-binary", ":all:", *target, "-"]
        done = subprocess.run(
            command, input=requirements, env=variables, capture_output=True, text=True, check=False
        )
        if done.returncode:
            complaints.append(f"{system}, Python {major}.{minor}: {done.stderr.strip()}")
    return complaints


def main() -> int:
    groups = grouped(sys.argv[1:])
    if complaints := missing_wheels(sorted(set(itertools.chain(*groups.values())))):
        say("\n".join(complaints))
        return 1
    for group, lines in groups.items():
        (LOCKS / f"{group}.txt").write_text(_HEADER + "\n".join(lines) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
