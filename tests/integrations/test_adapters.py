"""The hook's answers to Codex and Gemini CLI, in the cases that the real clients' tests lack."""

import json

import pytest

from tests.code import pinned
from tests.transcripts import save

PROMPT_EVENTS = {"codex": "UserPromptSubmit", "gemini": "BeforeAgent"}


def hook(project, agent, event, **fields):
    given = {"hook_event_name": event, "cwd": str(project.path), "session_id": "s", **fields}
    return project.run("hook", f"--agent={agent}", stdin=json.dumps(given)).stdout


@pytest.mark.parametrize(("agent", "loaded"), [("codex", "AGENTS.md"), ("gemini", "GEMINI.md")])
@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", "GEMINI.md"])
def test_only_what_the_agent_has_not_loaded_is_quoted(project, agent, loaded, name):
    project.write("config.toml", f'include = ["{name}"]\n')
    project.code(name, "# Gasket size\n\nThe gasket size is nine.\n")
    project.api.status()
    reply = hook(project, agent, PROMPT_EVENTS[agent], prompt="What is the gasket size?")
    assert ("nine" in reply) == (name != loaded)


def test_a_patch_that_only_adds_brings_the_passage_on_the_code_around_it(project):
    pinned.with_a_pinned_note(project)
    patch = "*** Update File: net.py\n@@\n def close(connection):\n+    flush()\n*** End Patch"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    reply = hook(project, "codex", "PreToolUse", cwd=str(project.path / "src"), **call)
    assert "5 seconds of grace" in reply
    assert "600" not in reply


def test_an_exit_code_within_the_output_is_no_failure(example):
    example.api.status()
    output = "Output: QueuePool limit reached\nExit Code: 1\nis in the log\nProcess Group PGID: 7"
    call = {"tool_name": "run_shell_command", "tool_response": {"llmContent": output}}
    assert hook(example, "gemini", "AfterTool", **call) == ""


SHELL_ROWS = {
    "codex": {
        "type": "event_msg",
        "payload": {"item": {"type": "CommandExecution", "command": ["sh", "-c", "make fix"]}},
    },
    "gemini": {
        "id": "a",
        "type": "gemini",
        "content": "",
        "toolCalls": [{"name": "run_shell_command", "args": {"command": "make fix"}}],
    },
}


@pytest.mark.parametrize(("agent", "stop"), [("codex", "Stop"), ("gemini", "AfterAgent")])
def test_a_change_by_a_shell_command_is_asked_about_once(project, tmp_path, agent, stop):
    pinned.with_a_pinned_note(project)
    hook(project, agent, "SessionStart")
    pinned.change(project)
    transcript = {"transcript_path": str(save(tmp_path, [SHELL_ROWS[agent]]))}
    assert hook(project, agent, stop, stop_hook_active=True, **transcript) == ""
    assert pinned.ID in json.loads(hook(project, agent, stop, **transcript))["reason"]
    assert hook(project, agent, stop, **transcript) == ""


def test_an_unknown_agent_gets_silence(example):
    assert hook(example, "other", "SessionStart") == ""
