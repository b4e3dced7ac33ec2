"""The code route: write, review, improve and test Python, run it, and repair it from the error."""

import re
from dataclasses import dataclass, replace

from mindloft.core.calls import Invocation
from mindloft.core.events import Notice, Progress, Retracted, Routed, Shown, Text
from mindloft.core.text import literal, plural, shorten
from mindloft.core.thought import Entry, Section
from mindloft.core.widgets import ChoicesWidget, CodeWidget, DiffWidget
from mindloft.foundation.engine import Completion
from mindloft.foundation.options import Task
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.sandbox.python import RUN_PYTHON
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.answers.speaker import Speaker
from mindloft.workspace.calls import Action, Runner
from mindloft.workspace.routes.keeping import KEEP, script_tool
from mindloft.workspace.routing.programs import checks_in, program_after_colon, python_in, with_checks
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.builder import Brief
from mindloft.workspace.working_memory.recall import recalled_segments

ROUTE = "code"
MOST_REPAIRS = 2
_CREATIVITY, _SECOND_TRY_CREATIVITY = 0.3, 0.7
_ERROR_CHARACTERS = 600
_ONLY_RUN = re.compile(
    r"(please |can you |could you |now )*(run|execute)\b|what (does|will) (this|it)( \w+)? (print|output)",
    re.IGNORECASE,
)
_RUN = re.compile(
    r"\b(run|execute|tests?|use python|using python|with python|fix the error)\b", re.IGNORECASE
)
_OF_TESTS = re.compile(r"\b(write|add|create|generate)\b.{0,20}\btests?\b|^(please )?test\b", re.IGNORECASE)
_REWRITE = re.compile(
    r"\b(improve|fix|refactor|optimi[sz]e|rewrite|simplify|clean|faster|correct|review)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Coding:
    speaker: Speaker
    toolbox: Toolbox
    permissions: Permissions

    async def take(self, situation: Situation) -> bool:
        if situation.decision.route != ROUTE:
            return False
        situation.turn.emit(Routed(ROUTE))
        actions = Runner(self.permissions, situation)
        if code := code_to_run(situation):
            _tell_of_run(situation, await self._run(actions, code))
            return True
        prose, given = _prose(situation.text), python_in(situation.text)
        if not given and (_OF_TESTS.search(prose) or _REWRITE.search(prose)):
            given = _earlier_code(situation)
        await self._write(situation, actions, prose, given)
        return True

    async def _write(self, situation: Situation, actions: Runner, prose: str, given: str) -> None:
        emit, checks = situation.turn.emit, checks_in(situation.text)
        testing = bool(given and _OF_TESTS.search(prose))
        instruction = (
            "code_tests"
            if testing
            else "code_checked"
            if checks
            else "code_run"
            if _RUN.search(prose)
            else "code"
        )
        brief = Brief(Task.CODE, recalled_segments(situation), instruction, 0.0 if checks else _CREATIVITY)
        completion = await self.speaker.speak(situation, brief)
        if not python_in(completion.text):
            pass
        elif testing:  # A failing test may be right about the code, so it is not repaired away.
            _show_failure(situation, await self._run(actions, f"{given}\n\n{python_in(completion.text)}"))
        elif checks or _RUN.search(prose):
            completion = await self._run_and_repair(situation, actions, brief, completion, checks)
        else:
            emit(Shown(ChoicesWidget(("Run this code", "Write tests for it"))))
        if (
            given
            and not testing
            and _REWRITE.search(prose)
            and (new := python_in(completion.text)) not in ("", given)
        ):
            emit(Shown(DiffWidget.of("What changed", given, new)))
        await self.speaker.keep(situation.turn, completion)

    async def _run_and_repair(
        self, situation: Situation, actions: Runner, brief: Brief, completion: Completion, checks: list[str]
    ) -> Completion:
        """A version that fails is folded away, so that the reply holds only the last."""
        emit = situation.turn.emit
        action = await self._run(actions, with_checks(python_in(completion.text), checks))
        repairs = 0
        while action.call.status == "failed" and repairs < MOST_REPAIRS:
            repairs += 1
            source = f"message:{situation.turn.reply.id}"
            error = f"Running that gave:\n{action.call.result[-_ERROR_CHARACTERS:]}\n\n"
            exchange = (
                Entry.of("assistant", Section.DIALOG, completion.text, source),
                Entry.of("user", Section.ACTIONS, error, source),
            )
            emit(Text("\n\n"))
            emit(Retracted())
            emit(Progress("Repairing the code"))
            # The first error is the model's to correct. After that, a fresh start does better than a third
            # look.
            again = (
                replace(brief, afterthought=exchange)
                if repairs == 1
                else replace(brief, least_creativity=_SECOND_TRY_CREATIVITY)
            )
            completion = await self.speaker.speak(situation, again)
            if not (code := python_in(completion.text)):
                break
            action = await self._run(actions, with_checks(code, checks))
        if action.succeeded:
            passed = (
                f"It passed {plural(len(checks), 'check')} from your message"
                if checks
                else "It ran without an error"
            )
            emit(Notice(f"{passed}, after {plural(repairs, 'repair')}." if repairs else f"{passed}."))
            if script_tool(action.call.arguments["code"]) and not situation.caller.private:
                emit(Shown(ChoicesWidget((KEEP,))))
        _show_failure(situation, action)
        return completion

    async def _run(self, actions: Runner, code: str) -> Action:
        return await actions.take(await self.toolbox.get(RUN_PYTHON), Invocation(RUN_PYTHON, {"code": code}))


def code_to_run(situation: Situation) -> str:
    """The program, if all that is asked is to run it. No model then has to read the message."""
    prose = _prose(situation.text)
    if not _ONLY_RUN.match(prose) or _REWRITE.search(prose):
        return ""
    return python_in(situation.text) or program_after_colon(situation.text) or _earlier_code(situation)


def _prose(text: str) -> str:
    return text.partition("```")[0].strip() or text.rpartition("```")[2].strip()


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
