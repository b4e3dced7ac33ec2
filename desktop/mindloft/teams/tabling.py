"""Handing over the table that a team has filled: in the chat, and as a workbook once that is allowed."""

import msgspec

from mindloft.core.calls import Invocation
from mindloft.core.events import Shown
from mindloft.core.widgets import TableWidget
from mindloft.specialists.workshop import Workshop
from mindloft.teams.survey import Survey
from mindloft.workspace.calls import Action, Intent, Runner
from mindloft.workspace.situation import Situation

_DOUBTFUL = " (?)"


async def hand_over(survey: Survey, workshop: Workshop, situation: Situation) -> Action:
    assert survey.brief
    rows = [
        [*(f"{cell.text}{_DOUBTFUL if cell.doubt else ''}".strip() for cell in reading.cells), reading.file]
        for reading in survey.readings
    ]
    situation.turn.emit(Shown(TableWidget.of("What was read", [*survey.columns, "File"], rows, opened=True)))
    situation.read_outside = True
    arguments = {
        "path": survey.brief.to,
        "columns": survey.columns,
        "readings": msgspec.to_builtins(survey.readings),
    }
    intent = Intent(await workshop.toolbox.get("save_readings"), Invocation("save_readings", arguments))
    (action,) = await Runner(workshop.permissions, situation).run([intent])
    return action
