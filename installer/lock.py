"""Write installer/locks/ from pyproject.toml, for every platform and supported Python. Needs uv on PATH.

Versions already locked are kept where they still fit; pass --upgrade to move them on.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from environment import LOCKS
from running import ROOT

_HEADER = "# Written by installer/lock.py.\n"
_GPU_ONLY = ("nvidia-", "cuda-", "triton")


def resolve(*groups: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "lock.txt")
        output.write_text("".join(path.read_text() for path in sorted(LOCKS.glob("*.txt"))))
        command = [
            "uv",
            "pip",
            "compile",
            "--quiet",
            "--universal",
            "--python-version",
            "3.11",
            "--no-header",
        ]
        command += [
            "--no-annotate",
            "pyproject.toml",
            *(f"--group={group}" for group in groups),
            *sys.argv[1:],
        ]
        subprocess.run([*command, "--output-file", output], cwd=ROOT, check=True)
        return [line for line in output.read_text().splitlines() if not line.startswith(_GPU_ONLY)]


def main() -> None:
    LOCKS.mkdir(exist_ok=True)
    everything = resolve("install", "test")
    needed = {line.partition("==")[0] for line in resolve("install")}
    app = [line for line in everything if line.partition("==")[0] in needed]
    for group, lines in (("app", app), ("test", [line for line in everything if line not in app])):
        (LOCKS / f"{group}.txt").write_text(_HEADER + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
