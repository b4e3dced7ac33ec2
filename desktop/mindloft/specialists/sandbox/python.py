"""The tool that runs Python, in the fullest sandbox that works here."""

from mindloft.core.declaring import Parameters, declare
from mindloft.core.errors import ToolError
from mindloft.core.text import clean
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import CodeWidget
from mindloft.specialists.sandbox import limits
from mindloft.specialists.sandbox.bubblewrap import bubblewrap_works, run_in_bubblewrap
from mindloft.specialists.sandbox.limits import Outcome
from mindloft.specialists.sandbox.monty import run_in_monty

RUN_PYTHON = "run_python"


class Run(Parameters):
    """Run a Python program in a sandbox with no files or network, and get what it prints."""

    code: str


class Sandbox:
    def __init__(self) -> None:
        self._full: bool | None = None

    def tool(self) -> Tool:
        return declare(RUN_PYTHON, Run, self._run_tool, "code", effect="sandbox", composed=("code",))

    async def is_full_python(self) -> bool:
        if self._full is None:
            self._full = await bubblewrap_works()
        return self._full

    async def run(self, code: str, seconds: float = limits.SECONDS) -> Outcome:
        outcome = await (run_in_bubblewrap if await self.is_full_python() else run_in_monty)(code, seconds)
        return Outcome(clean(outcome.output), clean(outcome.error))

    async def _run_tool(self, given: Run, context: RunContext) -> Result:
        outcome = await self.run(given.code)
        if outcome.error:
            raise ToolError(outcome.text)
        return Result(outcome.text, widgets=(CodeWidget(given.code, outcome.text),))
