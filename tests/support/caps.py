"""Running code in a child whose use of the processor is capped, or whose memory is measured."""

import subprocess
import sys
import textwrap

from tests.support.helpers import MINDLOFT

_CAP = """
import math, os, resource, time
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time.process_time()) + {seconds},) * 2)
"""
_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


def run_capped(setup, work, seconds):
    """Fail unless ``work`` succeeds within that many seconds of processor time. ``setup`` is free."""
    parts = [textwrap.dedent(setup), _CAP.format(seconds=seconds), textwrap.dedent(work), "os._exit(0)"]
    command = [sys.executable, "-u", "-c", "\n".join(parts)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, f"status {done.returncode} after: {done.stdout[-200:]}{done.stderr[-2000:]}"


def cli_with_peak(*arguments):
    """A command's outcome, and the most bytes of memory that it or any of its workers held."""
    command = [sys.executable, "-c", _MEASURE, *MINDLOFT, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    return done, int(done.stdout)
