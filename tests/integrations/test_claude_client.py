"""The real Claude Code client against the stand-in API: only the copy that .ci/run installs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pensieve import WorkError
from tests.fake_api import Failure, claim, says, tool_results, uses
from tests.loopback import Unfinished
from tests.support import TOOLS

CLIENT = next((TOOLS / "claude/node_modules/@anthropic-ai").glob("claude-code-*/claude"), None)
pytestmark = pytest.mark.skipif(CLIENT is None, reason="needs the client; .ci/run installs it")
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)


@pytest.fixture
def claude(example, server, monkeypatch, tmp_path):
    (tmp_path / "tmp").mkdir()
    path = os.pathsep.join(
        [str(CLIENT.parent), str(Path(sys.executable).parent), "/usr/bin", "/bin"]
    )
    env = {
        "PATH": path,
        "LANG": "C.UTF-8",
        "TMPDIR": str(tmp_path / "tmp"),
        "CLAUDE_CODE_MAX_RETRIES": "0",
        **dict.fromkeys(QUIET, "1"),
    }
    for name in set(os.environ) - {
        "HOME",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "PYTEST_CURRENT_TEST",
    }:
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    server.strict, server.script = False, [says("Done.")]
    example.git("init", "-q")

    def run(prompt, *flags):
        command = [CLIENT, "-p", prompt, "--output-format", "json", *flags]
        done = subprocess.run(
            command,
            cwd=example.path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert json.loads(done.stdout)["result"] == "Done.", done.stdout + done.stderr

    return run


def test_a_routed_answer_the_skill_and_the_agent_reach_the_request_with_no_tool_call(
    example, server, claude
):
    example.run("install", "claude")
    claude("What is the retry schedule?")
    (request,) = map(json.dumps, server.requests)
    assert (
        "A fixed five-minute interval" in request
    )  # Only the prompt's hook gives this; the routes do not hold it.
    assert (
        "Look up decisions, pitfalls and procedures" in request
        and "on a small fixed budget" in request
    )
    assert "prefer invoking the `pensieve` skill" in request


@pytest.mark.parametrize("delegated", [False, True])
def test_the_wands_sixth_read_is_denied(example, server, claude, delegated):
    example.run("install", "claude")
    files = sorted((example.root / "decisions").iterdir())[:6]
    task = {
        "subagent_type": "pensieve-wand",
        "description": "Look",
        "prompt": "Look around.",
        "run_in_background": False,
    }
    server.script = [uses(("Agent", task))] * delegated + [
        *(uses(("Read", {"file_path": str(f)})) for f in files),
        says("Done."),
    ]
    claude("Look around.", *() if delegated else ("--agent", "pensieve-wand"))
    wand = [
        request
        for request in server.requests
        if "You brief a colleague" in json.dumps(request["system"])
    ]
    results = tool_results(wand[-1])
    assert [bool(result.get("is_error")) for result in results] == [False] * 5 + [True]
    assert "budget of 5 reads" in json.dumps(results[-1]) and "retry schedule" in json.dumps(
        wand[0]
    )


@pytest.mark.parametrize("verbose", [False, True])
def test_the_engine_uses_pensieves_tools_and_fires_no_hook(
    example, server, claude, home, tmp_path, verbose
):
    fired = tmp_path / "fired"
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"touch '{fired}'"}]}]
        for event in ("SessionStart", "UserPromptSubmit")
    }
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks, "verbose": verbose}))
    answer = {
        "claims": [
            claim("Eight.", "decisions/retry-schedule", "retried 8 times"),
            claim("Redis.", "knowledge/architecture", "Redis holds only"),
        ]
    }
    server.script = [
        uses(
            (
                "StructuredOutput",
                {"calls": [{"tool": "read", "argument": "architecture"}], "result": None},
            )
        ),
        uses(("StructuredOutput", {"calls": [], "result": answer})),
        says("Done."),
    ]
    result = example.api.reflect("How often is a delivery retried?", engine="claude-code")
    assert (result.engine, len(result.sources), result.spent.llm_calls) == ("claude-code", 2, 2)
    assert not fired.exists() and not {"Bash", "Read", "Edit"} & {
        tool["name"] for tool in server.requests[0]["tools"]
    }
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    claude("Hello")
    assert fired.exists()  # The hook does fire for an ordinary run.


@pytest.mark.parametrize(
    ("step", "message"), [(Failure(401), "`claude` failed"), (says("Plain text."), "structured")]
)
def test_the_engine_does_not_take_a_failure_for_success(example, server, claude, step, message):
    server.script = [step]
    with pytest.raises(WorkError, match=message):
        example.api.reflect("How often is a delivery retried?", engine="claude-code")


def test_the_engine_counts_what_was_generated_before_a_timeout(example, server, claude):
    example.write("config.toml", "[llm]\ntimeout_seconds = 15\n")
    server.script = [Unfinished("word " * 500, "hangs")]
    with pytest.raises(WorkError, match="did not answer within"):
        example.api.reflect("How often is a delivery retried?", engine="claude-code")
    assert example.api.usage().output_tokens >= 500
