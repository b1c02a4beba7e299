"""The MCP server. To add a tool, write a function with `@tool` in `tools.py`."""
