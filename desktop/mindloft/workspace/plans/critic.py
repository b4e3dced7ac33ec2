"""Criticising a plan before it runs. It must account for all that the goal names, and invent nothing.

Checks show that a plan was carried out. This asks whether it is the right one. It only objects.
"""

import re

from mindloft.memory.words import stems
from mindloft.workspace.plans.faults import Faults
from mindloft.workspace.plans.flow import PLACING, Flow
from mindloft.workspace.plans.omissions import Omissions
from mindloft.workspace.plans.reading import Reading
from mindloft.workspace.plans.surroundings import Surroundings

_A_COLUMN = re.compile(r"\b(?!(?:the|a|each|every|that|one|new|its|first|second|last)\b)([a-z_]+) column\b")


class Critic:
    def __init__(self, reading: Reading, surroundings: Surroundings, flow: Flow, extras: bool) -> None:
        """``extras`` says that the plan uses tools whose work the vocabulary does not know."""
        self._reading = reading
        self._flow = flow
        self._omissions = Omissions(reading, surroundings, flow, extras)
        self._faults = Faults(reading, surroundings, flow)

    def obstacle(self) -> str:
        """What no other plan could get round, because the goal itself names it."""
        for task in self._flow.tasks:
            path = (
                task.arguments.get("path", "") if task.tool in ("read_file", "delete_file", *PLACING) else ""
            )
            if path and path in self._reading.text and self._flow.is_missing(task, path):
                return f"There is no file “{path}”."
        sheets, tools = self._flow.all_sheets, {each.tool for each in self._flow.tasks}
        columns = {word for sheet in sheets for name in sheet.names for word in stems(name)}
        for name in _A_COLUMN.findall(self._reading.prose) if sheets else ():
            if not set(stems(name)) <= columns and not tools & {"add_column", "total_per", "count_per"}:
                return f"There is no column “{name}”. The columns are: {', '.join(sheets[0].names)}."
        return ""

    def objections(self) -> list[str]:
        waiting = [each for each in self._flow.tasks if each.state == "waiting"]
        found = [*self._omissions.find(), *(fault for each in waiting for fault in self._faults.find(each))]
        return list(dict.fromkeys(found))
