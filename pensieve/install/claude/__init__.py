"""Installing into Claude Code, and keeping its memory files in step."""
