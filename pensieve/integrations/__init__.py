"""Pensieve as a server for agents: their hooks, and MCP."""
