"""Set up .venv if need be, then run Mindloft.

python3 installer/start.py [ARGS]    run `mindloft ARGS`; with none, open the window
python3 installer/start.py test      run the linters and tests; further arguments go to pytest alone
"""

# This file must load on any Python 3, so that an unsupported one gets a message.
from __future__ import annotations

import os
import shutil
import subprocess
import sys

SUPPORTED = ((3, 14), (3, 13), (3, 12), (3, 11))


def hand_over(command: list[str]) -> int:
    if os.name != "nt":  # There, exec would return to the shell at once.
        os.execv(command[0], command)
    return subprocess.call(command)


def find_supported_python() -> str | None:
    """Windows has no versions in its programs' names, but has the ``py`` launcher."""
    for major, minor in SUPPORTED:
        for name, *options in ([f"python{major}.{minor}"], ["py", f"-{major}.{minor}"]):
            found = shutil.which(name)
            if found:
                where = "import sys; sys.stdout.buffer.write(sys.executable.encode())"
                done = subprocess.run([found, *options, "-c", where], capture_output=True, check=False)
                if done.returncode == 0:
                    return done.stdout.decode()
    return None


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] not in SUPPORTED:
        python = find_supported_python()
        if not python:
            print("Mindloft needs Python 3.11 to 3.14: install one, and run this again.", file=sys.stderr)
            return 1
        return hand_over([python, __file__, *arguments])

    import environment
    from running import PYTHON, SetupError

    testing = arguments[:1] == ["test"]
    try:
        environment.prepare(testing=testing, window=not arguments)
        if testing:
            import checks

            return checks.run_checks(arguments[1:])
    except (SetupError, OSError) as error:
        print(f"Set-up did not finish: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to carry on.", file=sys.stderr)
        return 130
    return hand_over([str(PYTHON), "-P", "-m", "mindloft", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
