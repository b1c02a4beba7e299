"""Pensieve inside other tools: Claude Code, git, CI, MCP and the browser."""
