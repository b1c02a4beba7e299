"""Setting Pensieve up in other tools: Claude Code, git hooks, CI and AGENTS.md."""
