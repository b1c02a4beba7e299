import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support import until

ROUTED = "What is the retry schedule?"
WAND = {"agent_type": "pensieve-wand", "agent_id": "a1"}


@pytest.fixture
def example(example):
    """With a warm index, so that a busy machine does not push a hook past its deadline."""
    example.api.status()
    return example


def said(project, prompt, **fields):
    return project.hook("UserPromptSubmit", prompt=prompt, **fields).get("additionalContext", "")


def test_a_routed_prompt_is_answered_once_a_conversation(example, server):
    before = example.tracked()
    assert "retried 8 times" in said(example, ROUTED)
    assert said(example, ROUTED) == ""
    assert said(example, ROUTED, session_id="../other")
    example.hook("SessionStart", source="compact")
    assert said(example, ROUTED)
    assert example.tracked() == before and not server.requests


def test_pointers_on_a_confident_hit_and_otherwise_silence(example):
    assert ".pensieve/pipelines/rotate-a-signing-secret.md" in said(
        example, "rotate the signing secret"
    )
    for prompt in (
        "rotate the signing secret",
        "yes",
        "fix the failing test",
        f"<task-notification>{ROUTED}",
        "",
    ):
        assert said(example, prompt) == ""


def test_the_start_lists_valid_routes_and_models_within_the_cap(example):
    example.api.models.create("Deploy", "How do we deploy?", wait=True)
    (example.root / "knowledge/rate-limits/content.md").unlink()
    example.write(
        "MEMORY.md",
        example.read("MEMORY.md")
        + "".join(f"| k{n} | architecture | {'x' * 150} |\n" for n in range(150)),
    )
    for text in (example.hook("SessionStart"), example.hook("SubagentStart", **WAND)):
        context = text["additionalContext"]
        assert (
            "`deploy` (fresh)" in context
            and "retry schedule" in context
            and "rate limits" not in context
        )
        assert len(context) <= 10_000
    assert example.hook("SubagentStart", agent_type="Explore") == {}


def test_pitfalls_come_once_before_an_edit_and_grant_nothing(example):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(example.path / "relay/log.py")}}
    reply = example.hook("PreToolUse", **edit)
    assert "timeout exception" in reply["additionalContext"] and "permissionDecision" not in reply
    assert example.hook("PreToolUse", **edit) == {}


@pytest.mark.parametrize(
    ("tool", "command", "limit"),
    [("Read", "", 5), ("Bash", "cat a.py", 5), ("Grep", "", 2), ("Bash", "pensieve ask x", 10)],
)
def test_the_wands_budget_holds_for_parallel_calls_and_binds_nobody_else(
    example, tool, command, limit
):
    def call(agent):
        return example.hook("PreToolUse", tool_name=tool, tool_input={"command": command}, **agent)

    with ThreadPoolExecutor(3) as pool:
        denied = [reply for reply in pool.map(call, [WAND] * (limit + 2)) if reply]
    assert [reply["permissionDecision"] for reply in denied] == ["deny"] * 2
    assert f"budget of {limit} " in denied[0]["permissionDecisionReason"]
    assert call({}) == call({**WAND, "agent_id": "a2"}) == {}


def test_the_default_scope_and_the_nested_guard(example, monkeypatch):
    monkeypatch.setenv("PENSIEVE_TAGS", "security")
    assert said(example, ROUTED) == ""
    monkeypatch.delenv("PENSIEVE_TAGS")
    monkeypatch.setenv("PENSIEVE_NESTED", "1")
    assert said(example, ROUTED) == ""


@pytest.mark.parametrize(
    "stdin",
    ["", "{", "[]", '{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": 5}'],
)
@pytest.mark.parametrize(
    "arguments",
    [["hook"], ["hook", "--bogus", "x"], ["--bogus", "hook"], ["--dir", "nowhere", "hook"]],
)
def test_it_exits_0_in_silence_whatever_it_is_given(project, stdin, arguments):
    done = project.run(*arguments, stdin=stdin)
    assert done.stdout + done.stderr == ""


def test_no_bank_or_a_bad_config(example, tmp_path):
    assert said(example, ROUTED, cwd=str(tmp_path / "home")) == ""
    example.write("config.toml", "format = 9")
    assert said(example, ROUTED) == ""


def test_stdin_that_never_closes(example):
    process = example.start("hook", stdin=subprocess.PIPE)
    assert process.wait(30) == 0
    process.stdin.close()


def test_a_locked_index_never_gives_old_words(example):
    example.api.recall("x")
    with closing(sqlite3.connect(example.root / ".state/index.sqlite")) as db:
        db.execute("BEGIN IMMEDIATE")
        example.replace("decisions/retry-schedule.md", "8 times", "9 times")
        assert "8 times" not in said(example, ROUTED)


def test_a_cold_index_is_built_in_the_background(example):
    for number in range(200):
        example.note(f"n{number}", "Filler.")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": ROUTED})
    assert example.run("hook", stdin=event).stdout == ""
    until(lambda: example.run("hook", stdin=event).stdout)
