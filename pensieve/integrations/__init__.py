"""Pensieve as a server for agents: Claude Code's hooks, and MCP."""
