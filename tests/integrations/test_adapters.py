"""The hook's answers to the other agents, in the cases that the real clients' tests lack."""

import json

import pytest

from tests.code import pinned
from tests.support import Project

TITLE = "Send all deliveries through the egress proxy"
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


@pytest.mark.parametrize(("agent", "stop"), [("codex", "Stop"), ("gemini", "AfterAgent")])
def test_a_change_by_any_tool_is_asked_about_once(project, agent, stop):
    pinned.with_a_pinned_note(project)
    hook(project, agent, "SessionStart")
    pinned.change(project)
    assert hook(project, agent, stop, stop_hook_active=True) == ""
    assert pinned.ID in json.loads(hook(project, agent, stop))["reason"]
    assert hook(project, agent, stop) == ""


def test_a_patch_that_moves_a_file_brings_the_rules_of_both_places(project, tmp_path):
    project.note("maxims/from", "Keep the old imports working.", paths=["old/**"])
    project.note("maxims/to", "Everything public has a docstring.", paths=["api/**"])
    patch = f"*** Add File: {tmp_path}/outside.txt\n+x\n"
    patch += "*** Update File: old/a.py\n*** Move to: api/a.py\n@@\n-a\n+b\n*** End Patch"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    reply = hook(project, "codex", "PreToolUse", **call)
    assert "old imports" in reply
    assert "docstring" in reply


@pytest.mark.parametrize(
    ("definition", "is_told"),
    [
        ("name: helper\ndescription: Helps.", True),
        ("name: helper\nagent_card_url: https://agents.invalid/card", False),
        ("name: another", False),
    ],
)
def test_only_a_subagent_of_gemini_that_runs_here_is_given_the_notes(example, definition, is_told):
    example.code(".gemini/agents/one.md", f"---\n{definition}\n---\n")
    call = {"tool_name": "invoke_agent", "tool_input": {"agent_name": "helper", "prompt": "Go."}}
    assert (TITLE in hook(example, "gemini", "BeforeTool", **call)) == is_told


@pytest.fixture(params=[["--agent", "cursor"], []], ids=["its own hooks", "Claude Code's hooks"])
def cursor(request, example, home):
    """Sends an event with the fields that `@cursor/sdk` gives it, and returns the reply."""
    pinned.with_a_pinned_note(example)

    def send(event, flags=request.param, **fields):
        fields |= {"hook_event_name": event, "workspace_roots": [str(example.path)]}
        fields |= {"conversation_id": "c", "session_id": "c", "cursor_version": "3.0"}
        elsewhere = Project(home / "elsewhere")
        return json.loads(elsewhere.run("hook", *flags, stdin=json.dumps(fields)).stdout or "{}")

    return send


def test_cursor_is_answered_in_its_own_terms(example, cursor):
    def told(event, **fields):
        return cursor(event, **fields)["additional_context"]

    assert TITLE in told("sessionStart")
    assert TITLE in told("subagentStart", subagent_id="a")
    assert "retried 8 times" in told("beforeSubmitPrompt", prompt="What is the retry schedule?")
    write = {"file_path": str(example.path / "src/net.py"), "content": ""}
    assert "600 seconds" in told("preToolUse", tool_name="Write", tool_input=write)
    error = {"tool_name": "Shell", "error_message": "QueuePool limit reached", "cwd": ""}
    assert cursor("postToolUseFailure", **error, is_interrupt=True) == {}
    assert "seen before" in told("postToolUseFailure", **error, is_interrupt=False)
    pinned.change(example)
    assert cursor("stop", status="aborted", loop_count=0) == {}
    assert cursor("stop", status="completed", loop_count=1) == {}
    request = cursor("stop", status="completed", loop_count=0)["followup_message"]
    assert pinned.ID in request
    assert cursor("beforeSubmitPrompt", prompt=request) == {}


def test_cursor_gets_the_opening_once_and_alone_after_a_compaction(cursor):
    result = json.dumps({"output": "QueuePool limit reached", "exitCode": 1})
    failure = {"tool_name": "Shell", "tool_output": result}
    assert cursor("sessionStart", flags=["--agent", "cursor"])
    assert cursor("sessionStart", flags=[]) == {}
    assert cursor("postToolUse", **failure)
    assert cursor("preToolUse", tool_name="Read") == cursor("preCompact") == {}
    assert TITLE not in cursor("postToolUse", **failure)["additional_context"]
    assert TITLE in cursor("preToolUse", tool_name="Read")["additional_context"]
    assert cursor("preToolUse", tool_name="Read") == {}


def test_an_unknown_agent_gets_silence(example):
    assert hook(example, "other", "SessionStart") == ""
