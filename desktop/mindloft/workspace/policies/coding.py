"""The coding policy: write, review, improve and test Python, run it, and repair it from the error."""

from collections.abc import Sequence
from dataclasses import replace

from mindloft.core.calls import Invocation
from mindloft.core.events import Notice, Progress, Retracted, Routed, Shown, Text
from mindloft.core.text import literal, plural, shorten
from mindloft.core.thought import Entry, Section
from mindloft.core.tools import Tool
from mindloft.core.widgets import ChoicesWidget, CodeWidget, DiffWidget
from mindloft.foundation.engine import Completion
from mindloft.foundation.options import Task
from mindloft.specialists.sandbox.python import RUN_PYTHON
from mindloft.workspace.answers.script_tools import KEEP, script_tool
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.routing.programs import checks_in, program_after_colon, python_in, with_checks
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import recalled_segments

ROUTE = "code"
MOST_REPAIRS = 2
_CREATIVITY, _SECOND_TRY_CREATIVITY = 0.3, 0.7
_ERROR_CHARACTERS = 600


class Coding:
    def __init__(self, situation: Situation, speaker: Speaker, run_python: Tool) -> None:
        self._situation = situation
        self._speaker = speaker
        self._run_python = run_python
        wishes, given = situation.wishes, python_in(situation.text)
        if not given and wishes & {"tests", "rewrite"}:
            given = _earlier_code(situation)
        self._given = given
        self._checks = checks_in(situation.text)
        self._rewriting = "rewrite" in wishes
        self._testing = bool(given) and "tests" in wishes
        self._running = bool(self._checks or wishes & {"run", "tests"})
        self._written: Completion | None = None

    async def next_calls(self, taken: Sequence[Action]) -> Sequence[Intent]:
        self._situation.turn.emit(Routed(ROUTE))
        if code := code_to_run(self._situation):
            return () if taken else self._run(code)
        # A failing test may be right about the code, so it is not repaired away.
        if taken and (self._testing or taken[-1].call.status != "failed" or len(taken) > MOST_REPAIRS):
            return ()
        brief = self._repair(taken) if taken else self._brief()
        self._written = await self._speaker.speak(self._situation, brief)
        code = python_in(self._written.text)
        if code and self._testing:
            return self._run(f"{self._given}\n\n{code}")
        return self._run(with_checks(code, self._checks)) if code and self._running else ()

    async def conclude(self, taken: Sequence[Action]) -> None:
        situation, emit = self._situation, self._situation.turn.emit
        if not self._written:
            _tell_of_run(situation, taken[-1])
            return
        code = python_in(self._written.text)
        if taken and taken[-1].succeeded and not self._testing:
            self._tell_of_success(taken)
        elif taken:
            _show_failure(situation, taken[-1])
        elif code:
            emit(Shown(ChoicesWidget(("Run this code", "Write tests for it"))))
        if self._given and self._rewriting and not self._testing and code not in ("", self._given):
            emit(Shown(DiffWidget.of("What changed", self._given, code)))
        await self._speaker.keep(situation.turn, self._written)

    def _run(self, code: str) -> list[Intent]:
        return [Intent(self._run_python, Invocation(RUN_PYTHON, {"code": code}))]

    def _brief(self) -> Brief:
        if self._testing:
            instruction = "code_tests"
        elif self._checks:
            instruction = "code_checked"
        else:
            instruction = "code_run" if self._running else "code"
        creativity = 0.0 if self._checks else _CREATIVITY
        return Brief(Task.CODE, recalled_segments(self._situation), instruction, creativity)

    def _repair(self, taken: Sequence[Action]) -> Brief:
        """Fold the failed version away. After a first correction, a fresh start does better."""
        assert self._written
        turn = self._situation.turn
        turn.emit(Text("\n\n"))
        turn.emit(Retracted())
        turn.emit(Progress("Repairing the code"))
        if len(taken) > 1:
            return replace(self._brief(), least_creativity=_SECOND_TRY_CREATIVITY)
        source = f"message:{turn.reply.id}"
        error = f"Running that gave:\n{taken[-1].call.result[-_ERROR_CHARACTERS:]}\n\n"
        exchange = (
            Entry.of("assistant", Section.DIALOG, self._written.text, source),
            Entry.of("user", Section.ACTIONS, error, source),
        )
        return replace(self._brief(), afterthought=exchange)

    def _tell_of_success(self, taken: Sequence[Action]) -> None:
        emit, repairs = self._situation.turn.emit, len(taken) - 1
        passed = "It ran without an error"
        if self._checks:
            passed = f"It passed {plural(len(self._checks), 'check')} from your message"
        emit(Notice(f"{passed}, after {plural(repairs, 'repair')}." if repairs else f"{passed}."))
        if script_tool(taken[-1].call.arguments["code"]) and not self._situation.caller.private:
            emit(Shown(ChoicesWidget((KEEP,))))


def code_to_run(situation: Situation) -> str:
    """The program, if all that is asked is to run it. No model then has to read the message."""
    if "only_run" not in situation.wishes or situation.wishes & {"tests", "rewrite"}:
        return ""
    return python_in(situation.text) or program_after_colon(situation.text) or _earlier_code(situation)


def _earlier_code(situation: Situation) -> str:
    return next(filter(None, (python_in(message.text) for message in reversed(situation.recent))), "")


def _show_failure(situation: Situation, action: Action) -> None:
    if action.call.status == "declined":
        situation.turn.emit(Notice(f"The code was not run. {action.call.result}"))
    elif not action.succeeded:
        situation.turn.emit(Shown(CodeWidget(action.call.arguments["code"], action.call.result, ok=False)))
        situation.turn.emit(Notice("The code fails when it is run."))


def _tell_of_run(situation: Situation, action: Action) -> None:
    emit, output = situation.turn.emit, action.call.result.strip()
    last = literal(shorten(output.rpartition("\n")[2], 300))
    if action.call.status == "declined":
        emit(Text(f"I did not run it. {literal(output)}"))
    elif action.succeeded:
        emit(
            Text(
                "It ran, and printed nothing."
                if not output
                else f"It ran. Its output {'ends with' if chr(10) in output else 'is'}: {last}"
            )
        )
    else:
        emit(Text(f"It failed: {last}"))
        emit(Shown(CodeWidget(action.call.arguments["code"], output, ok=False)))
        emit(Shown(ChoicesWidget(("Fix the error",))))
