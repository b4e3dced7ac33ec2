"""Finding Luanti, or unpacking Debian's packages of it. Installing them would start a public server."""

import asyncio
import os
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path

from mindloft.coach.supplies import Apt
from mindloft.core.errors import DownloadError
from mindloft.core.events import Emit, Progress
from mindloft.foundation.network import Purpose, admit
from mindloft.upkeep.readiness import Component

GAME, BYTES = "minetest_game", 25_000_000
_PROGRAMS = ("luantiserver", "minetestserver", "luanti", "minetest")
_PACKAGES = (("minetest-server", "minetest-data"), ("luanti-server", "luanti-data", "luanti-game-minetest"))
_ADVICE = f"Set MINDLOFT_LUANTI to a folder that holds Luanti's bin, builtin and games/{GAME}."


def home(folder: Path) -> Path:
    """``folder`` is where we keep what we fetch."""
    return Path(os.environ.get("MINDLOFT_LUANTI") or folder / "luanti")


def find_server(folder: Path) -> Path | None:
    found = (shutil.which(name, path=home(folder) / "bin") for name in _PROGRAMS)
    return (
        Path(program)
        if (program := next(filter(None, found), None)) and (home(folder) / "games" / GAME).is_dir()
        else None
    )


def can_fetch() -> bool:
    return Apt.available() and not os.environ.get("MINDLOFT_LUANTI")


def components(folder: Path) -> list[Component]:
    """None where it could not be fetched."""
    here = bool(find_server(folder))
    return [Component("Luanti", "The teams' voxel world", BYTES, here, partial(provide, folder))] * (
        here or can_fetch()
    )


async def provide(folder: Path, emit: Emit) -> Path:
    if not find_server(folder) and can_fetch():
        emit(Progress("Getting Luanti"))
        await admit("the system's package server", Purpose.DOWNLOAD)
        await asyncio.to_thread(_fetch, folder)
    if not (program := find_server(folder)):
        raise DownloadError(f"Luanti is not on this computer, and could not be fetched. {_ADVICE}")
    return program


def _fetch(folder: Path) -> None:
    """Laid out as a portable Luanti is, with the libraries that the system lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for packages in _PACKAGES:
        with tempfile.TemporaryDirectory(dir=folder) as name:
            apt, root = Apt(Path(name)), Path(name, "root")
            if not apt.unpack(*packages):
                continue
            if lacking := re.findall(r"^Inst (lib\S+)", apt.rehearse(packages[0]), re.MULTILINE):
                apt.unpack(*lacking)
            for share in apt.unpacked.glob("usr/share/**/builtin"):
                shutil.copytree(share.parent, root, symlinks=True, dirs_exist_ok=True)
            for game in apt.unpacked.glob(f"usr/share/**/games/{GAME}"):
                shutil.copytree(game, root / "games" / GAME, dirs_exist_ok=True)
            for pattern, place in (("usr/lib*/*/*server", "bin"), ("**/lib/*/lib*.so*", "lib")):
                (root / place).mkdir(parents=True, exist_ok=True)
                for each in apt.unpacked.glob(pattern):
                    shutil.copy(each, root / place, follow_symlinks=False)
            shutil.rmtree(home(folder), ignore_errors=True)
            root.replace(home(folder))
            return
