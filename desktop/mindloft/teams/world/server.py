"""A Luanti server on loopback, spoken to over its standard streams. It ends when they close."""

import asyncio
import os
import shutil
import socket
import tempfile
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from mindloft.core.errors import MindloftError
from mindloft.core.events import Emit, Progress
from mindloft.core.folders import RESOURCES
from mindloft.teams.world import supplies

T = TypeVar("T")

SIZE, CELL, SIGHT, STRIDE = 640, 8, 12, 50
"""As in the server's mod."""
TERRAINS = {
    "plains": (50, 35),
    "forest": (60, 68),
    "desert": (92, 16),
    "snow": (25, 70),
    "savanna": (89, 42),
    "jungle": (86, 65),
}
"""The heat and humidity at which the game makes each."""
_WAIT_S, _KEPT_WORLDS = 300.0, 20
_SETTINGS = """
bind_address = 127.0.0.1
ipv6_server = false
server_announce = false
max_users = 0
mg_name = v7
mg_flags = nocaves,nodungeons,light,decorations,biomes,noores
mgv7_spflags = nomountains,ridges,nofloatlands,nocaverns
mgv7_np_terrain_alt = 14, 16, (600, 600, 600), 5934, 5, 0.6, 2.0
mg_biome_np_heat = {0}, 6, (400, 400, 400), 5349, 3, 0.5, 2.0
mg_biome_np_humidity = {1}, 6, (400, 400, 400), 842, 3, 0.5, 2.0
fixed_map_seed = {seed}
mindloft_generate = {generate}
port = {port}
"""

Thing = tuple[int, int, str, float]
"""Where it is, its node, and how near the walker came."""


class Walked(Struct):
    x: int
    z: int
    cells: list[tuple[int, int]]
    """Each that was seen, with its kind of ground."""
    seen: list[Thing]
    heard: list[Thing]


def terrain_of(seed: int) -> str:
    return list(TERRAINS)[seed % len(TERRAINS)]


class Server:
    def __init__(self, process: Process, game: Path, log: Path) -> None:
        self.game = game
        self._process = process
        self._log = log
        self._one_at_a_time = asyncio.Lock()

    async def ask(self, kind: type[T], op: str = "", **values: object) -> T:
        """With no ``op``, wait until it is ready."""
        assert self._process.stdin
        assert self._process.stdout
        async with self._one_at_a_time:
            with suppress(ConnectionError, TimeoutError):
                if op:
                    self._process.stdin.write(msgspec.json.encode({"op": op, **values}) + b"\n")
                async with asyncio.timeout(_WAIT_S):
                    while line := await self._process.stdout.readline():
                        if line.startswith(b"@"):
                            return msgspec.json.decode(line[1:], type=kind)
        last = " ".join(self._log.read_text(errors="replace").splitlines()[-3:])
        raise MindloftError(f"The Luanti server stopped answering. {last[-400:]}")

    async def save_and_end(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        await self._process.communicate()


@asynccontextmanager
async def _running(program: Path, place: Path, seed: int, *, generate: bool) -> AsyncIterator[Server]:
    root, mod = program.parents[1], place / "world" / "worldmods" / "mindloft"
    mod.mkdir(parents=True, exist_ok=True)
    shutil.copy(RESOURCES / "world" / "init.lua", mod)
    (mod / "mod.conf").write_text("name = mindloft\ndepends = default\n")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        values = {"seed": seed, "generate": str(generate).lower(), "port": probe.getsockname()[1]}
    (place / "settings").write_text(_SETTINGS.format(*TERRAINS[terrain_of(seed)], **values))
    arguments = [
        "--world",
        place / "world",
        "--config",
        place / "settings",
        "--gameid",
        supplies.GAME,
        "--logfile",
        "",
    ]
    with (place / "log").open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            program,
            *["--server"] * ("server" not in program.name),
            *map(str, arguments),
            stdin=PIPE,
            stdout=PIPE,
            stderr=log,
            env=os.environ | {"HOME": str(place), "LD_LIBRARY_PATH": str(root / "lib"), "LC_ALL": "C"},
        )
    try:
        server = Server(process, root / "games" / supplies.GAME, place / "log")
        await server.ask(bool)
        yield server
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


@asynccontextmanager
async def open_world(folder: Path, seed: int, emit: Emit) -> AsyncIterator[Server]:
    """One seed gives other trees each time, so a world is generated once and kept. A run gets a copy."""
    program, kept = await supplies.provide(folder, emit), folder / "worlds" / str(seed)
    kept.parent.mkdir(parents=True, exist_ok=True)
    if not kept.exists():
        emit(Progress(f"Generating a world of {terrain_of(seed)}"))
        with tempfile.TemporaryDirectory(prefix="mindloft-", dir=folder) as name:
            async with _running(program, Path(name), seed, generate=True) as server:
                await server.save_and_end()
            with suppress(OSError):  # Another run may have made it meanwhile.
                Path(name, "world").rename(kept)
    kept.touch()
    for old in sorted(kept.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_KEPT_WORLDS]:
        shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="mindloft-") as name:
        await asyncio.to_thread(shutil.copytree, kept, Path(name, "world"))
        async with _running(program, Path(name), seed, generate=False) as server:
            yield server
