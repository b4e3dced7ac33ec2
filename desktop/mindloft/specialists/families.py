"""The families into which built-in tools fall, by which an agent's tools are switched on and off."""

from mindloft.core.tools import RunContext, Tool

FAMILIES = {
    "Sums, units and dates": ("calculator", "units", "dates"),
    "Files": ("files",),
    "Text and tables": ("data",),
    "Lists": ("todo",),
    "Reminders and calendar": ("reminders",),
    "Memory and documents": ("memory",),
    "Speech and pictures": ("senses",),
    "The web": ("web",),
    "Python": ("code",),
    "Other agents": ("agents",),
}


def switched_off(tool: Tool, context: RunContext) -> bool:
    return tool.group in context.tools_off or tool.needs in context.tools_off


def unavailable(tool: Tool, context: RunContext) -> str:
    """What the user must do before this agent can use the tool; empty if it is ready."""
    if switched_off(tool, context):
        return f"This agent may not use {tool.name}. That can be changed on the Agents page."
    return tool.lacks(context)
