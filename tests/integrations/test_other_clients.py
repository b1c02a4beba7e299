"""The real Codex and Gemini CLI against stand-in APIs: only the copies that .ci/run installs."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.code import pinned
from tests.fake_agents import FakeGemini, FakeResponses
from tests.loopback import says, uses
from tests.support import COMMAND, REPO, TOOLS

CODEX = next(TOOLS.glob("codex/node_modules/@openai/codex-*/vendor/*/bin/codex"), None)
GEMINI = TOOLS / "gemini/node_modules/.bin/gemini"
PROMPT = "What is the retry schedule?"
ERROR = "echo QueuePool limit reached"
PATCH = """\
*** Begin Patch
*** Add File: notes.txt
+Renamed.
*** Update File: src/net.py
@@ def connect(host):
     timeout = 600
-    return dial(host, timeout)
+    return ring(host, timeout)
*** End Patch
"""
# What each hook gives, in the order of the conversation that both tests play.
START = "This project keeps its knowledge in Pensieve"
ANSWER = "A fixed five-minute interval"
FIX = "this error has been seen before"
PINNED = "Connection timeout\\n- "
SETTLE = "this conversation changed code"


@pytest.fixture
def run(example, home, tmp_path):
    """Runs a client in a project with a pinned note, with nothing of the developer's set-up."""
    pinned.with_a_pinned_note(example)
    shim = tmp_path / "bin/pensieve"
    shim.parent.mkdir()
    python_path = shlex.quote(str(REPO))
    shim.write_text(f'#!/bin/sh\nPYTHONPATH={python_path} exec {shlex.join(COMMAND)} "$@"\n')
    shim.chmod(0o755)
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    path = os.pathsep.join(map(str, [shim.parent, node, "/usr/bin", "/bin"]))
    (home / ".profile").write_text(f"PATH={shlex.quote(path)}\n")  # For a login shell.

    def run(command, **variables):
        done = subprocess.run(
            command,
            cwd=example.path,
            env={"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert "Done." in done.stdout, done.stdout + done.stderr

    return run


def assert_the_loop_ran(project, api, transcript):
    sent = [json.dumps(request, ensure_ascii=False) for request in api.requests]
    first_request_with = {START: 0, ANSWER: 0, FIX: 2, PINNED: 3, SETTLE: 4}
    for text, first in first_request_with.items():
        assert [request.count(text) for request in sent] == [0] * first + [1] * (6 - first), text
    assert "Closing a socket" not in sent[3]
    assert "/pensieve/SKILL.md" in sent[0]
    assert all(item.kind != "stale_note" for item in project.api.review().items)
    spoken = project.api.capture(transcript).brief.messages  # None of our own words.
    assert [(one.role, one.text) for one in spoken] == [
        ("user", PROMPT),
        ("assistant", "Renamed."),
        ("assistant", "Done."),
    ]


def codex_settings(api, project):
    return f"""
model = "gpt-5.5"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false }}
projects."{project.path}".trust_level = "trusted"

[model_providers.local]
name = "local"
base_url = "{api.url}/v1"
env_key = "OPENAI_API_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


@pytest.mark.skipif(CODEX is None, reason="needs the client; .ci/run installs it")
def test_codex(example, home, run):
    example.run("install", "codex")
    example.note("knowledge/theirs", "The zebra is acme's.", tags=["acme"])
    with FakeResponses() as api:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(codex_settings(api, example))
        api.script = [
            uses(("exec_command", {"cmd": ERROR})),
            uses(("exec_command", {"cmd": f"{ERROR}; exit 1"})),
            uses(("apply_patch", PATCH)),
            says("Renamed."),
            uses(
                ("mcp__pensieve.confirm", {"id": pinned.ID}),
                ("mcp__pensieve.recall", {"query": "zebra"}),
            ),
            says("Done."),
        ]
        # In a script, these flags stand for the user's approval of the hooks and of each call.
        flags = ["--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox"]
        run([CODEX, "exec", *flags, PROMPT], OPENAI_API_KEY="dummy", PENSIEVE_WHERE="not acme")
    assert_the_loop_ran(example, api, *home.glob(".codex/sessions/*/*/*/*.jsonl"))
    assert '{\\"results\\":[]}' in json.dumps(api.requests[-1])  # The server keeps to the scope.


@pytest.mark.skipif(not GEMINI.exists(), reason="needs the client; .ci/run installs it")
def test_gemini(example, home, run):
    example.run("install", "gemini")
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    edit = {"old_string": "dial(host", "new_string": "ring(host", "instruction": "Rename it."}
    with FakeGemini() as api:
        api.script = [
            uses(("run_shell_command", {"command": ERROR})),
            uses(("run_shell_command", {"command": f"{ERROR}; exit 1"})),
            uses(("replace", {"file_path": "src/net.py", **edit})),
            says("Renamed."),
            uses(("mcp_pensieve_confirm", {"id": pinned.ID})),
            says("Done."),
        ]
        run(
            [GEMINI, "--model", api.model, "--yolo", "--prompt", PROMPT],
            GEMINI_API_KEY="dummy",
            GOOGLE_GEMINI_BASE_URL=api.url,
            GEMINI_CLI_TRUST_WORKSPACE="true",
        )
    assert_the_loop_ran(example, api, *home.glob(".gemini/tmp/*/chats/*.jsonl"))
