"""How soon the Quick ask box is painted, with the app started in the tray. It needs X11 and xdotool."""

import asyncio
import sys
import time
from statistics import median

from benchmarks.speed.stage import Figure, Setup, scratch

_PIPE = asyncio.subprocess.PIPE
_SETTLE_S, _PRESSES = 6, 9
_APP = """
import sys
from PySide6.QtCore import QTimer
from mindloft.cli import main
from mindloft.ui.quick.box import QuickBox
def painted(box, _):
    if not box.property("told"):
        box.setProperty("told", True)
        QTimer.singleShot(0, lambda: print(flush=True))
        QTimer.singleShot(300, lambda: (box.hide(), box.setProperty("told", False)))
QuickBox.paintEvent = painted
main(["--background", "--home", sys.argv[1]])
"""
"""It reports once the whole frame has been drawn, and then puts the box away."""


async def appearing(setup: Setup) -> list[Figure]:
    with scratch() as folders:
        app = await asyncio.create_subprocess_exec(
            sys.executable, "-c", _APP, str(folders.home), stdout=_PIPE
        )

        async def milliseconds(*command: str) -> float:
            assert app.stdout
            started = time.perf_counter()
            process = await asyncio.create_subprocess_exec(*command)
            await asyncio.wait_for(app.stdout.readline(), 10)
            taken = time.perf_counter() - started
            await process.wait()
            await asyncio.sleep(1)
            return 1000 * taken

        try:
            await asyncio.sleep(_SETTLE_S)
            keys = [await milliseconds("xdotool", "key", "ctrl+alt+space") for _ in range(_PRESSES)]
            command = ("env", f"MINDLOFT_HOME={folders.home}", sys.executable, "-m", "mindloft", "quick")
            commands = [await milliseconds(*command) for _ in range(_PRESSES)]
        finally:
            app.terminate()
            await app.wait()
    return [
        ("Quick ask after its shortcut, the first time, ms", keys[0], {"at_most": 200}),
        ("  the median", median(keys), {"at_most": 200}),
        ("  after `mindloft quick`, the median", median(commands), {}),
    ]
