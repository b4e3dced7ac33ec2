"""The tools that the user adds: OpenAPI files, forms, MCP servers and an image server."""
