"""Claude Code: installing into it, answering its hooks, and keeping its memory files in step."""
