"""Workflows as tools. Each run has a chat of its own, out of sight, and asks through the turn that
called it.
"""

import re
from dataclasses import dataclass, replace
from functools import partial

from mindloft.core.calls import Arguments
from mindloft.core.errors import ToolError
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.drives.goal_store import Goals
from mindloft.drives.workflows import Workflow, Workflows
from mindloft.workspace.delegating import DEEPEST, WAIT_S, delegate, on_behalf_of
from mindloft.workspace.request import Order
from mindloft.workspace.stream import ThoughtStream

GROUP = "source:workflows"


def tool_name(workflow: Workflow) -> str:
    return "_".join(["workflow", *re.findall(r"[a-z0-9]+", workflow.name.lower())])[:60]


@dataclass(frozen=True)
class WorkflowTools:
    workflows: Workflows
    goals: Goals
    stream: ThoughtStream

    async def tools(self) -> list[Tool]:
        found: dict[str, Tool] = {}
        for workflow in await self.workflows.all():
            if workflow.as_tool:
                name = tool_name(workflow)
                if name in found:
                    name += f"_{len(found)}"
                properties = {given: {"type": "string"} for given in workflow.examples}
                schema = {"type": "object", "properties": properties, "required": list(properties)}
                about = " ".join(dict.fromkeys([f"{workflow.name}.", workflow.text])).strip()
                run = partial(self._run, workflow)
                found[name] = Tool(name, about, schema, run, GROUP, effect="delegate", timeout_s=WAIT_S)
        return list(found.values())

    async def _run(self, workflow: Workflow, arguments: Arguments, context: RunContext) -> Result:
        if not (above := self.stream.situation(context.chat_id)):
            raise ToolError("As a tool, a workflow runs only in a chat. See: mindloft workflows run")
        if len(context.above) >= DEEPEST:
            raise ToolError(f"Workflows and helpers can be {DEEPEST} deep.")
        order = Order(workflow=workflow.name, inputs=arguments)
        turn_request = replace(on_behalf_of(above, above.agent.id), order=order, under=above.chat_id)
        reply = await delegate(
            await self.stream.send(workflow.request(arguments), turn_request), context.emit
        )
        goal = await self.goals.latest(reply.chat_id)
        finished = goal and goal.state in ("done", "confirming")
        await self.goals.stop(goal)
        if not goal or not finished:
            raise ToolError(f"“{workflow.name}” did not finish. {reply.error or (goal and goal.outcome)}")
        return Result(goal.finished[-1].result if goal.finished else "", answer=reply.text)
