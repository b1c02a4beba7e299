"""The MCP server. To add a tool, write it in its topic's module and list it in `server.TOOLS`."""
