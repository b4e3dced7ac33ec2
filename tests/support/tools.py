from mindloft.specialists.toolbox import run_tool


async def use(mind, name, /, *values, chat=None):
    """Run a tool with its arguments in their declared order, and return its whole result."""
    tool = await mind.workshop.toolbox.get(name)
    arguments = dict(zip(tool.parameters["properties"], values, strict=False))
    return await run_tool(tool, arguments, await mind.workshop.context(await mind.agents.find(), chat))


async def undo(mind, result):
    assert result.undo
    context = await mind.workshop.context(await mind.agents.find())
    for call in result.undo:
        await run_tool(await mind.workshop.toolbox.get(call.tool), call.arguments, context)
