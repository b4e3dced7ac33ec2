"""What every staged tool works with, and how one is declared."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindloft.core.declaring import Parameters
from mindloft.desk.contents import Contents
from mindloft.desk.native import Native
from mindloft.desk.selection import select
from mindloft.desk.stage import Stage
from mindloft.specialists.builtin.row_queries import RowQueries


@dataclass(frozen=True)
class Job:
    stage: Stage
    contents: Contents
    queries: RowQueries
    native: Native

    async def select(self, text: str, everything: str = "*") -> list[Path]:
        return await select(self.stage, self.contents, text, everything)


@dataclass(frozen=True)
class Staged:
    """A tool that puts its work on the stage."""

    name: str
    parameters: type[Parameters]
    work: Callable[[Any, Job], Awaitable[None]]
    does_the_work_of: str = ""
    """Another tool, whose permission covers this one."""
