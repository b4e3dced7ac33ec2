"""The parts of a job that native code does, in a worker: working out formulas, and joining PDFs."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from mindloft.core.errors import WorkerError
from mindloft.core.workers.parent import Worker

_SILENCE_S = 60.0


class Recalculate(Struct, tag=True):
    workbook: bytes


class JoinPdfs(Struct, tag=True):
    files: list[str]


class Native:
    """One job's. Close it afterwards."""

    def __init__(self) -> None:
        self._worker = Worker("mindloft.desk.worker", "The worker for files")

    async def recalculate(self, workbook: bytes) -> bytes:
        """With each formula's result saved beside it. Empty if not all of them can be worked out here."""
        try:
            return await self._worker.call(Recalculate(workbook), bytes, silence_s=_SILENCE_S)
        except WorkerError:
            await self.close()
            return b""

    async def join_pdfs(self, paths: Sequence[Path]) -> bytes:
        return await self._worker.call(JoinPdfs(list(map(str, paths))), bytes, silence_s=_SILENCE_S)

    async def close(self) -> None:
        await self._worker.close()
