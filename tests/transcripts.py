"""Transcripts in the form that Claude Code writes. Each helper gives a list of rows."""

import json


def row(role, content, **fields):
    return {"type": role, "message": {"role": role, "content": content}, **fields}


def user(text, **fields):
    return [row("user", text, **fields)]


def agent(text):
    return [row("assistant", [{"type": "text", "text": text}])]


def called(tool, arguments, output="", failed=False):
    use = {"type": "tool_use", "id": "t", "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": failed}
    return [row("assistant", [use]), row("user", [result])]


def ran(command, output="", failed=False):
    return called("Bash", {"command": command}, output or f"Exit code {failed:d}", failed)


def save(folder, *steps):
    path = folder / "conversation.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for step in steps for row in step))
    return path
