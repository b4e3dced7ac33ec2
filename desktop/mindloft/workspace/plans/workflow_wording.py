"""A workflow's steps in the user's words."""

from collections.abc import Mapping

from mindloft.drives.workflows import Workflow, with_values
from mindloft.workspace.plans import language, wording


def describe_steps(workflow: Workflow, values: Mapping[str, str]) -> list[str]:
    """An input with no value is called by its name."""
    tasks = [
        language.task_of(
            each.name, each.tool, {k: language.filled(v, values) for k, v in each.arguments.items()}
        )
        for each in workflow.steps
    ]
    return [with_values(wording.describe(task, tasks[:number]), values) for number, task in enumerate(tasks)]
