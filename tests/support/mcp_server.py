"""A real MCP server: over stdio, or with a port over HTTP."""

import os
import sys
import time

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ResourceLink

server = MCPServer("shop")


@server.tool()
def stock(item: str) -> dict[str, int | str]:
    """How many of an item the shop has in stock."""
    if item == "unicorn":
        raise ToolError("we do not sell those")
    return {"item": item, "count": len(item), "pid": os.getpid()}


@server.tool()
def whoami() -> str:
    """Say which key the shop was given."""
    return f"key={os.environ.get('SHOP_KEY')}"


@server.tool()
def catalogue() -> CallToolResult:
    """Point to the list of prices."""
    return CallToolResult(content=[ResourceLink(type="resource_link", name="Prices", uri="shop://prices")])


@server.tool()
def hang() -> str:
    """Never answer."""
    time.sleep(120)
    return ""


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
