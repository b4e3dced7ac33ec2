"""The app's sounds, synthesised once and played by the system's own player, so that no audio library is
loaded.
"""

import asyncio
import math
import sys
import wave
from array import array
from pathlib import Path
from shutil import which
from typing import Literal

from mindloft.core.folders import commit_file

Sound = Literal["move", "capture", "check", "end", "bell"]

_RATE = 22_050
_NOTES: dict[Sound, tuple[tuple[int, float], ...]] = {
    "move": ((300, 0.07),),
    "capture": ((420, 0.04), (210, 0.09)),
    "check": ((300, 0.05), (720, 0.14)),
    "end": ((520, 0.16), (660, 0.16), (780, 0.3)),
    "bell": ((880, 0.25), (1175, 0.25), (880, 0.25), (1175, 0.7)),
}
"""Each note's pitch and length."""
_PLAYERS = ("pw-play", "paplay", "aplay", "afplay")


def sound_file(folder: Path, sound: Sound) -> Path:
    if not (path := folder / f"{sound}.wav").exists():
        samples = (
            math.exp(-6 * n / (_RATE * seconds))
            * (math.sin(angle := math.tau * pitch * n / _RATE) + 0.4 * math.sin(2.7 * angle))
            for pitch, seconds in _NOTES[sound]
            for n in range(int(_RATE * seconds))
        )
        folder.mkdir(parents=True, exist_ok=True)
        with wave.open(str(partial := path.with_suffix(".partial")), "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes(array("h", (int(each * 9000) for each in samples)).tobytes())
        commit_file(partial, path)
    return path


async def play(folder: Path, sound: Sound) -> None:
    """Silent where the system has no player."""
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(str(sound_file(folder, sound)), winsound.SND_FILENAME | winsound.SND_ASYNC)
    elif player := next(filter(None, map(which, _PLAYERS)), None):
        path, quiet = await asyncio.to_thread(sound_file, folder, sound), asyncio.subprocess.DEVNULL
        await (
            await asyncio.create_subprocess_exec(player, path, stdin=quiet, stdout=quiet, stderr=quiet)
        ).wait()
