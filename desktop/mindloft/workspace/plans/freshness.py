"""Whether a file that a goal is about to overwrite still holds what the goal read in it."""

from collections.abc import Mapping

from mindloft.core.errors import ToolError
from mindloft.core.text import clean
from mindloft.core.tools import RunContext, Tool
from mindloft.drives.goals import Goal
from mindloft.specialists.builtin.places import is_pattern
from mindloft.specialists.toolbox import run_tool
from mindloft.workspace.plans import language
from mindloft.workspace.plans.surroundings import is_same


async def changed_since_read(
    path: str,
    goal: Goal,
    results: Mapping[str, str],
    values: Mapping[str, str],
    reader: Tool,
    context: RunContext,
) -> bool:
    """``results`` are the goal's by task, and ``values`` by name. The goal's own changes do not count."""
    for task in reversed(goal.finished):
        touched = str(language.filled(task.arguments.get("path", ""), values))
        if not touched or is_pattern(touched) or not is_same(touched, path):
            continue
        if task.tool != reader.name:
            return False
        arguments = language.filled_arguments(task, reader.parameters, values)
        try:
            now = await run_tool(reader, arguments, context)
        except ToolError:  # It is gone, so nothing in it can be lost.
            return False
        return clean(now.text) != results.get(task.id)
    return False
