"""Stockfish, in a process of its own. It starts on first use, restarts if it dies, and ends when its pipe
closes.
"""

import asyncio
import math
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import chess
import chess.engine
from chess.engine import Limit, UciProtocol

from mindloft.coach import supplies
from mindloft.coach.lines import Line
from mindloft.coach.preferences import ENGINE_FILE, LEVELS
from mindloft.coach.reading.positions import require_legal
from mindloft.core.errors import DownloadError, InputError, WorkerError
from mindloft.core.events import Emit, Progress, ignore
from mindloft.foundation.network import Purpose, admit
from mindloft.store.settings import Settings

T = TypeVar("T")

NODES = 400_000
"""Searches are bounded by positions and not by time, so that a slow computer gives the same answer."""
_START_S, _SEARCH_S = 10.0, 120.0
_SETTLING = 3
_OWN_WEAKENING = {400: (1, 300, 0.25), 700: (2, 160, 0.1), 1000: (3, 80, 0.03)}
"""Below Stockfish's own floor: the depth, how loosely it chooses among moves in centipawns, and the odds of
any move at all.
"""


class Engine:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings = settings
        self._folder = folder
        self._process: tuple[asyncio.SubprocessTransport, UciProtocol] | None = None
        self._turn = asyncio.Lock()
        self.busy_s = 0.0

    @property
    def path(self) -> Path | None:
        chosen = Path(self._settings.get(ENGINE_FILE))
        return chosen if chosen.is_file() else supplies.find_engine(self._folder)

    @property
    def pid(self) -> int | None:
        return self._process[0].get_pid() if self._process else None

    async def provide(self, emit: Emit) -> Path:
        if path := self.path:
            return path
        emit(Progress("Getting Stockfish"))
        await admit(supplies.SOURCES, Purpose.DOWNLOAD)
        try:
            return await asyncio.to_thread(supplies.fetch_engine, self._folder)
        except supplies.SupplyError as error:
            advice = "Install it, or choose its file on the Chess page or with: mindloft chess engine FILE"
            raise DownloadError(f"Stockfish is not on this computer, and {error}. {advice}") from None

    async def use(self, path: Path) -> str:
        """Returns the engine's name. A file that is no engine is refused, and changes nothing."""
        process = await _start(path)
        async with self._turn:
            await self._end()
            self._process = process
        await self._settings.put(ENGINE_FILE, str(path))
        return str(process[1].id.get("name", path.name))

    async def analyse(
        self,
        board: chess.Board,
        *,
        nodes: int = NODES,
        count: int = 1,
        only: Sequence[chess.Move] = (),
        game: object = None,
        emit: Emit = ignore,
    ) -> list[Line]:
        """The best ``count`` lines; none if the game is over. Searches of one ``game`` build
        on each other.
        """
        if not any(board.legal_moves):
            return []
        if not all(board.move_stack):  # A history with a pass in it cannot be sent to an engine.
            board = board.copy(stack=False)
        return await self._run(
            board, lambda engine: _search(engine, board, Limit(nodes=nodes), count, only, game), emit
        )

    async def play(
        self, board: chess.Board, rating: int, seconds: float, chance: random.Random
    ) -> chess.Move:
        async def choose(engine: UciProtocol) -> chess.Move:
            if rating in _OWN_WEAKENING:
                depth, looseness, careless = _OWN_WEAKENING[rating]
                if chance.random() < careless:
                    return chance.choice(list(board.legal_moves))
                lines = await _search(engine, board, Limit(depth=depth), 8, (), None)
                weights = [math.exp((each.centipawns - lines[0].centipawns) / looseness) for each in lines]
                return chance.choices(lines, weights)[0].moves[0]
            options: dict[str, int | bool] = {}
            if rating < max(LEVELS) and (elo := engine.options.get("UCI_Elo")):
                options = {
                    "UCI_LimitStrength": True,
                    "UCI_Elo": min(max(rating, elo.min or 0), elo.max or rating),
                }
            move = (await engine.play(board, Limit(time=seconds), options=options)).move
            if not move:
                raise chess.engine.EngineError("no move")
            return move

        return await self._run(board, choose, ignore)

    async def close(self) -> None:
        async with self._turn:
            await self._end()

    async def _run(self, board: chess.Board, work: Callable[[UciProtocol], Awaitable[T]], emit: Emit) -> T:
        require_legal(board)
        async with self._turn:
            for _ in range(2):
                if not self._process or self._process[1].returncode.done():
                    await self._end()
                    self._process = await _start(await self.provide(emit))
                started = time.perf_counter()
                try:
                    return await _to_the_end(
                        asyncio.create_task(asyncio.wait_for(work(self._process[1]), _SEARCH_S))
                    )
                except (chess.engine.EngineError, TimeoutError):
                    await self._end()
                finally:
                    self.busy_s += time.perf_counter() - started
        raise WorkerError(
            "Stockfish stopped twice on this position. Try another, or another copy of the engine."
        )

    async def _end(self) -> None:
        if process := self._process:
            self._process = None
            await _kill(*process)


async def _to_the_end(search: asyncio.Task[T]) -> T:
    """A search is short, and python-chess can lose step with an engine that
    is cancelled early.
    """
    try:
        return await asyncio.shield(search)
    except asyncio.CancelledError:
        await asyncio.wait([search])
        search.exception()
        raise


async def _search(
    engine: UciProtocol,
    board: chess.Board,
    limit: Limit,
    count: int,
    only: Sequence[chess.Move],
    game: object,
) -> list[Line]:
    """A search that is cut off at its limit reports a bound with a short line, so the last whole
    one is kept.
    """
    found: dict[int, Line] = {}
    chances: list[float] = []
    with await engine.analysis(
        board, limit, multipv=count, root_moves=only or None, game=game or object()
    ) as analysis:
        async for info in analysis:
            rank, bound = info.get("multipv", 1), "lowerbound" in info or "upperbound" in info
            if info.get("pv") and "score" in info and not (bound and rank in found):
                score = info["score"].relative
                centipawns, depth = score.score(mate_score=10_000), info.get("depth", 0)
                found[rank] = Line(tuple(info["pv"]), centipawns, score.mate() or 0, depth)
                chances += [found[rank].chance] if rank == 1 else []
        await analysis.wait()
    if not found:
        raise chess.engine.EngineError("no line")
    found[1] = replace(found[1], swing=max(chances[-_SETTLING:]) - min(chances[-_SETTLING:]))
    return list({line.moves[0]: line for _, line in sorted(found.items())}.values())


async def _start(path: Path) -> tuple[asyncio.SubprocessTransport, UciProtocol]:
    process = None
    try:
        process = await UciProtocol.popen(str(path), stderr=asyncio.subprocess.DEVNULL)
        await asyncio.wait_for(process[1].initialize(), _START_S)
    except BaseException as error:
        if process:
            await _kill(*process)
        if isinstance(error, OSError | chess.engine.EngineError):
            raise InputError(f"{path} does not run as a chess engine.") from None
        raise
    return process


async def _kill(transport: asyncio.SubprocessTransport, engine: UciProtocol) -> None:
    with suppress(ProcessLookupError):
        transport.kill()
    await asyncio.wait([engine.returncode], timeout=_START_S)
    transport.close()
